"""The few things that a home remembers by name."""

from __future__ import annotations

from trodden.store.database import Store


def setting(store: Store, name: str) -> str | None:
    with store.transaction() as db:
        row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return str(row[0]) if row else None


def put_setting(store: Store, name: str, value: str | None) -> None:
    with store.transaction() as db:
        db.execute("DELETE FROM settings WHERE name = ?", (name,))
        if value is not None:
            db.execute("INSERT INTO settings VALUES (?, ?)", (name, value))
