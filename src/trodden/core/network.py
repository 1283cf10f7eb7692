"""A run as the network saw it. This is all that a grader has of an agent's doings."""

from __future__ import annotations

from trodden.core.frozen import Frozen


class Exchange(Frozen):
    """A request and its response."""

    method: str
    url: str
    document: bool = False  # it loads a page into the window, not into a frame
    content_type: str = ""
    body: str = ""
    status: int = 0  # 0 where no response came
    reply: str = ""  # JSON only
    location: str = ""


Traffic = tuple[Exchange, ...]
