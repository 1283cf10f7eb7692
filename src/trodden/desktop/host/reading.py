"""Reads a program's windows into nodes of the shape that Playwright's snapshot has."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import xa11y

from trodden.desktop.cells import cell_name
from trodden.desktop.host.details import Details
from trodden.desktop.host.naming import name_controls
from trodden.desktop.host.roles import FIELDS, TOGGLES, role_of
from trodden.desktop.host.screen import Box, box_of

Data = dict[str, Any]
MAX_ELEMENTS = 20_000
_NOWHERE = -(2**30)  # GTK puts what it does not draw beyond this
_OPTIONS = ("menu_item", "list_item")  # in xa11y's words
_MENU_ITEMS = ("menuitem", "menuitemcheckbox", "menuitemradio")
_PARTS_OF_A_TABLE = ("cell", "row", "columnheader", "rowheader")


@dataclass(frozen=True)
class Place:
    """Where an element stands."""

    window: xa11y.Element
    box: Box | None = None
    clip: Box | None = None  # the part of the screen in which it can be seen
    shift: tuple[int, int] = (0, 0)  # from where it says that it is
    role: str = ""  # of the nearest element around it that has one
    tip: str = ""  # of a plain element just around it
    is_hidden: bool = False

    @property
    def point(self) -> tuple[int, int] | None:
        """At which the pointer hits it."""
        shown = self.box and (self.box.within(self.clip) if self.clip else self.box)
        return shown.centre if shown and not self.is_hidden else None

    def shifted(self, box: Box) -> Box:
        return box._replace(x=box.x + self.shift[0], y=box.y + self.shift[1])


@dataclass
class Reading:
    details: Details
    screen: Box | None
    has_cells: bool
    has_closed_menus: bool
    known: dict[str, tuple[xa11y.Element, Place]] = field(default_factory=dict)

    def window(self, window: xa11y.Element) -> list[Data]:
        nodes = self._read(window, Place(window, clip=self.screen))
        for node in nodes:
            if node["role"] == "alert":
                node["role"] = "dialog"
            name_controls(node)
        return nodes

    def _read(self, element: xa11y.Element, outer: Place) -> list[Data]:
        native = self.details.native_role(element)
        role = role_of(element.role, native)
        if role == "menu" and element.name:  # an item that opens one
            role = "menuitem"
        place = _place_of(element, role, outer)
        is_wanted = self.has_closed_menus and outer.role in ("menuitem", "menu")
        if not role or (place.is_hidden and not (is_wanted and role in (*_MENU_ITEMS, "menu"))):
            return []
        if len(self.known) == MAX_ELEMENTS:
            raise RuntimeError(f"The program shows more than {MAX_ELEMENTS:,} elements, the limit.")
        ref = f"{os.getpid()}:{element.stable_id or len(self.known)}"  # of this instance alone
        self.known[ref] = element, place
        node: Data = {
            "role": role,
            "ref": ref,
            "name": (element.name or "").strip(),
            "box": place.box,
        }
        node |= _states_of(element, role, native) | {"hidden": place.is_hidden}
        node["title"] = element.description or outer.tip
        return self._filled(node, element, place)

    def _filled(self, node: Data, element: xa11y.Element, place: Place) -> list[Data]:
        """The node with what it holds, and those that stand beside it."""
        role = node["role"]
        if role in FIELDS:
            return [self._field(node, element, place)]
        if role in ("paragraph", "heading"):
            return [node | {"name": "", "text": self.details.text_of(element)}]
        if role == "text":
            label = node | {"role": "generic", "name": "", "text": node["name"], "label": True}
            return [label] if node["name"] else []
        if role == "table":
            return [self._table(node, element, place)]
        is_closed = role == "menuitem" and not (element.selected or element.expanded)
        is_leaf = role in TOGGLES or (is_closed and not self.has_closed_menus)
        children = [] if is_leaf else self._children(element, place)
        if role == "generic" and not node["name"]:
            return children
        if role in ("menuitem", "tab") and children:
            holder = {"role": "menu" if role == "menuitem" else "tabpanel", "name": node["name"]}
            holder |= {"ref": f"{node['ref']}/inside", "children": children}
            return [node, holder] if node["name"] else children
        return _with_children(node, children, element.value or "")

    def _children(self, element: xa11y.Element, place: Place) -> list[Data]:
        children = element.children()
        if element.role == "group":  # a grid lists them in any order
            children = _in_reading_order(children)
        return [node for child in children for node in self._read(child, place)]

    def _field(self, node: Data, element: xa11y.Element, place: Place) -> Data:
        label, value = self.details.label_of(element), element.value or ""
        if node["role"] == "combobox":  # with no name of its own it gives that of its choice
            parts = list(_inside(element))
            node["options"] = [part.name or "" for part in parts if part.role in _OPTIONS]
            entry = next((part for part in parts if part.editable and part.visible), None)
            if entry:
                value, node["editable"] = entry.value or "", True
                self.known[node["ref"] + "/entry"] = entry, place
            else:
                value = self.details.chosen_in(element) or value or node["name"]
            if node["name"].casefold() == value.casefold():
                node["name"] = ""
        return node | {"name": label or node["name"], "value": value, "text": value}

    def _table(self, node: Data, table: xa11y.Element, place: Place) -> Data:
        rows, columns = self.details.size_of(table)
        if rows * columns > MAX_ELEMENTS:
            return node | self._sheet(node["ref"], table)
        children = self._children(table, place)
        if not columns:
            return node | {"children": children}
        headers = [child for child in children if child["role"] == "columnheader"]
        cells = [child for child in children if child["role"] == "cell"]
        lines = [headers, *(cells[at : at + columns] for at in range(0, len(cells), columns))]
        return node | {"children": [_row(line) for line in lines if line]}

    def _sheet(self, ref: str, sheet: xa11y.Element) -> Data:
        """Of the cells on the screen, those that hold something."""
        if not self.has_cells:
            return {"sheet": ""}
        rows, columns = self.details.shown_range(sheet)
        places = list(product(rows, columns))
        lines: dict[int, list[Data]] = {}
        for (row, column), text in zip(places, self.details.texts_at(sheet, places), strict=True):
            if text:
                lines.setdefault(row, []).append(sheet_cell(ref, row, column, text))
        shown = f"{cell_name(*places[0])}:{cell_name(*places[-1])}"
        return {"sheet": shown, "children": list(map(_row, lines.values()))}


def sheet_cell(sheet: str, row: int, column: int, text: str) -> Data:
    name = cell_name(row, column)
    return {"role": "cell", "ref": f"{sheet}!{name}", "name": name, "text": text, "address": name}


def _in_reading_order(elements: list[xa11y.Element]) -> list[xa11y.Element]:
    """Line by line. Those whose middle is above the foot of a line's first belong to that line."""
    boxes = {element: box_of(element) or Box(0, 0, 0, 0) for element in elements}
    lines: list[list[xa11y.Element]] = []
    for element in sorted(elements, key=lambda element: boxes[element].y):
        first = boxes[lines[-1][0]] if lines else None
        if first is None or boxes[element].centre[1] > first.y + first.height:
            lines.append([])
        lines[-1].append(element)
    return [element for line in lines for element in sorted(line, key=lambda one: boxes[one].x)]


