"""Undoing what the log has."""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for, timeout_for, with_access
from trodden.core.errors import InputError
from trodden.core.outcome import Outcome
from trodden.core.urls import origin
from trodden.scheduler.run import Run
from trodden.store.database import Store
from trodden.store.journal import Journal, LoggedWrite
from trodden.store.ledger import batch_of


async def undo_async(
    entry: int | None = None, *, batch: str | Path | int | None = None, **options: Unpack[Options]
) -> Outcome:
    """Puts back the old values of an entry's run, by default the last, or of a batch.

    A batch is named by its file, or by the number that the log has for it.
    """
    store = Store(options.get("home"))
    if entry is not None and batch is not None:
        raise InputError("Give either an entry of the log or a batch.")
    entries = Journal(store).of_run(entry) if batch is None else _of_batch(store, batch)
    source = entries[-1].source
    if source is None:
        message = f"Entry {entries[-1].id} cannot be undone: {entries[-1].cannot_undo}."
        return Outcome(status="failed", message=message)
    defaults: Options = {"timeout": timeout_for(len(entries))}
    options = with_access(defaults | options, source.access)
    options["allow_origins"] = [*options["allow_origins"], *_forms_of(entries)]
    return await Run(store, settings_for(source.url, options)).undo(entries)


undo = blocking(undo_async)


def _of_batch(store: Store, batch: str | Path | int) -> list[LoggedWrite]:
    id = batch if isinstance(batch, int) else batch_of(store, str(Path(batch).resolve()))
    entries = [] if id is None else Journal(store).of_batch(id)
    if not entries:
        raise InputError(f"The log has no write of the batch {batch}.")
    return entries


def _forms_of(entries: list[LoggedWrite]) -> set[str]:
    """The sites on which they were written, of which a batch may have several."""
    edits = (entry.write.form_edit for entry in entries)
    return {origin(edit.url) for edit in edits if edit and edit.url}
