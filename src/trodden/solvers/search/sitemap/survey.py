"""Turns whatever the tabs of a run do into pages and edges of the site's graph."""

from __future__ import annotations

from trodden.core.actions import Action
from trodden.core.graph import Edge, page_key
from trodden.core.page import Snapshot
from trodden.core.secrets import Secrets
from trodden.core.trace import Step
from trodden.core.urls import address
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.checks.policy import changes_data, is_noise
from trodden.solvers.search.sitemap.outlines import outline_of
from trodden.store.graph import Graph
from trodden.store.structure import action_without_data, labels_of

_LARGEST = 5000  # controls; a larger page is not kept


class Survey:
    """Holds what was seen until `save`, as only then is it known which values were secrets."""

    def __init__(self, graph: Graph, secrets: Secrets) -> None:
        self._graph, self._secrets = graph, secrets
        self.pages: dict[str, Snapshot] = {}
        self.edges: dict[object, Edge] = {}
        self.failed: dict[object, Edge] = {}

    def trail(self) -> Trail:
        return Trail(self)

    def save(self) -> None:
        mask = self._secrets.mask_all
        kept = {
            self._secrets.mask(key): mask(page.but(tree=()))
            for key, page in self.pages.items()
            if len(page.elements) < _LARGEST
        }
        pages = {key: (outline_of(page), _without_acting_links(page)) for key, page in kept.items()}
        if self.edges or self.failed:
            self._graph.add(pages, map(mask, self.edges.values()), map(mask, self.failed.values()))
        self.pages, self.edges, self.failed = {}, {}, {}


class Trail:
    """The witness of one tab. It knows which page of the graph the tab is on."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._key = survey, ""
        self._untouched = False  # nothing has been typed or tried since the page loaded

    def saw(self, step: Step) -> None:
        action, page = step.action, step.after
        source = (
            "" if action.kind == "goto" else page_key(step.before.url) if step.link else self._key
        )
        writes = step.sent is not None or any(
            not is_noise(request) for request in step.held if request.gesture.purpose != "none"
        )
        moved = action.kind == "goto" or address(page.url) != address(step.before.url)
        if page.status >= 400 or asks_to_sign_in(page):
            self._key, self._untouched = "", False
            if page.status in (404, 410):
                self._fail(source, _plain(step), step.link)
        elif moved and not step.sent:
            self._key, self._untouched = page_key(page.url), True
            # a form's result does not replace what its address loads
            if step.link or self._key not in self._survey.pages:
                self._survey.pages[self._key] = page
            self._add(source, step, self._key, False)
        elif writes:
            self._key, self._untouched = page_key(page.url), False
            if not step.link or step.sent:
                self._add(source, step, self._key * bool(step.sent), True)
        elif self._untouched and not step.link and _is_a_labelled_click(step):
            if page.looks != step.before.looks:
                self._key = f"{source}\n{_plain(step)}"
                self._survey.pages[self._key] = page
            self._add(source, step, self._key, False)
        else:
            self._untouched = False

    def failed(self, action: Action, link: str) -> None:
        page = self._survey.pages.get(self._key)
        self._fail(self._key, action_without_data(action, labels_of(page) if page else set()), link)

    def _fail(self, source: str, action: Action, link: str) -> None:
        edge = Edge(source=source, action=action, link=link and page_key(link))
        self._survey.failed[edge.link or (source, str(action))] = edge

    def _add(self, source: str, step: Step, target: str, writes: bool) -> None:
        action, page = step.action, step.before
        rows = {
            record.ref
            for record in page.records
            if len(record.cells) > 1 and record.region in ("", "dialog")
        }
        listed = action.target is not None and any(
            each.record in rows
            for each in page.elements
            if (each.href == step.link if step.link else each.path == action.target.path)
        )
        edge = Edge(
            source=source,
            action=_plain(step),
            target=target,
            link=step.link and page_key(step.link),
            listed=listed or bool(step.record),
            writes=writes,
        )
        self._survey.edges[source, str(edge.action), edge.link] = edge


def _is_a_labelled_click(step: Step) -> bool:
    target = _plain(step).target if step.action.kind == "click" else None
    return target is not None and bool(target.name or target.label)


def _plain(step: Step) -> Action:
    return action_without_data(step.action, labels_of(step.before))


def _without_acting_links(page: Snapshot) -> Snapshot:
    """The map keeps a record's link without its words, by which one could tell that it acts."""
    elements = (
        element.but(href="")
        if element.record and element.href and changes_data(element)
        else element
        for element in page.elements
    )
    return page.but(elements=tuple(elements))
