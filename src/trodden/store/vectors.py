"""The embeddings of tasklets and of the map's states, each under a digest of its text."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping

from trodden.store.database import Store
from trodden.text.embeddings import REVISION

MAX_VECTORS = 50_000


class Vectors:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, texts: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT vector FROM vectors WHERE digest = ?"
        with self._store.transaction() as db:
            rows = {text: db.execute(query, (_digest(text),)).fetchone() for text in texts}
        return {text: row[0] for text, row in rows.items() if row}

    def put(self, vectors: Mapping[str, bytes]) -> None:
        rows = [(_digest(text), vector) for text, vector in vectors.items()]
        with self._store.transaction() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
            db.execute(
                "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                (MAX_VECTORS,),
            )


def _digest(text: str) -> bytes:
    return hashlib.sha256(f"{REVISION}\n{text}".encode()).digest()
