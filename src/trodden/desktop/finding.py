"""Finds elements by role, label and text, by Playwright's rules."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from trodden.core.page import FIELD_ROLES
from trodden.desktop.cells import cell_place
from trodden.desktop.tree import Extras, Tree, elements_in, text_of
from trodden.tasklet.names import one_line
from trodden.tasklet.tree import INPUT_ROLES, Node

if TYPE_CHECKING:
    from trodden.desktop.locator import Locator

Text = str | re.Pattern[str]
Find = Callable[[Node], Awaitable[list[Node]]]  # from the root
_SAME_ROLES = {"gridcell": "cell", "grid": "table", "alertdialog": "dialog"}
_STATES = ("checked", "selected", "disabled", "expanded", "pressed")
_WITH_CELLS = ("cell", "row", "table", "document", "window")


def fits(wanted: Text, text: str, exact: bool = False) -> bool:
    text = one_line(text)
    if isinstance(wanted, re.Pattern):
        return wanted.search(text) is not None
    wanted = one_line(wanted)
    return wanted == text if exact else wanted.casefold() in text.casefold()


class Scope:
    """What a page and a locator have in common."""

    def __init__(self, tree: Tree, find: Find, extras: Extras) -> None:
        self.tree, self._find, self._extras = tree, find, extras

    def _locator(self, find: Find, extras: Extras = Extras.NONE) -> Locator:
        raise NotImplementedError

    async def nodes(self) -> list[Node]:
        return await self._find(await self.tree.root(self._extras))

    def get_by_role(
        self,
        role: str,
        *,
        name: Text | None = None,
        exact: bool = False,
        include_hidden: bool = False,
        **states: bool,
    ) -> Locator:
        """A sheet's cell is named as in "B7", and need not be on the screen."""
        if unknown := states.keys() - set(_STATES):
            raise TypeError(f"On the desktop, get_by_role takes no {min(unknown)}.")
        role = _SAME_ROLES.get(role, role)

        def is_wanted(node: Node) -> bool:
            is_named = name is None or fits(name, node.name or text_of(node), exact)
            has_states = all(bool(node.facts.get(state)) == on for state, on in states.items())
            return node.role == role and is_named and has_states

        if role == "cell" and (place := cell_place(name)):
            return self._cell(place, is_wanted)
        extras = Extras.CELLS if role in _WITH_CELLS else Extras.NONE
        return self._inside(is_wanted, extras | (Extras.CLOSED_MENUS if include_hidden else extras))

    def get_by_label(self, text: Text, *, exact: bool = False) -> Locator:
        return self._inside(lambda node: node.role in FIELD_ROLES and fits(text, node.name, exact))

    def get_by_title(self, text: Text, *, exact: bool = False) -> Locator:
        return self._inside(lambda node: fits(text, node.facts.get("title", ""), exact))

    def get_by_text(self, text: Text, *, exact: bool = False) -> Locator:
        def says(node: Node) -> bool:
            is_innermost = next(elements_in(node), None) is None
            return (
                is_innermost and node.role not in INPUT_ROLES and fits(text, text_of(node), exact)
            )

        return self._inside(says, Extras.CELLS)

    def _inside(self, is_wanted: Callable[[Node], bool], extras: Extras = Extras.NONE) -> Locator:
        async def find(root: Node) -> list[Node]:
            inner = [node for scope in await self._find(root) for node in elements_in(scope)]
            shown = (node for node in inner if Extras.CLOSED_MENUS in extras or is_shown(node))
            return list(dict.fromkeys(filter(is_wanted, shown)))

        return self._locator(find, extras)

    def _cell(self, place: tuple[int, int], is_wanted: Callable[[Node], bool]) -> Locator:
        async def find(root: Node) -> list[Node]:
            nodes = [node for scope in await self._find(root) for node in scope.walk()]
            if sheets := [node for node in nodes if "sheet" in node.facts]:
                nodes = [await self.tree.cell(sheet, *place) for sheet in sheets]
            return list(filter(is_wanted, nodes))

        return self._locator(find)


def is_shown(node: Node) -> bool:
    return not node.facts.get("hidden")
