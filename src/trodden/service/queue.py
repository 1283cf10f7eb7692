"""The jobs' queue and their changes of state. Each change is stored before it is answered."""

from __future__ import annotations

import asyncio
import hashlib
import json
import logging
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from trodden.core.errors import InputError
from trodden.core.outcome import Outcome, RowResult
from trodden.core.urls import origin
from trodden.service.attempt import Attempt, Private, in_state
from trodden.service.batch_attempt import BatchAttempt
from trodden.service.bounds import Bounds
from trodden.service.metrics import Metrics
from trodden.service.refusal import Refusal
from trodden.service.run_attempt import RunAttempt, with_plan
from trodden.service.webhook import Webhook
from trodden.store.jobs import ACTIVE, Event, Job, Jobs, Kind, RunDetail
from trodden.store.plans import Plans

_LAST_WRITES_S = 15  # for which a service that stops waits for the writes that are under way
_SILENCE_S = 15
_CUT_SHORT = (
    "The service stopped while a write was being sent: look at the site and the write log before"
    " you try again."
)
_TAKEN_ELSEWHERE = "Its plan was carried out, replaced or discarded elsewhere."


def new_run(kind: Kind, task: str, url: str, **more: Any) -> RunDetail:
    """`task` is without the secrets."""
    id, now = secrets.token_hex(8), datetime.now(UTC)
    return RunDetail(id=id, created=now, kind=kind, task=task, url=url, **more)


