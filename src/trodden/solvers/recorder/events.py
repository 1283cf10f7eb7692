"""What `watching.js` reports, and the page that its frames make up together."""

from __future__ import annotations

from typing import Literal

from playwright.async_api import Frame, Page
from pydantic import Field, Json

from trodden.core.frozen import Frozen
from trodden.core.page import Snapshot

_PARTS = ("elements", "records", "facts", "headings", "notices")


class Signal(Frozen):
    """The pressed mouse moves on, a file is being picked, or a tab's page comes or goes."""

    kind: Literal["drag", "chooser", "arrives", "back", "reloads", "leaves", "closes"]
    url: str


class Event(Frozen):
    kind: Literal["look", "focus", "change", "upload", "press", "double", "key", "mark"]
    page: Json[Snapshot]  # its frame alone
    refs: tuple[str, ...]  # of its target and all that holds it, the innermost first
    passwords: dict[str, str] = Field(repr=False)  # by ref
    text: str = ""  # under the pointer or marked; the key; the file's name
    cell: int | None = None  # the place in its row of the cell under the pointer


class Frames:
    """The last snapshot of each frame."""

    def __init__(self) -> None:
        self._last: dict[Frame, Snapshot] = {}

    def see(self, frame: Frame, snapshot: Snapshot) -> None:
        self._last[frame] = snapshot

    def whole(self, tab: Page) -> Snapshot:
        """A new snapshot: a copy would keep the lookups that the main frame's has cached."""
        main = self._last.get(tab.main_frame) or Snapshot(url=tab.url)
        fields = {name: getattr(main, name) for name in Snapshot.model_fields}
        for frame in tab.frames:
            if frame is not tab.main_frame and (part := self._last.get(frame)):
                fields |= {name: fields[name] + getattr(part, name) for name in _PARTS}
                fields["text"] += f"\n{part.text}"
        return Snapshot.model_construct(**fields)
