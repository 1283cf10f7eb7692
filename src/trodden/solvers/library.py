"""The library tier: runs a stored tasklet."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from trodden.core.outcome import Candidate, Plan, Tier
from trodden.core.tasklet import Tasklet
from trodden.runtime.execution import Execution
from trodden.runtime.session import Session
from trodden.solvers.solver import Solution


class Broken(NamedTuple):
    """A stored tasklet's run that has failed."""

    execution: Execution
    failure: Exception


@dataclass
class LibrarySolver:
    session: Session
    tasklet: Tasklet
    values: Mapping[str, str]
    plan: Plan | None = None  # that has been approved
    wording: str = ""  # a new one, to be remembered if it works
    tier: Tier = "library"
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""

    def __post_init__(self) -> None:
        self.execution = Execution(self.session, self.tasklet, self.values, self.plan)

    def learned(self) -> Solution:
        """What was healed is kept only once the check has passed."""
        return Solution(self.tasklet, self.values)

    async def solve(self) -> None:
        self.session.progress(f"Replaying {self.tasklet.id}")
        execution = self.execution
        try:
            tasklet = await execution.perform()
        finally:
            self.tasklet = execution.tasklet  # with the rules that were approved
        for note in execution.healer.notes:
            self.session.progress(f"Healed: {note}")
        self.tasklet = tasklet.with_wording(self.wording)
