"""Chooses between the local pool and Ray."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, aclosing

from trodden.pool.interface import Item, Pool, Result, Worker
from trodden.pool.joining import join
from trodden.pool.local import LocalPool


def open_pool(
    make: Callable[[], Worker[Item, Result]], slots: int, ray: str | None = None, share: int = 1
) -> AbstractAsyncContextManager[Pool[Item, Result]]:
    """At most `slots` items run at once. On the cluster at `ray`, each worker takes a CPU and up to `share` of them.

    There `make`, the items, the notes and the results are pickled, and no local file can be counted on.
    """
    if ray is None:
        return aclosing(LocalPool(make(), slots))
    join(ray)
    from trodden.pool.cluster import RayPool

    return aclosing(RayPool(make, slots, share))
