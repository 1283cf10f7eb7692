"""A pool of Ray actors. One that is lost is replaced, and its items are not given to another."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic

import ray
from ray.exceptions import RayError

from trodden.core.errors import SiteError
from trodden.pool.actors import CLOSING_S, own_errors, start_actor
from trodden.pool.interface import Item, LostError, Result, Tell, Worker, unheard

_START_S = 120

Message = tuple[bool, Any]  # whether the item is done; its result, or else a note


class Host:
    """The actor. Each call runs an item until its next note or its end."""

    def __init__(self, make: Callable[[], Worker[Any, Any]]) -> None:
        self._worker = make()
        self._work: dict[int, tuple[asyncio.Task[Any], asyncio.Queue[Any]]] = {}

    async def ready(self) -> None:
        pass

    async def begin(self, ticket: int, item: Any) -> Message:
        notes: asyncio.Queue[Any] = asyncio.Queue()

        async def tell(note: Any) -> None:
            notes.put_nowait(note)
            await notes.join()

        self._work[ticket] = asyncio.ensure_future(self._worker.work(item, tell)), notes
        return await self._next(ticket)

    async def go_on(self, ticket: int) -> Message:
        self._work[ticket][1].task_done()
        return await self._next(ticket)

    async def drop(self, ticket: int) -> None:
        if ticket in self._work:
            self._work.pop(ticket)[0].cancel()

    async def _next(self, ticket: int) -> Message:
        work, notes = self._work[ticket]
        note = asyncio.ensure_future(notes.get())
        await asyncio.wait([work, note], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            return False, note.result()
        note.cancel()
        self._work.pop(ticket, None)
        return True, None if work.cancelled() else work.result()

    async def aclose(self) -> None:
        works = [work for work, _ in self._work.values()]
        for work in works:
            work.cancel()
        await asyncio.gather(*works, return_exceptions=True)
        await self._worker.aclose()


class RayPool(Generic[Item, Result]):
    """An actor gets items only once it runs, so a cluster with too few CPUs works at the size that
    it has.
    """

    def __init__(self, make: Callable[[], Worker[Item, Result]], slots: int, share: int) -> None:
        self._make, self._tickets = make, itertools.count()
        self._slots: dict[Any, int] = {}  # by actor, until it is lost
        self._running: set[Any] = set()
        # an actor for each free slot, or why one cannot start
        self._free: asyncio.Queue[Any] = asyncio.Queue()
        self._starting: set[asyncio.Task[None]] = set()
        for first in range(0, slots, share):
            self._start(min(share, slots - first))

    def _start(self, slots: int) -> None:
        host = start_actor(Host, self._make)
        self._slots[host] = slots
        self._starting.add(task := asyncio.ensure_future(self._admit(host)))
        task.add_done_callback(self._starting.discard)

    async def _admit(self, host: Any) -> None:
        try:
            await host.ready.remote()
        except RayError as error:
            if not self._running:
                self._free.put_nowait(
                    SiteError(f"A Ray worker could not start: {_last_line(error)}")
                )
            return
        self._running.add(host)
        for _ in range(self._slots[host]):
            self._free.put_nowait(host)

    async def _take(self) -> Any:
        while True:
            try:
                async with asyncio.timeout(_START_S):
                    host = await self._free.get()
            except TimeoutError:
                if self._running:
                    continue
                raise SiteError(
                    f"Ray started no worker in {_START_S} s: each needs a free CPU on the cluster."
                ) from None
            if isinstance(host, SiteError) and not self._running:
                self._free.put_nowait(host)
                raise host
            if host in self._running:
                return host

    async def run(self, item: Item, listen: Tell = unheard) -> Result:
        host, ticket, done = await self._take(), next(self._tickets), False
        try:
            with own_errors():
                done, message = await host.begin.remote(ticket, item)
                while not done:
                    await listen(message)
                    done, message = await host.go_on.remote(ticket)
        except LostError:
            if host in self._running:
                self._running.remove(host)
                ray.kill(host)
                self._start(self._slots.pop(host))
            raise
        finally:
            if host in self._running:
                if not done:
                    host.drop.remote(ticket)
                self._free.put_nowait(host)
        result: Result = message
        return result

    async def aclose(self) -> None:
        for task in self._starting:
            task.cancel()
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSING_S):
                await asyncio.gather(
                    *(host.aclose.remote() for host in self._running), return_exceptions=True
                )
        for host in self._slots:
            ray.kill(host)


def _last_line(error: RayError) -> str:
    return str(error).strip().splitlines()[-1]
