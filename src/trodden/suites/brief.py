"""A session for a tasklet that has been proved, which loads and reads no page that it need not.

Most of a run's time goes into pages. A tasklet that begins with `goto` never uses its start page,
and a check needs no snapshot where nothing is compared.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from trodden.browser.window import Window
from trodden.core.page import Element, Snapshot
from trodden.core.secrets import StandIns
from trodden.core.states import State
from trodden.runtime.browser_driver import BrowserDriver
from trodden.runtime.proxy import FINDERS, Proxy
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session


class _LateDriver(BrowserDriver):
    """Loads the start page when the program first uses it. Until then, it shows what was there."""

    def __init__(self, window: Window, start: Snapshot) -> None:
        super().__init__(window, lambda _: False, StandIns())
        self._start: Snapshot | None = start

    async def look(self) -> Snapshot:
        return self._start or await super().look()

    async def _perform(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        if self._start is None or method in FINDERS:
            return await super()._perform(proxy, method, arguments, options)
        if method == "goto" and arguments:
            arguments = (urljoin(self._start.url, arguments[0]),)
        else:
            await self.arrive(self._start.url)
        return await super()._perform(proxy, method, arguments, options)

    async def _act(
        self,
        proxy: Proxy,
        method: str,
        arguments: tuple[Any, ...],
        options: dict[str, Any],
        label: str = "",
    ) -> Any:
        self._start = None
        return await super()._act(proxy, method, arguments, options, label)


class _BlindDriver(_LateDriver):
    async def look(self) -> Snapshot:
        return Snapshot(url=self.url)

    async def element_of(self, locator: Any) -> Element | None:
        return None


@dataclass
class BriefSession(Session):
    start: Snapshot | None = None  # the start page, as it was seen in this state of the app

    async def open(
        self, commits: bool = False, state: State | None = None, url: str = "", tapes: bool = False
    ) -> Runner:
        if self.start is None:
            runner = await super().open(commits, state, url)
            self.start = await runner.driver.look()
            return runner
        return Runner(self, _LateDriver(await self.contexts.open(self.policy, state), self.start))

    async def open_reader(self, tapes: bool = False) -> Runner:
        window = await self.contexts.open(self.policy)
        window.gate.unneeded = ("Font", "Media")
        return Runner(self, _BlindDriver(window, Snapshot(url=self.url)))
