"""Offers a task to one solver after another, under one time budget, and keeps what worked."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from secrets import token_hex
from typing import TYPE_CHECKING

from trodden.compiler.program import with_program
from trodden.core.errors import InputError, ModelError, SiteError, StepError
from trodden.core.outcome import Outcome, Plan, Tier
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.core.template import placed
from trodden.core.timeouts import time_limit
from trodden.desktop.instances import Instances
from trodden.runtime.approval import Approval
from trodden.runtime.errors import BrokenCheckError, NeedsApprovalError, RejectedError, UnsureError
from trodden.runtime.log import SentWrite, WriteLog
from trodden.scheduler.direct import DirectFinder, DirectTier
from trodden.scheduler.library import find_program, open_library
from trodden.scheduler.matching import Fit, fitting
from trodden.scheduler.report import ENDINGS, Report
from trodden.scheduler.settings import Settings
from trodden.solvers.advice import Advice
from trodden.solvers.solver import NotSolvedError, Solution, Solver
from trodden.store.answers import Answers
from trodden.store.database import Store, home_folder
from trodden.store.journal import Journal, LoggedWrite, Source
from trodden.store.plans import Plans, SiteRules, WaitingPlan

if TYPE_CHECKING:  # a replay need not load them
    from trodden.browser.contexts import Contexts
    from trodden.runtime.session import Session
    from trodden.scheduler.intake import Intake
    from trodden.scheduler.tiers import Tiers
    from trodden.solvers.recorder.solver import Demonstration
    from trodden.solvers.search.learning.solver import Method

_RENEWALS = 3  # of the sign-in, in one run
_MAY_BE_SIGNED_OUT = (NotSolvedError, RejectedError, SiteError, StepError, UnsureError)


class Run:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._library, self._settings = store, open_library(store), settings
        self._secrets = Secrets()
        run_id = settings.run_id or token_hex(8)
        self._source = Source(run=run_id, url=settings.url, access=settings.access)
        self._direct = DirectTier(store, settings)
        self._sent: SentWrite | None = None  # by a direct replay, and not yet checked
        self._advice = Advice(settings.model, Answers(store), self._secrets, settings.notify)
        self.report = Report(self._secrets, settings.timeout, model=settings.model)
        self.report.home = None if store.home == home_folder(None) else store.home.absolute()

    async def task(
        self, text: str, tier: Tier | None, pick: int | None, method: Method | None = None
    ) -> Outcome:
        fits, intake = [], self._intake(text)
        if tier in (None, "library") and not pick:
            fits = fitting(text, self._settings.url, self._store, self._secrets)
            try:
                if intake and not fits:
                    matching = intake.fits(self._settings.url)
                    fits = await asyncio.wait_for(matching, self._settings.timeout)
            except (TimeoutError, ModelError) as ending:
                return await self.ended(ending)
        if tier == "library" and not fits:
            return self.report.outcome(
                "failed",
                "No stored tasklet fits this sentence, so the task has to be learned first.",
            )
        if fits and (outcome := await self._directly(text, fits[0], keeps=True)):
            return outcome
        return await self._attempt(
            text, lambda tiers: tiers.for_task(fits, tier, pick, method), intake
        )

    def _intake(self, text: str) -> Intake | None:
        if self._settings.model is None:
            return None
        from trodden.scheduler.intake import Intake
        from trodden.scheduler.memory import Memory

        memory = Memory(self._store, self._settings.notify)
        return Intake(text, self._settings.model, memory, self._secrets)

    async def replay(
        self, tasklet: Tasklet, values: Mapping[str, str], plan: Plan | None, stored: bool
    ) -> Outcome:
        """A tasklet that is not `stored`, but comes from a file, does not enter the library."""
        unsaid = {parameter.name: parameter.default or "" for parameter in tasklet.parameters}
        text = placed(tasklet.sentence, unsaid | dict(values))[0]
        tasklet = with_program(tasklet)
        if plan is None and (outcome := await self._directly(text, Fit(tasklet, values), stored)):
            return outcome
        return await self._attempt(
            text,
            lambda tiers: tiers.for_tasklet(tasklet, values, plan, stored),
            self._intake(text),
            stored,
        )

    async def carry_out(self, id: str, tasklet: Tasklet, values: Mapping[str, str]) -> Outcome:
        """A plan that waits. Without `--yes` it is made again, and asked for."""
        plans, settings = Plans(self._store), self._settings
        is_approved = settings.yes or settings.sandbox
        waiting = plans.claim(id) if is_approved or settings.approve else plans.get(id)
        plan = waiting.plan if is_approved else None
        outcome = await self.replay(tasklet, values, plan, stored=waiting.file is None)
        if not self.report.was_cut_short:
            plans.close(id)
            return outcome
        if self.report.writes or waiting.plan.is_begun:
            rest = (
                f" To do the rest, approve the plan {id} again." if waiting.plan.is_a_list else ""
            )
            return outcome.but(message=outcome.message + rest)
        plans.hold(waiting)
        return outcome.but(message=f"{outcome.message} The plan {id} still waits.", plan=id)

    async def undo(self, entries: Sequence[LoggedWrite]) -> Outcome:
        from trodden.scheduler.undo import undo

        return await undo(self, Journal(self._store), entries, self._settings)

    async def record(self, task: str, demonstration: Demonstration) -> Outcome:
        return await self._attempt(
            task or "Recording", lambda tiers: tiers.recorder(task, demonstration)
        )

    async def _directly(self, text: str, fit: Fit, keeps: bool) -> Outcome | None:
        """None where the browser has to do the run, or to check its write."""
        report, deadline = self.report, self.report.began + self._settings.timeout
        tasklet, values, wording = fit
        if not self._direct.may_take(tasklet):
            return None
        report.log, report.solver = self._new_log(text), DirectFinder(Solution(tasklet, values))
        report.direct = self._direct.attempt
        try:
            async with time_limit(deadline - time.monotonic()):
                report.direct = await self._direct.run(tasklet, values, report.log, deadline)
        except ENDINGS as ending:
            return await self.ended(ending, keeps)
        if report.direct.is_done:
            report.solver = DirectFinder(Solution(tasklet.with_wording(wording), values))
            return await self.ended(None, keeps)
        if report.direct.surprise:
            self._progress(f"Going on in the browser, as {report.direct.surprise}")
        self._sent, report.direct = report.direct.sent, None
        return None

    def _new_log(self, task: str) -> WriteLog:
        return WriteLog(task, self._secrets, Journal(self._store), self._source)

    async def _attempt(
        self,
        text: str,
        solvers: Callable[[Tiers], Iterator[Solver]],
        intake: Intake | None = None,
        keeps: bool = True,
    ) -> Outcome:
        from trodden.scheduler.tiers import Tiers

        try:
            left = self.report.began + self._settings.timeout - time.monotonic()
            async with time_limit(left):
                for renewals in range(_RENEWALS + 1):
                    async with self.session(text) as session:
                        tiers = Tiers(session, self._store, self._settings, self._advice, intake)
                        if await self._ends(tiers, solvers(tiers), renewals < _RENEWALS):
                            break
        except ENDINGS as ending:
            return await self.ended(ending, keeps)
        return await self.ended(None, keeps)

    async def _ends(self, tiers: Tiers, solvers: Iterator[Solver], may_renew: bool) -> bool:
        """False if the sign-in has expired meanwhile, and the run may start again with a new one.

        A stored tasklet then settles or resumes what it has sent, as after any interruption.
        """
        try:
            await self._first_that_solves(tiers, solvers)
            await self.save_downloads()
        except _MAY_BE_SIGNED_OUT:
            is_stored = self.report.solver and self.report.solver.tier == "library"
            may_restart = may_renew and (is_stored or not self.report.made)
            if may_restart and await self._renew_sign_in(tiers.session.launcher):
                return False
            raise
        finally:
            with suppress(InputError):  # a map must not hide what became of a write
                tiers.save_map()
        return True

    async def _renew_sign_in(self, contexts: Contexts | Instances) -> bool:
        if self._settings.site.sign_in is None or isinstance(contexts, Instances):
            return False
        from trodden.scheduler.sign_in import SignInKeeper

        return await SignInKeeper(self._store, self._settings.site, self._progress).renew(contexts)

    @asynccontextmanager
    async def session(self, task: str) -> AsyncIterator[Session]:
        from trodden.runtime.session import Session

        settings, report = self._settings, self.report
        async with settings.launcher() as contexts:
            sent, self._sent = self._sent, None
            if await self._renew_sign_in(contexts) and report.log and report.log.was_turned_away:
                sent = None  # it is settled, and sent again, as after any interruption
            report.log = report.log if sent and report.log else self._new_log(task)
            self.report.session = Session(
                contexts,
                settings.url,
                Approval.of(settings.yes, settings.sandbox, settings.approve),
                report.log,
                self.report.began + settings.timeout,
                self._progress,
                SiteRules(self._store, settings.url),
                settings.model,
                partial(find_program, self._library),
                partial(self._reset, contexts),
                is_restorable=settings.is_restorable,
                intends=settings.intends,
                is_patient=settings.is_patient,
                wants_tape=self._direct.wants_tape,
                sent=sent,
            )
            settings.watch(self.report.session)
            yield self.report.session

    async def _reset(self, launcher: Contexts | Instances) -> None:
        if self._settings.is_restorable and isinstance(launcher, Instances):
            await launcher.aclose()  # it may write as it ends
        await self._settings.reset()

    def _progress(self, text: str) -> None:
        self.report.last_progress = self._secrets.mask(text)[:200]
        self._settings.progress(self._secrets.mask(text))

    async def _first_that_solves(self, tiers: Tiers, solvers: Iterator[Solver]) -> None:
        tiers.failure = NotSolvedError("no tier can take it", plausible=False)
        for solver in solvers:
            self.report.solver = solver
            try:
                return await solver.solve()
            except (NotSolvedError, StepError, BrokenCheckError) as error:
                if not tiers.hands_on(solver, error):
                    raise
        raise tiers.failure

    async def save_downloads(self) -> None:
        if live := self.report.session and self.report.session.live:
            saved = await live.driver.save_downloads(self._store.home / "downloads")
            self.report.downloads = tuple(map(str, saved))

    async def ended(self, ending: Exception | None, keeps: bool = True) -> Outcome:
        """Stores what was learned, and reports. A store that fails hides no answer and no write."""
        self.report.was_cut_short = isinstance(ending, SiteError | TimeoutError)
        try:
            await self._keep(ending, keeps)
        except InputError as error:
            if ending is not None and not self.report.made:
                raise
            outcome = self.report.of(ending)
            return outcome.but(message=f"{outcome.message} {error}", tasklet=None)
        return self.report.of(ending)

    async def _keep(self, ending: Exception | None, keeps: bool) -> None:
        """The tasklet of a task that is done, or whose plan waits."""
        report, plan = self.report, None
        if isinstance(ending, NeedsApprovalError) and not (ending.declined or report.made):
            plan = ending.plan
        solver, learned, report.plan = report.solver, None, None
        if solver and (not ending or plan or solver.tier == "library"):
            learned = solver.learned()
        if learned:
            report.tasklet = self._library.id_of(learned.tasklet.id)
            if report.made:
                shown = self._secrets.without(learned.values)
                has_ended = not report.was_cut_short
                Plans(self._store).supersede(report.tasklet, self._settings.url, shown, has_ended)
            if not ending:
                Journal(self._store).mark_undone(learned.tasklet.undoes)
            if not ending and report.session:
                await self._direct.learn(learned.tasklet, report.session.taped, report.writes)
            if keeps and (plan or not ending):
                report.tasklet = self._store_tasklet(learned.tasklet, is_done=not ending)
        if plan and report.session:
            waiting = WaitingPlan(
                plan=plan,
                task=self._secrets.mask(report.session.log.task),
                tasklet=report.tasklet,
                access=self._settings.access,
                file=learned.tasklet if learned and not keeps else None,
            )
            report.plan = Plans(self._store).hold(waiting)

    def _store_tasklet(self, tasklet: Tasklet, is_done: bool) -> str:
        if tasklet.draft:
            return self._library.add_draft(tasklet).id
        if is_done:
            return self._library.add_proved(tasklet).id
        return self._library.add_learned(tasklet).id
