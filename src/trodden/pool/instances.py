"""Lends copies of an app, so that runs which write can go side by side."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from trodden.pool.instance import Instance
from trodden.scheduler.settings import Settings


class Instances:
    """As many copies as are borrowed at once, each started when it is first needed.

    A worker of a Ray cluster keeps a pool of its own, so its copies run on its machine.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._all: list[Instance] = []
        self._idle: list[tuple[Instance, bool]] = []  # each with whether it may have changed

    @asynccontextmanager
    async def lease(self, writes: bool = True) -> AsyncIterator[Settings]:
        """The settings for a copy with the app's first data, which nobody else has meanwhile.

        After a lease that `writes`, the copy is reset before its next. Where the site has no
        instances, these are the settings as they were given, and nothing is reset.
        """
        if not self._settings.has_instances:
            yield self._settings
            return
        if self._idle:
            instance, changed = self._idle.pop()
            if changed:
                await asyncio.to_thread(instance.reset)
        else:
            self._all.append(instance := Instance(self._settings))
            await asyncio.to_thread(instance.start)
        try:
            yield instance.settings
        finally:
            self._idle.append((instance, writes))

    async def aclose(self) -> None:
        closing, self._all, self._idle = self._all, [], []
        await asyncio.gather(*(asyncio.to_thread(instance.close) for instance in closing))


@asynccontextmanager
async def own_instance(settings: Settings) -> AsyncIterator[Settings]:
    """One lease, for work that needs no second copy."""
    async with aclosing(Instances(settings)) as instances, instances.lease() as leased:
        yield leased
