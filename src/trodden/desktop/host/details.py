"""What xa11y does not give. This one adds nothing, as on macOS and Windows; see `atspi.py`."""

from __future__ import annotations

from collections.abc import Sequence

import xa11y

from trodden.desktop.host.screen import Box


class Details:
    def native_role(self, element: xa11y.Element) -> str:
        """In AT-SPI's words, where those say more than xa11y's role."""
        return ""

    def text_of(self, element: xa11y.Element) -> str:
        return element.value or ""

    def label_of(self, element: xa11y.Element) -> str:
        """The words of the label that the program has tied to a field."""
        return ""

    def chosen_in(self, dropdown: xa11y.Element) -> str:
        return ""

    def choose(self, parent: xa11y.Element, place: int) -> bool:
        """Selects a dropdown's option without opening it, if that can be done."""
        return False

    def size_of(self, table: xa11y.Element) -> tuple[int, int]:
        """Its rows and columns, where its children are cells and not rows."""
        return 0, 0

    # A sheet is a table with too many cells to be listed.

    def shown_range(self, sheet: xa11y.Element) -> tuple[range, range]:
        raise NotImplementedError

    def texts_at(self, sheet: xa11y.Element, places: Sequence[tuple[int, int]]) -> list[str]:
        raise NotImplementedError

    def cell_at(self, sheet: xa11y.Element, row: int, column: int) -> tuple[Box, bool]:
        """Where it is, and whether it is selected."""
        raise NotImplementedError

    def focus_cell(self, sheet: xa11y.Element, row: int, column: int) -> None:
        raise NotImplementedError
