"""The jobs' queue and their changes of state. Each change is stored before it is answered."""

from __future__ import annotations

import asyncio
import hashlib
import json
import logging
import secrets
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from functools import partial

from trodden.core.errors import InputError
from trodden.core.outcome import Outcome
from trodden.service.attempt import Attempt, Private, in_state
from trodden.service.bounds import Bounds
from trodden.service.metrics import Metrics
from trodden.service.refusal import Refusal
from trodden.store.jobs import ACTIVE, Event, Job, Jobs, RunDetail
from trodden.store.plans import Plans

_LAST_WRITES_S = 15  # for which a service that stops waits for the writes that are under way
_SILENCE_S = 15
_CUT_SHORT = (
    "The service stopped while a write was being sent: look at the site and the write log before"
    " you try again."
)


class Board:
    """All of it runs on one event loop, and no change of state awaits, so two calls cannot
    interleave.
    """

    def __init__(self, bounds: Bounds) -> None:
        self.bounds, self.jobs = bounds, Jobs(bounds.store)
        self.metrics = Metrics(lambda: len(self._queued), lambda: len(self._running))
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
                self.jobs.put(
                    in_state(
                        job,
                        "ended",
                        Outcome(status="unsure", message=_CUT_SHORT, tasklet=job.tasklet),
                    )
                )
            else:
                self._enqueue(job)
        self._open = True
        self._dispatch()
        try:
            yield
        finally:
            self._open = False
            tasks = [task for _, task in self._running.values()]
            for attempt, task in self._running.values():
                if not attempt.job.committing:
                    task.cancel()
            for task in (await asyncio.wait(tasks, timeout=_LAST_WRITES_S))[1] if tasks else ():
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await self.bounds.chromium.aclose()

    def get(self, id: str) -> Job:
        job = (
            self._running[id][0].job
            if id in self._running
            else self._unstored.get(id) or self.jobs.get(id)
        )
        if job is None:
            raise Refusal(404, "There is no such run.")
        return job

    def submit(
        self,
        key: str | None,
        task: str,
        url: str,
        yes: bool,
        private: Private | None,
        tasklet: str | None = None,
        values: Mapping[str, str] | None = None,
    ) -> RunDetail:
        """`task` and `values` are without the secrets, which are in `private`."""
        request = hashlib.sha256(
            json.dumps([task, url, yes, tasklet, values], sort_keys=True).encode()
        ).hexdigest()
        if key and (earlier := self.jobs.with_key(key)):
            if earlier.request != request:
                raise Refusal(409, "This Idempotency-Key was used for another request.")
            return self.get(earlier.run.id).run
        run = RunDetail(id=secrets.token_hex(8), created=datetime.now(UTC), task=task, url=url)
        job = Job(
            run=run,
            key=key or None,
            request=request,
            tasklet=tasklet,
            values=dict(values or {}),
            yes=yes,
            has_secrets=bool(private),
        )
        self._check_room()
        if private:
            self._private[run.id] = private
        return self._enqueue(job)

    def approve(self, id: str, plan: str) -> RunDetail:
        job = self.get(id)
        if job.run.plan is None:
            raise Refusal(409, f"The run is {job.run.state}, and has no plan that waits.")
        if job.run.plan.id != plan:
            raise Refusal(409, "The run has another plan than the one named: look at it again.")
        self._check_room()
        return self._enqueue(job.but(yes=True))

    def pick(self, id: str, candidate: int) -> RunDetail:
        """What the search then finds waits for approval, whatever the run was submitted with."""
        job = self.get(id)
        if not job.run.can_pick or candidate > len(job.run.candidates):
            raise Refusal(409, "The run has no such candidate to pick.")
        self._check_room()
        return self._enqueue(job.but(pick=candidate, yes=False))

    async def cancel(self, id: str) -> RunDetail:
        if was_running := id in self._running:
            attempt, task = self._running[id]
            if (
                not attempt.cancelled and not attempt.job.committing
            ):  # a write that is under way is proved first
                attempt.cancelled = True
                task.cancel()
            await asyncio.wait([task])
        job = self.get(id)
        if job.run.state == "ended" and not was_running:
            raise Refusal(409, "The run has ended.")
        if job.run.state in ("queued", "waiting"):
            self._discard_plan(job)
            self.jobs.put(job := in_state(job, "cancelled"))
            self._queued.pop(id, None)
            self._unstored.pop(id, None)
            self._rest(job)
        return job.run

    def _discard_plan(self, job: Job) -> None:
        plans = Plans(self.bounds.store)
        for waiting in plans.waiting(job.tasklet) if job.run.plan or job.plan_id else ():
            plan = waiting.plan
            if plan.arguments == job.values and plan.url in ("", job.run.url):
                plans.discard(plan.id)

    async def events(self, id: str, after: int) -> AsyncIterator[Event | None]:
        """Until the run has ended, or waits for approval.

        None is a sign of life, for proxies that drop a silent stream.
        """
        while True:
            changed, job = self._changed, self.get(id)
            for event in job.events[after:]:
                yield event
            after = max(after, len(job.events))
            if job.run.state not in ACTIVE:
                return
            try:
                async with asyncio.timeout(_SILENCE_S):
                    await changed.wait()
                    while id in self._queued:
                        await self._changed.wait()
            except TimeoutError:
                yield None

    def _check_room(self) -> None:
        if len(self._queued) >= self.bounds.queue:
            raise Refusal(
                429, f"The queue is full, with {self.bounds.queue} runs: try again later."
            )

    def _enqueue(self, job: Job) -> RunDetail:
        self.jobs.put(job := in_state(job.but(run=job.run.but(can_pick=False, steps=())), "queued"))
        self._unstored.pop(job.run.id, None)
        self._queued[job.run.id] = job
        self._dispatch()
        return job.run

    def _dispatch(self) -> None:
        while self._open and self._queued and len(self._running) < self.bounds.workers:
            job = self._queued.pop(id := next(iter(self._queued)))
            attempt = Attempt(
                in_state(job, "running"),
                self._private.get(id),
                self.bounds,
                self.jobs.put,
                self._tell,
            )
            self._running[id] = attempt, (task := asyncio.ensure_future(attempt.make()))
            task.add_done_callback(partial(self._ended, attempt))
        self._tell()

    def _ended(self, attempt: Attempt, _: object) -> None:
        job, id = attempt.job, attempt.job.run.id
        del self._running[id]
        if job.run.state in ACTIVE and attempt.cancelled:  # before it began
            job = in_state(job, "cancelled")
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

    def _rest(self, job: Job) -> None:
        if not (job.run.plan or job.run.can_pick):
            self._private.pop(job.run.id, None)
        self.metrics.count(job.run)
        self._tell()

    def _tell(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
