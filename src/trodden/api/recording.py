"""The call that makes a tasklet of what a person does, or of a Playwright script."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for
from trodden.core.errors import InputError
from trodden.core.outcome import Outcome
from trodden.store.database import Store
from trodden.text.task import checked_task

RECORDING_S = 900.0


async def record_async(
    url: str = "",
    task: str = "",
    *,
    finished: Callable[[], Awaitable[object]] | None = None,
    script: str | Path | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Opens a window, and makes a tasklet of what is done there. Its writes are real.

    That ends when the window is closed, `finished` returns or the timeout is reached. A `script`
    from `playwright codegen` is played in the place of a person, once that is approved.
    """
    from trodden.scheduler import recording
    from trodden.solvers.recorder.script import read_script

    task, store = task and checked_task(task), Store(options.get("home"))
    defaults: Options = {"timeout": RECORDING_S}
    if script is not None:
        calls = read_script(Path(script), url)
        settings = settings_for(calls.url, defaults | options)
        return await recording.record_script(store, settings, task, calls)
    if not url:
        raise InputError("A recording needs --url, or a --script that opens a page.")
    settings = replace(settings_for(url, defaults | options), headed=True)
    return await recording.record_person(store, settings, task, finished or asyncio.Event().wait)


record = blocking(record_async)
