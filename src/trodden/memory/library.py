"""The stored tasklets, and the plans that wait for approval."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping

from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin
from trodden.core.writes import Write
from trodden.memory.store import Store


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, tasklet: Tasklet) -> None:
        with self._store.transaction() as db:
            db.execute(
                "INSERT INTO tasklets (id, origin, body, created, used) VALUES (:id, :origin, :body, :now, :now)"
                " ON CONFLICT (id) DO UPDATE SET origin = :origin, body = :body, used = :now",
                {"id": tasklet.id, "origin": origin(tasklet.url), "body": tasklet.dumps(), "now": time.time()},
            )

    def get(self, id: str) -> Tasklet:
        if found := self._select("WHERE id = ?", id):
            return found[0]
        raise InputError(f"There is no tasklet {id!r} in {self._store.home}: `trodden list` shows those that there are.")

    def all(self) -> list[Tasklet]:
        return self._select("")

    def for_site(self, url: str) -> list[Tasklet]:
        return self._select("WHERE origin = ?", origin(url))

    def _select(self, where: str, *values: str) -> list[Tasklet]:
        with self._store.transaction() as db:
            rows = db.execute(f"SELECT id, body FROM tasklets {where} ORDER BY used DESC", values).fetchall()
        return [Tasklet.loads(body, f"The stored tasklet {id}") for id, body in rows]

    def forget(self, id: str) -> None:
        with self._store.transaction() as db:
            if not db.execute("DELETE FROM tasklets WHERE id = ?", (id,)).rowcount:
                raise InputError(f"There is no tasklet {id!r} in {self._store.home}.")

    def note_success(self, id: str) -> None:
        with self._store.transaction() as db:
            db.execute("UPDATE tasklets SET used = ?, uses = uses + 1 WHERE id = ?", (time.time(), id))
            db.execute("DELETE FROM plans WHERE tasklet = ?", (id,))

    def hold_plan(self, id: str, arguments: Mapping[str, str], write: Write) -> None:
        """Keeps what was shown, so that a later approval is for these very values."""
        with self._store.transaction() as db:
            row = (json.dumps(dict(arguments)), write.model_dump_json(), id)
            db.execute("INSERT OR REPLACE INTO plans SELECT id, ?, ? FROM tasklets WHERE id = ?", row)

    def held_plan(self, id: str) -> tuple[dict[str, str], Write] | None:
        with self._store.transaction() as db:
            row = db.execute("SELECT arguments, write FROM plans WHERE tasklet = ?", (id,)).fetchone()
        return (json.loads(row[0]), Write.model_validate_json(row[1])) if row else None
