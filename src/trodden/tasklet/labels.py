"""Reads the value that a page or a row gives under a label."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from trodden.tasklet.elements import field
from trodden.tasklet.errors import Ambiguous, NoElement
from trodden.tasklet.fields import field_value
from trodden.tasklet.names import fit_of, near_matches, one_line
from trodden.tasklet.tables import cell_text, cells_of, headers_of
from trodden.tasklet.tree import FRAME_ROLES, INPUT_ROLES, TOGGLE_ROLES, Node, page_of, tree_of

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page


def value_of(scope: Page | Locator, label: str) -> str:
    """A row's cell under this header, a field's value, or the text that follows this label.

    Where no text is the label, it may be an element's class or `itemprop`.
    """
    root = tree_of(scope)
    headers = headers_of(page_of(scope), root) if root.role == "row" else []
    for header, cell in zip(headers, cells_of(root), strict=False):
        if fit_of(label, header):
            return cell_text(cell)
    nodes = [node for node in root.walk() if node is root or not node.inside(*FRAME_ROLES)]
    if any(node.role in INPUT_ROLES + TOGGLE_ROLES and fit_of(label, node.name) for node in nodes):
        value = field_value(field(scope, label))
        return {"True": "yes", "False": "no"}[str(value)] if isinstance(value, bool) else value
    values = [value for node in nodes if (value := _value_after(node, label))]
    values = values or _by_markup(scope, root, label)
    if not values:
        labels = headers or [node.name for node in nodes]
        raise NoElement(f'The page has no value "{label}".{near_matches(label, labels)}')
    if len({value.lstrip("-−") for value in values}) > 1:
        raise Ambiguous(f'Several values are called "{label}": {", ".join(values[:5])}.')
    return values[0] if len(set(values)) == 1 else values[0].lstrip("-−")


def labelled_values(scope: Page | Locator) -> dict[str, str]:
    """A row's cells by header, or what a page's named fields hold."""
    root = tree_of(scope)
    if root.role == "row":
        headers = headers_of(page_of(scope), root)
        return dict(zip(headers, map(cell_text, cells_of(root)), strict=False))
    fields = [node for node in root.walk() if node.role in INPUT_ROLES and node.name]
    return {node.name: str(node.facts.get("text", "")) for node in fields}


def _value_after(node: Node, label: str) -> str:
    if node.children or node.inside("button", "option", "tab"):
        return ""
    caption, colon, rest = node.name.replace("：", ":").partition(":")
    if colon and rest.strip() and fit_of(label, caption):
        return rest.strip()
    if not fit_of(label, node.name):
        return ""
    while node.parent and node.parent.pieces() == node.pieces():
        if any(part.role in INPUT_ROLES for part in node.parent.walk()):
            break
        node = node.parent
    siblings = node.parent.children if node.parent else [node]
    following = siblings[siblings.index(node) + 1 :]
    if not following or following[0].role == "columnheader" or node.role in ("link", "listitem"):
        return ""
    return re.sub(r"^[: ]+| [-–·|]$", "", cell_text(following[0]))  # a link may follow a dash


def _by_markup(scope: Page | Locator, root: Node, label: str) -> list[str]:
    if label == "email":
        return re.findall(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", root.text)
    words = re.findall(r"\w+", label)
    for attribute in ("itemprop", "data-label", "class") if words else ():
        selector = "".join(f'[{attribute}*="{word}" i]' for word in words)
        every = scope.locator(f"{selector}:not(:has({selector}))")
        marked = every.filter(visible=True)
        if hasattr(scope, "frames"):  # what other records' cards show is not the page's own
            own = marked.locator("xpath=self::*[not(ancestor::li or ancestor::nav)]")
            marked = own if own.count() else marked
        elif not marked.count():  # a row may keep its details folded
            marked = every
        if texts := [one_line(text) for text in marked.all_inner_texts() if text.strip()]:
            return texts
    return []
