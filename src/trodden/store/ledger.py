"""What became of each row of a batch. A row is `unknown` on disk before its write can leave."""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from pydantic import ValidationError

from trodden.core.errors import InputError
from trodden.core.outcome import RowResult
from trodden.store.database import Store
from trodden.store.journal import Source, begin_entry, settle_entry
from trodden.store.unsettled import Unsettled, get_unsettled, put_unsettled


class Ledger:
    def __init__(self, store: Store, tasklet: str, source: str, digest: str) -> None:
        """A batch is known again by its rows, as files get moved, or else by its file's place, as
        rows get mended.
        """
        self._store, self._names = store, [(tasklet, digest), (tasklet, source)]
        self.source: Source | None = None  # what the log says of each row's run
        self._call = secrets.token_hex(4)
        with store.transaction() as db:
            query = "SELECT batch FROM batch_names WHERE tasklet = ? AND name = ?"
            known = [id for name in self._names for (id,) in db.execute(query, name)]
            self.id: int = (
                known[0]
                if known
                else db.execute("INSERT INTO batches DEFAULT VALUES").lastrowid or 0
            )
            db.executemany(
                "INSERT OR REPLACE INTO batch_names VALUES (?, ?, ?)",
                [(*name, self.id) for name in self._names],
            )

    @property
    def interrupted(self) -> bool:
        with self._store.transaction() as db:
            return bool(
                db.execute("SELECT interrupted FROM batches WHERE id = ?", (self.id,)).fetchone()[0]
            )

    @contextmanager
    def running(self, afresh: bool) -> Iterator[None]:
        with self._store.transaction() as db:
            db.execute("UPDATE batches SET interrupted = 1 WHERE id = ?", (self.id,))
            if afresh:
                db.execute("DELETE FROM batch_rows WHERE batch = ?", (self.id,))
        yield
        with self._store.transaction() as db:
            db.execute("UPDATE batches SET interrupted = 0 WHERE id = ?", (self.id,))

    def results(self) -> dict[str, RowResult]:
        with self._store.transaction() as db:
            rows = db.execute(
                "SELECT key, body FROM batch_rows WHERE batch = ?", (self.id,)
            ).fetchall()
        try:
            return {key: RowResult.model_validate_json(body) for key, body in rows}
        except ValidationError:
            raise InputError(
                f"The record of this batch in {self._store.path} is damaged, so no row was run."
            ) from None

    def rekey(self, keys: Mapping[str, str]) -> None:
        """Store 3 knew a row without its secret. The row that it then was keeps its record."""
        with self._store.transaction() as db:
            db.executemany(
                "UPDATE OR IGNORE batch_rows SET key = ? WHERE batch = ? AND key = ?",
                [(new, self.id, old) for old, new in keys.items()],
            )

    def forget(self, keys: Iterable[str]) -> None:
        with self._store.transaction() as db:
            query = "DELETE FROM batch_rows WHERE batch = ? AND key = ?"
            db.executemany(query, [(self.id, key) for key in keys])

    def intend(self, key: str, result: RowResult, before: str, entries: Sequence[int]) -> int:
        """Notes the row and logs its last write, both or neither.

        Returns the entry in the write log, which follows the row's earlier `entries`.
        """
        with self._store.transaction() as db:
            self._put(db, key, result)
            entry = begin_entry(db, result.task, result.writes[-1], self._source_of(key))
            writes = dict(zip([*entries, entry], result.writes, strict=True))
            put_unsettled(db, self._own(key), Unsettled(before=before, writes=writes))
            return entry

    def settle(
        self, key: str, result: RowResult, entries: Sequence[int] = (), flaw: str = ""
    ) -> None:
        """An entry for which the result has no write leaves the log."""
        with self._store.transaction() as db:
            self._put(db, key, result)
            for entry, write in zip_longest(entries, result.writes[: len(entries)]):
                settle_entry(db, entry, write)
            logged = dict(zip(entries, result.writes, strict=False))
            for write in result.writes[len(entries) :] if entries else ():
                if write.state != "held":  # a commit's further requests
                    logged[begin_entry(db, result.task, write, self._source_of(key))] = write
            earlier = get_unsettled(db, self._own(key))
            if result.status not in ("unknown", "partial"):
                put_unsettled(db, self._own(key), None)
            elif earlier and entries:
                put_unsettled(db, self._own(key), earlier.but(writes=logged, flaw=flaw))

    def unsettled(self, key: str) -> Unsettled | None:
        with self._store.transaction() as db:
            return get_unsettled(db, self._own(key))

    def _source_of(self, key: str) -> Source | None:
        if self.source is None:
            return None
        return self.source.but(run=f"{self.source.run or self._call}-{key}", batch=self.id, row=key)

    def _own(self, key: str) -> str:
        return f"batch {self.id} {key}"

    @property
    def previewed(self) -> str | None:
        """The digest of the rows that were last shown for approval, until they are run."""
        with self._store.transaction() as db:
            query = "SELECT previewed FROM batches WHERE id = ?"
            digest: str | None = db.execute(query, (self.id,)).fetchone()[0]
        return digest

    def note_preview(self, digest: str | None) -> None:
        with self._store.transaction() as db:
            db.execute("UPDATE batches SET previewed = ? WHERE id = ?", (digest, self.id))

    def _put(self, db: sqlite3.Connection, key: str, result: RowResult) -> None:
        body = result.model_dump_json(exclude_defaults=True)
        db.execute("INSERT OR REPLACE INTO batch_rows VALUES (?, ?, ?)", (self.id, key, body))


def batch_of(store: Store, source: str) -> int | None:
    """The batch of a file that has written last."""
    query = (
        "SELECT batch FROM batch_names JOIN writes ON json_extract(source, '$.batch') = batch"
        " WHERE name = ? ORDER BY writes.id DESC LIMIT 1"
    )
    with store.transaction() as db:
        row = db.execute(query, (source,)).fetchone()
    return int(row[0]) if row else None
