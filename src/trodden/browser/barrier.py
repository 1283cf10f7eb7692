"""Stops writes inside the browser.

Requests are intercepted on the browser's own CDP session, because interception on a page or context
misses popups, workers and what a page sends as it closes.
"""

from __future__ import annotations

import asyncio
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Page, WebSocketRoute

from trodden.browser.bodies import body_fields, request_fields
from trodden.browser.gate import Gate, Sent
from trodden.core.urls import origin
from trodden.core.writes import Gesture, Request, Response

MAX_BODY = 1_000_000  # characters kept of a JSON response
_REMEMBERED = 32  # closed contexts, whose last requests may still arrive
_FRAMES_S = 2.0
_NO_SOCKETS = "connect-src http: https: data: blob:"

Event = dict[str, Any]


class Barrier:
    def __init__(self, session: CDPSession, users: BrowserContext | None) -> None:
        self._session = session
        self._users = users  # the context of the user's own tabs, which are left alone
        self._shared = users is not None
        self._gates: dict[str, Gate] = {}  # by browser context
        self._contexts: dict[
            str, str
        ] = {}  # by target; a page's or cross-site frame's id is its target's
        self._committed: dict[str, Sent] = {}  # by request
        self._open: dict[str, BrowserContext] = {}
        self._closed: deque[str] = deque()
        self._opening = (
            asyncio.Lock()
        )  # a new context's id is known only as the one that was not there before
        self._handling: set[asyncio.Task[None]] = set()

    @classmethod
    async def around(cls, browser: Browser, shared: bool) -> Barrier:
        session = await browser.new_browser_cdp_session()
        barrier = cls(session, browser.contexts[0] if shared else None)
        session.on("Target.targetCreated", barrier._target_created)
        session.on("Fetch.requestPaused", barrier._paused)
        await session.send("Target.setDiscoverTargets", {"discover": True})
        await session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
        return barrier

    async def guard(self, browser: Browser, gate: Gate, **options: Any) -> BrowserContext:
        """A new context behind this gate."""
        async with self._opening:
            before = await self._context_ids()
            context = await browser.new_context(**options)
            for context_id in await self._context_ids() - before:
                self._gates[context_id], self._open[context_id] = gate, context
        context.once("close", self._context_closed)
        await context.route_web_socket(lambda _: True, lambda socket: _guard_socket(socket, gate))
        return context

    def _context_closed(self, context: BrowserContext) -> None:
        self._closed += [name for name, each in self._open.items() if each is context]
        self._open = {name: each for name, each in self._open.items() if each is not context}
        while len(self._closed) > _REMEMBERED:
            gate = self._gates.pop(oldest := self._closed.popleft())
            self._contexts = {
                target: name for target, name in self._contexts.items() if name != oldest
            }
            self._committed = {
                request: each
                for request, each in self._committed.items()
                if each not in gate.all_sent
            }

    async def is_up(self) -> bool:
        """Playwright learns of a browser's death later than a page's calls do."""
        try:
            await self._context_ids()
        except Error:
            return False
        return True

    async def _context_ids(self) -> set[str]:
        return set((await self._session.send("Target.getBrowserContexts"))["browserContextIds"])

    def _target_created(self, event: Event) -> None:
        info = event["targetInfo"]
        self._contexts[info["targetId"]] = info.get("browserContextId", "")
        if info["type"] == "page" and (gate := self._gates.get(info.get("browserContextId", ""))):
            gate.pages.add(info["targetId"])

    def _paused(self, event: Event) -> None:
        self._begin(self._handle(event))

    def _begin(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._handling.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._handling.discard)
        return task

    async def _handle(self, event: Event) -> None:
        # An aborted form stays as it was filled.
        command, details = "Fetch.failRequest", dict[str, object](errorReason="Aborted")
        try:
            if "responseStatusCode" in event or "responseErrorReason" in event:
                command, details = "Fetch.continueRequest", {}
                if event["requestId"] in self._committed:
                    await self._note_response(event)
                elif "responseStatusCode" in event:
                    command, details = await self._made_safe(event)
                return
            gate = await self._gate_of(event)
            action = self._action_for(event, gate)
            if action == "ignore":
                command, details = "Fetch.fulfillRequest", _success(event)
            elif action != "hold":
                is_seen = action == "send" or (gate is not None and _may_start_a_channel(event))
                command, details = "Fetch.continueRequest", {"interceptResponse": is_seen}
        finally:
            with suppress(Error):  # its page has closed
                await self._session.send(command, {"requestId": event["requestId"], **details})

    async def _made_safe(self, event: Event) -> tuple[str, dict[str, object]]:
        """Speculation rules are withheld, and a worker's script may open no socket."""
        headers = event.get("responseHeaders", [])
        kinds = [header["value"] for header in headers if header["name"].lower() == "content-type"]
        if "speculationrules" in "".join(kinds).lower():
            return "Fetch.failRequest", {"errorReason": "Aborted"}
        if "script" not in "".join(kinds).lower() or event["responseStatusCode"] != 200:
            return "Fetch.continueRequest", {}
        return "Fetch.continueResponse", {
            "responseCode": 200,
            "responseHeaders": [
                *headers,
                {"name": "Content-Security-Policy", "value": _NO_SOCKETS},
            ],
        }

    def _action_for(self, event: Event, gate: Gate | None) -> str:
        if gate is None:
            return "pass" if self._shared else "hold"
        request, earlier = _request_of(event, gate), event.get("redirectedRequestId")
        top_level = event["frameId"] in gate.pages
        if gate.is_out_of_bounds(request, top_level) or request.kind in gate.unneeded:
            return "hold"
        if earlier in self._committed and origin(request.url) in gate.origins | gate.frame_origins:
            action = "pass"  # the redirect that answers a write
        else:
            action = gate.rule_on(request).action
        if action == "send":
            self._committed[event["requestId"]] = gate.all_sent[-1]
        if action in ("pass", "send") and request.kind == "Document":
            gate.begins_to_load(request.url, top_level, redirected=bool(earlier))
        return action

    async def _gate_of(self, event: Event) -> Gate | None:
        """A frame that is no target is looked for in the open contexts.

        Failing that, where its request comes from tells.
        """
        frame = event["frameId"]
        if frame not in self._contexts and (len(self._open) > 1 or self._users):
            await self._look_for(frame)
        if frame in self._contexts:
            return self._gates.get(self._contexts[frame])
        source = origin(
            _header(event, "origin") or _header(event, "referer") or event["request"]["url"]
        )
        names = [*reversed(self._open), *reversed(self._closed)]  # the newest first
        near = [name for name in names if source in self._gates[name].frame_origins] or names * (
            not self._shared
        )
        if sum(name in self._open for name in near) > 1:
            return self._gates[near[0]].stand_in()
        return self._gates[near[0]] if near else None

    async def _look_for(self, frame: str) -> None:
        contexts = self._open | ({"": self._users} if self._users else {})
        asked = [
            self._begin(self._list_frames(name, page))
            for name, each in contexts.items()
            for page in each.pages
        ]
        with suppress(TimeoutError):  # a page that waits for this very request cannot answer
            for answered in asyncio.as_completed(asked, timeout=_FRAMES_S):
                await answered
                if frame in self._contexts:
                    return

    async def _list_frames(self, context_id: str, page: Page) -> None:
        with suppress(Error):  # it has closed
            session = await page.context.new_cdp_session(page)
            self._contexts |= dict.fromkeys(
                _frame_ids((await session.send("Page.getFrameTree"))["frameTree"]), context_id
            )
            await session.detach()

    async def _note_response(self, event: Event) -> None:
        sent = self._committed[event["requestId"]]
        if "responseErrorReason" in event:
            sent.answer(None)
            return
        headers = {
            header["name"].lower(): header["value"] for header in event.get("responseHeaders", ())
        }
        body = ""
        if "json" in headers.get("content-type", "") and "location" not in headers:
            with suppress(Error):  # the connection broke; the status still tells
                read = await self._session.send(
                    "Fetch.getResponseBody", {"requestId": event["requestId"]}
                )
                body = (
                    b64decode(read["body"]).decode(errors="replace")
                    if read["base64Encoded"]
                    else read["body"]
                )
        sent.answer(
            Response(
                status=event["responseStatusCode"],
                body=body[:MAX_BODY],
                location=headers.get("location", ""),
            )
        )


