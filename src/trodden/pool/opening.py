"""Chooses between the local pool and Ray."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

from trodden.pool.interface import Item, Pool, Result, Worker
from trodden.pool.joining import joined
from trodden.pool.local import LocalPool


@asynccontextmanager
async def open_pool(
    make: Callable[[], Worker[Item, Result]], slots: int, ray: str | None = None, share: int = 1
) -> AsyncIterator[Pool[Item, Result]]:
    """At most `slots` items run at once.

    On the cluster at `ray`, each worker takes a CPU and up to `share` of them.

    There `make`, the items, the notes and the results are pickled, and no local file can be counted
    on.
    """
    if ray is None:
        async with aclosing(LocalPool(make(), slots)) as local:
            yield local
        return
    with joined(ray):
        from trodden.pool.cluster import RayPool

        async with aclosing(RayPool(make, slots, share)) as remote:
            yield remote
