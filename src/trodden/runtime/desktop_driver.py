"""The driver of one instance of a desktop program. Nothing stands between it and its files.

The gate is told of the first action of each commit, as of a request. So a commit is logged before
it begins.
"""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

from trodden.browser.gate import Gate
from trodden.core.page import Element, Snapshot
from trodden.core.protocols import Permit
from trodden.core.secrets import Secrets, StandIns
from trodden.core.writes import APP, Request, Response, Ruling
from trodden.desktop.helpers import HELPERS
from trodden.desktop.instance import HasQuitError, Instance
from trodden.desktop.instances import Instances
from trodden.desktop.locator import LateError, Locator
from trodden.desktop.page import Page
from trodden.desktop.screenshot import screenshot_of
from trodden.desktop.snapshot import element_of, snapshot_of
from trodden.desktop.tree import Tree
from trodden.runtime import proxy as api
from trodden.runtime.driver import WAIT_MS, Driver, WaitTimeoutError
from trodden.runtime.proxy import Proxy
from trodden.runtime.pure import PURE

_RESTARTED = "The program was started anew, and what was not saved is gone."


class _EachIsAWrite:
    def rule_on(self, request: Request) -> Ruling:
        return Ruling(action="hold", rule="a program's action may change data")


class DesktopDriver(Driver):
    def __init__(self, instances: Instances, instance: Instance, stand_ins: StandIns) -> None:
        self._instances, self.tree = instances, Tree(instance)
        page = Page(self.tree, self._restart)
        super().__init__(Gate(_EachIsAWrite(), set()), lambda: page, stand_ins)
        self.gate.shown_url = self.url
        self._logged: Permit | None = None
        self._news: list[str] = []

    @property
    def url(self) -> str:
        return self._instances.app.url

    async def arrive(self, url: str) -> None:
        """The instance has been started on its page."""

    async def look(self) -> Snapshot:
        with suppress(HasQuitError):
            return await self.guarded(snapshot_of(self.tree))  # type: ignore[no-any-return]
        return Snapshot(url=self.url)

    def forget_page(self) -> None:
        self.tree.forget()

    async def element_of(self, locator: Locator) -> Element | None:
        nodes = await locator.nodes()
        return element_of(nodes[0]) if len(nodes) == 1 else None

    async def page_changes(self, seconds: float) -> bool:
        return False  # its locators have waited already

    async def finish_saving(self) -> float:
        with suppress(HasQuitError):
            await self.tree.act("wait")
        return math.inf

    async def screenshot(self, secrets: Secrets, refs: Mapping[int, str] | None = None) -> bytes:
        with suppress(RuntimeError):
            return bytes(await self.guarded(screenshot_of(self.tree, secrets, refs or {})))
        return b""

    def take_news(self) -> list[str]:
        news, self._news = self._news, []
        return news

    def helper(self, name: str) -> Callable[..., Any]:
        if name in PURE:
            return super().helper(name)
        if name not in HELPERS:
            raise NameError(f"{name} is for web pages. A program has {', '.join(HELPERS)}.")
        return HELPERS[name]

    async def close(self) -> None:
        await self.tree.instance.close()

    async def _restart(self) -> None:
        self.tree.forget()
        self.tree.instance = await self._instances.start()

    async def guarded(self, work: Awaitable[Any], proxy: Proxy | None = None) -> Any:
        """An instance that has had to make way for another, such as a check's, is started anew."""
        if self.tree.instance.is_closed:
            await self._restart()
            self._news.append(_RESTARTED)
        try:
            return await work
        except LateError as error:
            raise WaitTimeoutError(f"{error} {proxy}.") from None

    async def _call(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        return await self.guarded(self._do(proxy, method, arguments, options), proxy)

    async def _do(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        is_action = method in api.ACTIONS
        if proxy.is_locator and (is_action or method in api.ELEMENT_READS):
            await proxy.target().node(options.get("timeout"), is_worked=is_action)
        if is_action:
            return await self._announced(proxy, method, arguments, options)
        self.reads += 1
        if method in api.WAITS:
            options = {"timeout": WAIT_MS} | options
        return self.stand_ins.hide(await getattr(proxy.target(), method)(*arguments, **options))

    async def _act(
        self,
        proxy: Proxy,
        method: str,
        arguments: tuple[Any, ...],
        options: dict[str, Any],
        label: str = "",
    ) -> Any:
        if not self._may_act():
            return None
        if self.tree.instance.has_quit and method not in api.NAVIGATIONS:
            raise HasQuitError(f"{self._instances.app.name} has quit.")
        with suppress(HasQuitError):  # as the action has asked
            return await getattr(proxy.target(), method)(*arguments, **options)
        return None

    def _may_act(self) -> bool:
        gate = self.gate
        if gate.permit is None or gate.permit is self._logged:
            return True
        ruling = gate.rule_on(Request(method=APP, url=self.url, kind="Document"))
        if gate.fault:
            raise gate.fault
        if ruling.action != "send":
            return False
        self._logged = gate.permit
        gate.all_sent[-1].answer(Response(status=200))  # a program gives none; the check decides
        return True
