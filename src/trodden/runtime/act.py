"""One action of a program, as plans and forms know it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from trodden.core.page import Element, Snapshot
from trodden.runtime.proxy import NAVIGATIONS

TYPING = ("fill", "type", "press_sequentially", "insert_text")
_PASTES = re.compile(r".*\+(v|KeyV|Insert)", re.IGNORECASE)


@dataclass(frozen=True)
class Act:
    """An action that is about to be done."""

    method: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    code: str  # of its locator
    page: Snapshot
    element: Element | None

    @property
    def value(self) -> str:
        named = (self.options.get(name) for name in ("value", "text", "key", "url"))
        return str(next(filter(None, (*self.arguments, *named)), ""))

    @property
    def ticks(self) -> bool | None:
        """Whether it turns a box on or off. None if it does not say which."""
        if self.method == "set_checked":
            return bool(self.arguments[0] if self.arguments else self.options.get("checked"))
        return {"check": True, "uncheck": False}.get(self.method)

    def entered_text(self, is_committing: bool) -> str:
        """The text that it may get saved. Inside a commit, a URL may carry some too."""
        if self.element and searches(self.element):
            return ""
        if self.method == "press" and _PASTES.fullmatch(self.value):
            return "(the clipboard)"
        is_character = self.method == "press" and len(self.value) == 1
        is_url = self.method == "goto" and is_committing
        return self.value if self.method in TYPING or is_character or is_url else ""

    def __str__(self) -> str:
        element = self.element
        target = f'{element.role} "{element.caption}"' if element else self.code
        if self.method == "goto":
            return f"go to {self.value.partition('?')[0]}"
        if self.method in TYPING:
            return f'type "{self.value}" in {target}'
        if self.method == "press":
            return f"press {self.value} in {target}"
        if self.method == "select_option":
            return f"choose in {target}"
        if self.ticks is not None:
            return f"{'check' if self.ticks else 'uncheck'} {target}"
        verb = "click" if self.method == "dispatch_event" else self.method.replace("_", " ")
        return verb if self.method in NAVIGATIONS else f"{verb} {target}"


def searches(element: Element) -> bool:
    return element.region == "search" or element.role == "searchbox" or element.method == "GET"
