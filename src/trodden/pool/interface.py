"""What a pool and its workers promise each other."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

from trodden.core.errors import TroddenError

Item = TypeVar("Item", contravariant=True)
Result = TypeVar("Result", covariant=True)
Tell = Callable[[Any], Awaitable[None]]  # returns once the pool's owner has dealt with the note


class LostError(TroddenError):
    """The worker died with the item in hand, and may have done any part of it."""


class Worker(Protocol[Item, Result]):
    """Keeps what is costly to start, such as a browser. It may be given several items at once."""

    async def work(self, item: Item, tell: Tell) -> Result: ...

    async def aclose(self) -> None: ...


class Pool(Protocol[Item, Result]):
    async def run(self, item: Item, listen: Tell = ...) -> Result:
        """Waits for a free slot, and has the item done once: never again, whatever happens to the
        worker.

        `listen` gets the worker's notes in the caller's process. If it raises, the work goes no
        further.
        """


async def unheard(note: object) -> None:
    pass
