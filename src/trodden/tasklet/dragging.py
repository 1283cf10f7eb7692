"""Drags a row to a place in its list, or a card into a column of a board."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trodden.tasklet.errors import NoElement
from trodden.tasklet.names import fit_of
from trodden.tasklet.records import has_detail
from trodden.tasklet.tree import Node, tree_of

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

_HANDLES = "[draggable=true], [class*=handle], [class*=grip], [aria-roledescription=sortable]"
_DRAG_STEPS = 12


def drag(target: Locator, place: str) -> None:
    """The place is "first", "last", "above NAME", "below NAME" or "into COLUMN"."""
    page, handles = target.page, target.locator(_HANDLES)
    beside = page.get_by_ref(_neighbour(tree_of(target), place).ref)
    target.scroll_into_view_if_needed()
    start = (handles.first if handles.count() else target).bounding_box()
    end = beside.bounding_box()
    if not (start and end):
        raise NoElement("The row to be dragged is hidden.")
    x, y = start["x"] + start["width"] / 2, start["y"] + start["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    if place.startswith("into"):
        x = end["x"] + end["width"] / 2
        y = min(max(y, end["y"] + 5), end["y"] + end["height"] - 5)
    else:
        y = end["y"] + end["height"] * (0.2 if place.startswith(("first", "above")) else 0.8)
    _move_slowly(page, x, y)
    page.mouse.up()


def _move_slowly(page: Page, x: float, y: float) -> None:
    """Scripts take only a move in steps for a drag."""
    page.mouse.move(x, y, steps=_DRAG_STEPS)


def stands(target: Locator, place: str) -> bool:
    """Whether a row is at a place that `drag` takes."""
    node = tree_of(target)
    beside = _neighbour(node, place)
    if place.startswith("into"):
        return beside in node.ancestors()
    rows = _peers(node)
    wanted = {"above": -1, "below": 1}.get(place.split()[0], 0)
    return rows.index(node) - rows.index(beside) == wanted


def _peers(node: Node) -> list[Node]:
    rows = node.parent.children if node.parent else []
    return [row for row in rows if row.role == node.role]


def _neighbour(node: Node, place: str) -> Node:
    way, _, name = place.partition(" ")
    rows = _peers(node)
    if way == "into":
        found = _columns_called(node, name)
    elif name:
        found = [row for row in rows if has_detail(row, name, loose=True)]
    else:
        found = rows[:1] if way == "first" else rows[-1:]
    if len(found) != 1:
        raise NoElement(f'The list has no single place "{place}".')
    return found[0]


def _columns_called(card: Node, name: str) -> list[Node]:
    """A column begins with its name, and stands beside the one that holds the card.

    Of an empty one, the tree may have only the heading.
    """
    levels = [_peers(own) for own in card.ancestors()]
    levels += [own.parent.children for own in card.ancestors() if own.parent]
    for level in levels:
        peers = [peer for peer in level if peer.pieces()]
        if named := [peer for peer in peers if fit_of(name, peer.pieces()[0], loose=True)]:
            return named
    return []
