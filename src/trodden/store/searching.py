"""Finds the rows of a table whose text has all of some words."""

from __future__ import annotations

import sqlite3


def define_search(db: sqlite3.Connection, search: str) -> None:
    """Gives this connection the function `is_found(text)`. SQLite's own LIKE folds only ASCII."""
    words = search.casefold().split()

    def is_found(text: str) -> bool:
        folded = text.casefold()
        return all(word in folded for word in words)

    db.create_function("is_found", 1, is_found, deterministic=True)
