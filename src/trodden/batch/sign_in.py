"""Renews the sign-in that all the rows of a batch share. The owner alone has the secrets."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from trodden.core.errors import SiteError
from trodden.core.states import State
from trodden.core.timeouts import time_limit
from trodden.scheduler.settings import Settings
from trodden.store.database import Store

if TYPE_CHECKING:  # a batch that runs directly loads no browser
    from trodden.browser.contexts import Contexts
    from trodden.scheduler.sign_in import SignInKeeper


class SharedSignIn:
    def __init__(self, keeper: SignInKeeper, contexts: Contexts, timeout: float) -> None:
        self._keeper, self._contexts, self._timeout = keeper, contexts, timeout
        self._turn = asyncio.Lock()

    @property
    def state(self) -> State:
        return self._contexts.sign_in

    async def has_replaced(self, used: State) -> bool:
        """Whether the state that a row has used had expired, and there is now another."""
        async with self._turn:
            try:
                async with time_limit(self._timeout):
                    return used != self.state or await self._keeper.renew(self._contexts)
            except TimeoutError:
                raise SiteError(f"The sign-in was stopped after {self._timeout:g} s.") from None


@asynccontextmanager
async def shared_sign_in(store: Store, settings: Settings) -> AsyncIterator[SharedSignIn | None]:
    """None for a site that does not sign in by itself."""
    if settings.site.sign_in is None:
        yield None
        return
    from trodden.scheduler.sign_in import SignInKeeper

    keeper = SignInKeeper(store, settings.site, settings.progress)
    async with settings.contexts() as contexts:
        shared = SharedSignIn(keeper, contexts, settings.timeout)
        await shared.has_replaced(shared.state)
        yield shared
