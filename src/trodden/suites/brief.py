"""A session for a tasklet that has been proved, which loads and reads no page that it need not.

Most of a run's time goes into pages. A function that begins with `goto` never uses its start page,
and a check needs no snapshot where nothing is compared.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from trodden.core.page import Element, Snapshot
from trodden.runtime.browser_driver import BrowserDriver
from trodden.runtime.runner import Runner
from trodden.runtime.sandbox import Call
from trodden.runtime.session import Session


class _BriefRunner(Runner):
    async def _start(self, call: Call | None) -> str:
        """Any `goto` stands in for the start page, also one to a search on it."""
        if self.awaits_start and call and call.name == "goto" and call.arguments:
            self.awaits_start = False
            return urljoin(self.session.url, str(call.arguments[0]))
        return await super()._start(call)


class _BlindDriver(BrowserDriver):
    async def look(self) -> Snapshot:
        return Snapshot(url=self.url)

    async def element_of(self, locator: Any) -> Element | None:
        return None


@dataclass
class BriefSession(Session):
    start: Snapshot | None = None  # the start page, if it has been seen in this state of the app

    async def open_for_function(
        self, commits: bool = False, tapes: bool = False, cookies: Sequence[Any] | None = None
    ) -> Runner:
        if self.start is None:
            return await self.open(commits)
        return await self._runner(BrowserDriver)

    async def open_reader(self, tapes: bool = False) -> Runner:
        runner = await self._runner(_BlindDriver)
        runner.driver.gate.unneeded = ("Font", "Media")
        return runner

    async def _runner(self, driver: type[BrowserDriver]) -> Runner:
        window = await self.contexts.open(self.policy)
        return _BriefRunner(
            self, driver(window, lambda _: False, self.stand_ins), awaits_start=True
        )
