"""The library as a person browses it: searched by words, with each tasklet's use and revisions."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import NamedTuple

from trodden.core.tasklet import Tasklet
from trodden.store.database import Store
from trodden.store.searching import define_search


class Use(NamedTuple):
    successes: int  # runs that ended `done`, from any front
    created: datetime
    used: datetime


class Catalog:
    def __init__(self, store: Store) -> None:
        self._store = store

    def search(self, words: str, most: int, skip: int) -> list[Tasklet]:
        """Those with every word in their id, site, sentence or summary, the last used first."""
        query = (
            "SELECT id, body FROM tasklets WHERE is_found(printf('%s %s %s %s', id, origin,"
            " json_extract(body, '$.sentence'), json_extract(body, '$.summary')))"
            " ORDER BY used DESC LIMIT ? OFFSET ?"
        )
        with self._store.transaction() as db:
            define_search(db, words)
            rows = db.execute(query, (most, skip)).fetchall()
        return [Tasklet.loads(body, f"The stored tasklet {id}") for id, body in rows]

    def use_of(self, id: str) -> Use | None:
        query = "SELECT uses, created, used FROM tasklets WHERE id = ?"
        with self._store.transaction() as db:
            row = db.execute(query, (id,)).fetchone()
        if row is None:
            return None
        uses, created, used = row
        return Use(uses, datetime.fromtimestamp(created, UTC), datetime.fromtimestamp(used, UTC))

    def earlier_revisions(self, id: str, most: int) -> list[Tasklet]:
        """The newest first."""
        query = "SELECT body FROM revisions WHERE tasklet = ? ORDER BY revision DESC LIMIT ?"
        with self._store.transaction() as db:
            rows = db.execute(query, (id, most)).fetchall()
        return [Tasklet.loads(body, f"A revision of {id}") for (body,) in rows]
