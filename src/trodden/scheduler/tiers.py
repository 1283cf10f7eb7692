"""The solvers that a task is offered to. Each is loaded only when the one before has failed."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from trodden.compiler.program import is_unfinished
from trodden.core.outcome import Plan, Tier
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.runtime.errors import MissingRecordError, ProgramError
from trodden.runtime.session import Session
from trodden.scheduler.matching import Fit
from trodden.scheduler.settings import Settings
from trodden.solvers.advice import Advice
from trodden.solvers.library import LibrarySolver
from trodden.solvers.solver import Solver
from trodden.store.database import Store
from trodden.store.graph import Graph

if TYPE_CHECKING:
    from trodden.solvers.search.job import Job
    from trodden.solvers.search.language.sentence import Sentence
    from trodden.solvers.search.learning.solver import Method
    from trodden.solvers.search.sitemap.survey import Survey

_BEFORE_AGENT = 0.35  # of the time left, where a model may need the rest


@dataclass
class Tiers:
    session: Session
    store: Store
    settings: Settings
    advice: Advice
    failure: Exception | None = None  # of the last solver
    _survey: Survey | None = None
    _broken: str = ""  # how a stored program has failed

    def for_task(
        self, fits: Sequence[Fit], tier: Tier | None, pick: int | None, method: Method | None
    ) -> Iterator[Solver]:
        """A `method` stands in for the map and the search."""
        for fit in fits:
            searches = not (fit.wording or tier)
            yield from self._library(fit.tasklet, fit.values, None, fit.wording, searches)
        if tier == "library":
            return
        if tier != "agent":
            yield from self._search(tier, pick, method)
        if tier == "agent" or (self.session.adviser and not tier and not pick):
            yield self._agent()

    def for_tasklet(
        self, tasklet: Tasklet, values: Mapping[str, str], plan: Plan | None
    ) -> Iterator[Solver]:
        request = tasklet.stages[-1].check.request if tasklet.stages else None
        may_only_ask = request and request.method == "GET" and (tasklet.draft or plan)
        if is_unfinished(tasklet) or may_only_ask:
            from trodden.solvers.search.resuming import ResumingSolver

            yield ResumingSolver(self._job, tasklet, values, plan)
        else:
            yield from self._library(tasklet, values, plan, "", searches=plan is None)

    def recorder(self, task: str, finished: Callable[[], Awaitable[object]]) -> Iterator[Solver]:
        from trodden.solvers.recorder.solver import RecordSolver

        yield RecordSolver(self._job, task, finished)

    def save_map(self) -> None:
        if self._survey:
            self._survey.save()

    def _library(
        self,
        tasklet: Tasklet,
        values: Mapping[str, str],
        plan: Plan | None,
        wording: str,
        searches: bool,
    ) -> Iterator[Solver]:
        """A program that breaks is handed, with its line, to the search that compiled it."""
        yield LibrarySolver(self.session, tasklet, values, plan, wording)
        if not isinstance(self.failure, ProgramError) or isinstance(
            self.failure, MissingRecordError
        ):
            return
        self._broken = str(self.failure)
        self.session.progress(f"The tasklet has failed. {self._broken}")
        is_all_said = values.keys() <= set(slots(tasklet.sentence))
        if searches and tasklet.stages and is_all_said:
            from trodden.solvers.search.resuming import ResumingSolver

            yield ResumingSolver(self._job, tasklet, values, failure=self._broken)

    def _search(
        self, tier: Tier | None, pick: int | None, method: Method | None
    ) -> Iterator[Solver]:
        from trodden.solvers.search.directed.solver import DirectedSolver
        from trodden.solvers.search.goal import Goal
        from trodden.solvers.search.language.directions import directions_of, is_step_by_step
        from trodden.solvers.search.sitemap.routing import GraphSolver
        from trodden.solvers.search.solver import SearchSolver

        job, sentence = self._job, self._sentence
        share = _BEFORE_AGENT if self.session.adviser and not tier and not pick else 1.0
        if method:
            yield method.solver(job, sentence, share)
            return
        if tier != "graph" and not pick and is_step_by_step(directions_of(sentence)):
            yield DirectedSolver(job, sentence)
        has_map = tier == "graph" or (not tier and not pick and job.graph.is_worth_asking())
        yield (GraphSolver if has_map else SearchSolver)(job, Goal(sentence), pick, share=share)

    def _agent(self) -> Solver:
        from trodden.solvers.agent.solver import AgentSolver
        from trodden.solvers.search.learning.orders import placeholders

        nearest = self._job.nearest
        notes = (
            [f"A stored program for this task has failed. {self._broken}"] if self._broken else []
        )
        notes += [
            f"Search found, and doubted: {found.reading} ({'; '.join(found.doubts)})"
            for found in nearest[:3]
        ]
        return AgentSolver(
            self.session,
            candidates=nearest,
            notes=notes,
            placeholders=placeholders(self._sentence),
            intent=self._sentence.intent,
        )

    @cached_property
    def _sentence(self) -> Sentence:
        from trodden.solvers.search.language.sentence import Sentence

        sentence = Sentence(self.session.log.task)
        for secret in sentence.secrets():
            self.session.secrets.add(secret)
        return sentence

    @cached_property
    def _job(self) -> Job:
        from trodden.solvers.search.acting.tab import Tabs
        from trodden.solvers.search.checks.policy import SearchPolicy
        from trodden.solvers.search.job import Job
        from trodden.solvers.search.sitemap.survey import Survey
        from trodden.solvers.search.staging import Staging

        session, settings = self.session, self.settings
        graph = Graph(self.store, settings.url)
        self._survey = Survey(graph, session.secrets)
        policy = SearchPolicy(settings.site, approves_reads=session.approval.waives_plan())
        policy.rules |= session.policy.rules
        tabs = Tabs(session.contexts, policy, self._survey.trail)
        staging = Staging(session, tabs, bool(self._sentence.having("interface.signin")))
        return Job(staging, graph, settings.notify, self.advice, settings.sandbox)
