"""One attempt at a job: from a worker's taking it until it ends or waits."""

from __future__ import annotations

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from trodden.core.errors import TroddenError
from trodden.core.outcome import Outcome
from trodden.service.bounds import Bounds
from trodden.service.refusal import Refusal
from trodden.service.wording import for_a_client
from trodden.store.jobs import Event, Job, State

MAX_EVENTS = 1000  # of progress, in one job
_FORGOTTEN = "The run needs a secret, which is held in memory only and is gone: submit it again."


@dataclass(frozen=True)
class Private:
    """What is held in memory alone."""

    task: str
    values: dict[str, str] = field(default_factory=dict)
    rows: dict[int, dict[str, str]] = field(default_factory=dict)  # a batch's secrets, by row


def with_event(job: Job, kind: Literal["state", "progress"], text: str) -> Job:
    event = Event(number=len(job.events) + 1, time=datetime.now(UTC), kind=kind, text=text)
    return job.but(events=(*job.events, event))


def in_state(job: Job, state: State, outcome: Outcome | None = None) -> Job:
    if outcome:
        outcome = outcome.but(message=for_a_client(outcome.message))
    run = job.run.but(
        state=state,
        outcome=outcome,
        status=outcome and outcome.status,
        plan=job.run.plan if state == "waiting" else None,
        declined=job.run.plan if state == "cancelled" else None,
    )
    return with_event(job.but(run=run, committing=False), "state", state)


@dataclass
class Attempt(ABC):
    job: Job
    private: Private | None
    bounds: Bounds
    save: Callable[[Job], None]
    changed: Callable[[], None]
    pictures: dict[int, bytes] = field(default_factory=dict)  # by step, counted from 1
    cancelled: bool = False  # by a client; a service that stops leaves the job for its next start
    is_alone: bool = True  # no other run of the service has been free to write to its site

    async def make(self) -> None:
        try:
            self.save(self.job)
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

    @abstractmethod
    async def _outcome(self) -> Outcome:
        """Does the work."""

    @abstractmethod
    def _end(self, outcome: Outcome) -> None:
        """Leaves `job` ended, cancelled or waiting."""

    def _failure(self, message: str) -> Outcome:
        return Outcome(status="failed", message=message)

    def _secrets_given(self) -> Private:
        if self.job.has_secrets and self.private is None:
            raise TroddenError(_FORGOTTEN)
        return self.private or Private(self.job.run.task)

    def note_other_writer(self) -> None:
        self.is_alone = False

    def show(self, **changes: object) -> None:
        """Changes these fields of the run."""
        self.job = self.job.but(run=self.job.run.but(**changes))

    def progress(self, text: str) -> None:
        if len(self.job.events) < MAX_EVENTS:
            self.job = with_event(self.job, "progress", text[:500])
            self.changed()
