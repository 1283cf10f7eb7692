"""The stored tasklets."""

from __future__ import annotations

import heapq
import math
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Mapping

from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin
from trodden.store import ids
from trodden.store.database import Store
from trodden.store.terms import index_terms, terms_of
from trodden.text.templates import name_for

CAP_SETTING = "TRODDEN_LIBRARY_CAP"
CAP = 10_000
MAX_WORDINGS = 20
_DRAFT = "--draft"
_POSTINGS = 200  # read for one term, so that a look-up costs the same in a library of any size
_USE_S = 7 * 86_400  # in eviction, each use counts as a week less of age, up to a year


class Library:
    def __init__(self, store: Store, changed: Callable[[str], None] = lambda _: None) -> None:
        """`changed` is told the id of each tasklet that has been stored or removed."""
        self._store, self._changed = store, changed

    def add(self, *tasklets: Tasklet, names: Mapping[str, str] | None = None) -> list[Tasklet]:
        """Stores all or none, and returns them as they are stored.

        A tasklet with other steps than the stored one of its id becomes that one's next revision.
        `names` has, by id, what a tasklet is to be called if it is new.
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
            now, stored = time.time(), []
            for tasklet in tasklets:
                id = ids.id_for(db, tasklet.id, (names or {}).get(tasklet.id))
                stored.append(_after_earlier(db, tasklet.but(id=id)))
                _put(db, stored[-1], now)
                ids.add_alias(db, tasklet.id, id)
            (excess,) = db.execute("SELECT count(*) - ? FROM tasklets", (int(cap),)).fetchone()
            if excess > 0:
                db.execute(
                    "DELETE FROM tasklets WHERE id IN (SELECT id FROM tasklets WHERE NOT"
                    " pinned AND used != ? AND id NOT IN (SELECT tasklet FROM plans)"
                    " AND id NOT IN (SELECT tasklet FROM library_files)"
                    " ORDER BY used + min(uses, 52) * ? LIMIT ?)",
                    (now, _USE_S, excess),
                )
        for tasklet in stored:
            self._changed(tasklet.id)
        return stored

    def add_learned(self, tasklet: Tasklet) -> Tasklet:
        """A new one is named after its sentence."""
        return self.add(tasklet, names={tasklet.id: name_for(tasklet.sentence)})[0]

    def add_draft(self, draft: Tasklet) -> Tasklet:
        """It takes the place of no tasklet that has been carried out."""
        stored = self.find(draft.id)
        if stored and not stored.draft:
            return self.add(draft.but(id=stored.id + _DRAFT))[0]
        return self.add_learned(draft)

    def add_proved(self, tasklet: Tasklet) -> Tasklet:
        """A draft that was carried out becomes the next revision of the one it stood beside."""
        proved = self.add_learned(tasklet.but(id=tasklet.id.removesuffix(_DRAFT)))
        with self._store.transaction() as db:
            update = "UPDATE tasklets SET used = ?, uses = uses + 1 WHERE id = ?"
            db.execute(update, (time.time(), proved.id))
            if tasklet.id.endswith(_DRAFT):
                db.execute("DELETE FROM tasklets WHERE id = ?", (tasklet.id,))
        return proved

    def revise(self, tasklet: Tasklet, alias: str) -> Tasklet:
        """Stores it as its author wrote it, without the pin and the wordings of the one before.

        `alias` is the id under which its sentence would be learned.
        """
        with self._store.transaction() as db:
            db.execute("DELETE FROM aliases WHERE alias = ?", (tasklet.id,))
            tasklet = tasklet.but(revision=_after_earlier(db, tasklet).revision)
            _put(db, tasklet, time.time())
            ids.add_alias(db, alias, tasklet.id)
        self._changed(tasklet.id)
        return tasklet

    def rename(self, id: str, new: str) -> Tasklet:
        """The old id goes on working, until another tasklet is given it."""
        old = self.get(id)
        if not ids.is_valid(new) or new.endswith(_DRAFT):
            raise InputError(f"An id has 1 to 70 letters, digits, - and _, and {new!r} is not one.")
        with self._store.transaction() as db:
            if ids.is_stored(db, new):
                raise InputError(f"There is a tasklet {new} already.")
            _put(db, renamed := old.but(id=new), time.time())
            ids.move(db, old.id, new)
        self._changed(new)
        self._changed(old.id)
        return renamed

    def id_of(self, id: str) -> str:
        """The id that a tasklet has now, given any that it has had."""
        with self._store.transaction() as db:
            return ids.resolved(db, id)

    def find(self, id: str) -> Tasklet | None:
        found = self._select("SELECT id, body FROM tasklets WHERE id = ?", self.id_of(id))
        return next(iter(found), None)

    def mentioning(self, text: str) -> list[Tasklet]:
        return self._select("SELECT id, body FROM tasklets WHERE instr(body, ?)", text)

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
        query = "SELECT tasklet, body FROM revisions WHERE tasklet = ? AND revision = ?"
        if older := self._select(query, found.id, revision):
            return older[0].but(id=found.id)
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
            best = heapq.nlargest(count, scores, key=scores.__getitem__)
            chosen = list(dict.fromkeys([*best, *(id for (id,) in recent)]))[:count]
        found = self._select(
            f"SELECT id, body FROM tasklets WHERE id IN ({', '.join('?' * len(chosen))})", *chosen
        )
        return sorted(found, key=lambda tasklet: chosen.index(tasklet.id))

    def _select(self, query: str, *values: object) -> list[Tasklet]:
        with self._store.transaction() as db:
            rows = db.execute(query, values).fetchall()
        return [Tasklet.loads(body, f"The stored tasklet {id}") for id, body in rows]

    def pin(self, id: str, pinned: bool) -> None:
        tasklet = self.get(id).but(pinned=pinned)
        with self._store.transaction() as db:
            db.execute(
                "UPDATE tasklets SET pinned = ?, body = ? WHERE id = ?",
                (pinned, tasklet.dumps(), tasklet.id),
            )
        self._changed(tasklet.id)

    def forget(self, id: str) -> None:
        id = self.id_of(id)
        with self._store.transaction() as db:
            db.execute(
                "DELETE FROM fast_paths WHERE (sentence, url) IN (SELECT"
                " json_extract(body, '$.sentence'), json_extract(body, '$.url')"
                " FROM tasklets WHERE id = ?)",
                (id,),
            )
            if not db.execute("DELETE FROM tasklets WHERE id = ?", (id,)).rowcount:
                raise InputError(f"There is no tasklet {id!r} in {self._store.home}.")
            db.execute("DELETE FROM plans WHERE tasklet = ?", (id,))
        self._changed(id)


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
