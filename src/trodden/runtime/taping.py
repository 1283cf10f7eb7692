"""Tapes a function's calls and their traffic, from which a direct replay is learned."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import takewhile
from typing import Any

import greenback
from playwright.async_api import Error, Locator, Request, Response

from trodden.browser.window import page_script
from trodden.core.tape import Exchange, Tape, TapedCall
from trodden.runtime.act import Act, searches
from trodden.runtime.browser_driver import BrowserDriver
from trodden.runtime.proxy import Proxy
from trodden.runtime.pure import PURE
from trodden.runtime.sandbox import Call
from trodden.tasklet.fields import field_value, is_choice

_KINDS = ("document", "xhr", "fetch")
_FIELD_READS = ("holds", "field_value", "input_value", "is_checked")
_BODIES_S = 2.0  # for which the last responses are waited for


class Taper:
    def __init__(self, driver: BrowserDriver) -> None:
        self.tape, self._driver = Tape([TapedCall("open", "")], has_raised=True), driver
        self._exchanges: dict[Request, Exchange] = {}
        self._reading: set[asyncio.Task[None]] = set()
        self._into = self.tape.calls[0].exchanges
        self._unstyled: Exchange | None = None  # the open page, until its styles are noted

    async def start(self) -> None:
        """Before the first page loads."""
        context = self._driver.window.context
        context.on("request", self._began)
        context.on("response", self._answered)
        await context.expose_function("__troddenRead", self._note_script)
        await context.add_init_script(page_script(("reading", "hiding")))

    async def serve(self, call: Call, do: Callable[[Call], Awaitable[Any]]) -> Any:
        if call.receiver is None and call.name in PURE:
            return await do(call)
        subject = next((handle.number for handle in call.handles), None)
        taped = TapedCall(call.name, call.signature, call.texts, subject)
        number, self._into = len(self.tape.calls), taped.exchanges
        self.tape.calls.append(taped)
        try:
            value = await do(call)
        except (LookupError, RuntimeError, ValueError, TypeError, AttributeError) as error:
            taped.error = type(error).__name__
            raise
        if isinstance(value, Proxy):
            value.number, taped.gives_handle = number, True
        elif isinstance(value, str | int) or call.name == "mentions":
            taped.result = value
        if call.name in _FIELD_READS:
            await self._note_field(taped, call)
        return value

    async def note_act(self, act: Act) -> None:
        await self._note_styles()
        taped, element = self.tape.calls[-1], act.element
        if element and element.is_field and not searches(element):
            taped.enters = True
            taped.fields |= {element.field: element.caption} if element.field else {}
        elif element is None and act.entered_text(is_committing=False):
            taped.enters = True

    def end_function(self, result: object) -> None:
        """What follows is the runtime's own look at the record."""
        self.tape.final_url = self._driver.window.page.url
        self.tape.result, self.tape.has_raised = result, False
        self._into = self.tape.afterwards

    async def _note_styles(self) -> None:
        """As the page has loaded, before anything is done on it."""
        page, self._unstyled = self._unstyled, None
        if page:
            with suppress(Error):  # it is being left
                page.hiding = await self._driver.window.page.evaluate("__troddenHiding()")

    async def finish(self) -> Tape:
        await self._note_styles()
        if self._reading:
            await asyncio.wait(self._reading, timeout=_BODIES_S)
        written = [
            (sent.request.method, sent.request.url) for sent in self._driver.window.gate.all_sent
        ]
        kinds = (sent.request.kind for sent in reversed(self._driver.window.gate.all_sent))
        self.tape.beacons = len(list(takewhile(lambda kind: kind == "Ping", kinds)))
        for exchange in reversed(self._exchanges.values()):
            if (exchange.method, exchange.url) in written:
                written.remove((exchange.method, exchange.url))
                exchange.is_write = True
        for exchanges in (*(call.exchanges for call in self.tape.calls), self.tape.afterwards):
            exchanges[:] = [exchange for exchange in exchanges if exchange.status]  # not those held
        return self.tape

    async def _note_field(self, taped: TapedCall, call: Call) -> None:
        box: Any = call.handles[0]
        if isinstance(box.target(), Locator) and (
            element := await self._driver.element_of(box.target())
        ):
            taped.fields = {element.field or element.caption: element.caption}
        if call.name == "holds":
            taped.result = await greenback.with_portal_run_sync(field_value, box)
            taped.is_choice = await greenback.with_portal_run_sync(is_choice, box)

    def _note_script(self) -> None:
        self.tape.is_scripted = True

    def _began(self, request: Request) -> None:
        if request.resource_type in _KINDS and request.redirected_from is None:
            is_page = request.resource_type == "document"
            exchange = Exchange(
                request.method, request.url, is_page, body=request.post_data_buffer or b""
            )
            self._into.append(self._exchanges.setdefault(request, exchange))

    def _answered(self, response: Response) -> None:
        first = response.request
        while first.redirected_from:
            first = first.redirected_from
        if exchange := self._exchanges.get(first):
            exchange.status = exchange.status or response.status
            if exchange.is_page and first.frame.parent_frame is None:
                self._unstyled = exchange
            self._reading.add(asyncio.ensure_future(_read(exchange, first, response)))


async def _read(exchange: Exchange, first: Request, response: Response) -> None:
    """At once, as Chromium drops a body when its page is left."""
    content_type = response.headers.get("content-type", "")
    with suppress(Error):
        if not 300 <= response.status < 400:
            is_text = "html" in content_type or "json" in content_type
            exchange.reply = await response.body() if is_text else b""
            exchange.final_url, exchange.reply_headers = response.url, response.headers
            exchange.final_status = response.status
    if response.request is first:
        exchange.headers = first.headers
        with suppress(Error):
            exchange.headers = await first.all_headers()