def _row(cells: list[Data]) -> Data:
    return {"role": "row", "ref": f"{cells[0]['ref']}/row", "children": cells}


def _place_of(element: xa11y.Element, role: str, outer: Place) -> Place:
    box = box_of(element)
    is_drawn = box is not None and box.x > _NOWHERE and box.width > 0 and box.height > 0
    if role in _PARTS_OF_A_TABLE and outer.role in ("table", *_PARTS_OF_A_TABLE):
        is_hidden = not element.visible and role == "columnheader"  # a row may be scrolled away
    else:
        is_hidden = not (is_drawn or (role == "tab" and box is None))
        is_hidden |= not element.visible and role != "generic"
    place = replace(outer, box=None, is_hidden=is_hidden or outer.is_hidden, tip="")
    if box and is_drawn:
        if outer.box and box[2:] == outer.box[2:]:  # one toolkit inside another may misplace itself
            place = replace(place, shift=(outer.box.x - box.x, outer.box.y - box.y))
        place = replace(place, box=place.shifted(box))
    if role in ("menu", *_MENU_ITEMS):
        place = replace(place, clip=None)
    elif place.box and role in ("window", "dialog", "table", "document", "generic"):
        place = replace(place, clip=(place.clip and place.box.within(place.clip)) or place.clip)
        place = replace(place, clip=place.clip or place.box)
    if role == "generic":
        return replace(place, tip=element.description or "")
    return replace(place, role=role)


def _states_of(element: xa11y.Element, role: str, native: str) -> Data:
    is_on = element.checked == "on"
    states = {
        "checked": is_on and role != "button",
        "pressed": is_on and role == "button",
        "selected": element.selected and role not in _MENU_ITEMS,
        "expanded": element.expanded,
        "disabled": not element.enabled,
        "focused": element.focused,
        "editable": element.editable,
        "secret": native == "password text",
    }
    return {name: True for name, holds in states.items() if holds}


def _with_children(node: Data, children: list[Data], value: str) -> list[Data]:
    if node["role"] in ("cell", "columnheader", "rowheader"):
        inner = " ".join(filter(None, (child.get("text") for child in children)))
        text = node["name"] or value or inner
        return [node | {"name": text, "text": text}]
    has_only_words = all(child.get("label") for child in children)
    if node["role"] in ("button", "link", "menuitem") or (
        node["role"] == "option" and has_only_words
    ):
        words = " ".join(child["text"] for child in children if child.get("label"))
        popped_up = [child for child in children if child["role"] in _MENU_ITEMS]
        return [node | {"name": node["name"] or words or node["title"]}, *popped_up]
    if node["role"] == "generic":
        node["role"] = "group"
        children = [child for child in children if child.get("text") != node["name"]]
    is_empty = not children and node["role"] in ("group", "menubar", "toolbar", "img", "status")
    return [] if is_empty else [node | {"children": children}]


def _inside(element: xa11y.Element) -> Iterator[xa11y.Element]:
    for child in element.children():
        yield child
        if child.role not in _OPTIONS:
            yield from _inside(child)
