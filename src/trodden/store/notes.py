"""What solvers have found out about a site, for the next one."""

from __future__ import annotations

from trodden.core.urls import origin
from trodden.store.database import Store

MAX_NOTES, MAX_LENGTH = 12, 400


class Notes:
    def __init__(self, store: Store, url: str) -> None:
        self._store, self._origin = store, origin(url)

    def all(self) -> list[str]:
        with self._store.transaction() as db:
            query = "SELECT text FROM notes WHERE origin = ? ORDER BY rowid"
            return [text for (text,) in db.execute(query, (self._origin,))]

    def add(self, note: str) -> None:
        """The oldest makes room for it."""
        text = " ".join(note.split())[:MAX_LENGTH]
        with self._store.transaction() as db:
            db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (self._origin, text))
            db.execute(
                "DELETE FROM notes WHERE rowid IN"
                " (SELECT rowid FROM notes WHERE origin = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                (self._origin, MAX_NOTES),
            )
