"""Stores a changed program as a tasklet's next revision, once it has been tried."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for
from trodden.compiler.files import as_revision
from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.core.urls import is_app
from trodden.runtime.program import tasklet_of
from trodden.runtime.type_check import type_errors
from trodden.scheduler import checking
from trodden.scheduler.library import open_library
from trodden.solvers.arguments import rehearsal_arguments
from trodden.store.database import Store
from trodden.store.plans import Plans


async def edit_async(
    tasklet: str,
    code: str,
    values: Mapping[str, str] | None = None,
    **options: Unpack[Options],
) -> Tasklet:
    """Raises `InputError`, and stores nothing, unless the types are right and a rehearsal holds.

    The rehearsal has the learned values, or those given, and changes nothing. A desktop program's
    tasklet has none.
    """
    store = Store(options.get("home"))
    library = open_library(store)
    old, written = with_program(library.get(tasklet)), tasklet_of(code, "The program")
    if errors := await asyncio.to_thread(type_errors, code):
        raise InputError("\n".join(["The program's types are wrong.", *errors]))
    new = as_revision(written, old)
    if not is_app(new.url):
        arguments = rehearsal_arguments(new, values or {})
        checked = await checking.check(store, settings_for(new.url, options), new, arguments)
        if checked.state != "ok":
            raise InputError(f"The program's rehearsal has failed. {checked.message}")
    stored = library.revise(new, alias=written.id)
    for waiting in Plans(store).waiting(old.id):  # they show what the old program would do
        Plans(store).discard(waiting.plan.id)
    return stored


edit = blocking(edit_async)
