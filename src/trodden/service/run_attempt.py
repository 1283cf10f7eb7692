"""An attempt at a task, a replay or an undo: the run itself, watched for its steps."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import starmap

from trodden.api.calls import timeout_for
from trodden.api.run import approve_reads
from trodden.compiler.program import with_program
from trodden.core.errors import InputError, TroddenError
from trodden.core.outcome import Outcome, Plan
from trodden.core.secrets import Secrets
from trodden.core.urls import without_credentials
from trodden.core.writes import Write
from trodden.runtime.runner import Runner, Step
from trodden.runtime.session import Session
from trodden.scheduler.library import open_library
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.service.attempt import Attempt, Private, in_state
from trodden.solvers.arguments import arguments_for
from trodden.store.jobs import Job, Proposal, SeenStep, State
from trodden.store.journal import Journal
from trodden.store.plans import Plans, WaitingPlan
from trodden.text.task import checked_task

_NOTICES = 10  # that a run keeps
_PICTURES = 100  # steps of a run that get a screenshot, as a long table has thousands


def proposal_of(plan: Plan) -> Proposal:
    return Proposal(**dict(plan), later=tuple(map(str, plan.further)))


def with_plan(job: Job, waiting: WaitingPlan) -> Job:
    return job.but(
        run=job.run.but(plan=proposal_of(waiting.plan)),
        tasklet=waiting.tasklet,
        values=waiting.plan.arguments,
        plan_id=waiting.plan.id,
        yes=False,
        shown=None,
    )


@dataclass
class RunAttempt(Attempt):
    _run: Run | None = None
    _approved: WaitingPlan | None = None

    async def _outcome(self) -> Outcome:
        store = self.bounds.store
        self._take_approval()
        job, private, approved = self.job, self._secrets_given(), self._approved
        run = self._run = Run(store, self._settings())
        run.report.approving = "Approve it, or cancel the run."
        if job.undoes and not job.plan_id:
            return await run.undo(Journal(store).with_ids(job.undoes))
        if job.tasklet is None:
            return await run.task(checked_task(private.task), None, job.pick)
        file = approved.file if approved else None
        tasklet = file or with_program(open_library(store).latest(job.tasklet))
        arguments = arguments_for(tasklet, job.values | private.values)
        if job.plan_id and job.yes:
            return await run.carry_out(job.plan_id, tasklet, arguments)
        shown = Plan(steps=(), write=job.shown) if job.shown else None
        return await run.replay(tasklet, arguments, shown, stored=file is None)

    def _settings(self) -> Settings:
        """A run whose writes are known before it starts gets more time for each further one."""
        job, approved = self.job, self._approved
        writes = 1 + len(approved.plan.further) if approved else max(1, len(job.undoes))
        settings = self.bounds.settings(job.run.url, self.progress)
        return replace(
            settings,
            yes=job.yes,
            timeout=settings.timeout + timeout_for(writes) - timeout_for(1),
            notify=self._notify,
            intends=self._intend,
            watch=self._watch,
            run_id=job.run.id,
        )

    def _notify(self, text: str) -> None:
        if text not in self.job.run.notices:
            self.show(notices=(*self.job.run.notices, text)[-_NOTICES:])
        self.progress(text)

    def _take_approval(self) -> None:
        """Approved reads hold for the site. A write that follows them gets a plan of its own."""
        if not (self.job.plan_id and self.job.yes):
            return
        self._approved = Plans(self.bounds.store).get(self.job.plan_id)
        if self._approved.plan.reads:
            approve_reads(self.bounds.store, self.job.plan_id)
            self.job = self.job.but(plan_id="", yes=False)
            self.save(self.job)

    def _watch(self, session: Session) -> None:
        session.stepped, session.is_alone = self._note_step, self.is_alone

    def note_other_writer(self) -> None:
        """What it does to a neighbouring record must not be taken for this run's fault."""
        super().note_other_writer()
        if self._run and self._run.report.session:
            self._run.report.session.is_alone = False

    def _failure(self, message: str) -> Outcome:
        if self._run is None:
            return super()._failure(message)
        return self._run.report.of(TroddenError(message))

    async def _intend(self, write: Write) -> None:
        job = self.job.but(committing=True)
        self.save(self._masked(job))
        self.job = job

    async def _note_step(self, runner: Runner) -> None:
        number = len(runner.steps)
        png = number <= _PICTURES and await runner.driver.screenshot(self._secrets)
        self.pictures = {step: old for step, old in self.pictures.items() if step < number}
        if png:
            self.pictures[number] = png
        self.show(steps=(*self.job.run.steps[: number - 1], self._seen(number, runner.steps[-1])))
        self.progress(runner.steps[-1].text)

    def _seen(self, number: int, step: Step) -> SeenStep:
        url, has_picture = without_credentials(step.url), number in self.pictures
        return self._secrets.mask_all(SeenStep(text=step.text, url=url, screenshot=has_picture))

    def _masked(self, job: Job) -> Job:
        """The run may have found out that a word of its task is a secret."""
        mask = self._secrets.mask
        events = tuple(
            event.but(text=mask(event.text)) if event.kind == "progress" else event
            for event in job.events
        )
        run = job.run.but(
            task=mask(job.run.task),
            values=self._secrets.without(job.run.values),
            notices=tuple(map(mask, job.run.notices)),
        )
        return job.but(run=run, events=events)

    @property
    def _secrets(self) -> Secrets:
        return self._run.report.secrets if self._run else Secrets()

    def _end(self, outcome: Outcome) -> None:
        self.private = self.private or Private(self.job.run.task)
        values = self._values_found(outcome)
        self._show_result(outcome, values)
        self.job = self._masked(self.job)
        was_cut_short = self._run and self._run.report.was_cut_short
        if plan := outcome.plan or (was_cut_short and self.job.plan_id):
            with suppress(InputError):  # it does not wait, or another process has taken it
                self._propose(plan, values)
        state: State = "waiting" if self.job.run.plan else "ended"
        if self.cancelled and outcome.status in ("failed", "needs_approval"):
            state = "cancelled"
        has_secrets = self.private.task != self.job.run.task or bool(self.private.values)
        outcome = outcome.but(
            final_url=outcome.final_url and without_credentials(outcome.final_url)
        )
        self.job = in_state(self.job.but(has_secrets=has_secrets), state, outcome)

    def _values_found(self, outcome: Outcome) -> dict[str, str]:
        solver = self._run.report.solver if self._run else None
        learned = solver.learned() if solver and outcome.tasklet else None
        return dict(learned.values) if learned else {}

    def _show_result(self, outcome: Outcome, values: dict[str, str]) -> None:
        session, run = self._run and self._run.report.session, self.job.run
        steps = tuple(starmap(self._seen, enumerate(session.steps if session else [], 1)))
        self.pictures = {step: png for step, png in self.pictures.items() if step <= len(steps)}
        is_a_file = self._approved and self._approved.file
        is_open = outcome.status in ("unsure", "failed") and not outcome.writes
        is_searched = not (self.job.tasklet or self.cancelled)
        self.show(
            steps=steps,
            candidates=outcome.candidates or run.candidates,
            can_pick=bool(outcome.candidates) and is_open and is_searched,
            tasklet=run.tasklet if is_a_file else outcome.tasklet or run.tasklet,
            values=values or run.values,
            has_written=run.has_written or bool(self._run and self._run.report.made),
        )

    def _propose(self, id: str, values: dict[str, str]) -> None:
        """An approval then replays the tasklet that was found, with these very values."""
        assert self.private
        waiting = Plans(self.bounds.store).get(id)
        hidden = {name: text for name, text in values.items() if name not in waiting.plan.arguments}
        self.private = replace(self.private, values=self.private.values | hidden)
        self.job = with_plan(self.job, waiting)
