"""What a run that has sent writes, and has not proved them, leaves for the next one."""

from __future__ import annotations

import sqlite3
from typing import Literal

from trodden.core.frozen import Frozen
from trodden.core.outcome import Plan
from trodden.core.writes import Write


class SentCommit(Frozen):
    write: Write  # as a plan would show it
    subjects: tuple[str, ...]  # of its requests
    count: int  # of its entries in the log
    # `turned away` is a reply that asks to sign in first.
    reply: Literal["none", "accepted", "turned away"] = "none"


class Unsettled(Frozen):
    before: str  # what the tasklet's `before` returned, as a Python expression
    writes: dict[int, Write]  # by entry in the log
    flaw: str = ""  # how the save went wrong, although its check was true
    commits: tuple[SentCommit, ...] = ()
    plan: Plan | None = None  # that it was carrying out, if that has several commits


def put_unsettled(db: sqlite3.Connection, key: str, run: Unsettled | None) -> None:
    db.execute("DELETE FROM unsettled WHERE key = ?", (key,))
    if run:
        db.execute("INSERT INTO unsettled VALUES (?, ?)", (key, run.model_dump_json()))


def get_unsettled(db: sqlite3.Connection, key: str) -> Unsettled | None:
    row = db.execute("SELECT body FROM unsettled WHERE key = ?", (key,)).fetchone()
    return Unsettled.model_validate_json(row[0]) if row else None
