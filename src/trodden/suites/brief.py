"""A session for a tasklet that has been proved, which loads and reads no page that it need not.

Most of a run's time goes into pages. A function that begins with `goto` never uses its start page,
and a check needs no snapshot where nothing is compared.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from trodden.core.page import Element, Snapshot
from trodden.runtime.browser_driver import BrowserDriver
from trodden.runtime.runner import Runner
from trodden.runtime.session import UNREAD, Session


class _BlindDriver(BrowserDriver):
    async def look(self) -> Snapshot:
        return Snapshot(url=self.url)

    async def element_of(self, locator: Any) -> Element | None:
        return None


@dataclass
class BriefSession(Session):
    start: Snapshot | None = None  # the start page, if it has been seen in this state of the app

    def replaces_start(self, url: str) -> bool:
        """Any address does, also that of a search on the start page."""
        return True

    async def open_for_function(
        self, commits: bool = False, tapes: bool = False, cookies: Sequence[Any] | None = None
    ) -> Runner:
        return await (self.open(commits) if self.start is None else self._blank(commits, None))

    async def open_reader(self, tapes: bool = False) -> Runner:
        runner = await self._blank(commits=False, state=None, kind=_BlindDriver)
        runner.driver.gate.unneeded = UNREAD
        return runner
