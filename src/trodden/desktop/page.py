"""A program's windows as a tasklet's `page`, with its keyboard and mouse."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from typing import Any

from trodden.desktop.cells import cell_place
from trodden.desktop.finding import Find, Scope, is_shown
from trodden.desktop.locator import Locator, outline_of
from trodden.desktop.tree import Extras, Tree, elements_in
from trodden.tasklet.tree import Node

_NOTCH = 100  # the pixels that one step of the wheel stands for
_DEEPEST_MENU = 6


class Page(Scope):
    def __init__(self, tree: Tree, restart: Callable[[], Awaitable[None]]) -> None:
        super().__init__(tree, _itself, Extras.NONE)
        self.url, self._restart = tree.instance.app.url, restart
        self.keyboard, self.mouse = Keyboard(tree), Mouse(tree)

    def _locator(self, find: Find, extras: Extras = Extras.NONE) -> Locator:
        return Locator(self, find, extras)

    def get_by_ref(self, ref: str) -> Locator:
        sheet, _, name = ref.partition("!")
        if cell_place(name):
            return self.get_by_ref(sheet).get_by_role("cell", name=name)
        return self._inside(lambda node: node.ref == ref)

    async def title(self) -> str:
        return title_of(await self.tree.root())

    async def aria_snapshot(self) -> str:
        return "\n".join(map(outline_of, (await self.tree.root(Extras.CELLS)).children))

    async def aria_snapshot_json(self, mode: str = "") -> list[Any]:
        return [_shown_part(node) for node in (await self.tree.root(Extras.CELLS)).children]

    async def reload(self) -> None:
        """Starts the program anew, without saving."""
        await self._restart()

    async def goto(self, url: str) -> None:
        if url != self.url:
            raise ValueError(f"A tasklet can open nothing but its own program, {self.url}.")
        await self._restart()

    async def close_menus(self) -> None:
        for _ in range(_DEEPEST_MENU):
            items = (node for node in elements_in(await self.tree.root()) if is_shown(node))
            if not any(node.parent and node.parent.role == "menu" for node in items):
                return
            await self.keyboard.press("Escape")


class Keyboard:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    async def press(self, key: str) -> None:
        await self._tree.act("press", key=key)

    async def type(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError("Only a text can be typed.")
        await self._tree.act("type", text=text)

    insert_text = type

    async def down(self, key: str) -> None:
        await self._tree.act("hold", key=key, is_down=True)

    async def up(self, key: str) -> None:
        await self._tree.act("hold", key=key, is_down=False)


class Mouse:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._at = tree, (0, 0)

    async def click(self, x: float, y: float, button: str = "left", click_count: int = 1) -> None:
        self._at = int(x), int(y)
        await self._point(button, click_count, [0, 0])

    async def dblclick(self, x: float, y: float) -> None:
        await self.click(x, y, click_count=2)

    async def move(self, x: float, y: float) -> None:
        await self.click(x, y, click_count=0)

    async def wheel(self, delta_x: float, delta_y: float) -> None:
        steps = [math.copysign(math.ceil(abs(way) / _NOTCH), way) for way in (delta_x, delta_y)]
        await self._point("left", 0, [int(step) for step in steps])

    async def _point(self, button: str, count: int, wheel: list[int]) -> None:
        x, y = self._at
        await self._tree.act("point", x=x, y=y, button=button, count=count, wheel=wheel)


async def _itself(root: Node) -> list[Node]:
    return [root]


def title_of(root: Node) -> str:
    """Of the window in front."""
    return next((window.name for window in reversed(root.children) if window.name), "")


def _shown_part(node: Node) -> dict[str, Any]:
    children = [child for child in node.children if "ref" in child.facts and is_shown(child)]
    return node.facts | {"children": list(map(_shown_part, children))}
