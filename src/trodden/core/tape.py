"""What a function of a tasklet asked of the browser, and the traffic that this caused.

A tape holds pages and tokens, so it is never stored.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

# A run's functions, in their order. `first check` is the one before the change.
Stage = Literal["before", "first check", "run", "check"]


@dataclass
class Exchange:
    """A request, and the response at the end of its redirects."""

    method: str
    url: str
    is_page: bool
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    is_write: bool = False
    status: int = 0  # of the first response
    final_status: int = 0
    final_url: str = ""
    reply_headers: dict[str, str] = field(default_factory=dict)
    reply: bytes | None = None  # None where it could not be had
    # Of a page: each selector of a rule that hides, with the kinds of element that show even so.
    hiding: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class TapedCall:
    name: str
    signature: str  # the same for the same call of the program, on the same locators
    arguments: dict[str, str] = field(default_factory=dict)  # all but locators, by place or name
    subject: int | None = None  # the call that made the locator which it works on
    gives_handle: bool = False
    result: JsonValue = None  # for `holds`, what the field showed
    error: str = ""  # the kind that it raised
    is_choice: bool = False  # the field that `holds` looked at
    fields: dict[str, str] = field(default_factory=dict)  # that it used: each label, by its name
    enters: bool = False  # it put something into a field that is saved
    exchanges: list[Exchange] = field(default_factory=list)


@dataclass
class Tape:
    calls: list[TapedCall] = field(default_factory=list)  # the first opens the start URL
    afterwards: list[Exchange] = field(default_factory=list)  # of the runtime's comparison
    final_url: str = ""
    is_scripted: bool = False  # a script of the page has read what was entered
    beacons: int = 0  # that a page has sent after the write, as it was left
    result: object = None  # of the function
    has_raised: bool = False

    @property
    def exchanges(self) -> list[Exchange]:
        return [*(one for call in self.calls for one in call.exchanges), *self.afterwards]


@dataclass
class TapedRun:
    code: str
    values: Mapping[str, str]
    storage: Mapping[str, str]  # what the sign-in has in local and session storage
    tapes: dict[Stage, Tape] = field(default_factory=dict)
