"""Where the program's windows are. This one is the user's own desktop, as on macOS and Windows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import xa11y


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2

    def within(self, outer: Box) -> Box | None:
        """The part of it that the other leaves to be seen."""
        x, y = max(self.x, outer.x), max(self.y, outer.y)
        width = min(self.x + self.width, outer.x + outer.width) - x
        height = min(self.y + self.height, outer.y + outer.height) - y
        return Box(x, y, width, height) if width > 0 and height > 0 else None


def box_of(element: xa11y.Element) -> Box | None:
    rect = element.bounds
    return Box(rect.x, rect.y, rect.width, rect.height) if rect else None


class Screen:
    box: Box | None = None  # beyond which the pointer cannot go

    def shows_a_window(self, app: xa11y.Element) -> bool:
        return any(window.visible and self.is_framed(window) for window in app.children())

    def in_order(self, windows: list[xa11y.Element]) -> list[xa11y.Element]:
        """The one in front comes last."""
        return sorted(windows, key=lambda window: (window.active, window.role != "window"))

    def is_framed(self, window: xa11y.Element) -> bool:
        """Whether it is a window or a dialog, and not a pop-up such as a menu."""
        return window.role in ("window", "dialog", "alert")

    def bring_forward(self, window: xa11y.Element) -> bool:
        """So that the keys and the pointer reach it. Returns whether that was needed."""
        if window.active or not self.is_framed(window):
            return False
        window.activate()
        return True

    def typable(self, text: str) -> Iterator[str]:
        """The text in parts, each of which the keyboard has keys for until the next is taken."""
        yield text

    def close(self) -> None:
        pass