def _request_of(event: Event, gate: Gate) -> Request:
    sent, kind, referrer = event["request"], event["resourceType"], _header(event, "referer")
    body = b"".join(b64decode(entry.get("bytes", "")) for entry in sent.get("postDataEntries", ()))
    return Request(
        method=sent["method"],
        url=sent["url"],
        kind=kind,
        fields=request_fields(sent["url"], _header(event, "content-type"), body),
        gesture=Gesture() if event.get("redirectedRequestId") else gate.gesture,
        source=origin(_header(event, "origin") or referrer),
        on_load=kind in ("XHR", "Fetch") and gate.is_loading(referrer),
        untouched=gate.untouched,
    )


def _may_start_a_channel(event: Event) -> bool:
    """Chromium has no type of its own for a worker's script, or for speculation rules."""
    return bool(event["resourceType"] == "Other")


def _success(event: Event) -> dict[str, object]:
    """An empty reply that the page's script may read, also from another origin."""
    headers = {
        "Content-Type": "application/json",
        "Access-Control-Allow-Origin": _header(event, "origin") or "*",
        "Access-Control-Allow-Credentials": "true",
        "ETag": f'"{event["request"]["url"]}"',  # a client that syncs may need a version
    }
    return {
        "responseCode": 204 if event["resourceType"] == "Document" else 200,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": b64encode(b"{}").decode(),
    }


def _header(event: Event, wanted: str) -> str:
    headers = event["request"]["headers"]
    return next((value for name, value in headers.items() if name.lower() == wanted), "")


def _frame_ids(tree: Event) -> Iterator[str]:
    yield tree["frame"]["id"]
    for child in tree.get("childFrames", ()):
        yield from _frame_ids(child)


def _guard_socket(page_side: WebSocketRoute, gate: Gate) -> None:
    if gate.is_out_of_bounds(Request(method="SOCKET", url=page_side.url), top_level=False):
        return
    server = page_side.connect_to_server()

    def from_page(message: str | bytes) -> None:
        request = Request(
            method="SOCKET",
            url=page_side.url,
            fields=body_fields("", message.encode() if isinstance(message, str) else message),
            gesture=gate.gesture,
            on_load=bool(gate.loading),
            untouched=gate.untouched,
        )
        if gate.rule_on(request).action in ("pass", "send"):
            server.send(message)

    def from_server(message: str | bytes) -> None:
        page_side.send(message)
        body = message[:MAX_BODY] if isinstance(message, str) else ""
        for sent in gate.sent_now:
            if sent.request.method == "SOCKET" and not sent.answered.is_set():
                sent.answer(Response(status=200, body=body))

    page_side.on_message(from_page)
    server.on_message(from_server)
