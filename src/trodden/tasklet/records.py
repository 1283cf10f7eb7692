"""Finds exactly one record, through a list's search box, its pages or scrolling."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from trodden.tasklet.errors import Ambiguous, NotFound
from trodden.tasklet.names import Fit, fit_of, near_matches, search_words, spelling
from trodden.tasklet.paging import next_page, pages_of, search_box
from trodden.tasklet.tree import CELL_ROLES, FRAME_ROLES, INPUT_ROLES, Node, front_of, tree_of

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

_DRAGGABLE = "xpath=ancestor-or-self::*[@draggable='true' or @aria-roledescription][1]"


@dataclass
class Hit:
    node: Node  # what bears the name
    record: Node | None  # its row or card
    rank: tuple[Fit, bool, bool]

    def identity(self, name: object) -> object:
        """Two links to one URL are one record, also if one passes on the words searched for."""
        url = urlsplit(self.node.facts.get("url", "#"))
        if url.scheme == "javascript" or not (url.path or url.query or "/" in url.fragment):
            return self.record or self.node
        query = [
            pair
            for pair in parse_qsl(url.query)
            if spelling(pair[1]) not in spelling(str(name)) or pair[1].isdecimal()
        ]
        return url._replace(query=str(query))

    def __str__(self) -> str:
        return repr((self.record or self.node).text[:80])


def find(
    page: Page, name: object, *details: object, role: str = "", loose: bool = False
) -> Locator:
    """The link or text that bears this name, for the one record that also has these details.

    With `loose`, the name may be set apart in a longer text, or describe a title in its words.
    """
    try:
        return page.get_by_ref(_Finder(page, (name, *details), loose, role).only().node.ref)
    except NotFound:
        if role in ("", "link") and not details and (hidden := _hidden_link(page, name, loose)):
            return hidden
        if not (role or details) and (hidden := _hidden_choice(page, name)):
            return hidden
        raise


def row(page: Page, name: object, *details: object, loose: bool = False) -> Locator:
    """The row or card of the one record with this name and these details."""
    hit = _Finder(page, (name, *details), loose, "row").only()
    found = page.get_by_ref((hit.record or hit.node).ref)
    if hit.record and hit.record.role not in ("row", "listitem", "article"):
        # A card with nothing but its name looks like a line of the column that it stands in.
        card = page.get_by_ref(hit.node.ref).locator(_DRAGGABLE)
        if card.count() and len(card.inner_text()) < len(found.inner_text()):
            return card
    return found


def exists(page: Page, name: object, *details: object, role: str = "", loose: bool = False) -> bool:
    """Whether the list that is open has at least one such record."""
    try:
        _Finder(page, (name, *details), loose, role).only(stays=True)
    except NotFound:
        return False
    except Ambiguous:
        pass
    return True


def listed_row(page: Page, name: object) -> Locator:
    """As `row`, within the list that is open."""
    hit = _Finder(page, (name,), True, "row").only(stays=True)
    return page.get_by_ref((hit.record or hit.node).ref)


class _Finder:
    def __init__(self, page: Page, keys: Sequence[object], loose: bool, role: str) -> None:
        self.page, self.keys, self.loose = page, keys, loose
        self.rows, self.links = role == "row", role == "link"
        self.pages = 0  # that have been read
        self.names: set[str] = set()  # all that were seen, for the near matches

    def only(self, stays: bool = False) -> Hit:
        """With `stays`, a search box that leads to another list is of no use."""
        page, start = self.page, self.page.url
        tree = tree_of(page)
        here = self._hits(tree)
        is_listed = any(hit.record and not hit.node.inside(*FRAME_ROLES) for hit in here)
        if here and not (is_listed and next_page(page, tree)):
            return self._one_of(here)
        if not (here or self.rows or stays) and _hidden_link(page, self.keys[0], self.loose):
            raise self._missing()
        if box := search_box(tree):
            typed = box.children[0].name if box.children else ""
            if hit := self._search(typed, stays or bool(here)):
                return hit
            if page.url != start:
                page.goto(start)
            elif box := search_box(tree_of(page)):
                self._type(box, typed)
        if hit := self._scan():
            return hit
        if not box and self.pages > 1:
            raise self._missing(
                f" The list's {self.pages} pages were read, and no search was made."
            )
        raise self._missing()

    def _search(self, typed: str, stays: bool) -> Hit | None:
        name, path = str(self.keys[0]), urlsplit(self.page.url).path
        queries = [name]
        if self.loose:
            queries += [search_words(name), max(search_words(name).split(), key=len)]
        if typed in queries and (hit := self._scan()):
            return hit
        for query in dict.fromkeys(queries):
            if query != typed and (box := search_box(tree_of(self.page))):
                self._type(box, query)
                if stays and not urlsplit(self.page.url).path.startswith(path):
                    return None
                if hit := self._scan():
                    return hit
        return None

    def _type(self, box: Node, query: str) -> None:
        self.page.get_by_ref(box.ref).fill(query)
        self.page.keyboard.press("Enter")

    def _scan(self) -> Hit | None:
        """Reads on past a hit, for a twin, as long as a URL leads back to the hit."""
        page, found, url = self.page, list[Hit](), ""
        for tree in pages_of(page):
            self.pages += 1
            if hits := self._hits(tree):
                if not found or hits[0].rank > found[0].rank:
                    found, url = hits, page.url
                elif hits[0].rank == found[0].rank and page.url != url:
                    found += hits
            pager = next_page(page, tree)
            if found and (pager is None or pager.facts.get("url", "#").startswith("#")):
                break
        if not found:
            return None
        self._one_of(found)
        if page.url != url:
            page.goto(url)
        return self._one_of(self._hits(tree_of(page)))

    def _hits(self, tree: Node) -> list[Hit]:
        """The best on this page."""
        hits = []
        for node in front_of(tree).walk():
            if not _may_be_a_name(node):
                continue
            self.names.add(node.label)
            fit = max(fit_of(self.keys[0], text, self.loose) for text in {node.name, node.label})
            fit = fit or self._fit_of_a_line(node) or self._fit_beside_a_count(node)
            if fit and (hit := self._hit(node, fit)):
                hits.append(hit)
        best = max((hit.rank for hit in hits), default=None)
        hits.sort(key=lambda hit: (hit.node.role != "link", not hit.node.is_clickable))
        return [hit for hit in hits if hit.rank == best]

    def _fit_of_a_line(self, node: Node) -> Fit:
        """The tree joins an element's lines or parts, of which the first may be the name."""
        if node.children or not node.name.startswith(f"{self.keys[0]} ") or node.inside("link"):
            return Fit.NONE
        holder = self.page.get_by_ref(node.ref)
        lines = holder.inner_text().split("\n")
        if not holder.locator("xpath=self::*[text()[normalize-space()]]").count():
            lines += holder.locator("xpath=*").all_inner_texts()
        return Fit.PART if any(fit_of(self.keys[0], line) for line in lines) else Fit.NONE

    def _fit_beside_a_count(self, node: Node) -> Fit:
        """A link may end in a badge, which says how many it leads to."""
        name, _, count = node.label.rpartition(" ")
        if node.role != "link" or not count.isdecimal() or not fit_of(self.keys[0], name):
            return Fit.NONE
        last = self.page.get_by_ref(node.ref).locator("xpath=*[last()]").all_inner_texts()
        return Fit.SPELLING if last == [count] else Fit.NONE

    def _hit(self, node: Node, fit: Fit) -> Hit | None:
        clickable = (part for part in (node, *node.ancestors()) if part.is_clickable)
        target = node.inside("link") or next(clickable, None)
        record = record_around(node)
        if record is None and (target is None or self.rows or self.keys[1:]):
            return None
        if self.links and not node.inside("link"):
            return None
        if target and _echoes_the_search(target, self.page.url):
            return None
        if record and not all(has_detail(record, key, self.loose) for key in self.keys[1:]):
            return None
        is_own = bool(target and target.role == "link") or _leads(node, record)
        if target is None or (target.role != "link" and target is not node.parent):
            target = node
        rank = (min(fit, Fit.CASE), not node.inside(*FRAME_ROLES), is_own)
        return Hit(target, record, rank)

    def _one_of(self, hits: list[Hit]) -> Hit:
        if not hits:
            raise self._missing()
        records = {hit.record or hit.node for hit in hits}
        if len(records) > 1 and (
            self.rows or len({hit.identity(self.keys[0]) for hit in hits}) > 1
        ):
            listed = ", ".join(dict.fromkeys(map(str, hits[:5])))
            raise Ambiguous(f"{len(records)} records fit {self._wanted}: {listed}.")
        return hits[0]

    def _missing(self, where: str = "") -> NotFound:
        near = near_matches(self.keys[0], self.names)
        return NotFound(f"No record is called {self._wanted}.{near}{where}")

    @property
    def _wanted(self) -> str:
        return " with ".join(f'"{key}"' for key in self.keys)


