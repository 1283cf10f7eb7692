"""`trodden/Site-v0`: a sentence and a URL."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from trodden.api.library import load_tasklet
from trodden.core.actions import START, Action
from trodden.core.errors import InputError, SiteError
from trodden.core.tasklet import Tasklet
from trodden.core.trace import Trace
from trodden.gym.base import BrowserEnv, EnvOptions
from trodden.runtime.calls import tasklets_called
from trodden.runtime.errors import EXPIRED
from trodden.scheduler.library import find_program, open_library
from trodden.scheduler.matching import fitting, fitting_drafts
from trodden.solvers.arguments import arguments_for
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.values import render
from trodden.solvers.search.learning.accounting import Accountant
from trodden.solvers.search.learning.episode import Brief
from trodden.solvers.search.learning.referee import SentenceReferee
from trodden.solvers.search.reward.goals import Goals, OwnGoals, SentenceGoals
from trodden.solvers.search.reward.reference import ReferenceFields, ReferenceGoals
from trodden.store.database import Store
from trodden.suites.app import open_app
from trodden.suites.steps import action_of
from trodden.text.task import checked_task


async def open_start(tab: Tab, url: str, sentence: Sentence) -> None:
    page = await tab.arrive(url)
    if asks_to_sign_in(page) and not sentence.having("interface.signin"):
        raise SiteError(EXPIRED)
    if page.status >= 400:
        raise SiteError(f"The site answered {page.status} at {url}.")


def steps_of(tasklet: Tasklet, values: Mapping[str, str]) -> list[Action]:
    return [
        step.with_texts(lambda text: render(text, values))
        for stage in tasklet.stages
        for step in stage.steps
    ]


class SiteEnv(BrowserEnv):
    def __init__(
        self,
        task: str | Sequence[str] = (),
        url: str | None = None,
        *,
        tasklet: Tasklet | str | Path | None = None,
        values: Mapping[str, str] | None = None,
        success: Callable[[Trace], bool] | None = None,
        home: str | Path | None = None,
        **options: Unpack[EnvOptions],
    ) -> None:
        """Of several sentences, each episode draws one.

        A `tasklet` gives the sentence, the URL and the sub-goals.
        """
        self.home, self._oracle = home, success
        self._tasks = [*map(checked_task, [task] if isinstance(task, str) else task)]
        self._steps: list[Action] = []
        self._values: Mapping[str, str] = {}
        self._program: Tasklet | None = None  # whose steps are not known yet
        if tasklet is not None and not self._tasks:
            found = tasklet if isinstance(tasklet, Tasklet) else load_tasklet(tasklet, home=home)
            arguments = arguments_for(found, values or {}, changes_nothing=True)
            self._values, self._program = arguments, None if found.stages else found
            self._tasks, self._steps, url = (
                [render(found.sentence, arguments)],
                steps_of(found, arguments),
                url or found.url,
            )
        elif tasklet is not None or not (self._tasks and url):
            raise InputError("trodden/Site-v0 needs a task and a url, or else a tasklet.")
        super().__init__(url or "", **options)

    async def start(self, tab: Tab, options: Mapping[str, Any]) -> Brief:
        task = (
            checked_task(options["task"])
            if "task" in options
            else self._tasks[self.np_random.integers(len(self._tasks))]
        )
        if self._program:
            self._steps, self._program = await self._steps_taken_by(self._program), None
        await open_start(tab, self.runner.settings.url, sentence := Sentence(task))
        goals: Goals = SentenceGoals(sentence)
        fields = goals
        if self._steps and "task" not in options:
            goals = ReferenceGoals(self._steps, self._values.values())
            fields = ReferenceFields(self._steps)
        if self.subgoals is not None:
            goals = OwnGoals(self.subgoals, self._values, goals.reference)
        referee = SentenceReferee(Accountant(sentence, fields, tab.page.url), self._oracle)
        return Brief(sentence, goals, referee)

    async def _steps_taken_by(self, program: Tasklet) -> list[Action]:
        """A program shows its steps only by running, which one that writes may do only where the
        site can be reset.
        """
        if program.writes and not self.settings.can_reset:
            return []
        settings = self.runner.settings
        find = partial(find_program, open_library(Store(self.home)))
        called = tasklets_called(program.code, find)
        async with open_app(settings, called) as app:
            run = await app.record(program.but(url=settings.url), dict(self._values))
        if program.writes:
            self.runner.spoil()
            await self.runner.restore()
        if run.error:
            raise SiteError(f"The tasklet {program.id} has failed: {run.error}")
        return [action_of(act, self._tasks[0]) for act in run.acts]

    def demonstration(self) -> Sequence[Action]:
        """The tasklet's steps, or those of the library's tasklet that fits the sentence."""
        store, url = Store(self.home), self.settings.url
        text = self.episode.sentence.text
        fits = [] if self._steps else fitting(text, url, store) or fitting_drafts(text, url, store)
        steps = steps_of(fits[0].tasklet, fits[0].values) if fits else self._steps
        start = self.runner.settings.url
        return [
            step.but(value=start) if (step.kind, step.value) == ("goto", START) else step
            for step in steps
        ]
