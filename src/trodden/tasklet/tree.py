"""Playwright's accessibility snapshot, as a tree that the helpers read in one round trip."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

from trodden.tasklet.names import one_line

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

INPUT_ROLES = ("textbox", "searchbox", "spinbutton", "slider", "combobox", "listbox")
TOGGLE_ROLES = ("checkbox", "radio", "switch")
CELL_ROLES = ("cell", "gridcell", "rowheader", "columnheader")
FRAME_ROLES = ("navigation", "banner", "contentinfo", "complementary")  # what every page repeats
_LOADING = re.compile("loading|chargement|cargando|wird geladen|加载", re.IGNORECASE)
_LOADING_MS = 20_000
_CONSENT = re.compile("cookie|consent", re.IGNORECASE)


@dataclass(eq=False)
class Node:
    role: str
    name: str  # of a `text` node, its text
    facts: dict[str, Any]  # `ref`, `url`, `checked` and the like
    parent: Node | None
    children: list[Node]

    @property
    def ref(self) -> str:
        """Its own, or that of the nearest element around it."""
        refs = (node.facts["ref"] for node in (self, *self.ancestors()) if "ref" in node.facts)
        return str(next(refs, ""))

    @property
    def is_clickable(self) -> bool:
        return self.role in ("link", "button") or self.facts.get("cursor") == "pointer"

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def inside(self, *roles: str) -> Node | None:
        return next((node for node in (self, *self.ancestors()) if node.role in roles), None)

    def pieces(self, buttons: bool = True) -> list[str]:
        """The texts that it shows, without what its fields hold."""
        if self.role in INPUT_ROLES or (self.role == "button" and not buttons):
            return []
        inner = [piece for child in self.children for piece in child.pieces(buttons)]
        if inner or self.role in TOGGLE_ROLES or (self.children and self.role in CELL_ROLES):
            return inner
        return [self.name] if self.name else []

    @property
    def text(self) -> str:
        return " ".join(self.pieces())

    @property
    def label(self) -> str:
        return self.name or self.text


def page_of(scope: Page | Locator) -> Page:
    return cast("Page", scope) if hasattr(scope, "frames") else scope.page


def tree_of(scope: Page | Locator) -> Node:
    """The node of a locator keeps its place in the tree of the whole page."""
    tree = _read(scope)
    if notice := _loading_notice(tree):  # a list that has not come yet is not an empty one
        page_of(scope).get_by_ref(notice.ref).wait_for(state="hidden", timeout=_LOADING_MS)
        return _read(scope)
    return tree


def _loading_notice(root: Node) -> Node | None:
    """One that is about all that the main part of the page has."""
    main = next((node for node in root.walk() if node.role == "main"), None)
    if main is None or len(main.pieces()) > 3:
        return None
    notices = (node for node in main.walk() if node.role in ("alert", "status", "progressbar"))
    return next((node for node in notices if _LOADING.match(node.label)), None)


def _read(scope: Page | Locator) -> Node:
    page = page_of(scope)
    own = None if hasattr(scope, "frames") else _grow(scope.aria_snapshot_json(mode="ai"))
    whole = _grow(page.aria_snapshot_json(mode="ai"))  # last, as only its references hold
    if own is None:
        return whole
    ref = own.children[0].ref if len(own.children) == 1 else None
    return next((node for node in whole.walk() if ref and node.facts.get("ref") == ref), own)


def front_of(root: Node) -> Node:
    """The dialog that is open, or else the whole page."""
    dialogs = [node for node in root.walk() if node.role in ("dialog", "alertdialog")]
    dialogs = [node for node in dialogs if node.children and not _CONSENT.search(node.text)]
    return dialogs[-1] if dialogs else root


def _grow(snapshot: list[Any]) -> Node:
    return node_from({"role": "page", "children": snapshot}, None)


def node_from(data: dict[str, Any] | str, parent: Node | None) -> Node:
    if isinstance(data, str):
        return Node("text", one_line(data), {}, parent, [])
    node = Node(data["role"], one_line(data.get("name", "")), data, parent, [])
    children = data.get("children") or ([data["text"]] if data.get("text") else [])
    node.children = [node_from(child, node) for child in children]
    return node
