"""Sends a direct replay's requests, within the bounds that the browser has."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import httpx2

from trodden.browser.bodies import request_fields
from trodden.browser.policy import BarrierPolicy
from trodden.core.errors import SiteError
from trodden.core.rules import rule_naming
from trodden.core.site import Site
from trodden.core.urls import origin
from trodden.core.writes import Gesture, Request
from trodden.direct.documents import MAX_BYTES
from trodden.direct.errors import SurpriseError

LABEL = "label"  # the extension of a request that has the name of what was pressed for it
_TIMEOUTS = {"connect": 10.0, "read": 30.0, "write": 30.0, "pool": 30.0}
_REDIRECTS = 10
_TRIES = 5  # of a read that is told to wait


class Connections:
    """Shared by the runs on one site, which also share its requests to wait."""

    def __init__(self, site: Site) -> None:
        self._verifies = not site.ignore_certificate_errors
        self._pools: dict[tuple[bool, bool], httpx2.AsyncHTTPTransport] = {}
        self._not_before = 0.0  # by the monotonic clock

    def pool_for(self, url: str, is_write: bool) -> httpx2.AsyncHTTPTransport:
        """A write has a new connection, as one that the server has just closed would lose it.

        So has any request without TLS. That costs little, and on a used connection many a small
        server waits 40 ms for the acknowledgement of its headers.
        """
        is_secure = urlsplit(url).scheme == "https"
        key = is_secure, is_secure and not is_write
        if key not in self._pools:
            limits = httpx2.Limits(max_keepalive_connections=20 if key[1] else 0)
            verifies = self._verifies and is_secure  # to load the authorities takes long
            self._pools[key] = httpx2.AsyncHTTPTransport(verify=verifies, limits=limits)
        return self._pools[key]

    def note_limit(self, response: httpx2.Response, tries: int) -> bool:
        """Returns whether the site has asked to wait."""
        asked = response.headers.get("retry-after", "")
        if response.status_code != 429 and not (response.status_code == 503 and asked):
            return False
        seconds = float(asked) if asked.isdecimal() else 2.0**tries
        with suppress(ValueError, TypeError):
            seconds = (parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds()
        self._not_before = max(self._not_before, time.monotonic() + seconds)
        return True

    async def await_turn(self, deadline: float) -> None:
        while (wait := self._not_before - time.monotonic()) > 0:
            if self._not_before > deadline:
                raise SiteError(
                    f"The site has asked to wait {wait:.0f} s, which --timeout does not allow."
                )
            await asyncio.sleep(wait)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


class Client:
    """One run's cookies."""

    def __init__(
        self,
        connections: Connections,
        site: Site,
        url: str,
        state: Mapping[str, Any],
        deadline: float,
    ) -> None:
        self._connections, self._site, self._deadline = connections, site, deadline
        self._origin = origin(url)
        self.sent: list[str] = []  # in words
        self.cookies = httpx2.Cookies()
        for cookie in state.get("cookies", ()):
            is_live = not 0 < cookie.get("expires", -1) < time.time()
            host, domain = urlsplit(url).hostname or "", cookie.get("domain", "")
            is_own = host == domain or (domain.startswith(".") and f".{host}".endswith(domain))
            is_safe = not cookie.get("secure") or url.startswith("https:")
            if is_live and is_own and is_safe:
                domain = domain if "." in domain else f"{domain}.local"  # as the jar knows it
                self.cookies.set(cookie["name"], cookie["value"], domain, cookie.get("path", "/"))

    @cached_property
    def _policy(self) -> BarrierPolicy:
        return BarrierPolicy(self._site)

    async def read(self, request: httpx2.Request, may_write: bool) -> tuple[int, httpx2.Response]:
        """The first status, and the response at the end of the redirects."""
        self.sent.append(f"{request.method} {request.url.path}")
        for tries in range(_TRIES):
            self.check_bounds(request, may_write)
            response = await self._send(request, may_write)
            if may_write or not self._connections.note_limit(response, tries):
                return response.status_code, await self.follow(response)
        raise SiteError(f"The site answered {response.status_code} {_TRIES} times.")

    async def write(self, request: httpx2.Request) -> httpx2.Response:
        self.sent.append(f"{request.method} {request.url.path}")
        return await self._send(request, is_write=True)

    async def follow(self, response: httpx2.Response) -> httpx2.Response:
        for _ in range(_REDIRECTS):
            if not response.has_redirect_location:
                return response
            earlier = response.request
            if response.status_code in (307, 308) and earlier.method != "GET":
                raise SurpriseError("the site asks for a request to be sent again")
            kept = ("user-agent", "accept", "accept-language", "referer", "authorization")
            headers = {name: earlier.headers[name] for name in kept if name in earlier.headers}
            request = httpx2.Request(
                "GET", earlier.url.join(response.headers["location"]), headers=headers
            )
            self.check_bounds(request, is_write=False)
            response = await self._send(request, is_write=False)
            if self._connections.note_limit(response, 0):
                raise SurpriseError("the site has asked to wait")
        raise SurpriseError("the site keeps redirecting")

    def check_bounds(self, sent: httpx2.Request, is_write: bool) -> None:
        """A page gives parts of each URL, so a read must pass the barrier's rules too."""
        request = as_the_barrier_sees(sent)
        if origin(request.url) != self._origin or rule_naming(self._site.off_limits, request):
            raise SurpriseError("a request is out of bounds")
        if not is_write and self.may_write(sent):
            raise SurpriseError("the barrier would hold a request")

    def may_write(self, sent: httpx2.Request) -> bool:
        """By the site file, or for a GET by its URL or its link's words."""
        request = as_the_barrier_sees(sent)
        is_doubted = request.method == "GET" and self._policy.why_get_may_write(request)
        return bool(rule_naming(self._site.writes, request) or is_doubted)

    async def await_turn(self) -> None:
        await self._connections.await_turn(self._deadline)

    async def _send(self, request: httpx2.Request, is_write: bool) -> httpx2.Response:
        """Once, with no redirect."""
        if not is_write:
            await self.await_turn()
        request.headers.pop("cookie", None)
        self.cookies.set_cookie_header(request)
        request.extensions["timeout"] = _TIMEOUTS
        try:
            pool = self._connections.pool_for(self._origin, is_write)
            response = await pool.handle_async_request(request)
            response.request = request
            if int(response.headers.get("content-length", 0)) > MAX_BYTES:
                await response.aclose()
                raise SurpriseError("a response is too large")
            await response.aread()
        except (httpx2.HTTPError, ValueError) as error:
            raise SurpriseError(f"a request has failed ({type(error).__name__})") from None
        self.cookies.extract_cookies(response)
        if is_write:
            self._connections.note_limit(response, 0)
        return response


def as_the_barrier_sees(sent: httpx2.Request) -> Request:
    fields = request_fields(str(sent.url), sent.headers.get("content-type", ""), sent.read())
    gesture = Gesture(label=sent.extensions.get(LABEL, ""))
    return Request(
        method=sent.method, url=str(sent.url), kind="Fetch", fields=fields, gesture=gesture
    )
