"""A model's answers to small questions, kept so that each is paid for once.

Questions are kept only as digests.
"""

from __future__ import annotations

import time

from trodden.core.protocols import LanguageModel, Shape
from trodden.store.database import Store, digest_of

MAX_ANSWERS = 10_000


class Answers:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def ask(
        self, model: LanguageModel, shape: type[Shape], instructions: str, prompt: str
    ) -> Shape:
        question = "\n".join([model.name, *shape.model_fields, instructions, prompt])
        if (known := self._get(question)) is not None:
            return shape.model_validate_json(known)
        answer = await model.ask(shape, instructions, prompt)
        self._put(question, answer.model_dump_json())
        return answer

    def _get(self, question: str) -> str | None:
        with self._store.transaction() as db:
            row = db.execute(
                "SELECT answer FROM advice WHERE question = ?", (digest_of(question),)
            ).fetchone()
        return str(row[0]) if row else None

    def _put(self, question: str, answer: str) -> None:
        with self._store.transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO advice VALUES (?, ?, ?)",
                (digest_of(question), answer, time.time()),
            )
            db.execute(
                "DELETE FROM advice WHERE rowid <= (SELECT max(rowid) FROM advice) - ?",
                (MAX_ANSWERS,),
            )
