"""Runs an idea until it works, and then once more in a new context, with the sandbox reset after
each write.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from trodden.browser.screenshot import screenshot_of
from trodden.core.errors import StepError
from trodden.core.secrets import Secrets
from trodden.scheduler.settings import Settings
from trodden.solvers.search.acting.tab import Tabs
from trodden.solvers.search.checks.proof import Verdict
from trodden.suites.requests import request_of
from trodden.suites.volatile import note_secrets
from trodden.synthesis.changing import Changer
from trodden.synthesis.drafting import Discarded
from trodden.synthesis.episode import Episode
from trodden.synthesis.ideas import Idea
from trodden.synthesis.values import Examples
from trodden.synthesis.whereabouts import steps_to

_TRIES = 3  # of one form, each with what the one before was told
_EPISODE_S = 45.0


@dataclass
class Collector:
    session: Tabs
    settings: Settings
    secrets: Secrets
    examples: Examples = field(default_factory=Examples)
    screenshot: bytes = b""  # of the last first run
    reset_s: float = 0  # the longest so far

    async def collect(self, idea: Idea, seed: str) -> tuple[Episode, Episode]:
        """Raises `Discarded`."""
        changer, gate = Changer(idea, self.examples, seed), "run"
        try:
            first, gate = await self._first(idea, changer), "replay"
            return first, await self._second(idea, first, changer)
        except (StepError, TimeoutError) as error:
            raise Discarded(gate, str(error) or "it took too long") from None

    async def _first(self, idea: Idea, changer: Changer) -> Episode:
        for _ in range(_TRIES):
            async with self._episode() as episode:
                await episode.go(self.settings.url, steps_to(idea.place))
                if idea.lookup:
                    await episode.read(idea.lookup)
                verdict = (
                    await changer.attempt(episode)
                    if idea.kind == "mutate"
                    else Verdict("confirmed")
                )
                if verdict.state == "confirmed":
                    self.screenshot = await screenshot_of(episode.tab.window, self.secrets)
                    return episode
            if verdict.state != "rejected" or not changer.learn(episode.trace[-1]):
                break
        raise StepError(verdict.reason or "The page made no write, or does not show it.")

    async def _second(self, idea: Idea, first: Episode, changer: Changer) -> Episode:
        async with self._episode() as episode:
            await episode.go(self.settings.url, first.actions[: first.arrived])
            if idea.lookup:
                await episode.read(idea.lookup)
            elif idea.kind == "mutate":
                for step in first.trace[first.arrived :]:
                    await episode.do(step.action, writes=step.sent is not None)
                if (verdict := await episode.verdict(changer.result)).state != "confirmed":
                    raise StepError(verdict.reason)
        return episode

    @asynccontextmanager
    async def _episode(self) -> AsyncIterator[Episode]:
        episode = Episode(self.session, await self.session.open_tab())
        try:
            async with asyncio.timeout(_EPISODE_S):
                yield episode
                note_secrets(await episode.tab.storage(), self.secrets)
        finally:
            closing = asyncio.ensure_future(self._close(episode))
            try:
                await asyncio.shield(closing)
            finally:
                await closing  # a reset that has begun is never cut short

    async def _close(self, episode: Episode) -> None:
        await episode.close()
        if any(step.sent for step in episode.trace) or (
            episode.tab.gate.disposable and _may_have_written(episode)
        ):
            await self.reset()

    async def reset(self) -> None:
        began = time.monotonic()
        await self.settings.reset()
        self.reset_s = max(self.reset_s, time.monotonic() - began)


def _may_have_written(episode: Episode) -> bool:
    gate = episode.tab.gate
    return gate.sent is not None or any(
        episode.tab.policy.is_write(request_of(each)) for each in episode.traffic
    )
