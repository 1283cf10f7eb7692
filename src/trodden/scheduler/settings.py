"""What a call asks for, and the browser session that it gets."""

from __future__ import annotations

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from trodden.core.apps import ONLY_SITES
from trodden.core.errors import InputError, SiteError
from trodden.core.protocols import Intends, LanguageModel, Person, Progress, unheeded
from trodden.core.site import Access, Site
from trodden.core.urls import is_app

if TYPE_CHECKING:  # a direct replay loads no browser
    from trodden.browser.contexts import Contexts, Guarded
    from trodden.browser.window import Window
    from trodden.desktop.instances import Instances
    from trodden.runtime.session import Session


@dataclass(frozen=True)
class Settings:
    url: str
    site: Site
    timeout: float
    yes: bool = False
    approve: Person | None = None
    sandbox: bool = False
    headed: bool = False
    cdp: str | None = None
    access: Access = Access()  # noqa: RUF009 - it is frozen
    progress: Progress = lambda _: None
    notify: Progress = lambda _: None
    model: LanguageModel | None = None
    search_s: float = math.inf  # that a search may take of the timeout
    is_patient: bool = False  # the time that an approval takes does not count
    warm: Guarded | None = None  # a browser that outlives the call
    columns: tuple[str, ...] = ()  # that the caller wants in each row
    run_id: str = ""  # under which its writes are logged; else one is made
    uploads: tuple[Path, ...] | None = None  # the only folders to upload from
    # If set, only the site's origins are reached, and it is told of each other one.
    shut_out: Progress | None = None
    opened: Callable[[Window], None] = lambda _: None  # is given each new window
    intends: Intends = unheeded
    watch: Callable[[Session], None] = lambda _: None  # is given the run's session
    restore: Callable[[], Awaitable[None]] | None = None  # an instance's own reset

    @property
    def has_instances(self) -> bool:
        """Whether work that is run many times gets copies of the app, in place of `url`."""
        return self.sandbox and self.site.instance is not None

    @property
    def can_reset(self) -> bool:
        return self.sandbox and bool(self.restore or self.site.reset or self.site.instance)

    @asynccontextmanager
    async def contexts(self) -> AsyncIterator[Contexts]:
        if is_app(self.url):
            raise InputError(ONLY_SITES)
        from trodden.browser.contexts import Guarded, open_contexts

        browser = nullcontext(self.warm) if self.warm else aclosing(Guarded(self.headed, self.cdp))
        async with browser as chromium, open_contexts(self.site, chromium) as contexts:
            contexts.uploads, contexts.shut_out = self.uploads, self.shut_out
            contexts.opened = self.opened
            yield contexts

    def launcher(self) -> AbstractAsyncContextManager[Contexts | Instances]:
        if not is_app(self.url):
            return self.contexts()
        from trodden.desktop.instances import Instances

        return aclosing(Instances(self.site, self.site.app_at(self.url), self.headed))

    @property
    def is_restorable(self) -> bool:
        return self.sandbox and bool(self.site.reset)

    async def reset(self) -> None:
        if self.restore:
            await self.restore()
        elif self.sandbox and (command := self.site.reset):
            process = await asyncio.create_subprocess_shell(
                command, stdout=asyncio.subprocess.DEVNULL
            )
            if await process.wait():
                raise SiteError(f"The reset command ended with status {process.returncode}.")
