"""A time limit that also holds while the work computes, and gives the event loop no turn."""

from __future__ import annotations

import asyncio
import ctypes
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_GRACE_S = 1.0  # in which the event loop may end the work by itself


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[None]:
    """As `asyncio.timeout`. If the loop is blocked then, `TimeoutError` is raised where it is."""
    loop, task, thread = asyncio.get_running_loop(), asyncio.current_task(), threading.get_ident()

    def interrupt() -> None:
        if not timeout.expired() and asyncio.current_task(loop) is task:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(TimeoutError)
            )

    watchdog = threading.Timer(min(seconds + _GRACE_S, threading.TIMEOUT_MAX), interrupt)
    watchdog.daemon = True
    async with asyncio.timeout(seconds) as timeout:
        watchdog.start()
        try:
            yield
        finally:
            watchdog.cancel()
