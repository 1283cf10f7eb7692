"""The part of Playwright's sync API that a tasklet has, over a driver's async objects."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import greenback

from trodden.runtime.sandbox import Handle


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


FINDERS = _names(
    "locator frame_locator get_by_role get_by_label get_by_text get_by_placeholder get_by_title"
    " get_by_alt_text get_by_test_id"
)
NAVIGATIONS = _names("goto reload go_back go_forward")
# Actions that enter something, and those that are too small to be a step of their own.
INPUTS = _names(
    "fill clear type press_sequentially insert_text check uncheck set_checked select_option"
    " set_input_files"
)
MOTIONS = _names("hover focus blur scroll_into_view_if_needed select_text move down wheel")
_LOCATOR_ACTIONS = (INPUTS | MOTIONS | _names("click dblclick press drag_to dispatch_event")) - {
    "insert_text",
    "move",
    "down",
    "wheel",
}
ACTIONS = _LOCATOR_ACTIONS | NAVIGATIONS | INPUTS | MOTIONS | {"up"}
# Reads that need exactly one element, and wait for it.
ELEMENT_READS = _names(
    "inner_text inner_html text_content input_value get_attribute is_checked is_enabled is_disabled"
    " is_editable bounding_box aria_snapshot aria_snapshot_json"
)
READS = ELEMENT_READS | _names("count all all_inner_texts all_text_contents is_visible is_hidden")
WAITS = _names("wait_for wait_for_url wait_for_load_state")

# By the name of the class, which is the same for every driver.
METHODS: dict[str, frozenset[str]] = {
    "Page": FINDERS
    | NAVIGATIONS
    | _names("title get_by_ref aria_snapshot aria_snapshot_json wait_for_url wait_for_load_state"),
    "Frame": FINDERS,
    "FrameLocator": FINDERS | {"nth"},
    "Locator": FINDERS | _LOCATOR_ACTIONS | READS | _names("filter nth or_ and_ wait_for"),
    "Keyboard": _names("press type insert_text down up"),
    "Mouse": _names("click dblclick move down up wheel"),
}
ATTRIBUTES: dict[str, frozenset[str]] = {
    "Page": _names("url keyboard mouse frames"),
    "Frame": _names("url name"),
    "FrameLocator": _names("first last"),
    "Locator": _names("first last page content_frame"),
}
_HINTS = {
    "evaluate": " Read with inner_text(), get_attribute() or inner_html().",
    "wait": " Each action waits for the page to settle; for more, use a locator's wait_for().",
    "expect": " A popup becomes `page` by itself, and download(locator) saves a file.",
    "on": " Dialogs are accepted inside commit(), and dismissed outside it.",
    "once": " Dialogs are accepted inside commit(), and dismissed outside it.",
    "content": ' Use locator("body").inner_html().',
}


@dataclass(frozen=True)
class Origin:
    """The call in the program that made a locator from constants, and what it looked in."""

    place: int
    scope: Proxy


class Proxy(Handle):
    """Its methods block until `perform` has done them, so they need a greenback portal."""

    def __init__(
        self,
        target: Callable[[], Any],
        code: str,
        perform: Callable[[Proxy, str, tuple[Any, ...], dict[str, Any]], Awaitable[Any]],
    ) -> None:
        self.target, self.code, self._perform = target, code, perform
        self.origin: Origin | None = None

    def __str__(self) -> str:
        return self.code

    @property
    def is_locator(self) -> bool:
        return _kind_of(self.target()) == "Locator"

    def has_attribute(self, name: str) -> bool:
        target = self.target()
        return name in ATTRIBUTES.get(_kind_of(target), ()) and hasattr(target, name)

    def method(self, name: str) -> Callable[..., Any]:
        kind = _kind_of(target := self.target())
        if name not in METHODS[kind]:
            hint = _HINTS.get(name.partition("_")[0], "")
            raise AttributeError(f"In a tasklet, a {kind} has no {name}.{hint}")
        if not hasattr(target, name):
            raise AttributeError(f"On the desktop, a {kind} has no {name}.")
        return partial(self._call, name)

    def __getattr__(self, name: str) -> Any:
        if not self.has_attribute(name):
            return self.method(name)
        value = self.wrapped(getattr(self.target(), name), f"{self.code}.{name}")
        if name in ("first", "last"):
            value.origin = self.origin
        return value

    def _call(self, name: str, /, *arguments: Any, **options: Any) -> Any:
        value = greenback.await_(self._perform(self, name, arguments, options))
        written = [_written(argument) for argument in arguments]
        written += [f"{key}={_written(option)}" for key, option in options.items()]
        return self.wrapped(value, f"{self.code}.{name}({', '.join(written)})")

    def wrapped(self, value: Any, code: str) -> Any:
        """Playwright's objects reach a tasklet only behind a proxy."""
        if isinstance(value, list):
            return [self.wrapped(item, f"{code}[{place}]") for place, item in enumerate(value)]
        if (kind := _kind_of(value)) in METHODS:
            name = "page" if kind in ("Page", "Frame") else code
            return Proxy(lambda: value, name, self._perform)
        return value if isinstance(value, str | int | float | dict) else None


def _kind_of(target: object) -> str:
    return type(target).__name__


def _written(value: object) -> str:
    return str(value) if isinstance(value, Proxy) else repr(value)[:120]
