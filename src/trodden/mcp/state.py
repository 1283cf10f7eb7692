"""What the server keeps between calls: the user's settings, the warm browser, and the task that is
open step by step.
"""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path

from trodden.api.calls import Options, named_origins, settings_for
from trodden.browser.contexts import Guarded
from trodden.core.errors import InputError
from trodden.core.urls import checked_url, origin
from trodden.mcp.approvals import Approvals, Asker
from trodden.scheduler.settings import Settings
from trodden.scheduler.steering import Steered
from trodden.store.database import Store


@dataclass
class ServerState:
    options: Options
    files: Path | None = None
    approvals: Approvals = field(default_factory=Approvals)
    asker: Asker | None = None  # of the open task
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # its tools take turns
    _steered: Steered | None = None

    def __post_init__(self) -> None:
        self._origins = set(named_origins(self.options))
        if self.files and not self.files.is_dir():
            raise InputError(f"--files names {self.files}, which is not a folder.")
        self.store, self._chromium = (
            Store(self.options.get("home")),
            Guarded(self.options.get("headed", False), self.options.get("cdp")),
        )

    def settings(self, url: str, asker: Asker | None = None) -> Settings:
        settings = settings_for(url, self.options)
        if self._origins and origin(settings.url) not in self._origins:
            raise InputError(f"This server opens only {', '.join(sorted(self._origins))}.")
        return replace(
            settings,
            approve=asker,
            warm=self._chromium,
            uploads=(self.files,) if self.files else (),
        )

    @property
    def steered(self) -> Steered:
        if self._steered is None:
            raise InputError("No task is open: call open_page first.")
        return self._steered

    def has_open(self, url: str, task: str) -> bool:
        session = self._steered.bench.session if self._steered else None
        return session is not None and (session.url, session.log.task) == (checked_url(url), task)

    async def open(self, url: str, task: str, asker: Asker | None) -> str:
        steered = Steered(self.store, self.settings(url, asker), task)
        await self.drop()
        try:
            note = await steered.open()
        except BaseException:
            await steered.aclose()
            raise
        self._steered, self.asker = steered, asker
        return note

    async def drop(self) -> None:
        steered, self._steered = self._steered, None
        if steered:
            await steered.aclose()

    async def aclose(self) -> None:
        await self.approvals.aclose()
        await self.drop()
        await self._chromium.aclose()
