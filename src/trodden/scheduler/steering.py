"""A run that is steered from outside, one call at a time. Each call has the whole timeout."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager

from trodden.browser.screenshot import screenshot_of
from trodden.core.errors import InputError, SiteError, StepError
from trodden.core.outcome import Observation, Outcome
from trodden.core.timeouts import time_limit
from trodden.core.urls import without_credentials
from trodden.runtime.errors import EXPIRED, NeedsApprovalError, RejectedError, UnsureError
from trodden.runtime.failures import is_signed_out
from trodden.scheduler.report import ENDINGS
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.solvers.agent.workbench import Workbench
from trodden.store.database import Store


class Steered:
    """It stays open after any failure."""

    def __init__(self, store: Store, settings: Settings, task: str) -> None:
        self._run, self._settings, self._task = Run(store, settings), settings, task
        self._stack, self.secrets = AsyncExitStack(), self._run.report.secrets

    async def open(self) -> str:
        """Returns what the user should know of the start page."""
        session = await self._stack.enter_async_context(self._run.session(self._task))
        self.bench = self._run.report.solver = Workbench(session)
        self._stack.push_async_callback(self.bench.close)
        async with self.step():
            await self.bench.open()
            driver = self.bench.runner.driver
            return EXPIRED if is_signed_out(driver, await driver.look()) else ""

    @asynccontextmanager
    async def step(self) -> AsyncIterator[None]:
        """Work that does not end the task. It raises `TroddenError`s, in words for a model."""
        self.bench.session.deadline = time.monotonic() + self._settings.timeout
        try:
            async with time_limit(self._settings.timeout):
                yield
        except TimeoutError:
            raise SiteError(f"The call was stopped after {self._settings.timeout:g} s.") from None
        except NeedsApprovalError as waiting:
            raise StepError(
                "The user has declined that."
                if waiting.declined
                else "That needs the user's approval, and nobody can be asked here."
                " Nothing was sent."
                " Give finish the whole program, and the user gets a plan to approve."
            ) from None
        except (StepError, InputError, UnsureError, RejectedError, RuntimeError) as error:
            raise StepError(self.secrets.mask(str(error))) from None

    async def observe(self, find: str, budget: int | None, screenshot: bool) -> Observation:
        async with self.step():
            view, window = await self.bench.look(), self.bench.runner.driver.window
            picture = await screenshot_of(window, self.secrets, view.refs) if screenshot else b""
            text = self.secrets.mask(view.whole(find, budget))
            return Observation(url=self.url, text=text, screenshot=picture)

    async def changes(self, shown: bool = True) -> str:
        """If they are not to be `shown`, only the page's title and URL."""
        async with self.step():
            view = await self.bench.look()
            return self.secrets.mask(view.changes() if shown else view.head)

    @property
    def url(self) -> str:
        return self.secrets.mask(
            without_credentials(self.bench.runner.driver.window.gate.shown_url)
        )

    async def conclude(self, work: Awaitable[None], ends: bool = True) -> Outcome | None:
        """Work that may end the task. Unless it `ends` it, there is an outcome only if it fails."""
        report = self._run.report
        report.began, report.tasklet = time.monotonic(), None
        self.bench.session.deadline = report.began + self._settings.timeout
        try:
            async with time_limit(self._settings.timeout):
                await work
                await self._run.save_downloads()
        except InputError as error:
            raise InputError(self.secrets.mask(str(error))) from None
        except ENDINGS as ending:
            return self._run.ended(ending)
        return self._run.ended(None) if ends else None

    async def aclose(self) -> None:
        await self._stack.aclose()
