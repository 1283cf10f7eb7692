"""What every request passes first: its Host, Origin, token and size."""

from __future__ import annotations

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from trodden.core.errors import InputError
from trodden.service.refusal import Refusal

MAX_BODY = 65_536  # bytes
MAX_UPLOAD = 27_000_000  # the largest sheet in base64, and the rest of its call
_UPLOAD = re.compile(r"/api/tasklets/[^/]+/(columns|batches)")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# These tell nothing of any run or site.
_PUBLIC = re.compile(r"/(health|openapi\.json|page/\w+\.\w+)?")
_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    token: str
    hosts: Sequence[str] = ()  # beside loopback's own names

    def __post_init__(self) -> None:
        if not re.fullmatch("[!-~]+", self.token):
            raise InputError(
                "The token may hold only ASCII letters, digits and signs, and no space."
            )

    def check(self, path: str, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        own_names = [_name(name.lower()) or name.lower() for name in self.hosts]
        if not _name(host) or _name(host) not in (*_LOOPBACK, *own_names):
            raise Refusal(
                403,
                "The Host is foreign. If it is this service's own name,"
                " start it with --allow-host.",
            )
        if any(
            origin.lower() not in (f"http://{host}", f"https://{host}")
            for origin in headers.getlist("origin")
        ):
            raise Refusal(
                403,
                "The Origin is foreign: only the service's own page may call it from a browser.",
            )
        scheme, _, token = headers.get("authorization", "").partition(" ")
        known = scheme.lower() == "bearer" and secrets.compare_digest(
            token.strip().encode(), self.token.encode()
        )
        if not known and not _PUBLIC.fullmatch(path):
            raise Refusal(401, "Send the service's token as `Authorization: Bearer TOKEN`.")


def _name(host: str) -> str:
    return found[1] or found[2] if (found := _HOST.fullmatch(host)) else ""


@dataclass
class Guards:
    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            path, headers = scope["path"], Headers(scope=scope)
            self.access.check(path, headers)
            limit = MAX_UPLOAD if _UPLOAD.fullmatch(path) else MAX_BODY
            unread = [await _whole_body(headers, receive, limit)]
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send_with_headers)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, receive_again, send_with_headers)


async def _whole_body(headers: Headers, receive: Receive, limit: int) -> Message:
    """It stops reading at the limit, whatever length was announced."""
    body, size = bytearray(), int(headers.get("content-length", 0))
    while max(size, len(body)) <= limit:
        message = await receive()
        body += message.get("body", b"")
        if not message.get("more_body") and len(body) <= limit:
            return {**message, "body": bytes(body)}
    raise Refusal(413, f"The body is larger than {limit:,} bytes, which is the limit.")
