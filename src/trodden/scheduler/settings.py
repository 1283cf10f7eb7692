"""What a call asks for, and the browser session that it gets."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from trodden.browser.contexts import Guarded, Session, open_session
from trodden.core.errors import InputError, SiteError
from trodden.core.protocols import Adviser, Approver, Progress
from trodden.core.site import Site
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.policy import DefaultPolicy
from trodden.solvers.search.sitemap.survey import Survey


@dataclass(frozen=True)
class Settings:
    url: str
    site: Site
    timeout: float
    yes: bool = False
    approve: Approver | None = None
    sandbox: bool = False
    headed: bool = False
    cdp: str | None = None
    progress: Progress = lambda _: None
    notify: Progress = lambda _: None
    adviser: Adviser | None = None
    warm: Guarded | None = None  # a browser that outlives the call
    uploads: tuple[Path, ...] | None = None  # the only folders to upload from
    opened: Callable[[Tab], None] = lambda _: None  # is given each new tab, before its page opens
    shut_out: Progress | None = (
        None  # if set, only the site's origins are reached, and it is told of each other one
    )

    @asynccontextmanager
    async def session(self, survey: Survey) -> AsyncIterator[Session]:
        """However it ends, what its tabs saw joins the site's graph."""
        try:
            async with (
                nullcontext(self.warm)
                if self.warm
                else aclosing(Guarded(self.headed, self.cdp)) as chromium,
                open_session(self.site, DefaultPolicy(self.site), chromium) as session,
            ):
                session.witnesses, session.uploads = survey.trail, self.uploads
                session.opened, session.shut_out = self.opened, self.shut_out
                yield session
        finally:
            with suppress(
                InputError
            ):  # a map that cannot be saved must not hide what became of a write
                survey.save()

    async def reset(self) -> None:
        if self.sandbox and (command := self.site.reset):
            process = await asyncio.create_subprocess_shell(
                command, stdout=asyncio.subprocess.DEVNULL
            )
            if await process.wait():
                raise SiteError(f"The reset command ended with status {process.returncode}.")
