"""One attempt at a job: the run itself, watched for its steps, and what it leaves for the next attempt."""

from __future__ import annotations

import asyncio
import logging
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from trodden.api.calls import arguments_for
from trodden.browser.contexts import Session
from trodden.browser.screenshot import marked_screenshot
from trodden.core.errors import TroddenError
from trodden.core.outcome import Outcome
from trodden.core.secrets import Secrets
from trodden.core.urls import without_credentials
from trodden.core.writes import Write
from trodden.scheduler.run import Run
from trodden.service.bounds import Bounds
from trodden.service.refusal import Refusal
from trodden.solvers import job as solving
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.language.sentence import Sentence, checked_task
from trodden.solvers.search.language.values import render
from trodden.store.jobs import Event, Job, Proposal, SeenStep, State
from trodden.store.library import Library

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


class _WatchedRun(Run):
    watcher: Attempt

    def job(self, session: Session, sentence: Sentence, shown: Write | None = None) -> solving.Job:
        job = super().job(session, sentence, shown)
        job.performer.intends, job.performer.stepped = self.watcher.intend, self.watcher.picture
        return job


@dataclass
class Attempt:
    job: Job
    private: Private | None
    bounds: Bounds
    save: Callable[[Job], None]
    changed: Callable[[], None]
    pictures: dict[int, bytes] = field(default_factory=dict)  # by step, counted from 1
    cancelled: bool = False  # by a client; a service that stops leaves the job for its next start
    _run: _WatchedRun | None = None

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
        run = self._run = _WatchedRun(
            store, self.bounds.settings(job.run.url, job.yes, self._progress)
        )
        run.watcher, run.report.approving = self, "approve it, or cancel the run"
        if job.tasklet is None:
            return await run.task(checked_task(task), None, job.pick)
        tasklet = Library(store).get(job.tasklet)
        return await run.replay(
            tasklet, arguments_for(tasklet, job.values | hidden, None), job.shown, stored=True
        )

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

    async def picture(self, tab: Tab) -> None:
        assert self._run and self._run.report.performer
        performer = self._run.report.performer
        self.pictures = {
            step: png for step, png in self.pictures.items() if step < len(performer.trace)
        }
        if png := await marked_screenshot(tab, {}, performer.secrets):
            self.pictures[len(performer.trace)] = png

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
        performer = self._run and self._run.report.performer
        trace = performer.trace if performer else []
        steps = tuple(
            SeenStep(
                text=text,
                url=self._secrets.mask(without_credentials(step.after.url)),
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
        if outcome.status == "needs_approval" and not self.cancelled:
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
        solver, performer = self._run.report.solver, self._run.report.performer
        learned = solver.learned() if solver else None
        assert learned and performer
        tasklet, values = learned
        hidden = {
            name: value for name, value in values.items() if self._secrets.mask(value) != value
        }
        self.private = self.private._replace(values=hidden)
        writing = [at for at, stage in enumerate(tasklet.stages) if stage.check.request]
        later = [
            stage.with_texts(lambda text: render(text, values))
            for stage in tasklet.stages[writing[0] + 1 :]
        ]
        plan = Proposal(
            id=secrets.token_hex(6),
            steps=outcome.steps,
            write=outcome.writes[-1],
            outstanding=tasklet.outstanding,
            doubts=performer.approval.doubts,
            later=tuple(self._secrets.mask(str(step)) for stage in later for step in stage.steps),
        )
        plain = {name: value for name, value in values.items() if name not in hidden}
        return job.but(
            run=job.run.but(plan=plan),
            tasklet=tasklet.id,
            values=plain,
            shown=plan.write,
            yes=False,
        )