class JobQueue:
    """All of it runs on one event loop, and no change of state awaits, so two calls cannot
    interleave.
    """

    def __init__(self, bounds: Bounds) -> None:
        self.bounds, self.jobs, self.plans = bounds, Jobs(bounds.store), Plans(bounds.store)
        self.metrics = Metrics(lambda: len(self._queued), lambda: len(self._running))
        self._webhook = Webhook(bounds.webhook) if bounds.webhook else None
        self._queued: dict[str, Job] = {}  # in their order
        self._running: dict[str, tuple[Attempt, asyncio.Task[None]]] = {}
        self._unstored: dict[str, Job] = {}  # ended while the store could not be written
        self._private: dict[str, Private] = {}
        self._changed, self._open = asyncio.Event(), False

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """A job that was cut short starts again, unless it may have written."""
        for job in self.jobs.active():
            if job.committing:
                self._put_to_rest(self._cut_short(job))
            elif job.plan_id and not self.plans.has(job.plan_id):
                # Nothing says who took its plan, so it makes a new one and asks again.
                self._enqueue(job.but(plan_id="", yes=False))
            else:
                self._enqueue(job)
        self._open = True
        self._dispatch()
        try:
            yield
        finally:
            self.close()
            await self._stop_attempts()
            await self.bounds.chromium.aclose()
            if self._webhook:
                await self._webhook.aclose()

    def close(self) -> None:
        """It starts no more runs, and ends each stream of events."""
        self._open = False
        self._tell()

    def _cut_short(self, job: Job) -> Job:
        """A list of changes waits again, as an approval goes on where it stopped."""
        unsure = Outcome(status="unsure", message=_CUT_SHORT, tasklet=job.tasklet)
        job = job.but(run=job.run.but(has_written=True, steps=()))
        if self.plans.has(job.plan_id):
            return in_state(with_plan(job, self.plans.get(job.plan_id)), "waiting", unsure)
        return in_state(job, "ended", unsure)

    async def _stop_attempts(self) -> None:
        tasks = [task for _, task in self._running.values()]
        if not tasks:
            return
        for attempt, task in self._running.values():
            if not attempt.job.committing:
                task.cancel()
        _, late = await asyncio.wait(tasks, timeout=_LAST_WRITES_S)
        for task in late:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def get(self, id: str) -> Job:
        """A run stops waiting once another run or process has taken its plan."""
        if id in self._running:
            return self._running[id][0].job
        job = self._unstored.get(id) or self.jobs.get(id)
        if job is None:
            raise Refusal(404, "There is no such run.")
        if job.run.state == "waiting" and job.plan_id and not self.plans.has(job.plan_id):
            job = job.but(run=job.run.but(plan=None))
            job = in_state(job, "ended", Outcome(status="failed", message=_TAKEN_ELSEWHERE))
            self._put_to_rest(job)
        return job

    def picture(self, id: str, step: int) -> bytes | None:
        if id in self._running:
            return self._running[id][0].pictures.get(step)
        return self.jobs.picture(id, step)

    def submit(
        self,
        job: Job,
        key: str | None = None,
        private: Private | None = None,
        rows: Sequence[tuple[RowResult, str]] = (),
    ) -> RunDetail:
        request = _digest_of(job, rows)
        if key and (earlier := self.jobs.with_key(key)):
            if earlier.request != request:
                raise Refusal(409, "This Idempotency-Key was used for another request.")
            return self.get(earlier.run.id).run
        self._check_room()
        if private:
            self._private[job.run.id] = private
        job = job.but(
            key=key or None, request=request, has_secrets=job.has_secrets or bool(private)
        )
        return self._enqueue(job, rows)

    def approve(self, id: str, plan: str) -> RunDetail:
        job = self.get(id)
        if job.run.plan is None:
            raise Refusal(409, f"The run is {job.run.state}, and has no plan that waits.")
        if job.run.plan.id != plan:
            raise Refusal(409, "The run has another plan than the one named: look at it again.")
        return self.requeue(job.but(yes=True))

    def pick(self, id: str, candidate: int) -> RunDetail:
        """What the search then finds waits for approval, whatever the run was submitted with."""
        job = self.get(id)
        if not job.run.can_pick or candidate > len(job.run.candidates):
            raise Refusal(409, "The run has no such candidate to pick.")
        return self.requeue(job.but(pick=candidate, yes=False))

    def requeue(self, job: Job) -> RunDetail:
        if job.run.id in self._running:  # its attempt has ended, and is not yet stored
            raise Refusal(409, "The run is still running.")
        self._check_room()
        return self._enqueue(job)

    async def cancel(self, id: str) -> RunDetail:
        was_running = id in self._running
        if was_running:
            attempt, task = self._running[id]
            if attempt.job.committing:  # a write that is under way is proved first
                attempt.show(cancelled_too_late=True)
                attempt.progress("It is too late to cancel: the write has begun.")
            elif not attempt.cancelled:
                attempt.cancelled = True
                task.cancel()
            await asyncio.wait([task])
        job = self.get(id)
        if job.run.state == "ended" and not was_running:
            raise Refusal(409, "It is too late to cancel: the run has ended.")
        if job.run.state in ("queued", "waiting"):
            self._discard_plan(job)
            job = in_state(job.but(run=job.run.but(cancelled_too_late=False)), "cancelled")
            self._put_to_rest(job)
        return job.run

    def _discard_plan(self, job: Job) -> None:
        """A job that the first release stored knows its plan only by its values."""
        ids = [job.plan_id]
        if job.shown:
            waiting = self.plans.waiting(job.tasklet)
            ids += [held.plan.id for held in waiting if held.plan.arguments == job.values]
        for id in filter(None, ids):
            with suppress(InputError):  # it has gone already
                self.plans.discard(id)

    async def events(self, id: str, after: int) -> AsyncIterator[Event | None]:
        """Until the run has ended, or waits for approval.

        None is a sign of life, for proxies that drop a silent stream.
        """
        while True:
            changed, job = self._changed, self.get(id)
            for event in job.events[after:]:
                yield event
            after = max(after, len(job.events))
            if job.run.state not in ACTIVE or not self._open:
                return
            try:
                async with asyncio.timeout(_SILENCE_S):
                    await changed.wait()
                    while id in self._queued and self._open:
                        await self._changed.wait()
            except TimeoutError:
                yield None

    def _check_room(self) -> None:
        if len(self._queued) >= self.bounds.queue:
            raise Refusal(
                429, f"The queue is full, with {self.bounds.queue} runs: try again later."
            )

    def _enqueue(self, job: Job, rows: Sequence[tuple[RowResult, str]] = ()) -> RunDetail:
        run = job.run.but(can_pick=False, steps=(), cancelled_too_late=False)
        job = in_state(job.but(run=run), "queued")
        self.jobs.put(job, rows=rows)
        self._unstored.pop(run.id, None)
        self._queued[run.id] = job
        self._dispatch()
        return job.run

    def _dispatch(self) -> None:
        while self._open and self._queued and len(self._running) < self.bounds.workers:
            id = next(iter(self._queued))
            job = in_state(self._queued.pop(id), "running")
            kind = BatchAttempt if job.run.batch else RunAttempt
            attempt = kind(job, self._private.get(id), self.bounds, self.jobs.put, self._tell)
            self._introduce(attempt)
            task = asyncio.create_task(attempt.make())
            task.add_done_callback(partial(self._ended, attempt))
            self._running[id] = attempt, task
        self._tell()

    def _introduce(self, new: Attempt) -> None:
        for old, _ in self._running.values():
            if origin(old.job.run.url) != origin(new.job.run.url):
                continue
            if old.job.yes:
                new.note_other_writer()
            if new.job.yes:
                old.note_other_writer()

    def _ended(self, attempt: Attempt, _: object) -> None:
        job, id = attempt.job, attempt.job.run.id
        del self._running[id]
        if job.run.state in ACTIVE and attempt.cancelled:  # before it began
            job = in_state(job, "cancelled")
        if job.run.state == "cancelled":
            self._discard_plan(job)
        if job.run.state not in ACTIVE:
            if attempt.private and job.has_secrets:
                self._private[id] = attempt.private
            try:
                self.jobs.put(job, attempt.pictures)
            except InputError as error:
                logging.getLogger(__name__).error("Run %s was not stored: %s", id, error)
                self._unstored[id] = job
            self._rest(job)
        self._dispatch()

    def _put_to_rest(self, job: Job) -> None:
        self.jobs.put(job)
        self._queued.pop(job.run.id, None)
        self._unstored.pop(job.run.id, None)
        self._rest(job)

    def _rest(self, job: Job) -> None:
        if not (job.run.plan or job.run.can_pick):
            self._private.pop(job.run.id, None)
        self.metrics.count(job.run)
        if self._webhook:
            self._webhook.tell(job.run)
        self._tell()

    def _tell(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()


def _digest_of(job: Job, rows: Sequence[tuple[RowResult, str]]) -> str:
    """Of what was submitted."""
    values = job.values if job.tasklet else None
    request: list[object] = [job.run.task, job.run.url, job.yes, job.tasklet, values]
    request += [*job.undoes, *(body for _, body in rows)]
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
