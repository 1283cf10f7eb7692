"""Takes the records' data out of the maps of a store that is older than version 5."""

from __future__ import annotations

import sqlite3
import zlib

from pydantic import ValidationError

from trodden.core.graph import Edge, Outline
from trodden.core.page import Snapshot
from trodden.store.structure import action_without_data, labels_of, outline_without_data


def scrub_maps(db: sqlite3.Connection) -> None:
    """A page or an edge that cannot be read is dropped, as it may hold anything."""
    for (origin,) in db.execute(
        "SELECT origin FROM pages UNION SELECT origin FROM edges"
    ).fetchall():
        edges = _take_edges(db, origin)
        listed = {edge.target for edge, _, _ in edges if edge.listed}
        labels = _scrub_pages(db, origin, listed)
        for edge, seen, failures in edges:
            if edge.source in ("", *labels) and edge.target in ("", *labels):
                action = action_without_data(edge.action, labels.get(edge.source, set()))
                body = edge.but(action=action).model_dump_json(exclude_defaults=True)
                row = (
                    origin,
                    edge.source,
                    str(action),
                    edge.link,
                    edge.target,
                    body,
                    seen,
                    failures,
                )
                db.execute("INSERT OR REPLACE INTO edges VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def _take_edges(db: sqlite3.Connection, origin: str) -> list[tuple[Edge, float, int]]:
    query = "SELECT body, seen, failures FROM edges WHERE origin = ? ORDER BY rowid"
    edges = []
    for body, seen, failures in db.execute(query, (origin,)).fetchall():
        try:
            edges.append((Edge.model_validate_json(body), seen, failures))
        except ValidationError:
            continue
    db.execute("DELETE FROM edges WHERE origin = ?", (origin,))
    return edges


def _scrub_pages(db: sqlite3.Connection, origin: str, listed: set[str]) -> dict[str, set[str]]:
    """Returns the labels of each page that is kept."""
    query = "SELECT key, seen, outline, snapshot FROM pages WHERE origin = ? ORDER BY length(key)"
    rows = db.execute(query, (origin,)).fetchall()
    db.execute("DELETE FROM pages WHERE origin = ?", (origin,))
    labels: dict[str, set[str]] = {}
    for key, seen, outline, snapshot in rows:
        try:
            page = Snapshot.model_validate_json(zlib.decompress(snapshot))
            kept = outline_without_data(Outline.model_validate_json(outline), page, key in listed)
        except (zlib.error, ValidationError):
            continue
        source, _, click = key.rpartition("\n")
        if not source or any(click.endswith(f' "{label}"') for label in labels.get(source, ())):
            labels[key] = labels_of(page)
            row = (origin, key, seen, kept.model_dump_json(), b"")
            db.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?)", row)
    return labels
