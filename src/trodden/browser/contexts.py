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
from trodden.browser.storage import ENTRIES, session_storage_of, session_storage_script, state_of
from trodden.browser.window import Window, page_script
from trodden.core.errors import InputError, SiteError, StepError
from trodden.core.protocols import Progress, WritePolicy
from trodden.core.site import Site
from trodden.core.states import State, read_state
from trodden.core.urls import origin

ACTION_MS = 5_000
_LOAD_MS = 30_000


class Contexts:
    """Opens fresh browser contexts on one site, each behind a gate of its own."""

    def __init__(
        self, browser: Browser, barrier: Barrier, site: Site, options: dict[str, Any]
    ) -> None:
        self._browser, self._barrier, self._options = browser, barrier, options
        self.site = site
        self._origins = {origin(url) for url in site.origins}
        self._windows: set[Window] = set()
        self._closed_pages = 0  # loaded in windows that have closed
        self._endless: set[str] = set()
        self.uploads: tuple[Path, ...] | None = None
        self.opened: Callable[[Window], None] = lambda _: None  # before its page opens
        self.shut_out: Progress | None = None  # see `Gate`

    @property
    def is_alive(self) -> bool:
        return self._browser.is_connected()

    @property
    def pages_loaded(self) -> int:
        return self._closed_pages + sum(window.gate.documents for window in self._windows)

    @property
    def sign_in(self) -> State:
        """The state with which each context starts."""
        return dict(self._options.get("storage_state") or {})

    @sign_in.setter
    def sign_in(self, state: State) -> None:
        self._options["storage_state"] = state

    async def open(
        self, policy: WritePolicy, state: State | None = None, commits: bool = False
    ) -> Window:
        """Nothing that another context did or queued is in it. `state` replaces the sign-in."""
        gate = Gate(policy, self._origins, self.site.off_limits, self.uploads, self.shut_out)
        options = self._options | ({"storage_state": state} if state else {})
        # Chromium sends a request again, below the barrier, if it was on a connection used before
        # and that breaks.
        if commits and not (self.site.http_auth and self.site.http_auth.keep_alive):
            options["extra_http_headers"] = {"Connection": "close"}
        try:
            context = await self._barrier.guard(self._browser, gate, **options)
            context.set_default_timeout(ACTION_MS)
            context.set_default_navigation_timeout(_LOAD_MS)
            self._windows.add(window := Window(context, gate, self._endless))
            context.once("close", lambda _: self._forget(window))
            self.opened(window)
            await context.add_init_script(page_script())
            if script := session_storage_script(options.get("storage_state") or {}):
                await context.add_init_script(script)
            await context.new_page()
        except Error as error:
            if not self.is_alive or "has been closed" in error.message:
                raise SiteError("The browser closed unexpectedly.") from None
            raise InputError(
                f"The storage state or the site's settings were refused: {reason(error)}."
            ) from None
        return window

    def _forget(self, window: Window) -> None:
        self._windows.discard(window)
        self._closed_pages += window.gate.documents

    async def close_all(self) -> None:
        for window in list(self._windows):
            await window.close()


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
async def open_contexts(
    site: Site, chromium: Guarded, state: State | None = None
) -> AsyncIterator[Contexts]:
    """With `cdp`, new contexts get the user's cookies, and the user's own tabs are left alone."""
    options = _context_options(site)
    browser, barrier = await chromium.running()
    if state:
        options["storage_state"] = state
    elif chromium.cdp and not site.storage_state:
        options["storage_state"] = await _users_state(browser, site)
    contexts = Contexts(browser, barrier, site, options)
    try:
        yield contexts
    except (Error, StepError) as error:
        if not await barrier.is_up():  # whatever it first looked like
            raise SiteError("The browser closed unexpectedly.") from None
        if isinstance(error, Error):
            raise SiteError(f"The browser has failed: {reason(error)}.") from None
        raise
    finally:
        await contexts.close_all()  # while the barrier stands: a page may write as it closes


async def sign_in_by_hand(
    site: Site, finished: Callable[[], Awaitable[object]], cdp: str | None
) -> State:
    """Opens a window with no barrier, for a person, and returns its state once `finished` does."""
    async with open_chromium(headed=True, cdp=cdp) as browser:
        try:
            context = await browser.new_context(**_context_options(site.but(storage_state=None)))
            await (await context.new_page()).goto(site.origins[0])
            await finished()
            return await state_of(context)
        except Error as error:
            raise SiteError(f"The sign-in was not saved: {reason(error)}.") from None


async def _users_state(browser: Browser, site: Site) -> State:
    context, origins = browser.contexts[0], {origin(url) for url in site.origins}
    pages = {origin(page.url): page for page in context.pages if origin(page.url) in origins}
    stored = [
        {"origin": name, "localStorage": await page.evaluate(ENTRIES.format("localStorage"))}
        for name, page in pages.items()
    ]
    state = {"cookies": await context.cookies(), "origins": stored}
    return state | await session_storage_of(pages.values())


def _context_options(site: Site) -> dict[str, Any]:
    options: dict[str, Any] = {
        "viewport": {"width": 1366, "height": 900},
        "reduced_motion": "reduce",
        "storage_state": site.saved_state and read_state(site.saved_state),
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
