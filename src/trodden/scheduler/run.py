"""Offers a task to one solver after another, under one time budget, and keeps what worked."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from trodden.browser.contexts import Session
from trodden.core.errors import InputError, SiteError, StepError
from trodden.core.outcome import Outcome, Tier
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.core.writes import Write
from trodden.scheduler.report import Report
from trodden.scheduler.settings import Settings
from trodden.scheduler.tiers import confirmed, fitting, solvers_for
from trodden.solvers.advice import Advice
from trodden.solvers.job import Job, NotFound, Solver
from trodden.solvers.performer import Approval, HeldError, Performer, UnprovedError
from trodden.solvers.replaying import LibrarySolver
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.values import render
from trodden.solvers.search.sitemap.survey import Survey
from trodden.store.answers import Answers
from trodden.store.database import Store
from trodden.store.graph import Graph
from trodden.store.journal import Journal
from trodden.store.library import Library

if TYPE_CHECKING:  # it loads numpy
    from trodden.solvers.search.learning.solver import Method

ENDINGS = (HeldError, UnprovedError, NotFound, SiteError, StepError, TimeoutError)


class Run:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._library, self._settings = store, Library(store), settings
        self._graph, self._secrets = Graph(store, settings.url), Secrets()
        self.survey = Survey(self._graph, self._secrets)
        self.report = Report(self._secrets, settings.timeout, adviser=settings.adviser)
        self._advice = Advice(settings.adviser, Answers(store), self._secrets, settings.notify)

    async def task(
        self, text: str, tier: Tier | None, pick: int | None, method: Method | None = None
    ) -> Outcome:
        sentence = Sentence(text)
        asks_library = tier in (None, "library") and not pick
        fits = (
            fitting(sentence, self._settings.url, self._library, self._graph, bool(self._advice))
            if asks_library
            else []
        )
        for secret in sentence.secrets():
            self._secrets.add(secret)
        try:
            fits = [
                *await asyncio.wait_for(
                    confirmed(sentence, fits, self._advice), self._settings.timeout
                )
            ]
        except TimeoutError as ending:
            return self.ended(ending)
        if tier == "library" and not fits:
            return self.report.outcome(
                "failed", "No stored tasklet fits this sentence: run it without --tier to search."
            )
        return await self.attempt(
            sentence, lambda job: solvers_for(job, sentence, fits, tier, pick, method)
        )

    async def replay(
        self, tasklet: Tasklet, values: Mapping[str, str], shown: Write | None, stored: bool
    ) -> Outcome:
        """A tasklet that is not `stored`, but comes from a file, does not enter the library."""
        sentence = Sentence(render(tasklet.sentence, values))
        return await self.attempt(
            sentence, lambda job: [LibrarySolver(job, tasklet, values)], shown, keeps=stored
        )

    async def attempt(
        self,
        sentence: Sentence,
        solvers: Callable[[Job], Iterable[Solver]],
        shown: Write | None = None,
        keeps: bool = True,
    ) -> Outcome:
        try:
            left = self.report.began + self._settings.timeout - time.monotonic()
            async with asyncio.timeout(left), self._settings.session(self.survey) as session:
                job = self.job(session, sentence, shown)
                await self._first_that_solves(job, solvers(job))
                await self.save_downloads()
        except ENDINGS as ending:
            return self.ended(ending, keeps)
        return self.ended(None, keeps)

    def job(self, session: Session, sentence: Sentence, shown: Write | None = None) -> Job:
        settings, secrets = self._settings, self._secrets
        for secret in sentence.secrets():
            secrets.add(secret)
        approval = Approval(
            settings.yes or settings.sandbox, shown if settings.yes else None, settings.approve
        )
        self.report.performer = Performer(
            session, settings.url, sentence.text, approval, Journal(self._store), secrets,
            lambda text: settings.progress(secrets.mask(text)), bool(sentence.having("interface.signin")),
        )  # fmt: skip
        return Job(
            self.report.performer,
            self._graph,
            self.report.began + settings.timeout,
            settings.notify,
            settings.reset,
            self._advice,
            settings.adviser,
            settings.sandbox,
        )

    async def _first_that_solves(self, job: Job, solvers: Iterable[Solver]) -> None:
        failure: Exception = NotFound("no tier can take it", plausible=False)
        for solver in solvers:
            await job.performer.start_over()
            self.report.solver = solver
            try:
                return await solver.solve()
            except (NotFound, StepError) as error:
                if job.performer.writes:  # no later tier starts again what has been sent
                    raise
                failure = error
        raise failure

    async def save_downloads(self) -> None:
        if tab := self.report.performer and self.report.performer.tab:
            self.report.downloads = tuple(
                map(str, await tab.save_downloads(self._store.home / "downloads"))
            )

    def ended(self, ending: Exception | None, keeps: bool = True) -> Outcome:
        """Stores what was learned, and says how the run ended. A store that fails hides no answer and no write."""
        try:
            self._keep(ending, keeps)
        except InputError as error:
            if ending is not None and not self.report.made:
                raise
            outcome = self.report.of(ending)
            return outcome.but(message=f"{outcome.message} {error}", tasklet=None)
        return self.report.of(ending)

    def _keep(self, ending: Exception | None, keeps: bool) -> None:
        """The tasklet of a task that is done, or whose write waits."""
        report = self.report
        if (
            report.solver
            and (ending is None or isinstance(ending, HeldError))
            and (learned := report.solver.learned())
        ):
            tasklet, values = learned
            report.tasklet = tasklet.id
            if keeps:
                self._library.add(tasklet)
            if ending is None:
                self._library.note_success(tasklet.id)
            elif not report.made:
                plain = {
                    name: value for name, value in values.items() if value not in self._secrets
                }
                self._library.hold_plan(tasklet.id, plain, ending.write)
        elif isinstance(report.solver, LibrarySolver):
            report.tasklet = report.solver.tasklet.id
