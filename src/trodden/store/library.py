"""The stored tasklets."""

from __future__ import annotations

import heapq
import math
import os
import sqlite3
import time
from collections import defaultdict

from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin
from trodden.store.database import Store
from trodden.store.terms import index_terms, terms_of

CAP_SETTING = "TRODDEN_LIBRARY_CAP"
CAP = 10_000
MAX_WORDINGS = 20
_DRAFT = "--draft"
_POSTINGS = 200  # read for one term, so that a look-up costs the same in a library of any size
_USE_S = 7 * 86_400  # in eviction, each use counts as a week less of age, up to a year


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store

    def add(self, *tasklets: Tasklet) -> None:
        """All or none.

        A tasklet with other steps than the stored one of its id becomes that one's next revision.
        """
        cap = os.environ.get(CAP_SETTING, str(CAP))
        if not cap.isdecimal():
            raise InputError(f"{CAP_SETTING} must be a whole number, and is {cap!r}.")
        if len(tasklets) > max(int(cap), 1):
            raise InputError(
                f"{len(tasklets):,} tasklets are more than the library's cap of {cap}: raise"
                f" {CAP_SETTING}."
            )
        with self._store.transaction() as db:
            now = time.time()
            for tasklet in tasklets:
                _put(db, _after_earlier(db, tasklet), now)
            (excess,) = db.execute("SELECT count(*) - ? FROM tasklets", (int(cap),)).fetchone()
            if excess > 0:
                db.execute(
                    "DELETE FROM tasklets WHERE id IN (SELECT id FROM tasklets WHERE NOT"
                    " pinned AND used != ? AND id NOT IN (SELECT tasklet FROM plans)"
                    " ORDER BY used + min(uses, 52) * ? LIMIT ?)",
                    (now, _USE_S, excess),
                )

    def add_draft(self, draft: Tasklet) -> Tasklet:
        """It takes the place of no tasklet that has been carried out."""
        stored = self.find(draft.id)
        if stored and not stored.draft:
            draft = draft.but(id=draft.id + _DRAFT)
        self.add(draft)
        return draft

    def add_proved(self, tasklet: Tasklet) -> Tasklet:
        """A draft that was carried out becomes the next revision of the one it stood beside."""
        self.add(proved := tasklet.but(id=tasklet.id.removesuffix(_DRAFT)))
        with self._store.transaction() as db:
            update = "UPDATE tasklets SET used = ?, uses = uses + 1 WHERE id = ?"
            db.execute(update, (time.time(), proved.id))
            if proved.id != tasklet.id:
                db.execute("DELETE FROM tasklets WHERE id = ?", (tasklet.id,))
        return proved

    def find(self, id: str) -> Tasklet | None:
        return next(iter(self._select("SELECT id, body FROM tasklets WHERE id = ?", id)), None)

    def latest(self, id: str) -> Tasklet:
        """A draft that has been carried out since goes by another id."""
        return self.find(id) or self.get(id.removesuffix(_DRAFT))

    def get(self, id: str, revision: int | None = None) -> Tasklet:
        if (found := self.find(id)) is None:
            raise InputError(
                f"There is no tasklet {id!r} in {self._store.home}: `trodden list` shows"
                " those that there are."
            )
        if revision in (None, found.revision):
            return found
        if older := self._select(
            "SELECT tasklet, body FROM revisions WHERE tasklet = ? AND revision = ?", id, revision
        ):
            return older[0]
        raise InputError(
            f"The tasklet {id} has no revision {revision}; its latest is {found.revision}."
        )

    def all(self, most: int = -1, skip: int = 0) -> list[Tasklet]:
        return self._select(
            "SELECT id, body FROM tasklets ORDER BY used DESC LIMIT ? OFFSET ?", most, skip
        )

    def summaries(self, url: str | None = None) -> dict[str, str]:
        """Each proved tasklet's sentence and summary, by its id, the last used first."""
        query = (
            "SELECT id, json_extract(body, '$.sentence'), json_extract(body, '$.summary')"
            " FROM tasklets WHERE origin = coalesce(?, origin)"
            " AND json_extract(body, '$.draft') IS NULL"
            " AND json_extract(body, '$.outstanding') IS NULL ORDER BY used DESC"
        )
        with self._store.transaction() as db:
            rows = db.execute(query, (url and origin(url),)).fetchall()
        return {id: "\n".join(filter(None, texts)) for id, *texts in rows}

    def nearest(self, text: str, url: str, count: int = 12) -> list[Tasklet]:
        """The site's tasklets that share the rarest terms with the text; where those are few, the
        last used too.
        """
        scores: dict[str, float] = defaultdict(float)
        with self._store.transaction() as db:
            for term in sorted(terms_of(text)):
                query = "SELECT tasklet FROM terms WHERE origin = ? AND term = ? LIMIT ?"
                for (id,) in (rows := db.execute(query, (origin(url), term, _POSTINGS)).fetchall()):
                    scores[id] += math.log((_POSTINGS + 1) / len(rows))
            recent = db.execute(
                "SELECT id FROM tasklets WHERE origin = ? ORDER BY used DESC LIMIT ?",
                (origin(url), count),
            )
            ids = list(
                dict.fromkeys(
                    [
                        *heapq.nlargest(count, scores, key=scores.__getitem__),
                        *(id for (id,) in recent),
                    ]
                )
            )[:count]
        found = self._select(
            f"SELECT id, body FROM tasklets WHERE id IN ({', '.join('?' * len(ids))})", *ids
        )
        return sorted(found, key=lambda tasklet: ids.index(tasklet.id))

    def _select(self, query: str, *values: object) -> list[Tasklet]:
        with self._store.transaction() as db:
            rows = db.execute(query, values).fetchall()
        return [Tasklet.loads(body, f"The stored tasklet {id}") for id, body in rows]

    def pin(self, id: str, pinned: bool) -> None:
        tasklet = self.get(id).but(pinned=pinned)
        with self._store.transaction() as db:
            db.execute(
                "UPDATE tasklets SET pinned = ?, body = ? WHERE id = ?",
                (pinned, tasklet.dumps(), id),
            )

    def forget(self, id: str) -> None:
        with self._store.transaction() as db:
            if not db.execute("DELETE FROM tasklets WHERE id = ?", (id,)).rowcount:
                raise InputError(f"There is no tasklet {id!r} in {self._store.home}.")
            db.execute("DELETE FROM plans WHERE tasklet = ?", (id,))


