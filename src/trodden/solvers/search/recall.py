"""Pages that the search need not load: those of this run, and in the graph tier those of the site's
map.
"""

from __future__ import annotations

from collections.abc import Iterable

from trodden.core.graph import Edge
from trodden.core.page import Snapshot
from trodden.core.urls import needs_credentials
from trodden.store.graph import Graph


class Recall:
    """Pages are asked for by `page_key` of the address or the clicks that lead to them."""

    def __init__(self) -> None:
        self._fresh: dict[str, Snapshot] = {}
        self._graph: Graph | None = None
        self._leads_to: dict[str, str] = {}
        self.favoured: set[str] = set()  # the ways that lie on a path to a likely state

    def use_map(self, graph: Graph, edges: Iterable[Edge]) -> None:
        self._graph = graph
        self._leads_to = {
            way_of(edge): edge.target
            for edge in edges
            if not edge.writes and not needs_credentials(edge.target)
        }

    def drop_map(self) -> None:
        self._graph, self._leads_to, self.favoured = None, {}, set()

    def drop_all(self) -> None:
        """After a write, nothing seen before it can be trusted."""
        self.drop_map()
        self._fresh.clear()

    def note(self, way: str, page: Snapshot) -> None:
        self._fresh[way] = page

    def page(self, way: str) -> Snapshot | None:
        if way in self._fresh:
            return self._fresh[way]
        return (
            self._graph.page(self._leads_to[way]) if self._graph and way in self._leads_to else None
        )

    def is_mapped(self, way: str) -> bool:
        return way in self._leads_to


def way_of(edge: Edge) -> str:
    return edge.link or (f"{edge.source}\n{edge.action}" if edge.action.kind == "click" else "")
