"""Requests that may change data, and what became of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from trodden.core.edits import FormEdit
from trodden.core.frozen import Frozen

APP = "APP"  # stands for the method of a commit in a desktop program
HIDDEN = " (hidden)"  # ends the name of a field that the page does not show


class Gesture(Frozen):
    """What was being done in the page when a request left it."""

    label: str = ""
    purpose: Literal["none", "plain", "view", "search", "effect"] = "none"


class Request(Frozen):
    method: str  # `SOCKET` for a WebSocket message
    url: str
    kind: str = ""  # Chromium's resource type
    # From the query and the body; nested names are joined by dots.
    fields: tuple[tuple[str, str], ...] = ()
    gesture: Gesture = Gesture()
    source: str = ""  # the origin of the page that sent it
    on_load: bool = False  # a page's scripts sent it by themselves, while its URL loaded
    untouched: bool = False  # nothing had been held or typed in its context
    rule: str = ""  # why it was held

    @property
    def is_call(self) -> bool:
        """Whether it loads a page or calls the server, and does not just fetch a part of a page."""
        return self.kind in ("Document", "XHR", "Fetch", "Ping", "Other", "")

    def __str__(self) -> str:
        """Without the query, which may hold a session's token."""
        return f"{self.method} {self.url.partition('?')[0]}"


class Ruling(Frozen):
    """What the barrier does with a request, and the rule that says so.

    `send` lets a write through and awaits its response; `ignore` answers it with success.
    """

    action: Literal["pass", "hold", "ignore", "send"]
    rule: str


class Response(Frozen):
    status: int
    body: str = ""  # JSON only
    location: str = ""


class Change(Frozen):
    field: str
    old: str | None
    new: str | None

    @property
    def is_hidden(self) -> bool:
        return self.field.endswith(HIDDEN)


class Write(Frozen):
    method: str
    url: str
    record: str = ""
    changes: tuple[Change, ...] = ()
    state: Literal["held", "sent", "confirmed", "rejected"] = "held"
    form_edit: FormEdit | None = Field(default=None, exclude=True, repr=False)  # for the log

    @property
    def shown_changes(self) -> tuple[Change, ...]:
        return tuple(change for change in self.changes if not change.is_hidden)

    def __str__(self) -> str:
        parts = [
            f"{change.old} removed"
            if change.new is None
            else f"{change.field}: {f'{change.old} → ' if change.old else ''}{change.new}"
            for change in self.shown_changes or self.changes
        ]
        names_record = self.record and all(change.new is not None for change in self.changes)
        subject = f" for {self.record}" if names_record else ""
        return " ".join(((", ".join(parts) or f"{self.method} {self.url}") + subject).split())


def in_words(writes: Sequence[Write]) -> str:
    """Of a commit's several requests, those that carry its changes speak for it."""
    counts = Counter(map(str, [write for write in writes if write.changes] or writes))
    return "; ".join(text if n == 1 else f"{text} ({n} times)" for text, n in counts.items())
