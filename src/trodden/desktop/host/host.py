"""The calls that a host answers. Each action returns when the program has settled."""

from __future__ import annotations

import os
import re
import sys
from base64 import b64encode
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import xa11y

from trodden.desktop.cells import cell_place
from trodden.desktop.host.details import Details
from trodden.desktop.host.errors import FaultError
from trodden.desktop.host.keys import keys_of
from trodden.desktop.host.program import Program
from trodden.desktop.host.reading import Data, Place, Reading, sheet_cell
from trodden.desktop.host.screen import Screen

_READS = ("read", "cell", "rows", "screenshot")
_KEYS = ("press", "hold", "type")
_GAP = 20, 3  # the empty rows and columns at which a sheet's data is taken to end
_MOST_CELLS = 50_000


class Host:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[str, tuple[xa11y.Element, Place]] = {}

    def serve(self, method: str, arguments: dict[str, Any]) -> Any:
        if method in ("start", "quit"):
            return getattr(self, method)(**arguments)
        self._program.check()
        try:
            if method in _KEYS:
                self._program.take_keyboard()
            value = getattr(self, method)(**arguments)
            if method not in _READS:
                self._program.settle()
        except (xa11y.XA11yError, RuntimeError):
            self._program.settle()  # one that is ending answers nothing
            raise
        self._program.check()
        return value

    def start(
        self, command: list[str], folder: str, variables: dict[str, str], headed: bool
    ) -> None:
        os.environ |= variables
        self._screen, self._details = Screen(), Details()
        if sys.platform == "linux":
            from trodden.desktop.host.atspi import Atspi
            from trodden.desktop.host.x11 import PrivateScreen

            self._screen = PrivateScreen(self._folder, headed)
            self._details = Atspi()
        try:
            self._program = Program(command, folder, self._screen, self._folder / "output")
        except xa11y.PermissionDeniedError as error:
            raise FaultError(f"trodden may not read other programs: {error}") from None
        self._program.settle()

    def quit(self) -> None:
        self._program.quit()
        self._screen.close()

    def read(self, cells: bool, closed_menus: bool) -> list[Data]:
        reading = Reading(self._details, self._screen.box, cells, closed_menus)
        nodes = [node for window in self._program.windows() for node in reading.window(window)]
        self._known = reading.known
        return nodes

    def cell(self, sheet: str, row: int, column: int) -> Data:
        table, _ = self._element(sheet)
        (text,) = self._details.texts_at(table, [(row, column)])
        _, is_selected = self._details.cell_at(table, row, column)
        return sheet_cell(sheet, row, column, text) | {"selected": is_selected}

    def rows(self, sheet: str) -> list[list[str]]:
        """From the first cell on, as far as there is data."""
        table, _ = self._element(sheet)
        cells: dict[tuple[int, int], str] = {}
        while True:
            filled = [place for place, text in cells.items() if text]
            height, width = (max((at[n] + 1 for at in filled), default=0) for n in (0, 1))
            wanted = product(range(height + _GAP[0]), range(width + _GAP[1]))
            if not (new := [place for place in wanted if place not in cells]):
                return [[cells[row, column] for column in range(width)] for row in range(height)]
            if len(cells) > _MOST_CELLS:
                raise RuntimeError(f"The sheet has more than {_MOST_CELLS:,} cells, the limit.")
            cells.update(zip(new, self._details.texts_at(table, new), strict=True))

    def screenshot(self) -> str:
        return b64encode(xa11y.screenshot().to_png()).decode()

    def click(self, ref: str, button: Any, count: int, modifiers: list[str]) -> None:
        """With the pointer, as a dialog that an accessibility action opens may block the bus."""
        if point := self._point_of(ref):
            held = [key for name in modifiers for key in keys_of(name)]
            xa11y.input_sim().click(point, button=button, count=count, held=held)
        elif (button, count, modifiers) != ("left", 1, []):
            raise RuntimeError("It cannot be brought onto the screen.")
        elif "press" in (element := self._element(ref)[0]).actions:
            element.press()

    def hover(self, ref: str) -> None:
        if (point := self._point_of(ref)) is None:
            raise RuntimeError("It cannot be brought onto the screen.")
        xa11y.input_sim().move_to(point)

    def drag(self, ref: str, to: str) -> None:
        start, end = self._point_of(ref), self._point_of(to, may_scroll=False)
        if start is None or end is None:
            raise RuntimeError("Both elements must be on the screen.")
        xa11y.input_sim().drag(start, end, duration=0.4)

    def _point_of(self, ref: str, may_scroll: bool = True) -> tuple[int, int] | None:
        """An element that is scrolled away is given the focus, which shows it."""
        element, place = self._element(ref)
        self._bring_forward(place)
        if cell := _cell_of(ref):
            box = place.shifted(self._details.cell_at(element, *cell)[0])
            place = Place(place.window, box, place.clip)
        if place.point or not may_scroll:
            return place.point
        self.focus(ref)
        if cell:  # a sheet scrolls only after a key
            self.press("ArrowDown")
            self.press("ArrowUp")
        self._program.settle()
        self.read(cells=False, closed_menus=False)
        return self._point_of(ref, may_scroll=False)

    def focus(self, ref: str) -> None:
        element, place = self._element(ref)
        self._bring_forward(place)
        if cell := _cell_of(ref):
            self._details.focus_cell(element, *cell)
        elif not element.focused:
            element.focus()

    def fill(self, ref: str, text: str) -> None:
        with suppress(xa11y.ActionNotSupportedError):  # it takes a text all the same
            self.focus(ref)
        element, _ = self._element(ref)
        if element.role == "slider":
            element.set_numeric_value(float(text))
        else:
            element.set_value(text)

    def select_text(self, ref: str) -> None:
        self.focus(ref)
        element, _ = self._element(ref)
        element.select_text(0, len(self._details.text_of(element)))

    def choose(self, ref: str, place: int) -> bool:
        return self._details.choose(self._element(ref)[0], place)

    def press(self, key: str) -> None:
        if len(key) == 1:
            self.type(key)
        else:
            *held, last = keys_of(key)
            xa11y.input_sim().chord(last, held)

    def hold(self, key: str, is_down: bool) -> None:
        keyboard = xa11y.input_sim()
        (keyboard.key_down if is_down else keyboard.key_up)(keys_of(key)[-1])

    def type(self, text: str) -> None:
        for number, part in enumerate(self._screen.typable(text.replace("\r\n", "\n"))):
            keyboard = xa11y.input_sim()  # it reads the keyboard's layout when it is made
            for piece in re.findall(r"[\n\t]|[^\n\t]+", part):
                if piece in "\n\t":
                    keyboard.press(keys_of(piece)[0])
                else:
                    keyboard.type_text(piece)
            if number or not part.isascii():  # before its keys are given to other letters
                self._program.settle()

    def point(self, x: int, y: int, button: Any, count: int, wheel: list[int]) -> None:
        """Moves the pointer to a place in one of the program's windows, and clicks or scrolls."""
        self.read(cells=False, closed_menus=False)
        boxes = [place.box for _, place in self._known.values() if place.box]
        if not any(0 <= x - box.x < box.width and 0 <= y - box.y < box.height for box in boxes):
            raise RuntimeError(f"The point {x}, {y} is outside the program's windows.")
        pointer = xa11y.input_sim()
        pointer.move_to((x, y))
        if count:
            pointer.click((x, y), button=button, count=count)
        if any(wheel):
            pointer.scroll((x, y), *wheel)

    def wait(self) -> None:
        """Only lets the program settle."""

    def _bring_forward(self, place: Place) -> None:
        if self._screen.bring_forward(place.window):
            self._program.settle()

    def _element(self, ref: str) -> tuple[xa11y.Element, Place]:
        """For a sheet's cell, the sheet."""
        if known := self._known.get(ref.partition("!")[0]):
            return known
        raise RuntimeError("It has left the window.")


def _cell_of(ref: str) -> tuple[int, int] | None:
    return cell_place(ref.partition("!")[2])
