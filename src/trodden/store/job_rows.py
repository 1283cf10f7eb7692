"""The rows of a sheet that was uploaded to the service, each with its result and no secret."""

from __future__ import annotations

from collections.abc import Iterable

from trodden.core.frozen import Frozen
from trodden.core.outcome import RowResult
from trodden.store.database import Store


class JobRows:
    def __init__(self, store: Store, job: str) -> None:
        self._store, self._job = store, job

    def update(self, results: Iterable[RowResult]) -> None:
        rows = [(result.status, dumped(result), self._job, result.row) for result in results]
        with self._store.transaction() as db:
            query = "UPDATE job_rows SET status = ?, result = ? WHERE job = ? AND number = ?"
            db.executemany(query, rows)

    def results(self, status: str | None = None, most: int = -1, skip: int = 0) -> list[RowResult]:
        query = (
            "SELECT result FROM job_rows WHERE job = ? AND status = coalesce(?, status)"
            " ORDER BY number LIMIT ? OFFSET ?"
        )
        with self._store.transaction() as db:
            rows = db.execute(query, (self._job, status, most, skip)).fetchall()
        return [RowResult.model_validate_json(result) for (result,) in rows]

    def bodies(self) -> list[str]:
        """Each row as it was read from the sheet, in JSON."""
        query = "SELECT body FROM job_rows WHERE job = ? ORDER BY number"
        with self._store.transaction() as db:
            return [body for (body,) in db.execute(query, (self._job,))]


def dumped(model: Frozen) -> str:
    return model.model_dump_json(exclude_defaults=True)
