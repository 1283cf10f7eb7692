"""The log of every write that was sent, with the old values."""

from __future__ import annotations

import sqlite3
import time
from datetime import UTC, datetime

from trodden.core.frozen import Frozen
from trodden.core.writes import Write
from trodden.store.database import Store


class LoggedWrite(Frozen):
    time: datetime
    task: str
    write: Write


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self, task: str, write: Write) -> int:
        """On disk before the request leaves. An entry that stays `sent` is a write whose fate is unknown."""
        with self._store.transaction() as db:
            return begin_entry(db, task, write)

    def settle(self, entry: int, write: Write) -> None:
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