def has_detail(record: Node, key: object, loose: bool) -> bool:
    return any(fit_of(key, node.label, loose) for node in record.walk() if _may_be_a_name(node))


def record_around(node: Node) -> Node | None:
    """The row, or the nearest element that stands among others of its shape."""
    if cell := node.inside(*CELL_ROLES):
        return None if cell.role == "columnheader" else cell.parent
    for outer in (node, *node.ancestors()):
        if outer.parent is None or outer.role in ("main", "list", "form", *FRAME_ROLES):
            break
        if len(outer.pieces()) < 2:
            continue
        peers = [peer for peer in outer.parent.children if _shape(peer) == _shape(outer)]
        if outer.role in ("listitem", "article", "row") or len(peers) > 1:
            return outer
    return node.inside("listitem", "article", "option", "treeitem") or _lone_card(node)


def _lone_card(node: Node) -> Node | None:
    """A search may leave one card, which has no peers: it is the name with its buttons."""
    for outer in list(node.ancestors())[:3]:
        if outer.role != "generic" or any(part.role in INPUT_ROLES for part in outer.walk()):
            return None
        if any(part.role == "button" for part in outer.walk()):
            return outer
    return None


def _shape(node: Node) -> object:
    return node.role, [child.role for child in node.children[:2]]


def _may_be_a_name(node: Node) -> bool:
    if node.role in ("link", *CELL_ROLES) or (node.role == "heading" and node.children):
        return True
    is_leaf = not node.children or (bool(node.name) and node.is_clickable)
    return is_leaf and bool(node.name) and not node.inside(*INPUT_ROLES)


