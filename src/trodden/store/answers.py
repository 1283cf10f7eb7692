"""A model's answers to small questions, kept so that each is paid for once.

Questions are kept only as digests.
"""

from __future__ import annotations

import hashlib
import time

from trodden.store.database import Store

MAX_ANSWERS = 10_000


class Answers:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, question: str) -> str | None:
        with self._store.transaction() as db:
            row = db.execute(
                "SELECT answer FROM advice WHERE question = ?", (_digest(question),)
            ).fetchone()
        return str(row[0]) if row else None

    def put(self, question: str, answer: str) -> None:
        with self._store.transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO advice VALUES (?, ?, ?)",
                (_digest(question), answer, time.time()),
            )
            db.execute(
                "DELETE FROM advice WHERE rowid <= (SELECT max(rowid) FROM advice) - ?",
                (MAX_ANSWERS,),
            )


def _digest(question: str) -> str:
    return hashlib.sha256(question.encode()).hexdigest()
