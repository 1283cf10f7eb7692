"""One site's raw graph in the store: the pages seen, and the actions between them."""

from __future__ import annotations

import time
import zlib
from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from trodden.core.errors import InputError
from trodden.core.graph import Edge, Outline
from trodden.core.page import Snapshot
from trodden.core.urls import origin
from trodden.store.database import Store, digest_of
from trodden.store.structure import outline_without_data, skeleton_of

MAX_PAGES = 1000  # a site; those seen longest ago go first
MAX_FAILURES = 2  # in a row, after which an edge is dropped
MAX_AGE_S = 90 * 86_400


class Graph:
    def __init__(self, store: Store, url: str) -> None:
        self._store, self.origin = store, origin(url)

    def add(
        self,
        pages: Mapping[str, tuple[Outline, Snapshot]],
        edges: Iterable[Edge],
        failed: Iterable[Edge],
    ) -> None:
        """Only the pages' structure and labels are kept."""
        now, edges = time.time(), list(edges)
        listed = {edge.target for edge in edges if edge.listed}
        rows = [
            (
                self.origin,
                key,
                now,
                outline_without_data(outline, page, key in listed).model_dump_json(),
                zlib.compress(skeleton_of(page).model_dump_json(exclude_defaults=True).encode(), 1),
            )
            for key, (outline, page) in pages.items()
        ]
        with self._store.transaction() as db:
            db.executemany("INSERT OR REPLACE INTO pages VALUES (?, ?, ?, ?, ?)", rows)
            db.executemany(
                "INSERT OR REPLACE INTO edges VALUES (?, ?, ?, ?, ?, ?, ?, 0)",
                [
                    (
                        self.origin,
                        each.source,
                        str(each.action),
                        each.link,
                        each.target,
                        each.model_dump_json(exclude_defaults=True),
                        now,
                    )
                    for each in edges
                ],
            )
            db.executemany(
                "UPDATE edges SET failures = failures + 1"
                " WHERE origin = ? AND ((source = ? AND action = ?) OR link = nullif(?, ''))",
                [(self.origin, each.source, str(each.action), each.link) for each in failed],
            )
            limits = {
                "origin": self.origin,
                "failures": MAX_FAILURES,
                "old": now - MAX_AGE_S,
                "most": MAX_PAGES,
            }
            db.execute(
                "DELETE FROM edges WHERE origin = :origin AND (failures >= :failures OR seen < :old"
                " OR (source != '' AND source NOT IN (SELECT key FROM pages WHERE origin ="
                " :origin)))",
                limits,
            )
            db.execute(
                "DELETE FROM pages WHERE origin = :origin AND key NOT IN (SELECT key FROM"
                " pages WHERE origin = :origin"
                " AND key IN (SELECT target FROM edges WHERE origin = :origin) ORDER BY seen"
                " DESC LIMIT :most)",
                limits,
            )

    def skeleton(self, key: str) -> Snapshot | None:
        """None also for one that cannot be read: the site itself is the original."""
        with self._store.transaction() as db:
            row = db.execute(
                "SELECT snapshot FROM pages WHERE origin = ? AND key = ?", (self.origin, key)
            ).fetchone()
        try:
            return Snapshot.model_validate_json(zlib.decompress(row[0])) if row else None
        except (zlib.error, ValidationError):
            return None

    def outlines(self) -> dict[str, Outline]:
        with self._store.transaction() as db:
            rows = db.execute(
                "SELECT key, outline FROM pages WHERE origin = ?", (self.origin,)
            ).fetchall()
        try:
            return {key: Outline.model_validate_json(outline) for key, outline in rows}
        except ValidationError:
            raise self._damaged() from None

    def edges(self, newer_than: float = 0) -> list[Edge]:
        """Those that worked the last time."""
        with self._store.transaction() as db:
            query = (
                "SELECT body FROM edges WHERE origin = ? AND NOT failures AND seen > ? ORDER BY"
                " rowid"
            )
            rows = db.execute(query, (self.origin, newer_than)).fetchall()
        try:
            return [Edge.model_validate_json(body) for (body,) in rows]
        except ValidationError:
            raise self._damaged() from None

    def descriptions(self, facts: Iterable[str]) -> dict[str, str]:
        """What a model has written for each of these facts, where it has."""
        with self._store.transaction() as db:
            query = "SELECT digest, text FROM descriptions WHERE origin = ?"
            texts = dict(db.execute(query, (self.origin,)).fetchall())
        digests = {fact: digest_of(fact) for fact in facts}
        return {fact: texts[digest] for fact, digest in digests.items() if digest in texts}

    def describe(self, descriptions: Mapping[str, str]) -> None:
        rows = [(self.origin, digest_of(fact), text) for fact, text in descriptions.items()]
        with self._store.transaction() as db:
            db.executemany("INSERT OR REPLACE INTO descriptions VALUES (?, ?, ?)", rows)

    def is_worth_asking(self) -> bool:
        """Whether it has more than a start page and the one after."""
        with self._store.transaction() as db:
            return (
                len(
                    db.execute(
                        "SELECT 1 FROM pages WHERE origin = ? LIMIT 3", (self.origin,)
                    ).fetchall()
                )
                == 3
            )

    def forget(self) -> None:
        with self._store.transaction() as db:
            db.execute("PRAGMA secure_delete = ON")
            for table in ("pages", "edges", "descriptions", "notes"):
                db.execute(f"DELETE FROM {table} WHERE origin = ?", (self.origin,))

    def _damaged(self) -> InputError:
        return InputError(
            f"The map of {self.origin} in {self._store.path} is damaged: `trodden map"
            " --forget` removes it."
        )


def mapped_origins(store: Store) -> list[str]:
    with store.transaction() as db:
        query = "SELECT origin FROM pages UNION SELECT origin FROM notes ORDER BY origin"
        return [name for (name,) in db.execute(query)]