def _after_earlier(db: sqlite3.Connection, tasklet: Tasklet) -> Tasklet:
    """Keeps the pin and the wordings of the stored one, and the stored one itself if its steps
    differ.
    """
    row = db.execute("SELECT body FROM tasklets WHERE id = ?", (tasklet.id,)).fetchone()
    if row is None:
        return tasklet
    old = Tasklet.loads(row[0], f"The stored tasklet {tasklet.id}")
    if revised := old.code != tasklet.code if old.code else old.stages != tasklet.stages:
        db.execute(
            "INSERT OR REPLACE INTO revisions VALUES (?, ?, ?)", (old.id, old.revision, row[0])
        )
    alike = {each.name for each in old.parameters} == {each.name for each in tasklet.parameters}
    wordings = tuple(dict.fromkeys((*old.wordings * alike, *tasklet.wordings)))[-MAX_WORDINGS:]
    return tasklet.but(
        revision=max(tasklet.revision, old.revision + revised),
        pinned=old.pinned or tasklet.pinned,
        wordings=wordings,
        summary=tasklet.summary or old.summary,
    )


def _put(db: sqlite3.Connection, tasklet: Tasklet, now: float) -> None:
    site = origin(tasklet.url)
    db.execute(
        "INSERT INTO tasklets (id, origin, body, pinned, created, used) VALUES (:id, :origin,"
        " :body, :pinned, :now, :now)"
        " ON CONFLICT (id) DO UPDATE SET origin = :origin, body = :body, pinned = :pinned,"
        " used = :now",
        {
            "id": tasklet.id,
            "origin": site,
            "body": tasklet.dumps(),
            "pinned": tasklet.pinned,
            "now": now,
        },
    )
    db.execute("DELETE FROM terms WHERE tasklet = ?", (tasklet.id,))
    db.executemany(
        "INSERT INTO terms VALUES (?, ?, ?)",
        [(site, term, tasklet.id) for term in index_terms(tasklet)],
    )
