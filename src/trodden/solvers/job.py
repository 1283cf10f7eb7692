"""What every tier is given, and what the scheduler needs of a tier."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from trodden.core.actions import Action
from trodden.core.outcome import Candidate, Tier
from trodden.core.protocols import Adviser, Progress
from trodden.core.tasklet import Tasklet
from trodden.solvers.advice import Advice
from trodden.solvers.performer import Performer
from trodden.solvers.search.language.embeddings import Meaning, load_meaning
from trodden.solvers.search.recall import Recall
from trodden.store.graph import Graph

MAX_STAGES = 12


class NotFound(Exception):
    """No reading is sure enough to act on."""

    def __init__(self, reason: str, plausible: bool) -> None:
        self.reason, self.plausible = reason, plausible


@dataclass
class Job:
    performer: Performer
    graph: Graph
    deadline: float
    notify: Progress
    reset: Callable[[], Awaitable[None]]  # restores a sandbox before the first commit
    advice: Advice
    adviser: Adviser | None = None
    sandbox: bool = False
    # These pass from one tier to the next: the pages seen, the best readings, and the way to the first of them.
    recall: Recall = field(default_factory=Recall)
    nearest: tuple[Candidate, ...] = ()
    lead: tuple[Action, ...] = ()

    @cached_property
    def meaning(self) -> asyncio.Future[Meaning]:
        return asyncio.ensure_future(asyncio.to_thread(load_meaning, self.notify))


class Finder(Protocol):
    """What finds a task's stages. It hands each to the job's performer, which alone commits and proves."""

    @property
    def tier(self) -> Tier | None: ...

    @property
    def candidates(self) -> tuple[Candidate, ...]: ...

    @property
    def outstanding(self) -> str:
        """The words of the task that are not done."""

    def learned(self) -> tuple[Tasklet, Mapping[str, str]] | None:
        """The tasklet to keep, with this run's values. Asked for when the task is done, or a write waits."""


class Solver(Finder, Protocol):
    """A finder that needs no steering."""

    async def solve(self) -> None:
        """Raises `NotFound` or `StepError` to hand the task on."""
