"""What the scheduler needs of a solver."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from trodden.core.outcome import Candidate, Tier
from trodden.core.tasklet import Tasklet


class NotSolvedError(Exception):
    """No candidate is sure enough to act on."""

    def __init__(self, reason: str, plausible: bool) -> None:
        self.reason, self.plausible = reason, plausible


class Solution(NamedTuple):
    tasklet: Tasklet
    values: Mapping[str, str]


class Finder(Protocol):
    """What comes to a program. Only the runtime's session commits and proves it."""

    @property
    def tier(self) -> Tier | None: ...

    @property
    def candidates(self) -> tuple[Candidate, ...]: ...

    @property
    def outstanding(self) -> str:
        """The words of the task that are not done."""

    def learned(self) -> Solution | None:
        """Asked for when the task is done, or a plan waits."""


class Solver(Finder, Protocol):
    """A finder that needs no steering."""

    async def solve(self) -> None:
        """Raises `NotSolvedError` or `StepError` to hand the task on."""
