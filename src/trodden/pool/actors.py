"""Ray actors as trodden uses them: Ray places them, and is told never to restart one, nor to repeat
a call.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from trodden.core.errors import InputError, TroddenError
from trodden.pool.interface import LostError

CLOSING_S = 15


def start_actor(kind: type, *arguments: object) -> Any:
    actors: Any = ray.remote(kind)
    return actors.options(
        num_cpus=1, max_restarts=0, max_task_retries=0, scheduling_strategy="SPREAD"
    ).remote(*arguments)


@contextmanager
def own_errors() -> Iterator[None]:
    try:
        yield
    except RayTaskError as error:
        raise error.cause if isinstance(error.cause, TroddenError) else error from None
    except RayError as error:
        raise LostError(f"Its Ray worker was lost ({type(error).__name__}).") from None


class Actors:
    """A fixed number that work in step, so all must run at once."""

    def __init__(self, kind: type, count: int, *arguments: object) -> None:
        if count > (cpus := int(ray.cluster_resources().get("CPU", 0))):
            raise InputError(f"{count} workers need a CPU each, and the Ray cluster has {cpus}.")
        self._actors = [start_actor(kind, *arguments) for _ in range(count)]

    def each(self, call: Callable[[int, Any], Any]) -> list[Any]:
        with own_errors():
            return list(ray.get([call(at, actor) for at, actor in enumerate(self._actors)]))

    def close(self, call: Callable[[Any], Any]) -> None:
        if ray.is_initialized():
            ray.wait(
                [call(actor) for actor in self._actors],
                num_returns=len(self._actors),
                timeout=CLOSING_S,
            )
            for actor in self._actors:
                ray.kill(actor)
