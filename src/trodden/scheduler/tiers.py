"""The solvers that a task is offered to. Each is loaded only when the one before has failed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from trodden.compiler.program import is_unfinished
from trodden.core.errors import InputError
from trodden.core.outcome import Plan, Tier
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.runtime.errors import BrokenCheckError, MissingRecordError, ProgramError
from trodden.runtime.session import Session
from trodden.scheduler.matching import Fit
from trodden.scheduler.settings import Settings
from trodden.solvers.advice import Advice
from trodden.solvers.library import Broken, LibrarySolver
from trodden.solvers.solver import Solver
from trodden.store.database import Store
from trodden.store.graph import Graph
from trodden.store.notes import Notes

if TYPE_CHECKING:
    from trodden.scheduler.intake import Intake
    from trodden.solvers.agent.intent import Intent
    from trodden.solvers.agent.shared import Shared
    from trodden.solvers.recorder.solver import Demonstration
    from trodden.solvers.search.job import Job
    from trodden.solvers.search.language.sentence import Sentence
    from trodden.solvers.search.learning.solver import Method
    from trodden.solvers.search.sitemap.survey import Survey


@dataclass
class Tiers:
    session: Session
    store: Store
    settings: Settings
    advice: Advice
    intake: Intake | None  # if a model is named
    failure: Exception | None = None  # of the last solver
    _survey: Survey | None = None
    _broken: Broken | None = None
    _may_repair: bool = False

    def for_task(
        self, fits: Sequence[Fit], tier: Tier | None, pick: int | None, method: Method | None
    ) -> Iterator[Solver]:
        """The agent, or else a `method`, stands in for the map and the search."""
        self._may_repair = self.intake is not None and not (tier or pick or method)
        for fit in fits:
            searches = not (fit.wording or tier)
            yield from self._library(fit.tasklet, fit.values, None, fit.wording, searches)
            if self.session.log.writes:
                break
        if tier == "agent" or self._may_repair:
            yield self._agent()
        elif tier != "library" and not self.session.has_barrier:
            yield self._desktop_search(bool(pick or method or tier == "graph"))
        elif tier != "library":
            yield from self._search(tier, pick, method)

    def hands_on(self, solver: Solver, failure: Exception) -> bool:
        """No solver starts again what has been sent, but the agent may repair what is left."""
        self.failure = failure
        if not self.session.log.writes:
            return True
        is_broken = isinstance(failure, ProgramError | BrokenCheckError)
        return is_broken and self._may_repair and isinstance(solver, LibrarySolver)

    def for_tasklet(
        self, tasklet: Tasklet, values: Mapping[str, str], plan: Plan | None, stored: bool
    ) -> Iterator[Solver]:
        self._may_repair = self.intake is not None and stored and plan is None
        request = tasklet.stages[-1].check.request if tasklet.stages else None
        may_only_ask = request and request.method == "GET" and (tasklet.draft or plan)
        if is_unfinished(tasklet) or may_only_ask:
            from trodden.solvers.search.resuming import ResumingSolver

            yield ResumingSolver(self._job, tasklet, values, plan)
        else:
            yield from self._library(tasklet, values, plan, "", searches=plan is None)
            if self._may_repair and self._broken:
                yield self._agent()

    def recorder(self, task: str, demonstration: Demonstration) -> Iterator[Solver]:
        from trodden.solvers.recorder.solver import RecordSolver

        yield RecordSolver(self._job, task, demonstration)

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
        """A program that breaks goes to the agent, or else to the search that compiled it."""
        yield (solver := LibrarySolver(self.session, tasklet, values, plan, wording))
        if not isinstance(self.failure, ProgramError | BrokenCheckError):
            return
        self._broken = Broken(solver.execution, self.failure)
        if isinstance(self.failure, MissingRecordError):
            return
        self.session.progress(f"The tasklet has failed. {self.failure}")
        is_all_said = values.keys() <= set(slots(tasklet.sentence))
        if searches and tasklet.stages and is_all_said and not self._may_repair:
            from trodden.solvers.search.resuming import ResumingSolver

            yield ResumingSolver(self._job, tasklet, values, failure=str(self.failure))

    def _search(
        self, tier: Tier | None, pick: int | None, method: Method | None
    ) -> Iterator[Solver]:
        from trodden.solvers.search.directed.solver import DirectedSolver
        from trodden.solvers.search.goal import Goal
        from trodden.solvers.search.language.directions import directions_of, is_step_by_step
        from trodden.solvers.search.sitemap.routing import GraphSolver
        from trodden.solvers.search.solver import SearchSolver

        job, sentence = self._job, self._sentence
        share = min(1.0, self.settings.search_s / self.settings.timeout)
        if method:
            yield method.solver(job, sentence, share)
            return
        if tier != "graph" and not pick and is_step_by_step(directions_of(sentence)):
            yield DirectedSolver(job, sentence)
        has_map = tier == "graph" or (not tier and not pick and job.graph.is_worth_asking())
        yield (GraphSolver if has_map else SearchSolver)(job, Goal(sentence), pick, share=share)

    def _desktop_search(self, wants_another: bool) -> Solver:
        from trodden.solvers.search.desktop.solver import DesktopSearch

        if wants_another:
            raise InputError("--pick, --strategy and --tier graph are for web sites only.")
        return DesktopSearch(self.session, self._sentence)

    def _agent(self) -> Solver:
        from trodden.solvers.agent.solver import AgentSolver

        session, intake = self.session, self.intake
        assert intake
        session.stand_ins = intake.stand_ins

        async def prepare() -> tuple[Intent, str, Shared]:
            task = session.for_a_model(session.log.task)
            intent = await intake.intent()
            briefing, shared = await intake.memory.briefing(task, session.url)
            if columns := self.settings.columns:
                briefing += f"\nReturn rows with these keys: {', '.join(columns)}."
            return intent, briefing, shared

        return AgentSolver(session, Notes(self.store, session.url), prepare, self._broken)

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
