"""What the search, the map and the learning strategies share in one run."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field
from functools import cached_property

from trodden.core.protocols import Progress
from trodden.solvers.advice import Advice
from trodden.solvers.search.recall import Recall
from trodden.solvers.search.staging import Staging
from trodden.store.graph import Graph
from trodden.text.embeddings import DOWNLOAD_S, Meaning, meaning_within

MAX_STAGES = 12


@dataclass
class Job:
    staging: Staging
    graph: Graph
    notify: Progress
    advice: Advice
    sandbox: bool = False
    recall: Recall = field(default_factory=Recall)  # the pages seen, from one tier to the next

    @property
    def deadline(self) -> float:
        return self.staging.session.deadline

    @cached_property
    def meaning(self) -> asyncio.Future[Meaning]:
        most = min(DOWNLOAD_S, self.staging.session.time_left / 4)
        return asyncio.ensure_future(meaning_within(most, self.notify))
