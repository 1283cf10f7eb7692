"""Requests that may change data, and what became of them."""

from __future__ import annotations

from typing import Literal

from trodden.core.frozen import Frozen


class Gesture(Frozen):
    """What was being done in the page when a request left it."""

    label: str = ""
    purpose: Literal["none", "plain", "view", "search", "effect"] = "none"


class Request(Frozen):
    method: str  # `SOCKET` for a WebSocket message
    url: str
    kind: str = ""  # Chromium's resource type
    fields: tuple[
        tuple[str, str], ...
    ] = ()  # from the query and the body; nested names are joined by dots
    gesture: Gesture = Gesture()


class Response(Frozen):
    status: int
    body: str = ""  # JSON only
    location: str = ""


class Change(Frozen):
    field: str
    old: str | None
    new: str | None


class Write(Frozen):
    method: str
    url: str
    record: str = ""
    changes: tuple[Change, ...] = ()
    state: Literal["held", "sent", "confirmed", "rejected"] = "held"
