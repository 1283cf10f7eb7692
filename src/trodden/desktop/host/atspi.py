"""Asks Linux's accessibility bus itself for labels, paragraphs and a sheet's cells.

xa11y reads no relations and no paragraph's text, and it would list each of a sheet's cells.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import xa11y
from jeepney import DBusAddress, HeaderFields, Message, MessageType, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection

from trodden.desktop.host.details import Details
from trodden.desktop.host.errors import FaultError
from trodden.desktop.host.screen import Box, box_of

Address = tuple[str, str]  # a name on the bus, and a path
_SIZES = ("NRows", "NColumns")
_LABELLED_BY = 2
_SELECTED = 1 << 23
_ON_SCREEN = 0
_AT_ONCE = 100  # the bus limits the replies that one client may wait for
_MOST_SHOWN = 60, 30  # rows and columns


class Atspi(Details):
    def __init__(self) -> None:
        launcher = DBusAddress("/org/a11y/bus", "org.a11y.Bus", "org.a11y.Bus")
        with open_dbus_connection() as session:
            reply = session.send_and_get_reply(new_method_call(launcher, "GetAddress"))
        if reply.header.message_type is MessageType.error:
            raise FaultError(f"The accessibility bus did not start: {reply.body[0]}.")
        self._bus = open_dbus_connection(reply.body[0])

    def native_role(self, element: xa11y.Element) -> str:
        return str(element.raw.get("atspi_role", ""))

    def text_of(self, element: xa11y.Element) -> str:
        return self._ask(_text(_address(element))) or ""

    def label_of(self, element: xa11y.Element) -> str:
        relations = self._ask(_call(_address(element), "Accessible.GetRelationSet")) or ()
        labels = [label for kind, targets in relations if kind == _LABELLED_BY for label in targets]
        return " ".join(self._property(label, "Accessible.Name") or "" for label in labels[:1])

    def chosen_in(self, dropdown: xa11y.Element) -> str:
        option = self._ask(_call(_address(dropdown), "Selection.GetSelectedChild", "i", 0))
        is_there = option and option[0] and not option[1].endswith("/null")
        return (is_there and self._property(option, "Accessible.Name")) or ""

    def choose(self, parent: xa11y.Element, place: int) -> bool:
        return bool(self._ask(_call(_address(parent), "Selection.SelectChild", "i", place)))

    def size_of(self, table: xa11y.Element) -> tuple[int, int]:
        rows, columns = (self._property(_address(table), f"Table.{name}") for name in _SIZES)
        return rows or 0, columns or 0

    def shown_range(self, sheet: xa11y.Element) -> tuple[range, range]:
        box = box_of(sheet) or Box(0, 0, 0, 0)
        corners = ((box.x + 2, box.y + 2), (box.x + box.width - 3, box.y + box.height - 3))
        first, last = (self._place_at(_address(sheet), *corner) for corner in corners)
        first = first or (0, 0)
        rows, columns = (
            range(start, min(end + 1, start + most))
            for start, end, most in zip(first, last or _MOST_SHOWN, _MOST_SHOWN, strict=True)
        )
        return rows, columns

    def _place_at(self, sheet: Address, x: int, y: int) -> tuple[int, int] | None:
        cell = self._ask(_call(sheet, "Component.GetAccessibleAtPoint", "iiu", x, y, _ON_SCREEN))
        index = cell and self._ask(_call(cell, "Accessible.GetIndexInParent"))
        if not isinstance(index, int) or index < 0:
            return None
        return divmod(index, int(self._property(sheet, "Table.NColumns")))

    def texts_at(self, sheet: xa11y.Element, places: Sequence[tuple[int, int]]) -> list[str]:
        texts: list[str | None] = []
        for start in range(0, len(places), _AT_ONCE):
            cells = self._ask_all([_cell(sheet, *at) for at in places[start : start + _AT_ONCE]])
            texts += self._ask_all([_text(cell) for cell in cells]) if all(cells) else [None]
        if None in texts:  # a cell that was not read is not an empty one
            raise RuntimeError("The sheet did not give all of its cells.")
        return [text or "" for text in texts]

    def cell_at(self, sheet: xa11y.Element, row: int, column: int) -> tuple[Box, bool]:
        cell = self._ask(_cell(sheet, row, column))
        extents = self._ask(_call(cell, "Component.GetExtents", "u", _ON_SCREEN))
        states = self._ask(_call(cell, "Accessible.GetState")) or [0]
        return Box(*extents or (0, 0, 0, 0)), bool(states[0] & _SELECTED)

    def focus_cell(self, sheet: xa11y.Element, row: int, column: int) -> None:
        if not self._ask(_call(self._ask(_cell(sheet, row, column)), "Component.GrabFocus")):
            raise RuntimeError("The cell does not take the focus.")

    def _property(self, address: Address, name: str) -> Any:
        interface, _, member = name.partition(".")
        variant = self._ask(Properties(_on(address, interface)).get(member))
        return variant and variant[1]

    def _ask(self, call: Message) -> Any:
        return self._ask_all([call])[0]

    def _ask_all(self, calls: Sequence[Message]) -> list[Any]:
        """All are sent before any reply is read. None stands for an error."""
        serials = [next(self._bus.outgoing_serial) for _ in calls]
        for serial, call in zip(serials, calls, strict=True):
            self._bus.send(call, serial)
        replies: dict[int, Any] = {}
        while len(replies) < len(serials):
            reply = self._bus.receive()
            if (serial := reply.header.fields.get(HeaderFields.reply_serial)) in serials:
                has_failed = reply.header.message_type is MessageType.error
                replies[serial] = None if has_failed else reply.body[0]
        return [replies[serial] for serial in serials]


def _address(element: xa11y.Element) -> Address:
    return str(element.raw["bus_name"]), str(element.raw["object_path"])


def _on(address: Address, interface: str) -> DBusAddress:
    return DBusAddress(address[1], address[0], f"org.a11y.atspi.{interface}")


def _call(address: Address, name: str, signature: str | None = None, *body: object) -> Message:
    interface, _, member = name.partition(".")
    return new_method_call(_on(address, interface), member, signature, body)


def _text(address: Address) -> Message:
    return _call(address, "Text.GetText", "ii", 0, -1)


def _cell(sheet: xa11y.Element, row: int, column: int) -> Message:
    return _call(_address(sheet), "Table.GetAccessibleAt", "ii", row, column)
