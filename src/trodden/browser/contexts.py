"""A browser behind the barrier, set up for one site."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error

from trodden.browser.barrier import Barrier
from trodden.browser.chromium import open_chromium, reason
from trodden.browser.gate import Gate
from trodden.browser.storage import State, read_state
from trodden.browser.window import Window, page_script
from trodden.core.errors import InputError, SiteError
from trodden.core.protocols import Progress, Witness, WritePolicy
from trodden.core.site import Site
from trodden.core.urls import origin
from trodden.solvers.search.acting.tab import Tab

_ACTION_MS = 5_000
_LOAD_MS = 30_000


class Session:
    def __init__(
        self,
        browser: Browser,
        barrier: Barrier,
        site: Site,
        policy: WritePolicy,
        options: dict[str, Any],
    ) -> None:
        self._browser, self._barrier, self._site, self._policy, self._options = (
            browser,
            barrier,
            site,
            policy,
            options,
        )
        self._origins = {origin(url) for url in site.origins}
        self._tabs: list[Tab] = []
        self._endless: set[str] = set()
        self.uploads: tuple[Path, ...] | None = None
        self.witnesses: Callable[[], Witness | None] = lambda: None  # gives each new tab its own
        self.opened: Callable[[Tab], None] = lambda _: (
            None
        )  # is given each new tab, before its page opens
        self.shut_out: Progress | None = None  # see `Gate`

    @property
    def is_alive(self) -> bool:
        return self._browser.is_connected()

    @property
    def pages_loaded(self) -> int:
        return sum(tab.gate.documents for tab in self._tabs)

    async def open_tab(self, state: State | None = None, commits: bool = False) -> Tab:
        """A fresh context: nothing that another tab did or queued is in it. `state` replaces the site's own sign-in."""
        gate = Gate(self._policy, self._origins, self._site.off_limits, self.uploads, self.shut_out)
        options = self._options | ({"storage_state": state} if state else {})
        # Chromium sends a request again, below the barrier, if it was on a connection used before and that breaks.
        # A sign-in by NTLM lasts only as long as its connection.
        if commits and not self._site.http_auth:
            options["extra_http_headers"] = {"Connection": "close"}
        try:
            context = await self._barrier.guard(self._browser, gate, **options)
        except Error as error:
            if not self.is_alive:
                raise SiteError("The browser closed unexpectedly.") from None
            raise InputError(
                f"The storage state or the site's settings were refused: {reason(error)}."
            ) from None
        context.set_default_timeout(_ACTION_MS)
        context.set_default_navigation_timeout(_LOAD_MS)
        self._tabs.append(tab := Tab(Window(context, gate, self._endless), self.witnesses()))
        self.opened(tab)
        await context.add_init_script(page_script())
        await context.new_page()
        return tab

    async def close_tabs(self) -> None:
        for tab in self._tabs:
            await tab.close()


class Guarded:
    """A Chromium behind the barrier. It starts when first asked for, and again if it has died."""

    def __init__(self, headed: bool = False, cdp: str | None = None) -> None:
        self._headed, self.cdp = headed, cdp
        self._stack, self._starting = AsyncExitStack(), asyncio.Lock()
        self._running: tuple[Browser, Barrier] | None = None

    async def running(self) -> tuple[Browser, Barrier]:
        async with self._starting:
            if self._running is None or not self._running[0].is_connected():
                await self._stack.aclose()
                browser = await self._stack.enter_async_context(
                    open_chromium(self._headed, self.cdp)
                )
                self._running = browser, await Barrier.around(browser, shared=bool(self.cdp))
            return self._running

    async def aclose(self) -> None:
        await self._stack.aclose()


@asynccontextmanager
async def open_session(
    site: Site, policy: WritePolicy, chromium: Guarded
) -> AsyncIterator[Session]:
    """With `cdp`, the work is done in new contexts that have the user's cookies; the user's own tabs are left alone."""
    options = _context_options(site)
    browser, barrier = await chromium.running()
    if chromium.cdp and not site.storage_state:
        options["storage_state"] = await _users_state(browser, site)
    session = Session(browser, barrier, site, policy, options)
    try:
        yield session
    finally:
        await session.close_tabs()  # while the barrier stands: a page may write as it closes


async def sign_in(site: Site, finished: Callable[[], Awaitable[object]], cdp: str | None) -> State:
    """Opens a window with no barrier, for a person, and returns its state once `finished` does."""
    async with open_chromium(headed=True, cdp=cdp) as browser:
        try:
            context = await browser.new_context(**_context_options(site.but(storage_state=None)))
            await (await context.new_page()).goto(site.origins[0])
            await finished()
            return dict(await context.storage_state(indexed_db=True))
        except Error as error:
            raise SiteError(f"The sign-in was not saved: {reason(error)}.") from None


async def _users_state(browser: Browser, site: Site) -> State:
    context, origins = browser.contexts[0], {origin(url) for url in site.origins}
    pages = {origin(page.url): page for page in context.pages if origin(page.url) in origins}
    read = "Object.entries(localStorage).map(([name, value]) => ({name, value}))"
    stored = [
        {"origin": name, "localStorage": await page.evaluate(read)} for name, page in pages.items()
    ]
    return {"cookies": await context.cookies(), "origins": stored}


def _context_options(site: Site) -> dict[str, Any]:
    options: dict[str, Any] = {
        "viewport": {"width": 1366, "height": 900},
        "reduced_motion": "reduce",
        "storage_state": site.storage_state and read_state(site.storage_state),
        "proxy": site.proxy and {"server": site.proxy},
        "ignore_https_errors": site.ignore_certificate_errors,
        "client_certificates": [
            {"origin": each.origin, "certPath": each.cert, "keyPath": each.key}
            for each in site.certificates
        ],
        "locale": site.locale,
        "timezone_id": site.timezone,
    }
    if auth := site.http_auth:
        if auth.password_env not in os.environ:
            raise InputError(
                f"The site file takes its HTTP password from {auth.password_env}, which is not set."
            )
        options["http_credentials"] = {
            "username": auth.username,
            "password": os.environ[auth.password_env],
            "origin": origin(site.origins[0]),
        }
    return {name: value for name, value in options.items() if value}
