"""A stored tasklet has one id, which people read, and any number of aliases that lead to it.

The aliases are its earlier ids, and the id that its sentence and URL give it when it is learned.
"""

from __future__ import annotations

import re
import sqlite3
from itertools import count


def is_valid(id: str) -> bool:
    return re.fullmatch(r"\w[\w-]{0,69}", id) is not None


def is_stored(db: sqlite3.Connection, id: str) -> bool:
    return db.execute("SELECT 1 FROM tasklets WHERE id = ?", (id,)).fetchone() is not None


def resolved(db: sqlite3.Connection, id: str) -> str:
    row = db.execute("SELECT tasklet FROM aliases WHERE alias = ?", (id,)).fetchone()
    return str(row[0]) if row else id


def id_for(db: sqlite3.Connection, id: str, name: str | None) -> str:
    """Where to store a tasklet. A new one gets the name, with a number if that is taken."""
    id = resolved(db, id)
    if is_stored(db, id) or not (name and is_valid(name)):
        return id
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(free for free in names if not is_stored(db, resolved(db, free)))


def add_alias(db: sqlite3.Connection, alias: str, id: str) -> None:
    """A batch that ran under the alias is still known, so that its rows are not run twice."""
    if not is_stored(db, alias):
        db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (alias, id))
        db.execute("UPDATE OR IGNORE batch_names SET tasklet = ? WHERE tasklet = ?", (id, alias))


def move(db: sqlite3.Connection, old: str, new: str) -> None:
    """Gives all that belongs to one tasklet to its copy, and removes it."""
    both = {"old": old, "new": new}
    db.execute("DELETE FROM aliases WHERE alias = :new", both)
    db.execute("UPDATE aliases SET tasklet = :new WHERE tasklet = :old", both)
    db.execute("UPDATE revisions SET tasklet = :new WHERE tasklet = :old", both)
    db.execute(
        "UPDATE plans SET tasklet = :new, body = json_set(body, '$.tasklet', :new)"
        " WHERE tasklet = :old",
        both,
    )
    db.execute(
        "UPDATE tasklets SET (created, uses) ="
        " (SELECT created, uses FROM tasklets WHERE id = :old) WHERE id = :new",
        both,
    )
    db.execute("DELETE FROM tasklets WHERE id = :old", both)
    add_alias(db, old, new)
