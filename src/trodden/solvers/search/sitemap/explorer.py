"""Maps a site behind the barrier, taking the least tried kind of action first."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from trodden.core.actions import Action
from trodden.core.errors import SiteError, StepError
from trodden.core.graph import page_key
from trodden.core.page import CHROME, Element, Snapshot
from trodden.core.protocols import Progress
from trodden.core.urls import needs_credentials, route, shape
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.checks.policy import view_of
from trodden.solvers.search.checks.proof import check_unchanged
from trodden.solvers.search.finding import is_explorable, is_file
from trodden.solvers.search.language.vocabulary import has
from trodden.store.graph import Graph

SAMPLES = 3  # of one kind of action: enough to see what its pages have in common
FRESH_S = 86_400  # what was seen longer ago is looked at again
_CLICKS = 2  # in a row on one page


@dataclass(frozen=True, eq=False)
class Place:
    page: Snapshot
    since: tuple[Action, ...] = ()  # what was clicked after its address was loaded
    way: Way | None = None  # None for a page that was loaded directly
    depth: int = 0


@dataclass(frozen=True, eq=False)
class Way:
    origin: Place
    control: Element
    kind: tuple[str, ...]  # ways of one kind lead to like pages
    area: str  # the template that it leads to, or stays on


@dataclass
class Explorer:
    tab: Tab
    rate: float
    progress: Progress
    save: Callable[[], None]
    graph: Graph | None = None  # what an earlier run saw is read from it
    weight: Callable[[Way], float] = lambda _: 0  # added to a way's cost

    def __post_init__(self) -> None:
        fresh = self.graph.edges(newer_than=time.time() - FRESH_S) if self.graph else ()
        self._known = {edge.link or f"{edge.source}\n{edge.action}": edge.target for edge in fresh}
        self.waiting: list[Way] = []
        self._queued: set[str] = set()
        self._tried: Counter[object] = Counter()
        self._last = time.monotonic()

    async def explore(self, pages: int) -> bool:
        """Whether it ran out of new things to try, and not of pages."""
        self.offer(Place(self.tab.page))
        while self.waiting and self.tab.gate.documents < pages:
            await self.take(self.cheapest())
        return not self.waiting

    def cheapest(self) -> Way:
        return min(self.waiting, key=self._cost)

    async def take(self, way: Way) -> Place | None:
        """Where it led, if that is somewhere else."""
        self.waiting.remove(way)
        self._tried.update([way.kind, way.area])
        self.waiting = [each for each in self.waiting if not self._is_sampled(each)]
        before = way.origin.page
        link = before.destination(way.control)
        since = (
            () if link else (*way.origin.since, Action(kind="click", target=describe(way.control)))
        )
        key = page_key(link or before.url, since)
        known = self.graph.skeleton(self._known[key]) if self.graph and key in self._known else None
        page = known or await self._load(way, since)
        if not page or page.looks == before.looks or asks_to_sign_in(page):
            return None
        self.offer(
            place := Place(
                page,
                since if page_key(page.url) == page_key(before.url) else (),
                way,
                way.origin.depth + 1,
            )
        )
        return place

    async def _load(self, way: Way, since: tuple[Action, ...]) -> Snapshot | None:
        await asyncio.sleep(self._last + 1 / self.rate - time.monotonic())
        self._last = time.monotonic()
        self.progress(f"Exploring: {way.control.caption}")
        try:
            if since:
                if self.tab.page is not way.origin.page:
                    await self.tab.revisit(way.origin.page.url, way.origin.since)
                step = await self.tab.act(since[-1])
            else:
                step = await self.tab.follow(way.origin.page, way.control)
        except StepError:
            return None
        self.save()
        if not self.tab.gate.disposable:
            check_unchanged(step)
        if step.after.status == 429:
            raise SiteError(
                "The site answered 429, too many requests: lower --rate. What was seen is kept."
            )
        return step.after if step.after.status < 400 else None

    def offer(self, place: Place) -> None:
        """Adds the ways on from a page."""
        page, since = place.page, place.since
        self._queued.add(page_key(page.url))
        sizes = Counter(record.group for record in page.records)
        for control in page.elements:
            link = page.destination(control)
            key = page_key(link) if link else f"{page_key(page.url, since)}\n{describe(control)}"
            if (
                key in self._queued
                or needs_credentials(link or page.url)
                or is_file(link)
                or _narrows_again(page, link)
            ):
                continue
            if (link or len(since) < _CLICKS) and is_explorable(
                page, control, self.tab.gate.origins
            ):
                self._queued.add(key)
                record = page.record_by_ref.get(control.record)
                listed = (
                    record
                    and not record.region
                    and (any(cell.header for cell in record.cells) or sizes[record.group] > 20)
                )
                area = (
                    template_of(link)
                    if link
                    else ""
                    if control.region in CHROME
                    else template_of(page.url)
                )
                label = re.sub(r"\d+", "", control.path if listed else control.caption)
                if not self._is_sampled(
                    way := Way(place, control, (area, label, control.role), area)
                ):
                    self.waiting.append(way)

    def _is_sampled(self, way: Way) -> bool:
        return self._tried[way.kind] >= (SAMPLES if way.origin.page.destination(way.control) else 1)

    def _cost(self, way: Way) -> float:
        aside = has(way.control.caption, "interface.aside")
        button = not way.origin.page.destination(way.control)
        spent = 4 * self._tried[way.kind] + math.sqrt(self._tried[way.area])
        return spent + 0.5 * way.origin.depth + 1.5 * button + 2 * aside + self.weight(way)


def template_of(url: str) -> str:
    return " ".join([shape(url).partition("?")[0], *view_of(url)])


def _narrows_again(page: Snapshot, link: str) -> bool:
    """A second filter on a filtered list shows nothing new, and their combinations have no end."""
    (path, query), (next_path, next_query) = route(page.url), route(link)
    added = next_query.keys() - query.keys()
    same_view = path == next_path and view_of(link) == view_of(page.url)
    return bool(query and added) and same_view and query.items() <= next_query.items()
