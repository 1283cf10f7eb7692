"""`trodden/Suite-v0`: the tasks of a suite, whose graders decide success."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from trodden.core.actions import Action
from trodden.core.errors import InputError
from trodden.core.page import Snapshot
from trodden.core.trace import Trace
from trodden.core.writes import Request
from trodden.gym.base import BrowserEnv, EnvOptions
from trodden.gym.site import open_start
from trodden.solvers.search.acting.network import NetworkLog
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.episode import Brief
from trodden.solvers.search.learning.referee import SUCCESS, Ruling, wrong_ending
from trodden.solvers.search.reward.goals import SentenceGoals
from trodden.suites.files import load_suite
from trodden.suites.format import AgentResponse, Suite, Task
from trodden.suites.grading import grade, writes_in


@dataclass
class _Grader:
    suite: Suite
    task: Task
    log: NetworkLog
    earlier: int  # the log's exchanges from other episodes

    async def rule(
        self, trace: Trace, page: Snapshot, choice: Choice, write: Request | None
    ) -> Ruling:
        if not (choice.ends or write):
            return Ruling()
        if write and not trace[-1].sent:
            return Ruling(
                "held", "outside a sandbox no write is sent", unasked=self.task.kind != "mutate"
            )
        traffic = (await self.log.exchanges())[self.earlier :]
        answer: list[Any] = choice.value.splitlines() * choice.ends
        result = grade(
            self.suite,
            self.task,
            AgentResponse(task_type=self.task.kind, retrieved_data=answer or None),
            traffic,
        )
        if result.passed and (choice.ends or self.task.kind == "mutate"):
            return SUCCESS
        if choice.ends:
            return wrong_ending(choice, result.reason)
        asked = len(self.task.requests) if self.task.kind == "mutate" else 1
        return (
            Ruling("wrong write", result.reason, unasked=True)
            if len(writes_in(self.suite, traffic)) >= asked
            else Ruling()
        )


class SuiteEnv(BrowserEnv):
    def __init__(
        self,
        suite: str | Path,
        *,
        tasks: Sequence[int] = (),
        url: str | None = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        """Each episode draws one of the tasks, or of these.

        Outside a sandbox, those that write are left out.
        """
        self._suite = load_suite(suite)
        self._suite = self._suite.but(url=url or self._suite.url)
        super().__init__(self._suite.url, **options)
        self._tasks = [*map(self._task_numbered, tasks)] or [
            each for each in self._suite.tasks if self.settings.sandbox or each.kind != "mutate"
        ]
        if not self._tasks:
            raise InputError(
                f"The suite {suite} has no task that can be done outside a sandbox: "
                "give sandbox=True."
            )
        self._log: tuple[Tab, NetworkLog] | None = None
        self._task = self._tasks[0]

    def _task_numbered(self, number: int) -> Task:
        task = next((each for each in self._suite.tasks if each.task_id == number), None)
        if task is None:
            raise InputError(f"The suite has no task {number}.")
        if task.kind == "mutate" and not self.settings.sandbox:
            raise InputError(
                f"Task {number} changes data, and is graded on what the server took: "
                "give sandbox=True."
            )
        return task

    async def start(self, tab: Tab, options: Mapping[str, Any]) -> Brief:
        drawn = self._tasks[self.np_random.integers(len(self._tasks))]
        task = self._task = self._task_numbered(options["task"]) if "task" in options else drawn
        self._log = self._log if self._log and self._log[0] is tab else (tab, NetworkLog(tab))
        grader = _Grader(self._suite, task, self._log[1], len(await self._log[1].exchanges()))
        await open_start(tab, self._suite.start_url(task), sentence := Sentence(task.intent))
        return Brief(sentence, SentenceGoals(sentence, len(self.demonstration()) or None), grader)

    def demonstration(self) -> Sequence[Action]:
        return self._suite.note(self._task).steps
