"""Keeps what one tab sends and receives."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from playwright.async_api import Error, Request, Response

from trodden.browser.barrier import MAX_BODY
from trodden.browser.window import Window
from trodden.core.network import Exchange, Traffic
from trodden.solvers.search.acting.tab import Tab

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
        if request.resource_type in _KEPT and request.url.startswith("http"):
            self._exchanges[request] = Exchange(
                method=request.method,
                url=request.url,
                document=_is_top_level(request),
                content_type=request.headers.get("content-type", ""),
                body=(request.post_data_buffer or b"").decode(errors="replace"),
            )

    def _answered(self, response: Response) -> None:
        if (exchange := self._exchanges.get(response.request)) is None:
            return
        self._exchanges[response.request] = exchange.but(
            status=response.status, location=response.headers.get("location", "")
        )
        if exchange.method != "GET" and "json" in response.headers.get("content-type", ""):
            self._reading.add(asyncio.ensure_future(self._read(response)))

    async def _read(self, response: Response) -> None:
        with suppress(Error, TimeoutError):  # its page has been left; the status still tells
            reply = (await asyncio.wait_for(response.body(), _BODY_S)).decode(errors="replace")[
                :MAX_BODY
            ]
            self._exchanges[response.request] = self._exchanges[response.request].but(reply=reply)


def _is_top_level(request: Request) -> bool:
    try:
        return request.is_navigation_request() and request.frame.parent_frame is None
    except Error:  # a popup's first request comes before its frame
        return True
