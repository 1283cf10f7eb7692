"""What has been learned of replaying each program directly. It is a cache, and can be lost."""

from __future__ import annotations

from trodden.core.tasklet import Tasklet
from trodden.store.database import Store, digest_of


class FastPaths:
    """A tasklet is known by its sentence, so that a file has one too, and a renamed tasklet."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, tasklet: Tasklet, url: str) -> str | None:
        query = "SELECT body FROM fast_paths WHERE sentence = ? AND url = ? AND code = ?"
        with self._store.transaction() as db:
            row = db.execute(query, (tasklet.sentence, url, digest_of(tasklet.code))).fetchone()
        return str(row[0]) if row else None

    def put(self, tasklet: Tasklet, url: str, body: str) -> None:
        row = (tasklet.sentence, url, digest_of(tasklet.code), body)
        with self._store.transaction() as db:
            db.execute("INSERT OR REPLACE INTO fast_paths VALUES (?, ?, ?, ?)", row)
