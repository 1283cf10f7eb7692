"""The log of every write that was sent, with the old values."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime

from pydantic import Field

from trodden.core.edits import FormEdit
from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.rules import Rules
from trodden.core.site import Access
from trodden.core.writes import Write
from trodden.store.database import Store
from trodden.store.unsettled import Unsettled, get_unsettled, put_unsettled


class Source(Frozen):
    """The run that sent a write, and how it reached its site."""

    run: str
    url: str
    access: Access = Access()
    rules: Rules = Rules()
    batch: int | None = None
    row: str = ""  # its key in the batch
    undoes: tuple[int, ...] = ()  # entries of the log


class LoggedWrite(Frozen):
    time: datetime
    task: str
    write: Write
    id: int
    run: str | None  # None where an older trodden logged it
    batch: int | None
    undone: bool
    cannot_undo: str  # the reason, or nothing
    source: Source | None = Field(default=None, exclude=True, repr=False)


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self, task: str, write: Write, source: Source | None) -> int:
        """On disk before the request leaves.

        An entry that stays `sent` is a write whose fate is unknown.
        """
        with self._store.transaction() as db:
            return begin_entry(db, task, write, source)

    def turn(self, key: str) -> AbstractAsyncContextManager[object]:
        """Runs with one key take turns, across processes, so the later one sees what was made."""
        from filelock import AsyncFileLock

        return AsyncFileLock(self._store.home / "locks" / f"run-{key[:3]}")

    def note_unsettled(self, key: str, run: Unsettled | None) -> None:
        """None once the fate of its writes is known."""
        with self._store.transaction() as db:
            put_unsettled(db, key, run)

    def unsettled(self, key: str) -> Unsettled | None:
        with self._store.transaction() as db:
            return get_unsettled(db, key)

    def settle(self, entry: int, write: Write | None) -> None:
        with self._store.transaction() as db:
            settle_entry(db, entry, write)

    def entries(self, most: int = -1, skip: int = 0, search: str = "") -> list[LoggedWrite]:
        """The oldest first. `most` and `skip` count from the newest."""
        return self._select("instr(lower(task || body), lower(?))", search, most, skip)

    def of_run(self, entry: int | None) -> list[LoggedWrite]:
        """An entry, by default the last, with the others of its run."""
        found = self._select("id = coalesce(?, id)", entry, most=1)
        if not found:
            missing = "is empty" if entry is None else f"has no entry {entry}"
            raise InputError(f"The log {missing}: `trodden log` lists what was sent.")
        return self._select("json_extract(source, '$.run') = ?", found[0].run) or found

    def of_batch(self, batch: int) -> list[LoggedWrite]:
        return self._select("json_extract(source, '$.batch') = ?", batch)

    def of_runs_from(self, prefix: str) -> list[LoggedWrite]:
        """Of the runs whose ids begin so, as those of one call's rows do."""
        return self._select("instr(json_extract(source, '$.run'), ?) = 1", prefix)

    def with_ids(self, ids: Sequence[int]) -> list[LoggedWrite]:
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def undos_sent(self) -> set[int]:
        """The entries for which an undo has sent something, proved or not."""
        query = "SELECT DISTINCT value FROM writes, json_each(source, '$.undoes')"
        with self._store.transaction() as db:
            return {entry for (entry,) in db.execute(query)}

    def mark_undone(self, entries: Sequence[int]) -> None:
        """A batch no longer takes their rows for done."""
        given = [(entry,) for entry in entries]
        with self._store.transaction() as db:
            db.executemany("UPDATE writes SET undone = 1 WHERE id = ?", given)
            db.executemany(
                "DELETE FROM batch_rows WHERE (batch, key) IN"
                " (SELECT json_extract(source, '$.batch'), json_extract(source, '$.row')"
                " FROM writes WHERE id = ?)",
                given,
            )

    def _select(self, test: str, value: object, most: int = -1, skip: int = 0) -> list[LoggedWrite]:
        query = (
            f"SELECT id, time, task, body, source, edit, undone FROM writes WHERE {test}"
            " ORDER BY id DESC LIMIT ? OFFSET ?"
        )
        with self._store.transaction() as db:
            rows = db.execute(query, (value, most, skip)).fetchall()
        return [_logged(*row) for row in reversed(rows)]


def _logged(
    id: int, at: float, task: str, body: str, sent_by: str | None, edit: str | None, undone: int
) -> LoggedWrite:
    form_edit = FormEdit.model_validate_json(edit) if edit else None
    write = Write.model_validate_json(body).but(form_edit=form_edit)
    source = Source.model_validate_json(sent_by) if sent_by else None
    return LoggedWrite(
        time=datetime.fromtimestamp(at, UTC),
        task=task,
        write=write,
        id=id,
        run=source and source.run,
        batch=source and source.batch,
        undone=bool(undone),
        cannot_undo="it has been undone" if undone else _obstacle(write),
        source=source,
    )


def _obstacle(write: Write) -> str:
    if write.state == "rejected":
        return "the site rejected it"
    if not write.changes:
        return "it changed no field, so no old value is known"
    return write.form_edit.obstacle if write.form_edit else "the log does not have its form"


def begin_entry(db: sqlite3.Connection, task: str, write: Write, source: Source | None) -> int:
    added = db.execute(
        "INSERT INTO writes (time, task, body, source, edit) VALUES (?, ?, ?, ?, ?)",
        (time.time(), task, write.model_dump_json(), _json(source), _json(write.form_edit)),
    )
    return added.lastrowid or 0


def settle_entry(db: sqlite3.Connection, entry: int, write: Write | None) -> None:
    """None for a write that is known not to have left."""
    if write:
        query = "UPDATE writes SET body = ?, edit = coalesce(?, edit) WHERE id = ?"
        db.execute(query, (write.model_dump_json(), _json(write.form_edit), entry))
    else:
        db.execute("DELETE FROM writes WHERE id = ?", (entry,))


def _json(data: Frozen | None) -> str | None:
    return data.model_dump_json(exclude_defaults=True) if data else None