def _leads(node: Node, record: Node | None) -> bool:
    return record is not None and record.pieces()[:1] == node.pieces()[:1]


def _echoes_the_search(link: Node, url: str) -> bool:
    """A page of results may offer, in a sentence, to create or search for what was typed."""
    prose = (
        [node.name for node in link.parent.children if node.role == "text"] if link.parent else []
    )
    typed = [spelling(value) for _, value in parse_qsl(urlsplit(url).query) if len(value) > 2]
    target = spelling(link.facts.get("url", ""))
    return len("".join(prose)) > 25 and any(query in target for query in typed)


def _hidden_link(page: Page, name: object, loose: bool) -> Locator | None:
    """A link in a menu that opens on hover."""
    links = page.locator("a[href]:not([href^='#'])").filter(visible=False)
    fits = [fit_of(name, text, loose) for text in links.all_text_contents()]
    best = [links.nth(place) for place, fit in enumerate(fits) if fit and fit == max(fits)]
    return best[0] if len({link.get_attribute("href") for link in best}) == 1 else None


def _hidden_choice(page: Page, name: object) -> Locator | None:
    """An item, worked by a script, of a menu that is closed."""
    items = page.locator("a:not([href]), a[href^='#'], [role=menuitem]").filter(visible=False)
    places = [place for place, text in enumerate(items.all_text_contents()) if fit_of(name, text)]
    return items.nth(places[0]) if len(places) == 1 else None
