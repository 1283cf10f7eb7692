"""A web server on loopback that keeps a list of what it receives."""

import asyncio
import inspect
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from aiohttp import web


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    query: dict
    body: str
    cookies: dict
    headers: Mapping = field(default_factory=dict, compare=False)

    @property
    def form(self):
        return dict(parse_qsl(self.body, keep_blank_values=True))


class Loop:
    """An event loop on a thread of its own, so that tests can be plain functions."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def __call__(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(120)


in_loop = Loop()


def html(text, status=200):
    return web.Response(
        text=f"<!doctype html><meta charset=utf-8>{text}", content_type="text/html", status=status
    )


def redirect(location):
    return web.Response(status=303, headers={"Location": location})


class Server:
    """`pages` maps a path to HTML, or to a function from `Received` to HTML or a response."""

    def __init__(self):
        self.pages, self.received = {}, []
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        in_loop(self._start())
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"

    async def _start(self):
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        in_loop(self._runner.cleanup())

    @property
    def writes(self):
        """Whatever is not a GET, and any request for /write."""
        return [
            each
            for each in self.received
            if each.method not in ("GET", "OPTIONS") or each.path.startswith("/write")
        ]

    def answer(self, request):
        page = self.pages.get(
            request.path,
            "" if request.method != "GET" or request.path.startswith("/write") else None,
        )
        return (
            page(request)
            if callable(page)
            else html("<h1>Not found</h1>", 404)
            if page is None
            else page
        )

    async def _handle(self, raw):
        if raw.headers.get("Upgrade", "").lower() == "websocket":
            return await self._socket(raw)
        body = (await raw.read()).decode(errors="replace")
        self.received.append(
            request := Received(
                raw.method, raw.path, dict(raw.query), body, dict(raw.cookies), raw.headers
            )
        )
        reply = self.answer(request)
        reply = await reply if inspect.isawaitable(reply) else reply
        if isinstance(reply, str):
            return (
                web.Response(text=reply, content_type="text/javascript")
                if raw.path.endswith(".js")
                else html(reply)
            )
        return reply

    async def _socket(self, raw):
        socket = web.WebSocketResponse()
        await socket.prepare(raw)
        async for message in socket:
            self.received.append(Received("SOCKET", raw.path, {}, message.data, {}))
            await socket.send_str('{"ok": true}')
        return socket
