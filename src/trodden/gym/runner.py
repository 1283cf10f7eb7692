"""An environment's browser and its copy of the app, on a thread of their own, so that its calls are
plain ones also where a loop runs, as in a notebook.
"""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from trodden.browser.contexts import Guarded, open_contexts
from trodden.core.errors import SiteError
from trodden.core.states import State
from trodden.core.writes import Request
from trodden.pool.instance import Instance
from trodden.scheduler.settings import Settings
from trodden.scheduler.sign_in import SignInKeeper
from trodden.solvers.search.acting import staging
from trodden.solvers.search.acting.tab import Tab, Tabs
from trodden.solvers.search.checks.policy import SearchPolicy, is_noise
from trodden.solvers.search.reward.progress import VIEWPORT
from trodden.store.database import Store

Result = TypeVar("Result")
_EPISODES = 200  # in one context, which keeps something of every request
_CLOSING_S = 10.0


class _AnyWrite:
    """In a sandbox every write goes through.

    This permit only has the step keep the first, with its response.
    """

    def __init__(self, policy: SearchPolicy) -> None:
        self._policy, self.used = policy, False

    def covers(self, request: Request) -> bool:
        return self._policy.is_write(request) and not is_noise(request)

    def journal(self, request: Request) -> None:
        self.used = True


class Runner:
    """`settings` are those of its own copy of the app, where the site has instances."""

    def __init__(
        self,
        settings: Settings,
        viewport: tuple[int, int] = VIEWPORT,
        stateless: bool = False,
        home: str | Path | None = None,
    ) -> None:
        """The pages of a `stateless` site keep nothing in the browser."""
        self._viewport, self._stateless, self._home = viewport, stateless, home
        self._instance = Instance(settings) if settings.has_instances else None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._chromium, self._stack = Guarded(settings.headed, settings.cdp), AsyncExitStack()
        own = self._instance.settings if self._instance else settings
        self.settings = replace(own, warm=self._chromium)
        self._writes = _AnyWrite(SearchPolicy(settings.site))
        self._writes.used = True  # nothing is known of the sandbox yet
        self._tab: Tab | None = None
        self._clean: State | None = None
        self._episodes = 0

    def __call__(self, work: Coroutine[Any, Any, Result]) -> Result:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # on Ctrl-C

    async def clean_tab(self, spoiled: bool) -> Tab:
        """As at the first episode.

        The last tab serves again if it has stored nothing, as a new context is slow.
        """
        restores = self._writes.used and self.settings.can_reset
        if spoiled or restores or self._episodes == _EPISODES or not await self._is_clean():
            await self._leave()
        if self._tab is None:
            await self.restore()
            self._tab = await self._open()
        self._episodes += 1
        return self._tab

    def spoil(self) -> None:
        """The app's data may have changed."""
        self._writes.used = True

    async def restore(self) -> None:
        """Brings back the app's first data and, with `[sign_in]`, signs in."""
        if self._writes.used:
            await self.settings.reset()
            self._writes.used = False
        if self.settings.site.sign_in:
            keeper = SignInKeeper(Store(self._home), self.settings.site, self.settings.progress)
            async with self.settings.contexts() as contexts:
                await keeper.renew(contexts)

    async def started(self, tab: Tab) -> None:
        """The start page has loaded, and what it stored is part of the clean state."""
        if self._clean is None and not self._stateless:
            self._clean = await tab.storage()

    async def _is_clean(self) -> bool:
        if self._tab is None or self._stateless:
            return True
        try:
            await staging.evaluate(self._tab, "sessionStorage.clear()")
        except SiteError:
            return False
        return await self._tab.storage() == self._clean

    async def _open(self) -> Tab:
        site = self.settings.site
        contexts = await self._stack.enter_async_context(open_contexts(site, self._chromium))
        tab = await Tabs(contexts, SearchPolicy(site)).open_tab()
        tab.window.brisk = True
        if self.settings.sandbox:
            tab.gate.disposable, tab.standing = True, self._writes
        await staging.resize(tab, *self._viewport)
        return tab

    async def _leave(self) -> None:
        self._tab, self._clean, self._episodes = None, None, 0
        with suppress(TimeoutError):  # a page that hangs is left to the browser's end
            await asyncio.wait_for(self._stack.aclose(), _CLOSING_S)

    def close(self) -> None:
        """The tabs go first, while the barrier stands."""

        async def shut() -> None:
            try:
                await self._leave()
                await self._chromium.aclose()
            finally:
                if self._instance:
                    self._instance.close()
                self._loop.call_soon(self._loop.call_soon, self._loop.stop)

        asyncio.run_coroutine_threadsafe(shut(), self._loop)
        if threading.current_thread() is not self._thread:  # the collector may call from any thread
            self._thread.join()
            self._loop.close()
