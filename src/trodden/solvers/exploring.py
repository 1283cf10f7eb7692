"""Maps a site behind the barrier, taking the least tried kind of action first."""

from __future__ import annotations

import asyncio
import heapq
import itertools
import math
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from trodden.browser.locate import describe
from trodden.browser.tab import Tab
from trodden.checks.pages import asks_to_sign_in
from trodden.checks.policy import view_of
from trodden.core.actions import Action
from trodden.core.errors import SiteError, StepError
from trodden.core.graph import page_key
from trodden.core.page import CHROME, Element, Snapshot
from trodden.core.protocols import Progress
from trodden.core.urls import needs_credentials, route, shape
from trodden.language.vocabulary import has
from trodden.memory.graph import Graph
from trodden.solvers.finding import is_explorable, is_file

SAMPLES = 3  # of one kind of action: enough to see what its pages have in common
FRESH_S = 86_400  # what was seen longer ago is looked at again
_CLICKS = 2  # in a row on one page


@dataclass(frozen=True)
class _Way:
    page: Snapshot
    since: tuple[Action, ...]
    control: Element
    depth: int
    kind: tuple[str, ...]  # ways of one kind lead to like pages
    area: str  # the template that it leads to, or stays on


class Explorer:
    def __init__(self, tab: Tab, graph: Graph, rate: float, progress: Progress, save: Callable[[], None]) -> None:
        self._tab, self._graph, self._gap, self._progress, self._save = tab, graph, 1 / rate, progress, save
        fresh = graph.edges(newer_than=time.time() - FRESH_S)
        self._known = {edge.link or f"{edge.source}\n{edge.action}": edge.target for edge in fresh}
        self._waiting: list[tuple[float, int, _Way]] = []
        self._queued: set[str] = set()
        self._tried: Counter[object] = Counter()
        self._order = itertools.count()
        self._last = time.monotonic()

    async def explore(self, pages: int) -> bool:
        """Whether it ran out of new things to try, and not of pages. What an earlier run saw is read from the graph."""
        self._queued.add(page_key(self._tab.page.url))
        self._offer(self._tab.page, (), 0)
        while way := self._pop():
            self._tried.update([way.kind, way.area])
            link = way.page.destination(way.control)
            since = () if link else (*way.since, Action(kind="click", target=describe(way.control)))
            key = page_key(link or way.page.url, since)
            if key in self._known:
                page = self._graph.page(self._known[key])
            elif self._tab.gate.documents >= pages:
                return False
            else:
                page = await self._take(way, since)
            if page and page.looks != way.page.looks and not asks_to_sign_in(page):
                self._offer(page, since if page_key(page.url) == page_key(way.page.url) else (), way.depth + 1)
        return True

    async def _take(self, way: _Way, since: tuple[Action, ...]) -> Snapshot | None:
        await asyncio.sleep(self._last + self._gap - time.monotonic())
        self._last = time.monotonic()
        self._progress(f"Exploring: {way.control.caption}")
        try:
            if since:
                if self._tab.page is not way.page:
                    await self._tab.revisit(way.page.url, way.since)
                step = await self._tab.act(since[-1])
            else:
                step = await self._tab.follow(way.page, way.control)
        except StepError:
            return None
        self._save()
        if step.after.status == 429:
            raise SiteError("The site answered 429, too many requests: lower --rate. What was seen is kept.")
        return step.after if step.after.status < 400 else None

    def _offer(self, page: Snapshot, since: tuple[Action, ...], depth: int) -> None:
        sizes = Counter(record.group for record in page.records)
        for control in page.elements:
            link = page.destination(control)
            key = page_key(link) if link else f"{page_key(page.url, since)}\n{describe(control)}"
            if key in self._queued or needs_credentials(link or page.url) or is_file(link) or _narrows_again(page, link):
                continue
            if (link or len(since) < _CLICKS) and is_explorable(page, control, self._tab.gate.origins):
                self._queued.add(key)
                record = page.record_by_ref.get(control.record)
                listed = record and not record.region and (any(cell.header for cell in record.cells) or sizes[record.group] > 20)
                area = _template(link) if link else "" if control.region in CHROME else _template(page.url)
                label = re.sub(r"\d+", "", control.path if listed else control.caption)
                way = _Way(page, since, control, depth, (area, label, control.role), area)
                heapq.heappush(self._waiting, (self._cost(way), next(self._order), way))

    def _cost(self, way: _Way) -> float:
        aside = has(way.control.caption, "interface.aside")
        button = not way.page.destination(way.control)
        return 4 * self._tried[way.kind] + math.sqrt(self._tried[way.area]) + 0.5 * way.depth + 1.5 * button + 2 * aside

    def _pop(self) -> _Way | None:
        """Costs only rise, so a way whose cost has risen goes back into the heap."""
        while self._waiting:
            cost, order, way = heapq.heappop(self._waiting)
            if self._tried[way.kind] >= (SAMPLES if way.page.destination(way.control) else 1):
                continue
            if self._cost(way) <= cost:
                return way
            heapq.heappush(self._waiting, (self._cost(way), order, way))
        return None


def _template(url: str) -> str:
    return " ".join([shape(url).partition("?")[0], *view_of(url)])


def _narrows_again(page: Snapshot, link: str) -> bool:
    """A second filter on a filtered list shows nothing new, and their combinations have no end."""
    (path, query), (next_path, next_query) = route(page.url), route(link)
    added = next_query.keys() - query.keys()
    same_view = path == next_path and view_of(link) == view_of(page.url)
    return bool(query and added) and same_view and query.items() <= next_query.items()
