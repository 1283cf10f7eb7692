"""The pages that this run's search has seen, and need not load again."""

from __future__ import annotations

from dataclasses import dataclass, field

from trodden.core.page import Snapshot


@dataclass
class Recall:
    """A page goes by `page_key` of the URL or the clicks that lead to it."""

    pages: dict[str, Snapshot] = field(default_factory=dict)
    favoured: set[str] = field(default_factory=set)  # the ways on the map's paths to a likely state

    def drop_all(self) -> None:
        """After a write, nothing seen before it can be trusted."""
        self.pages.clear()
