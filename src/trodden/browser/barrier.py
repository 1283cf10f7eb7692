"""Stops writes inside the browser.

Requests are intercepted on the browser's own CDP session, because interception on a page or context misses popups,
workers and what a page sends as it closes.
"""

from __future__ import annotations

import asyncio
from base64 import b64decode
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, WebSocketRoute

from trodden.browser.bodies import body_fields, request_fields
from trodden.browser.gate import Gate
from trodden.core.urls import origin
from trodden.core.writes import Gesture, Request, Response

MAX_BODY = 1_000_000  # characters kept of a JSON response

Event = dict[str, Any]


class Barrier:
    def __init__(self, session: CDPSession, shared: bool) -> None:
        self._session = session
        self._shared = shared  # the browser has the user's own tabs, which are left alone
        self._gates: dict[str, Gate] = {}  # by browser context
        self._contexts: dict[str, str] = {}  # by target; a page's or cross-site frame's id is its target's
        self._committed: dict[str, Gate] = {}  # by request
        self._handling: set[asyncio.Task[None]] = set()

    @classmethod
    async def around(cls, browser: Browser, shared: bool) -> Barrier:
        session = await browser.new_browser_cdp_session()
        barrier = cls(session, shared)
        session.on("Target.targetCreated", barrier._target_created)
        session.on("Fetch.requestPaused", barrier._paused)
        await session.send("Target.setDiscoverTargets", {"discover": True})
        await session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
        return barrier

    async def guard(self, browser: Browser, gate: Gate, **options: Any) -> BrowserContext:
        """A new context behind this gate."""
        before = await self._context_ids()
        context = await browser.new_context(**options)
        for context_id in await self._context_ids() - before:
            self._gates[context_id] = gate
        await context.route_web_socket(lambda _: True, lambda socket: _guard_socket(socket, gate))
        return context

    async def _context_ids(self) -> set[str]:
        return set((await self._session.send("Target.getBrowserContexts"))["browserContextIds"])

    def _target_created(self, event: Event) -> None:
        info = event["targetInfo"]
        self._contexts[info["targetId"]] = info.get("browserContextId", "")
        if info["type"] == "page" and (gate := self._gates.get(info.get("browserContextId", ""))):
            gate.pages.add(info["targetId"])

    def _paused(self, event: Event) -> None:
        task = asyncio.ensure_future(self._handle(event))
        self._handling.add(task)
        task.add_done_callback(self._handling.discard)

    async def _handle(self, event: Event) -> None:
        command, details = "Fetch.failRequest", dict[str, object](errorReason="Aborted")  # a form then stays as it was filled
        try:
            if "responseStatusCode" in event or "responseErrorReason" in event:
                command, details = "Fetch.continueRequest", {}
                await self._note_response(event)
            elif self._passes(event):
                command, details = "Fetch.continueRequest", {"interceptResponse": event["requestId"] in self._committed}
        finally:
            with suppress(Error):  # its page has closed
                await self._session.send(command, {"requestId": event["requestId"], **details})

    def _passes(self, event: Event) -> bool:
        sent = event["request"]
        headers = {name.lower(): value for name, value in sent["headers"].items()}
        gate = self._gate_of(event["frameId"], headers.get("origin") or headers.get("referer") or sent["url"])
        if gate is None:
            return self._shared
        body = b"".join(b64decode(entry.get("bytes", "")) for entry in sent.get("postDataEntries", ()))
        earlier = event.get("redirectedRequestId")
        request = Request(
            method=sent["method"],
            url=sent["url"],
            kind=event["resourceType"],
            fields=request_fields(sent["url"], headers.get("content-type", ""), body),
            gesture=Gesture() if earlier else gate.gesture,
        )
        if gate.is_out_of_bounds(request, top_level=event["frameId"] in gate.pages):
            return False
        unsent = gate.sent is None
        follows_commit = earlier in self._committed and origin(request.url) in gate.origins | gate.frame_origins
        if not follows_commit and not gate.lets_pass(request):
            return False
        if unsent and gate.sent:
            self._committed[event["requestId"]] = gate
        if request.kind == "Document":
            gate.documents += not earlier
            gate.frame_origins.add(origin(request.url))
        return True

    def _gate_of(self, frame: str, source: str) -> Gate | None:
        """A frame that is no target is known only by where its request comes from."""
        if frame in self._contexts:
            return self._gates.get(self._contexts[frame])
        newest_first = list(reversed(self._gates.values()))
        near = (gate for gate in newest_first if origin(source) in gate.frame_origins)
        return next(near, newest_first[0] if newest_first and not self._shared else None)

    async def _note_response(self, event: Event) -> None:
        gate = self._committed[event["requestId"]]
        if "responseErrorReason" in event:
            gate.answer(None)
            return
        headers = {header["name"].lower(): header["value"] for header in event.get("responseHeaders", ())}
        body = ""
        if "json" in headers.get("content-type", "") and "location" not in headers:
            with suppress(Error):  # the connection broke; the status still tells
                read = await self._session.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
                body = b64decode(read["body"]).decode(errors="replace") if read["base64Encoded"] else read["body"]
        gate.answer(Response(status=event["responseStatusCode"], body=body[:MAX_BODY], location=headers.get("location", "")))


def _guard_socket(page_side: WebSocketRoute, gate: Gate) -> None:
    server = page_side.connect_to_server()

    def from_page(message: str | bytes) -> None:
        fields = body_fields("", message.encode() if isinstance(message, str) else message)
        if gate.lets_pass(Request(method="SOCKET", url=page_side.url, fields=fields, gesture=gate.gesture)):
            server.send(message)

    def from_server(message: str | bytes) -> None:
        page_side.send(message)
        if gate.sent and gate.sent.method == "SOCKET" and not gate.answered.is_set():
            gate.answer(Response(status=200, body=message[:MAX_BODY] if isinstance(message, str) else ""))

    page_side.on_message(from_page)
    server.on_message(from_server)
