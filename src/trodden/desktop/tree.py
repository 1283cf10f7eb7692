"""A program's tree as trodden's side holds it: read when needed, and kept until the next action."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Iterator
from enum import Flag, auto
from typing import Any

from trodden.desktop.instance import Instance
from trodden.tasklet.tree import Node, node_from

_FRESH_S = 1.5  # after which it is read again, as a program may change by itself


class Extras(Flag):
    """The parts of a tree that take long to read."""

    NONE = 0
    CELLS = auto()  # of a sheet
    CLOSED_MENUS = auto()


class Tree:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.fetched: list[Node] = []  # the cells that were asked for by themselves
        self._root: Node | None = None
        self._extras, self._read_at = Extras.NONE, 0.0

    async def root(self, extras: Extras = Extras.NONE, may_be_old: bool = False) -> Node:
        now = asyncio.get_running_loop().time
        is_old = now() - self._read_at > _FRESH_S and not may_be_old
        if self._root is None or extras not in self._extras or is_old:
            extras |= self._extras if self._root else Extras.NONE
            windows = await self.instance.call(
                "read", cells=Extras.CELLS in extras, closed_menus=Extras.CLOSED_MENUS in extras
            )
            self._root = node_from({"role": "page", "children": windows}, None)
            self._extras, self._read_at = extras, now()
        return self._root

    def forget(self) -> None:
        self._root, self.fetched = None, []

    async def act(self, method: str, **arguments: object) -> Any:
        self.forget()
        return await self.instance.call(method, **arguments)

    async def attempts(self, seconds: float) -> AsyncIterator[None]:
        """Once at once, and then each time that the program has settled, until the time is up."""
        now = asyncio.get_running_loop().time
        yield
        deadline = now() + seconds
        while now() < deadline:
            await self.act("wait")
            yield

    async def cell(self, sheet: Node, row: int, column: int) -> Node:
        data = await self.instance.call("cell", sheet=sheet.ref, row=row, column=column)
        self.fetched.append(cell := node_from(data, sheet))
        return cell

    async def rows(self, sheet: Node) -> list[list[str]]:
        """All of a sheet's data, also where it is not on the screen."""
        rows: list[list[str]] = await self.instance.call("rows", sheet=sheet.ref)
        self.fetched += [node_from(" ".join(row), sheet) for row in rows]
        return rows


def elements_in(node: Node) -> Iterator[Node]:
    """Without the node itself, and without plain texts."""
    return (inner for inner in node.walk() if inner is not node and "ref" in inner.facts)


def text_of(node: Node) -> str:
    """With a line for each part, and with tabs between a row's cells."""
    if "text" in node.facts:
        return str(node.facts["text"])
    if not node.children:
        return node.name
    shown = [child for child in node.children if not child.facts.get("hidden")]
    return ("\t" if node.role == "row" else "\n").join(map(text_of, shown))
