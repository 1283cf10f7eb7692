"""Keeps what one tab sends and receives."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from playwright.async_api import Error, Request, Response

from trodden.browser.barrier import MAX_BODY
from trodden.browser.window import Window
from trodden.core.network import Exchange, Traffic
from trodden.solvers.search.acting.tab import Tab

if TYPE_CHECKING:
    from playwright import sync_api

_KEPT = ("document", "xhr", "fetch", "ping", "other")
_BODY_S = 2.0  # a reply that takes longer to end is left out


class NetworkLog:
    """Records from the moment that it is made. A request that the barrier held is not in it."""

    def __init__(self, *tabs: Tab) -> None:
        self._exchanges: dict[Request, Exchange] = {}
        self._reading: set[asyncio.Task[None]] = set()
        for tab in tabs:
            self.watch(tab.window)

    def watch(self, window: Window) -> None:
        window.context.on("request", self._began)
        window.context.on("response", self._answered)

    async def exchanges(self) -> Traffic:
        await asyncio.gather(*self._reading)
        return tuple(each for each in self._exchanges.values() if each.status)

    def _began(self, request: Request) -> None:
        if exchange := _asked(request):
            self._exchanges[request] = exchange

    def _answered(self, response: Response) -> None:
        if (exchange := self._exchanges.get(response.request)) is None:
            return
        self._exchanges[response.request] = _answered(exchange, response)
        if _has_reply(response):
            self._reading.add(asyncio.ensure_future(self._read(response)))

    async def _read(self, response: Response) -> None:
        with suppress(Error, TimeoutError):  # its page has been left; the status still tells
            reply = (await asyncio.wait_for(response.body(), _BODY_S)).decode(errors="replace")[
                :MAX_BODY
            ]
            self._exchanges[response.request] = self._exchanges[response.request].but(reply=reply)


class SyncNetworkLog:
    """The same for a context of Playwright's sync API."""

    def __init__(self, context: sync_api.BrowserContext) -> None:
        self._exchanges: list[Exchange] = []
        self._unread: dict[int, sync_api.Response] = {}
        context.on("response", self._answered)

    def exchanges(self) -> Traffic:
        self.read_replies()
        return tuple(self._exchanges)

    def read_replies(self) -> None:
        """A reply can be read only until its page is left."""
        while self._unread:
            at, response = self._unread.popitem()
            with suppress(Error):
                reply = response.body().decode(errors="replace")[:MAX_BODY]
                self._exchanges[at] = self._exchanges[at].but(reply=reply)

    def _answered(self, response: sync_api.Response) -> None:
        if exchange := _asked(response.request):
            if _has_reply(response):
                self._unread[len(self._exchanges)] = response
            self._exchanges.append(_answered(exchange, response))


def _asked(request: Request | sync_api.Request) -> Exchange | None:
    if request.resource_type not in _KEPT or not request.url.startswith("http"):
        return None
    return Exchange(
        method=request.method,
        url=request.url,
        document=_is_top_level(request),
        content_type=request.headers.get("content-type", ""),
        body=(request.post_data_buffer or b"").decode(errors="replace"),
    )


def _answered(exchange: Exchange, response: Response | sync_api.Response) -> Exchange:
    return exchange.but(status=response.status, location=response.headers.get("location", ""))


def _has_reply(response: Response | sync_api.Response) -> bool:
    return response.request.method != "GET" and "json" in response.headers.get("content-type", "")


def _is_top_level(request: Request | sync_api.Request) -> bool:
    try:
        return request.is_navigation_request() and request.frame.parent_frame is None
    except Error:  # a popup's first request comes before its frame
        return True
