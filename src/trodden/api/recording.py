"""The call that makes a tasklet of what a person does."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for
from trodden.core.outcome import Outcome
from trodden.scheduler.run import Run
from trodden.store.database import Store
from trodden.text.task import checked_task

RECORDING_S = 900.0


async def record_async(
    url: str,
    task: str = "",
    *,
    finished: Callable[[], Awaitable[object]] | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Opens a window, and makes a tasklet of what is done there until it is closed or `finished`
    returns. Its writes are real.
    """
    task = task and checked_task(task)
    defaults: Options = {"timeout": RECORDING_S}
    run = Run(Store(options.get("home")), settings_for(url, defaults | options | {"headed": True}))
    return await run.record(task, finished or asyncio.Event().wait)


record = blocking(record_async)
