"""A run that is steered from outside, one call at a time. Each call has the whole timeout."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from trodden.core.actions import Kind
from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Observation, Outcome
from trodden.scheduler.run import ENDINGS, Run
from trodden.scheduler.settings import Settings
from trodden.solvers.agent.pilot import Pilot
from trodden.solvers.search.language.sentence import Sentence
from trodden.store.database import Store


class Steered:
    """A `StepError` leaves it open. An `Outcome` ends it."""

    def __init__(self, store: Store, settings: Settings, task: str) -> None:
        self._run, self._settings, self._sentence = (
            Run(store, settings),
            settings,
            Sentence(task or "Look"),
        )
        self._stack = AsyncExitStack()

    async def open(self) -> None:
        async with self._in_time():
            session = await self._stack.enter_async_context(
                self._settings.session(self._run.survey)
            )
            self._pilot = Pilot(self._run.job(session, self._sentence), self._sentence)
            self._run.report.solver = self._pilot
            await self._pilot.open()

    async def observe(self, find: str, budget: int | None, screenshot: bool) -> Observation:
        async with self._in_time():
            return await self._pilot.observe(find, budget, screenshot)

    async def act(self, kind: Kind, number: int | None, value: str) -> str:
        async with self._in_time():
            return await self._pilot.act(kind, number, value)

    async def commit(self) -> str | Outcome:
        try:
            async with asyncio.timeout(self._settings.timeout):
                return await self._pilot.commit()
        except StepError as error:
            raise StepError(self._run.report.secrets.mask(str(error))) from None
        except ENDINGS as ending:
            return await self._ended(ending)

    async def finish(self, answer: Sequence[str]) -> Outcome:
        try:
            async with asyncio.timeout(self._settings.timeout):
                await self._pilot.finish(answer)
                await self._run.save_downloads()
        except StepError as error:
            raise StepError(self._run.report.secrets.mask(str(error))) from None
        except ENDINGS as ending:
            return await self._ended(ending)
        return await self._ended(None)

    async def aclose(self) -> None:
        await self._stack.aclose()

    async def _ended(self, ending: Exception | None) -> Outcome:
        await self.aclose()
        return self._run.ended(ending)

    @asynccontextmanager
    async def _in_time(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._settings.timeout):
                yield
        except TimeoutError:
            raise SiteError(
                f"The site did not answer within the timeout of {self._settings.timeout:g} s."
            ) from None
        except StepError as error:
            raise StepError(self._run.report.secrets.mask(str(error))) from None
