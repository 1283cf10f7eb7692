"""A suite's graders as the referee of an episode."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from trodden.core.actions import Action
from trodden.core.network import Traffic
from trodden.core.page import Snapshot
from trodden.core.trace import Trace
from trodden.core.urls import origin
from trodden.core.writes import Request
from trodden.gym.runner import Runner
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.referee import SUCCESS, Ruling, wrong_ending
from trodden.solvers.search.reward.goals import Goals, GoalTest, OwnGoals
from trodden.solvers.search.reward.reference import ReferenceGoals
from trodden.suites.app import open_app
from trodden.suites.files import Run
from trodden.suites.format import REFUSALS, AgentResponse, Suite, Task
from trodden.suites.grading import traffic_fault, writes_in
from trodden.suites.paths import path_of
from trodden.suites.state import grade_by_state


class Trial:
    """One task of a suite, on the copy of the app that a runner has."""

    def __init__(self, suite: Suite, task: Task, runner: Runner) -> None:
        self.suite, self.task, self._runner = suite.but(url=runner.settings.url), task, runner
        self._note = suite.note(task)

    @property
    def start_url(self) -> str:
        return self.suite.start_url(self.task)

    @property
    def steps(self) -> list[Action]:
        """Those of the reference run, which may have been on another copy."""
        site = origin(self.suite.url)
        return [
            step.but(value=site + path_of(step.value)) if step.kind == "goto" else step
            for step in self._note.steps
        ]

    def goals(self, own: Mapping[str, GoalTest] | None) -> Goals:
        values = {name: str(value) for name, value in self.task.instantiation_dict.items()}
        if own is not None:
            return OwnGoals(own, values, len(self.steps) or None)
        return ReferenceGoals(self.steps, values.values())

    async def set_up(self) -> None:
        """Does what the task builds on."""
        if not self._note.setup:
            return
        self._runner.spoil()
        async with open_app(self._runner.settings, self.suite.tasklets) as app:
            for call in self._note.setup:
                await app.repeat(call)

    def has_written_all(self, traffic: Traffic) -> bool:
        """Whether the task is done, or as many writes are made as it needs."""
        if self.task.kind != "mutate" or self.task.is_impossible:
            return bool(writes_in(self.suite, traffic))
        needed = self._note.state.writes if self._note.state else len(self.task.requests)
        made = len(writes_in(self.suite, traffic))
        return made >= needed or not traffic_fault(self.suite, self.task, traffic)

    async def ruling(self, choice: Choice, traffic: Traffic) -> Ruling:
        """On an episode that ends with this choice."""
        response = AgentResponse(
            task_type=self.task.kind,
            status=REFUSALS[0] if choice.kind == "impossible" else "SUCCESS",
            retrieved_data=[*choice.value.splitlines()] if choice.kind == "answer" else None,
        )
        async with open_app(self._runner.settings, self.suite.tasklets) as app:
            try:
                grade = await grade_by_state(app, self.suite, self.task, Run(response, traffic))
            finally:
                if app.resets:  # it has run the reference, to compare
                    self._runner.spoil()
        if grade.passed:
            return SUCCESS
        if choice.ends and not writes_in(self.suite, traffic):
            return wrong_ending(choice, grade.reason)
        return Ruling("wrong write", grade.reason, unasked=True)


@dataclass
class TrialReferee:
    trial: Trial
    traffic: Callable[[], Awaitable[Traffic]]  # of this episode
    until_finish: bool  # else the episode ends with the last write that its task needs

    async def rule(
        self, trace: Trace, page: Snapshot, choice: Choice, write: Request | None
    ) -> Ruling:
        if write and not trace[-1].sent:
            is_unasked = self.trial.task.kind != "mutate"
            return Ruling("held", "outside a sandbox no write is sent", is_unasked)
        if not choice.ends and (self.until_finish or not write):
            return Ruling()
        traffic = await self.traffic()
        if choice.ends or self.trial.has_written_all(traffic):
            return await self.trial.ruling(choice, traffic)
        return Ruling()
