"""The chain of approvers. Approval goes ahead or asks; only a person refuses."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Protocol

from trodden.core.outcome import Plan
from trodden.core.protocols import Person
from trodden.core.threads import in_background
from trodden.runtime.errors import NeedsApprovalError, UnaskedError

READS_PAGES = "a model that reads the site's pages has proposed it"
NO_BARRIER = "a desktop program has no write barrier, so any action may change data"


class Verdict(Enum):
    APPROVE = auto()
    REJECT = auto()
    ASK = auto()  # the next approver


class Answer(NamedTuple):
    verdict: Verdict
    doubt: str = ""  # for whoever is asked next


class Approver(Protocol):
    def waives_plan(self, doubts: Sequence[str]) -> bool:
        """Whether it approves any plan that has these doubts, so that none need be made."""

    async def __call__(self, task: str, plan: Plan) -> Answer: ...


@dataclass(frozen=True)
class Standing:
    """`--yes`, which approves what nothing is doubted about; or `--sandbox`, which approves all."""

    despite_doubts: bool = False

    def waives_plan(self, doubts: Sequence[str]) -> bool:
        return self.despite_doubts or not doubts

    async def __call__(self, task: str, plan: Plan) -> Answer:
        return Answer(Verdict.APPROVE if self.waives_plan(plan.doubts) else Verdict.ASK)


@dataclass(frozen=True)
class AskPerson:
    person: Person

    def waives_plan(self, doubts: Sequence[str]) -> bool:
        return False

    async def __call__(self, task: str, plan: Plan) -> Answer:
        reply = await in_background(lambda: self.person(plan))  # the barrier must keep answering
        try:
            approves = await reply if inspect.isawaitable(reply) else reply
        except UnaskedError:
            return Answer(Verdict.ASK)
        return Answer(Verdict.APPROVE if approves else Verdict.REJECT)


@dataclass(frozen=True)
class Approval:
    approvers: tuple[Approver, ...] = ()

    @classmethod
    def of(cls, yes: bool = False, sandbox: bool = False, person: Person | None = None) -> Approval:
        approvers: list[Approver] = []
        if yes or sandbox:
            approvers.append(Standing(despite_doubts=sandbox))
        if person:
            approvers.append(AskPerson(person))
        return cls(tuple(approvers))

    def with_reviewer(self, reviewer: Approver) -> Approval:
        """Under `--yes`, it is given the plans that have doubts, before any person is."""
        if self.approvers[:1] != (Standing(),):
            return self
        return Approval((self.approvers[0], reviewer, *self.approvers[1:]))

    def waives_plan(self, doubts: Sequence[str] = ()) -> bool:
        return any(approver.waives_plan(doubts) for approver in self.approvers)

    async def obtain(self, task: str, plan: Plan) -> bool:
        """Returns only if the plan is approved, and says whether that was by a person."""
        for approver in self.approvers:
            verdict, doubt = await approver(task, plan)
            plan = plan.but(doubts=(*plan.doubts, doubt)) if doubt else plan
            if verdict is Verdict.REJECT:
                raise NeedsApprovalError(plan, declined=True)
            if verdict is Verdict.APPROVE:
                return isinstance(approver, AskPerson)
        raise NeedsApprovalError(plan)
