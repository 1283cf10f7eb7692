"""`trodden/Suite-v0`: the tasks of a suite, whose graders decide success."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

from trodden.core.actions import Action
from trodden.core.errors import InputError
from trodden.core.network import Traffic
from trodden.gym.base import BrowserEnv, EnvOptions
from trodden.gym.grading import Trial, TrialReferee
from trodden.gym.site import open_start
from trodden.gym.tasks import changes_app, offered, task_numbered
from trodden.solvers.search.acting.network import NetworkLog
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.episode import Brief
from trodden.suites.files import load_suite
from trodden.suites.format import Split


class SuiteEnv(BrowserEnv):
    def __init__(
        self,
        suite: str | Path,
        *,
        tasks: Sequence[int] = (),
        split: Split | None = None,
        url: str | None = None,
        until_finish: bool = False,
        **options: Unpack[EnvOptions],
    ) -> None:
        """Each episode draws one of the tasks, or of these.

        Outside a sandbox, those that write are left out.
        """
        self.suite, self._until_finish = load_suite(suite), until_finish
        if not (url := url or self.suite.url):
            raise InputError("The suite does not say which site it is for: give a url.")
        super().__init__(url, **options)
        self.tasks = offered(self.suite, tasks, split, self.settings.sandbox)
        self._log: tuple[Tab, NetworkLog] | None = None
        self._trial: Trial | None = None

    async def start(self, tab: Tab, options: Mapping[str, Any]) -> Brief:
        task = self.tasks[self.np_random.integers(len(self.tasks))]
        if "task" in options:
            task = task_numbered(self.suite, options["task"], self.settings.sandbox)
        trial = self._trial = Trial(self.suite, task, self.runner)
        await trial.set_up()
        if self._log is None or self._log[0] is not tab:
            self._log = tab, NetworkLog(tab)
        log = self._log[1]
        earlier = len(await log.exchanges())

        async def traffic() -> Traffic:
            return (await log.exchanges())[earlier:]

        await open_start(tab, trial.start_url, sentence := Sentence(task.intent))
        referee = TrialReferee(trial, traffic, self._until_finish)
        return Brief(sentence, trial.goals(self.subgoals), referee)

    @property
    def changes_app(self) -> bool:
        return super().changes_app or any(changes_app(self.suite, task) for task in self.tasks)

    def sample_of_tasks(self, count: int) -> list[dict[str, Any]]:
        """One of each template, then a second of each, and so on."""
        seen, turns = Counter[int](), []
        for task in self.tasks:
            turns.append((seen[task.intent_template_id], task.task_id))
            seen[task.intent_template_id] += 1
        return [{"task": number} for _, number in sorted(turns)[:count]]

    def demonstration(self) -> Sequence[Action]:
        return self._trial.steps if self._trial else ()
