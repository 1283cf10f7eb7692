"""What is kept between calls: the user's settings, the warm browser, and the open task."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from trodden.api.calls import Options, named_origins, settings_for, site_of
from trodden.browser.contexts import Guarded
from trodden.core.errors import InputError
from trodden.core.protocols import Person, Progress
from trodden.core.urls import checked_url, is_app, origin
from trodden.desktop.instances import Instances
from trodden.runtime.approval import Approval
from trodden.scheduler.memory import Memory
from trodden.scheduler.settings import Settings
from trodden.scheduler.steering import Steered
from trodden.solvers.agent.shared import Shared
from trodden.store.database import Store

_SEARCH_S = 15.0  # after which the caller, which is a model, does better by itself


class Caller(NamedTuple):
    """What one call brings with it."""

    person: Person | None = None
    progress: Progress = lambda _: None
    yes: bool = False


@dataclass
class AssistantState:
    options: Options
    uploads: tuple[Path, ...] | None = ()  # the folders; with None, the files that the task names
    is_confined: bool = True  # to the origins that the options name, if they name any
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # the open task's tools take turns
    _steered: Steered | None = None

    def __post_init__(self) -> None:
        self._origins = set(named_origins(self.options) if self.is_confined else ())
        self.programs = [app.url for app in site_of(self.options).apps]
        if self.options.get("sandbox") and not self.programs:
            raise InputError("Here --sandbox is for desktop programs alone: name one with --app.")
        self.store = Store(self.options.get("home"))
        self.memory = Memory(self.store, self.options.get("notify") or (lambda _: None))
        self._chromium = Guarded(self.options.get("headed", False), self.options.get("cdp"))

    def may_open(self, url: str) -> bool:
        if is_app(url):
            return url in self.programs
        return not self._origins or origin(url) in self._origins

    def settings(self, url: str, caller: Caller) -> Settings:
        settings = settings_for(url, self.options)
        if not self.may_open(settings.url):
            raise InputError(f"This server opens only {', '.join(sorted(self._origins))}.")
        return replace(
            settings,
            yes=settings.yes or caller.yes,
            sandbox=settings.sandbox and is_app(settings.url),
            approve=caller.person,
            progress=caller.progress,
            warm=self._chromium,
            uploads=self.uploads,
            search_s=_SEARCH_S,
            is_patient=True,
        )

    def steered_by(self, caller: Caller) -> Steered:
        """The open task, with this call's approvers."""
        if self._steered is None:
            raise InputError("No task is open: call open_page first.")
        session = self._steered.session
        yes = self.options.get("yes", False) or caller.yes
        is_sandbox = self.options.get("sandbox", False) and not session.has_barrier
        session.approval = Approval.of(yes, is_sandbox, caller.person)
        session.progress = lambda text: caller.progress(session.secrets.mask(text))
        return self._steered

    def has_open(self, url: str, task: str) -> bool:
        session = self._steered.session if self._steered else None
        return session is not None and (session.url, session.log.task) == (checked_url(url), task)

    async def open(self, settings: Settings, task: str, shared: Shared) -> str:
        steered = Steered(self.store, settings, task)
        await self.drop()
        try:
            note = await steered.open(shared)
        except BaseException:
            await steered.aclose()
            raise
        self._steered = steered
        return note

    async def make_way(self, url: str) -> None:
        """A program has one instance at a time. The open task starts its own again when needed."""
        launcher = self._steered.session.launcher if self._steered else None
        if isinstance(launcher, Instances) and launcher.app.url == url:
            async with self.turn:
                await launcher.aclose()

    async def drop(self) -> None:
        steered, self._steered = self._steered, None
        if steered:
            await steered.aclose()

    async def aclose(self) -> None:
        await self.drop()
        await self._chromium.aclose()
