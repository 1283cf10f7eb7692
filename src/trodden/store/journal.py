"""The log of every write that was sent, with the old values."""

from __future__ import annotations

import sqlite3
import time
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime

from trodden.core.frozen import Frozen
from trodden.core.writes import Write
from trodden.store.database import Store


class LoggedWrite(Frozen):
    time: datetime
    task: str
    write: Write


class Unsettled(Frozen):
    """A run that has sent writes and has not proved them."""

    before: str  # what the tasklet's `before` returned, as a Python expression
    writes: dict[int, Write]  # by entry in the log
    flaw: str = ""  # how the save went wrong, although its check was true


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self, task: str, write: Write) -> int:
        """On disk before the request leaves.

        An entry that stays `sent` is a write whose fate is unknown.
        """
        with self._store.transaction() as db:
            return begin_entry(db, task, write)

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

    def entries(self, most: int = -1, skip: int = 0) -> list[LoggedWrite]:
        """The oldest first. `most` and `skip` count from the newest."""
        with self._store.transaction() as db:
            rows = db.execute(
                "SELECT time, task, body FROM writes ORDER BY id DESC LIMIT ? OFFSET ?",
                (most, skip),
            ).fetchall()
        return [
            LoggedWrite(
                time=datetime.fromtimestamp(at, UTC),
                task=task,
                write=Write.model_validate_json(body),
            )
            for at, task, body in reversed(rows)
        ]


def begin_entry(db: sqlite3.Connection, task: str, write: Write) -> int:
    added = db.execute(
        "INSERT INTO writes (time, task, body) VALUES (?, ?, ?)",
        (time.time(), task, write.model_dump_json()),
    )
    return added.lastrowid or 0


def settle_entry(db: sqlite3.Connection, entry: int, write: Write | None) -> None:
    """None for a write that is known not to have left."""
    if write:
        db.execute("UPDATE writes SET body = ? WHERE id = ?", (write.model_dump_json(), entry))
    else:
        db.execute("DELETE FROM writes WHERE id = ?", (entry,))


def put_unsettled(db: sqlite3.Connection, key: str, run: Unsettled | None) -> None:
    db.execute("DELETE FROM unsettled WHERE key = ?", (key,))
    if run:
        db.execute("INSERT INTO unsettled VALUES (?, ?)", (key, run.model_dump_json()))


def get_unsettled(db: sqlite3.Connection, key: str) -> Unsettled | None:
    row = db.execute("SELECT body FROM unsettled WHERE key = ?", (key,)).fetchone()
    return Unsettled.model_validate_json(row[0]) if row else None
