"""What the search, the map and the learning strategies share in one run."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from functools import cached_property, partial

from trodden.core.actions import Action
from trodden.core.outcome import Candidate
from trodden.core.protocols import Progress
from trodden.core.threads import in_background
from trodden.solvers.advice import Advice
from trodden.solvers.search.language.embeddings import Meaning, load_meaning
from trodden.solvers.search.recall import Recall
from trodden.solvers.search.staging import Staging
from trodden.store.graph import Graph

MAX_STAGES = 12
_DOWNLOAD_S = 20.0


@dataclass
class Job:
    staging: Staging
    graph: Graph
    notify: Progress
    advice: Advice
    sandbox: bool = False
    # These pass from one tier to the next: the pages seen, the best candidates, and the way to
    # the first of them.
    recall: Recall = field(default_factory=Recall)
    nearest: tuple[Candidate, ...] = ()
    lead: tuple[Action, ...] = ()

    @property
    def deadline(self) -> float:
        return self.staging.session.deadline

    @cached_property
    def meaning(self) -> asyncio.Future[Meaning]:
        return asyncio.ensure_future(self._load_meaning())

    async def _load_meaning(self) -> Meaning:
        """A download that is slow must leave the search its time."""
        most = min(_DOWNLOAD_S, self.staging.session.time_left / 4)
        try:
            return await asyncio.wait_for(in_background(partial(load_meaning, self.notify)), most)
        except TimeoutError:
            self.notify("The matching model did not load in time, so labels are matched literally.")
            return Meaning()
