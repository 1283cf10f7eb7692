"""A time limit that also holds while the work computes, and gives the event loop no turn."""

from __future__ import annotations

import asyncio
import ctypes
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar

_GRACE_S = 1.0  # in which the event loop may end the work by itself


class _Limit:
    def __init__(self, timeout: asyncio.Timeout) -> None:
        self._timeout, self._loop = timeout, asyncio.get_running_loop()
        self._task, self._thread = asyncio.current_task(), threading.get_ident()

    def start(self, seconds: float) -> None:
        self._deadline = self._loop.time() + seconds
        self._timeout.reschedule(self._deadline)
        delay = min(seconds + _GRACE_S, threading.TIMEOUT_MAX)
        self._watchdog = threading.Timer(delay, self._interrupt)
        self._watchdog.daemon = True
        self._watchdog.start()

    def stop(self) -> float:
        """Returns the seconds that were left."""
        self._watchdog.cancel()
        if not self._timeout.expired():
            self._timeout.reschedule(None)
        return self._deadline - self._loop.time()

    def _interrupt(self) -> None:
        if not self._timeout.expired() and asyncio.current_task(self._loop) is self._task:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread), ctypes.py_object(TimeoutError)
            )


_CURRENT: ContextVar[_Limit] = ContextVar("limit")


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[None]:
    """As `asyncio.timeout`. If the loop is blocked then, `TimeoutError` is raised where it is."""
    async with asyncio.timeout(None) as timeout:
        limit = _Limit(timeout)
        token = _CURRENT.set(limit)
        limit.start(seconds)
        try:
            yield
        finally:
            limit.stop()
            _CURRENT.reset(token)


@contextmanager
def clock_stopped() -> Iterator[None]:
    """This time does not count towards the innermost `time_limit`."""
    limit = _CURRENT.get()
    left = limit.stop()
    try:
        yield
    finally:
        limit.start(left)
