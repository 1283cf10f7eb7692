"""A run that is steered from outside, one call at a time. Each call has the whole timeout."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager

from trodden.core.errors import InputError, SiteError
from trodden.core.outcome import Outcome
from trodden.core.timeouts import time_limit
from trodden.runtime.errors import EXPIRED
from trodden.scheduler.report import ENDINGS
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.solvers.agent.desktop_bench import workbench_for
from trodden.solvers.agent.shared import Shared
from trodden.solvers.agent.tools import StepTools
from trodden.store.database import Store
from trodden.store.notes import Notes


class Steered:
    """It stays open after any failure."""

    def __init__(self, store: Store, settings: Settings, task: str) -> None:
        self._run, self._settings, self._task = Run(store, settings), settings, task
        self._stack, self.secrets = AsyncExitStack(), self._run.report.secrets
        self._notes = Notes(store, settings.url)

    async def open(self, shared: Shared | None = None) -> str:
        """Returns what the user should know of the start page."""
        self.session = await self._stack.enter_async_context(self._run.session(self._task))
        bench = self._run.report.solver = workbench_for(self.session, shared=shared or Shared())
        self.tools = StepTools(bench, self, self._notes)
        self._stack.push_async_callback(bench.aclose)
        async with self.step():
            await bench.open()
            driver = bench.runner.driver
            return EXPIRED if driver.is_signed_out(await driver.look()) else ""

    @asynccontextmanager
    async def step(self) -> AsyncIterator[None]:
        self.session.deadline = time.monotonic() + self._settings.timeout
        try:
            async with time_limit(self._settings.timeout):
                yield
        except TimeoutError:
            raise SiteError(f"The call was stopped after {self._settings.timeout:g} s.") from None

    async def conclude(self, work: Awaitable[None], ends: bool) -> Outcome | None:
        report = self._run.report
        report.began, report.tasklet = time.monotonic(), None
        self.session.deadline = report.began + self._settings.timeout
        try:
            async with time_limit(self._settings.timeout):
                await work
                await self._run.save_downloads()
        except InputError as error:
            raise InputError(self.secrets.mask(str(error))) from None
        except ENDINGS as ending:
            return await self._run.ended(ending)
        return await self._run.ended(None) if ends else None

    async def aclose(self) -> None:
        await self._stack.aclose()
