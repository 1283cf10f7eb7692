"""One run of an idea in a new browser context, with its steps and its traffic."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.network import Traffic
from trodden.core.stages import Check, Lookup
from trodden.core.trace import Step
from trodden.core.writes import Request
from trodden.solvers.search.acting.network import NetworkLog
from trodden.solvers.search.acting.playing import bring_up, gather, play
from trodden.solvers.search.acting.tab import Tab, Tabs, foresee
from trodden.solvers.search.checks.pages import is_missing
from trodden.solvers.search.checks.proof import Verdict, judge
from trodden.solvers.search.checks.requests import task_write
from trodden.synthesis.rereading import look_again

Result = Literal["adds", "edits", "removes"]


@dataclass
class _Awaited:
    """A permit for the write that carries the values, so that the step has its response."""

    tab: Tab
    carried: list[tuple[str, ...]]

    def covers(self, request: Request) -> bool:
        return self.tab.policy.is_write(request) and task_write([request], self.carried) is not None

    def journal(self, request: Request) -> None:
        """A sandbox is reset, so its writes are not logged."""


class Episode:
    def __init__(self, session: Tabs, tab: Tab) -> None:
        self._session, self.tab, self._log = session, tab, NetworkLog(tab)
        self.trace: list[Step] = []
        self.traffic: Traffic = ()
        self.answer: list[str] | None = None
        self.arrived = 0  # the steps that only lead to the page

    async def go(self, url: str, steps: Sequence[Action]) -> None:
        await self.tab.arrive(url)
        await play(self.tab, steps, self.trace)
        self.arrived = len(self.trace)
        if is_missing(self.tab.page):
            raise StepError("The page is missing.")

    async def read(self, lookup: Lookup) -> None:
        self.answer = await gather(self.tab, lookup, self.trace)

    async def do(self, action: Action, writes: bool) -> Step:
        """From here on the barrier is open."""
        tab = self.tab
        tab.gate.disposable = True
        coming = foresee(tab.page, action, await bring_up(tab, action, self.trace))
        begun = max((at + 1 for at, step in enumerate(self.trace) if step.sent), default=0)
        carried = [step.carried for step in (*self.trace[begun:], coming) if step.carried]
        self.trace.append(step := await tab.act(action, _Awaited(tab, carried) if writes else None))
        return step

    async def verdict(self, result: Result) -> Verdict:
        """Of the last write, by the proof that any task has."""
        if not self.trace[-1].sent:
            return Verdict("rejected")
        verdict = judge(tuple(self.trace), Check(result=result))
        if not verdict.look_again:
            return verdict
        return await look_again(self._session, self.tab, self.trace, Check(result=result), verdict)

    async def close(self) -> None:
        try:
            self.traffic = await self._log.exchanges()
        finally:
            await self.tab.close()

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(step.action for step in self.trace)
