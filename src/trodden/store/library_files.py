"""What each file of the library's folder was when it was last read or written."""

from __future__ import annotations

from typing import NamedTuple

from trodden.store.database import Store


class KnownFile(NamedTuple):
    path: str
    tasklet: str
    stamp: str  # its time and size
    digest: str  # of the text that the library would then have written for it


class LibraryFiles:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self) -> dict[str, KnownFile]:
        """By tasklet."""
        with self._store.transaction() as db:
            rows = db.execute("SELECT * FROM library_files").fetchall()
        return {file.tasklet: file for file in map(KnownFile._make, rows)}

    def put(self, file: KnownFile) -> None:
        with self._store.transaction() as db:
            db.execute("INSERT OR REPLACE INTO library_files VALUES (?, ?, ?, ?)", file)

    def forget(self, tasklet: str | None = None) -> None:
        """One tasklet's, or all."""
        with self._store.transaction() as db:
            query = "DELETE FROM library_files WHERE tasklet = coalesce(?, tasklet)"
            db.execute(query, (tasklet,))
