"""Playwright's locator, as far as a program's windows can have one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from trodden.desktop.finding import Find, Scope, Text, fits, is_shown
from trodden.desktop.instance import HasQuitError
from trodden.desktop.tree import Extras, elements_in, text_of
from trodden.tasklet.tree import INPUT_ROLES, Node

if TYPE_CHECKING:
    from trodden.desktop.page import Page

ACTION_MS = 5_000
_STATES: dict[str, Callable[[Sequence[Node]], bool]] = {
    "attached": bool,
    "detached": lambda nodes: not nodes,
    "visible": lambda nodes: any(map(is_shown, nodes)),
    "hidden": lambda nodes: not any(map(is_shown, nodes)),
}


class LateError(RuntimeError):
    """What was waited for has not come."""


class Locator(Scope):
    """The driver has waited for its element, by `node`, so an action's `timeout` is not used."""

    def __init__(self, page: Page, find: Find, extras: Extras) -> None:
        super().__init__(page.tree, find, extras)
        self.page = page

    def _locator(self, find: Find, extras: Extras = Extras.NONE) -> Locator:
        return Locator(self.page, find, self._extras | extras)

    async def node(self, timeout: float | None = None, is_worked: bool = False) -> Node:
        """Waits for the one element that it matches."""
        lack = "Nothing matches"
        async for _ in self.tree.attempts((ACTION_MS if timeout is None else timeout) / 1000):
            nodes = await self.nodes()
            if len(nodes) > 1:
                listed = ", ".join(f'{node.role} "{node.label[:50]}"' for node in nodes[:6])
                raise RuntimeError(f"It matches {len(nodes)} elements: {listed}.")
            if nodes and is_worked and not is_shown(nodes[0]):
                lack = "Its menu is closed:"
            elif nodes and is_worked and nodes[0].facts.get("disabled"):
                lack = "It is disabled:"
            elif nodes:
                return nodes[0]
        raise LateError(lack)

    # Narrowing.

    def nth(self, index: int) -> Locator:
        async def find(root: Node) -> list[Node]:
            return (await self._find(root))[index : index + 1 or None]

        return self._locator(find)

    @property
    def first(self) -> Locator:
        return self.nth(0)

    @property
    def last(self) -> Locator:
        return self.nth(-1)

    def filter(
        self,
        *,
        has_text: Text | None = None,
        has_not_text: Text | None = None,
        has: Locator | None = None,
        has_not: Locator | None = None,
        visible: bool | None = None,
    ) -> Locator:
        async def is_kept(node: Node) -> bool:
            return (
                (has_text is None or fits(has_text, text_of(node)))
                and (has_not_text is None or not fits(has_not_text, text_of(node)))
                and (has is None or bool(await has._find(node)))
                and (has_not is None or not await has_not._find(node))
                and visible in (None, is_shown(node))
            )

        async def find(root: Node) -> list[Node]:
            return [node for node in await self._find(root) if await is_kept(node)]

        inner = has or has_not
        return self._locator(find, inner._extras if inner else Extras.NONE)

    def or_(self, locator: Locator) -> Locator:
        async def find(root: Node) -> list[Node]:
            places = {node: place for place, node in enumerate(root.walk())}
            found = dict.fromkeys([*await self._find(root), *await locator._find(root)])
            return sorted(found, key=lambda node: places.get(node, len(places)))

        return self._locator(find, locator._extras)

    def and_(self, locator: Locator) -> Locator:
        async def find(root: Node) -> list[Node]:
            refs = {node.ref for node in await locator._find(root)}
            return [node for node in await self._find(root) if node.ref in refs]

        return self._locator(find, locator._extras)

    # Reading.

    async def count(self) -> int:
        return len(await self.nodes())

    async def all(self) -> list[Locator]:
        return [self.nth(index) for index in range(await self.count())]

    async def all_inner_texts(self) -> list[str]:
        return [text_of(node) for node in await self.nodes()]

    async def inner_text(self, timeout: float | None = None) -> str:
        return text_of(await self.node())

    all_text_contents, text_content = all_inner_texts, inner_text

    async def input_value(self, timeout: float | None = None) -> str:
        node = await self.node()
        if node.role not in (*INPUT_ROLES, "cell", "paragraph", "heading"):
            raise RuntimeError(f"A {node.role} holds no value.")
        return text_of(node)

    async def get_attribute(self, name: str, timeout: float | None = None) -> str | None:
        node = await self.node()
        if name in ("aria-checked", "aria-selected", "aria-expanded", "aria-pressed"):
            return "true" if node.facts.get(name.removeprefix("aria-")) else "false"
        known = {"role": node.role, "aria-label": node.name, "title": node.facts.get("title")}
        return known.get(name) or None

    async def is_visible(self) -> bool:
        return _STATES["visible"](await self.nodes())

    async def is_hidden(self) -> bool:
        return not await self.is_visible()

    async def is_checked(self, timeout: float | None = None) -> bool:
        node = await self.node()
        if node.role not in ("checkbox", "radio", "menuitemcheckbox", "menuitemradio", "button"):
            raise RuntimeError(f"A {node.role} cannot be checked.")
        return _is_on(node)

    async def is_disabled(self, timeout: float | None = None) -> bool:
        return bool((await self.node()).facts.get("disabled"))

    async def is_enabled(self, timeout: float | None = None) -> bool:
        return not await self.is_disabled()

    async def is_editable(self, timeout: float | None = None) -> bool:
        return bool((await self.node()).facts.get("editable"))

    async def bounding_box(self, timeout: float | None = None) -> dict[str, int] | None:
        box = (await self.node()).facts.get("box")
        return dict(zip(("x", "y", "width", "height"), box, strict=True)) if box else None

    async def aria_snapshot(self, timeout: float | None = None) -> str:
        return outline_of(await self.node())

    async def wait_for(self, state: str = "visible", timeout: float = ACTION_MS) -> None:
        if state not in _STATES:
            raise ValueError(f"The states are {', '.join(_STATES)}.")
        async for _ in self.tree.attempts(timeout / 1000):
            if _STATES[state](await self.nodes()):
                return
        raise LateError(f"It did not become {state}:")

    # Acting.

    async def _act(self, method: str, **arguments: object) -> None:
        await self.tree.act(method, ref=(await self.node()).ref, **arguments)

    async def click(
        self,
        *,
        button: str = "left",
        click_count: int = 1,
        modifiers: Sequence[str] = (),
        force: bool = False,
        timeout: float | None = None,
    ) -> None:
        await self._act("click", button=button, count=click_count, modifiers=list(modifiers))

    async def dblclick(self, *, force: bool = False, timeout: float | None = None) -> None:
        await self.click(click_count=2)

    async def hover(self, *, force: bool = False, timeout: float | None = None) -> None:
        await self._act("hover")

    async def focus(self, *, timeout: float | None = None) -> None:
        await self._act("focus")

    scroll_into_view_if_needed = focus

    async def select_text(self, *, timeout: float | None = None) -> None:
        await self._act("select_text")

    async def drag_to(self, target: Locator, *, timeout: float | None = None) -> None:
        await self._act("drag", to=(await target.node()).ref)

    async def press(self, key: str, *, timeout: float | None = None) -> None:
        await self.focus()
        await self.page.keyboard.press(key)

    async def press_sequentially(self, text: str, *, timeout: float | None = None) -> None:
        await self.focus()
        await self.page.keyboard.type(text)

    type = press_sequentially

    async def fill(self, value: str, *, timeout: float | None = None) -> None:
        if not isinstance(value, str):
            raise TypeError("fill takes a text.")
        node = await self.node()
        if "address" in node.facts:
            await self._fill_cell(value)
            return
        if node.role != "slider" and not node.facts.get("editable"):
            raise RuntimeError(f"This {node.role} takes no text.")
        ref = f"{node.ref}/entry" if node.role == "combobox" else node.ref
        await self.tree.act("fill", ref=ref, text=value)
        if node.role == "spinbutton":  # it takes its text for its value when it is left
            await self.page.keyboard.press("Tab")

    async def _fill_cell(self, text: str) -> None:
        """Delete empties the cell, or else removes what the program has offered to add."""
        if not text.isprintable():
            raise ValueError("A tab or a line break would be typed on into other cells.")
        await self.focus()
        await self.page.keyboard.type(text)
        await self.page.keyboard.press("Delete")
        if text:
            await self.page.keyboard.press("Enter")

    async def clear(self, *, timeout: float | None = None) -> None:
        await self.fill("")

    async def set_checked(self, checked: bool, *, timeout: float | None = None) -> None:
        """A menu's item is clicked only if it has to change; else its menu is closed."""
        is_in_a_menu = (await self.node()).inside("menu") is not None
        if await self.is_checked() != checked:
            await self.click()
        elif is_in_a_menu:
            await self.page.close_menus()
        with suppress(HasQuitError):
            if not is_in_a_menu and any(_is_on(node) != checked for node in await self.nodes()):
                raise RuntimeError("The click did not change its state.")

    async def check(self, *, timeout: float | None = None) -> None:
        await self.set_checked(True)

    async def uncheck(self, *, timeout: float | None = None) -> None:
        await self.set_checked(False)

    async def select_option(
        self,
        value: str | None = None,
        *,
        label: str | None = None,
        index: int | None = None,
        timeout: float | None = None,
    ) -> list[str]:
        """Of a dropdown, or of a button that opens a list."""
        node, wanted = await self.node(), label or value or ""
        if options := node.facts.get("options"):
            if index is None and wanted not in options:
                raise RuntimeError(f"It has no option {wanted!r}; it has {options[:30]}.")
            place = options.index(wanted) if index is None else index
            wanted = options[place]
            if await self.tree.act("choose", ref=node.ref, place=place):
                return [wanted]
        await self._choose_in_list(wanted)
        return [wanted]

    async def _choose_in_list(self, wanted: str) -> None:
        shown = {node.ref for node in elements_in(await self.tree.root())}
        if (await self.node()).role != "listbox":
            await self.click()
        else:
            shown -= {node.ref for node in (await self.node()).walk()}
        new = [node for node in elements_in(await self.tree.root()) if node.ref not in shown]
        options = [node for node in new if node.role in ("option", "menuitem", "cell")]
        if not (found := [option for option in options if option.name == wanted]):
            names = [option.name for option in options[:30]]
            raise RuntimeError(f"It has no option {wanted!r}; it has {names}.")
        await self.page.get_by_ref(found[0].ref).click()


def _is_on(node: Node) -> bool:
    return bool(node.facts.get("checked") or node.facts.get("pressed"))


def outline_of(node: Node, depth: int = 0) -> str:
    states = ("checked", "selected", "disabled", "pressed")
    line = f"{'  ' * depth}- {node.role}" + (f' "{node.name}"' if node.name else "")
    line += "".join(f" [{state}]" for state in states if node.facts.get(state))
    if "text" in node.facts:
        return f"{line}: {node.text or node.facts['text']}"
    return "\n".join([line, *(outline_of(child, depth + 1) for child in node.children)])
