"""A pool in this process: one worker, with several items at once."""

from __future__ import annotations

import asyncio
from typing import Generic

from trodden.pool.interface import Item, Result, Tell, Worker, unheard


class LocalPool(Generic[Item, Result]):
    def __init__(self, worker: Worker[Item, Result], slots: int) -> None:
        self._worker, self._slots = worker, asyncio.Semaphore(slots)

    async def run(self, item: Item, listen: Tell = unheard) -> Result:
        async with self._slots:
            return await self._worker.work(item, listen)

    async def aclose(self) -> None:
        await self._worker.aclose()
