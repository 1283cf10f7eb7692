"""The helpers of `trodden.tasklet` that read a page's markup, done again for a program's tree.

Like those, they are given proxies, whose calls block.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import greenback

from trodden.desktop.cells import cell_name
from trodden.desktop.tree import text_of
from trodden.tasklet.errors import Ambiguous, NotFound
from trodden.tasklet.names import near_matches, one_line, option_index
from trodden.tasklet.tree import Node
from trodden.tasklet.values import is_same_value

_TOGGLES = ("checkbox", "radio", "menuitemcheckbox", "menuitemradio", "button")
_NAMED = ("cell", "option", "treeitem", "tab")
_LISTS = ("table", "listbox", "tablist", "treeitem")


def element(scope: Any, role: str, name: str = "") -> Any:
    return scope.get_by_role(role, name=_whole(name)) if name else scope.get_by_role(role)


def field(scope: Any, label: str) -> Any:
    return scope.get_by_label(_whole(label))


def click(target: Any) -> None:
    target.click()


def set_field(target: Any, value: object) -> None:
    node = _node(target)
    if isinstance(value, bool):
        target.set_checked(value)
    elif node.role in ("combobox", "listbox", "button") and not node.facts.get("editable"):
        choose(target, value)
    else:
        target.fill(f"{value:f}" if isinstance(value, Decimal) else str(value))


def choose(target: Any, option: object) -> None:
    options = _node(target).facts.get("options")
    target.select_option(label=options[option_index(option, options)] if options else str(option))


def field_value(target: Any) -> str | bool:
    is_toggle = _node(target).role in _TOGGLES
    return bool(target.is_checked()) if is_toggle else str(target.input_value())


def holds(target: Any, value: object) -> bool:
    shown = field_value(target)
    if isinstance(shown, bool) or isinstance(value, bool):
        return shown == value
    if options := _node(target).facts.get("options"):
        with suppress(NotFound, Ambiguous):
            value = options[option_index(value, options)]
    return is_same_value(shown, value)


def table(scope: Any) -> list[dict[str, str]]:
    """The rows of the largest table in front, by its first row. A sheet's need not be shown."""
    headers, *rows = _rows(_largest_table(scope)) or [[]]
    keys = [
        header if header and header not in headers[:place] else f"column {place + 1}"
        for place, header in enumerate(headers)
    ]
    return [dict(zip(keys, row, strict=False)) for row in rows]


def find(scope: Any, name: object) -> Any:
    """The one cell, item or tab with this very text."""
    found, names = _named(scope, str(name))
    if not found:
        raise NotFound(f'Nothing is called "{name}".{near_matches(name, names)}')
    if len(found) > 1:
        raise Ambiguous(f'{len(found)} cells or items are called "{name}".')
    return found[0]


def exists(scope: Any, name: object) -> bool:
    return bool(_named(scope, str(name))[0])


def _named(scope: Any, name: str) -> tuple[list[Any], list[str]]:
    """The locators of those with this name, and every name."""
    scope = _in_front(scope, _LISTS)
    found, names = list[str](), list[str]()
    for node in _node(scope).walk():
        if "sheet" in node.facts:
            texts = _cells_of(scope.page.get_by_ref(node.ref))
        elif node.role in _NAMED and "address" not in node.facts:
            texts = {node.ref: node.name}
        else:
            continue
        names += texts.values()
        found += [ref for ref, text in texts.items() if one_line(text) == one_line(name)]
    return [scope.page.get_by_ref(ref) for ref in found], names


def _in_front(scope: Any, roles: Sequence[str]) -> Any:
    """A locator, or else the foremost window with such a list. One that is late is not empty."""
    if scope.is_locator:
        return scope
    lists = scope.get_by_role(roles[0])
    for role in roles[1:]:
        lists = lists.or_(scope.get_by_role(role))
    *_, window, _root = _node(lists.last).ancestors()
    return scope.get_by_ref(window.ref)


def _cells_of(sheet: Any) -> dict[str, str]:
    """By their references."""
    ref = _node(sheet).ref
    return {
        f"{ref}!{cell_name(row, column)}": text
        for row, texts in enumerate(_rows(sheet))
        for column, text in enumerate(texts)
        if text
    }


def _largest_table(scope: Any) -> Any:
    scope = _in_front(scope, ["table"])
    if scope.get_attribute("role") == "table":
        return scope
    tables = scope.get_by_role("table")
    return max(tables.all() or [tables], key=lambda found: len(_node(found).children))


def _rows(table: Any) -> list[list[str]]:
    if "sheet" in (node := _node(table)).facts:
        return greenback.await_(table.target().tree.rows(node))  # type: ignore[no-any-return]
    return [[text_of(cell) for cell in row.children] for row in node.children]


def _node(target: Any) -> Node:
    target.get_attribute("role")  # which waits for it, and says what is wrong
    return greenback.await_(target.target().node())  # type: ignore[no-any-return]


def _whole(text: str) -> re.Pattern[str]:
    """Matches the text beside a colon or dots."""
    words = map(re.escape, text.strip(" .…:").split())
    return re.compile(r"^\W*" + r"\s+".join(words) + r"\W*$", re.IGNORECASE)


HELPERS: dict[str, Callable[..., Any]] = {
    helper.__name__: helper
    for helper in (
        element,
        field,
        click,
        set_field,
        choose,
        field_value,
        holds,
        table,
        find,
        exists,
    )
}
