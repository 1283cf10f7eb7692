"""Chooses between the local pool and Ray."""

from __future__ import annotations

import sys
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, redirect_stdout

from trodden.pool.interface import Item, Pool, Result, Worker
from trodden.pool.joining import join
from trodden.pool.local import LocalPool


@asynccontextmanager
async def open_pool(
    make: Callable[[], Worker[Item, Result]], slots: int, ray: str | None = None, share: int = 1
) -> AsyncIterator[Pool[Item, Result]]:
    """At most `slots` items run at once. On the cluster at `ray`, each worker takes a CPU and up to `share` of them.

    There `make`, the items, the notes and the results are pickled, and no local file can be counted on.
    """
    if ray is None:
        async with aclosing(LocalPool(make(), slots)) as local:
            yield local
        return
    join(ray)
    from trodden.pool.cluster import RayPool

    with redirect_stdout(sys.stderr):  # Ray prints its warnings there, which would spoil `--json`
        async with aclosing(RayPool(make, slots, share)) as remote:
            yield remote
