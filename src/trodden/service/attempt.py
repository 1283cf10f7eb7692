"""One attempt at a job: the run itself, watched for its steps, and what it leaves for the next
attempt.
"""

from __future__ import annotations

import asyncio
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from trodden.browser.screenshot import screenshot_of
from trodden.compiler.program import with_program
from trodden.core.errors import TroddenError
from trodden.core.outcome import Outcome, Plan
from trodden.core.secrets import Secrets
from trodden.core.urls import without_credentials
from trodden.core.writes import Write
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.scheduler.run import Run
from trodden.service.bounds import Bounds
from trodden.service.refusal import Refusal
from trodden.solvers.arguments import arguments_for
from trodden.store.jobs import Event, Job, Proposal, SeenStep, State
from trodden.store.library import Library
from trodden.text.task import checked_task

MAX_EVENTS = 1000  # of progress, in one job
_FORGOTTEN = "The run needs a secret, which was not kept over the restart: submit it again."


class Private(NamedTuple):
    """What is held in memory alone."""

    task: str
    values: dict[str, str]


def with_event(job: Job, kind: Literal["state", "progress"], text: str) -> Job:
    return job.but(
        events=(
            *job.events,
            Event(number=len(job.events) + 1, time=datetime.now(UTC), kind=kind, text=text),
        )
    )


def in_state(job: Job, state: State, outcome: Outcome | None = None) -> Job:
    run = job.run.but(state=state, outcome=outcome, status=outcome and outcome.status)
    return with_event(
        job.but(run=run if state == "waiting" else run.but(plan=None)), "state", state
    )


@dataclass
class Attempt:
    job: Job
    private: Private | None
    bounds: Bounds
    save: Callable[[Job], None]
    changed: Callable[[], None]
    pictures: dict[int, bytes] = field(default_factory=dict)  # by step, counted from 1
    cancelled: bool = False  # by a client; a service that stops leaves the job for its next start
    _run: Run | None = None

    async def make(self) -> None:
        try:
            outcome = await self._outcome()
        except asyncio.CancelledError:
            if not self.cancelled:
                raise
            outcome = self._failure("The run was cancelled.")
        except TroddenError as error:
            outcome = self._failure(str(error))
        except Refusal as refusal:
            outcome = self._failure(refusal.detail)
        except Exception as error:  # noqa: BLE001 - the edge of a job, which must not take its worker with it
            logging.getLogger(__name__).error(
                "Run %s met an unexpected %s.", self.job.run.id, type(error).__name__
            )
            outcome = self._failure(f"trodden met an unexpected {type(error).__name__}.")
        self._end(outcome)

    async def _outcome(self) -> Outcome:
        job, store = self.job, self.bounds.store
        self.save(job)
        if job.has_secrets and self.private is None:
            raise TroddenError(_FORGOTTEN)
        task, hidden = self.private or (job.run.task, {})
        settings = self.bounds.settings(job.run.url, job.yes, self._progress)
        run = self._run = Run(store, replace(settings, watch=self._watch))
        run.report.approving = "Approve it, or cancel the run."
        if job.tasklet is None:
            return await run.task(checked_task(task), None, job.pick)
        tasklet = with_program(Library(store).latest(job.tasklet))
        arguments = arguments_for(tasklet, job.values | hidden)
        if job.plan_id and job.yes:
            return await run.carry_out(job.plan_id, tasklet, arguments)
        shown = Plan(steps=(), write=job.shown) if job.shown else None
        return await run.replay(tasklet, arguments, shown, stored=True)

    def _watch(self, session: Session) -> None:
        session.intends, session.stepped = self.intend, self.picture

    def _failure(self, message: str) -> Outcome:
        return (
            self._run.report.of(TroddenError(message))
            if self._run
            else Outcome(status="failed", message=message)
        )

    def _progress(self, text: str) -> None:
        if len(self.job.events) < MAX_EVENTS:
            self.job = with_event(self.job, "progress", text[:500])
            self.changed()

    async def intend(self, write: Write) -> None:
        self.save(self._masked(job := self.job.but(committing=True)))
        self.job = job

    async def picture(self, runner: Runner) -> None:
        number = len(runner.steps)
        self.pictures = {step: png for step, png in self.pictures.items() if step < number}
        if png := await screenshot_of(runner.driver.window, self._secrets):
            self.pictures[number] = png

    def _masked(self, job: Job) -> Job:
        """The run may have found out that a word of its task is a secret."""
        mask = self._secrets.mask
        events = tuple(
            each.but(text=mask(each.text)) if each.kind == "progress" else each
            for each in job.events
        )
        return job.but(run=job.run.but(task=mask(job.run.task)), events=events)

    @property
    def _secrets(self) -> Secrets:
        return self._run.report.secrets if self._run else Secrets()

    def _end(self, outcome: Outcome) -> None:
        job, task = self._masked(self.job), self.private.task if self.private else self.job.run.task
        session = self._run and self._run.report.session
        trace = session.steps if session else []
        steps = tuple(
            SeenStep(
                text=text,
                url=self._secrets.mask(without_credentials(step.url)),
                screenshot=number in self.pictures,
            )
            for number, (text, step) in enumerate(zip(outcome.steps, trace, strict=True), 1)
        )
        self.pictures = {
            number: png for number, png in self.pictures.items() if number <= len(steps)
        }
        candidates = outcome.candidates or job.run.candidates
        can_pick = (
            bool(outcome.candidates)
            and outcome.status in ("unsure", "failed")
            and not (outcome.writes or job.tasklet)
        )
        job = job.but(
            run=job.run.but(
                steps=steps, candidates=candidates, can_pick=can_pick and not self.cancelled
            )
        )
        self.private = Private(task, {})
        if outcome.status == "needs_approval" and outcome.tasklet and not self.cancelled:
            job = self._proposed(job, outcome)
        has_secrets = task != job.run.task or bool(self.private.values)
        stopped = self.cancelled and outcome.status in ("failed", "needs_approval")
        state: State = "cancelled" if stopped else "waiting" if job.run.plan else "ended"
        message = re.sub(r"choose (one )?with --pick N", "pick a candidate", outcome.message)
        outcome = outcome.but(
            message=message, final_url=outcome.final_url and without_credentials(outcome.final_url)
        )
        self.job = in_state(job.but(has_secrets=has_secrets), state, outcome)

    def _proposed(self, job: Job, outcome: Outcome) -> Job:
        """An approval then replays the tasklet that was found, with these very values."""
        assert self._run and self.private
        report = self._run.report
        learned = report.solver.learned() if report.solver else None
        assert learned and report.plan
        plan, values = report.plan, learned.values
        hidden = {name: value for name, value in values.items() if name not in plan.arguments}
        self.private = self.private._replace(values=hidden)
        proposal = Proposal(**dict(plan), later=tuple(map(str, plan.further)))
        return job.but(
            run=job.run.but(plan=proposal),
            tasklet=outcome.tasklet,
            values=plan.arguments,
            plan_id=plan.id,
            yes=False,
        )
