"""Who says that an episode has ended, and whether in success."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from trodden.core.page import Snapshot
from trodden.core.trace import Trace
from trodden.core.writes import Request
from trodden.solvers.search.checks.proof import judge, only_asks
from trodden.solvers.search.learning.accounting import Accountant, Strict
from trodden.solvers.search.learning.choices import Choice


class Ruling(NamedTuple):
    cause: str = ""  # why the episode ends, one of a few set phrases; empty while it goes on
    reason: str = ""  # the same, in full
    unasked: bool = False

    @property
    def success(self) -> bool:
        return self.cause == "success"


SUCCESS = Ruling("success")


class Referee(Protocol):
    async def rule(
        self, trace: Trace, page: Snapshot, choice: Choice, write: Request | None
    ) -> Ruling:
        """After each choice that was carried out. `write` is what it sent or tried."""


def wrong_ending(choice: Choice, reason: str) -> Ruling:
    return Ruling("wrong answer" if choice.kind == "answer" else "stopped early", reason)


@dataclass
class SentenceReferee:
    """Success is a run that the sentence accounts for and, where its write went through, that the
    site confirms.
    """

    accountant: Accountant
    oracle: Callable[[Trace], bool] | None = None  # the caller's own word, in place of the account
    _begin: int = 0  # of the present stage

    async def rule(
        self, trace: Trace, page: Snapshot, choice: Choice, write: Request | None
    ) -> Ruling:
        if not (choice.ends or write):
            return Ruling()
        if choice.kind == "impossible":
            return wrong_ending(choice, "it gave the task up")
        account = self.accountant.of(
            trace[self._begin :], page, write, choice.value.splitlines() * choice.ends
        )
        doubts = account.doubts if account else ("the page does not state that answer",)
        if self.oracle and self.oracle(trace):
            return SUCCESS
        if account is None or doubts:
            return (
                Ruling("wrong write", doubts[0], unasked=True)
                if write
                else wrong_ending(choice, doubts[0])
            )
        ruling = self._after_write(trace, account) if write else SUCCESS
        return (
            Ruling("not confirmed", "the `success` function denies it")
            if ruling.success and self.oracle
            else ruling
        )

    def _after_write(self, trace: Trace, account: Strict) -> Ruling:
        stage = (
            account.stage.but(check=account.stage.check.but(result="asks"))
            if only_asks(trace[-1])
            else account.stage
        )
        goes_on = bool(account.outstanding) or stage.check.result in ("asks", "advances")
        if not trace[-1].sent:
            return (
                Ruling(
                    "held", "the rest of the task shows only after a write, which needs a sandbox"
                )
                if goes_on
                else SUCCESS
            )
        if (verdict := judge(trace[self._begin :], stage.check)).state != "confirmed":
            return Ruling("not confirmed", verdict.reason)
        self.accountant = replace(
            self.accountant, earlier=(*self.accountant.earlier, stage), settled=account.placed
        )
        self._begin = len(trace)
        return Ruling() if goes_on else SUCCESS
