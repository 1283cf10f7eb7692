"""The plans that wait for approval, and the rules that a person has approved for a site."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import Field

from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.outcome import Plan
from trodden.core.rules import Rules
from trodden.core.site import Access
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin
from trodden.store.database import Store

# A list that was cut short waits again, for as long as its run is not settled.
_WAITING = (
    "SELECT body, claimed FROM plans WHERE (NOT claimed OR id IN"
    " (SELECT json_extract(body, '$.plan.id') FROM unsettled))"
)


class WaitingPlan(Frozen):
    plan: Plan
    task: str
    tasklet: str | None = None  # None where a search has only proposed reads
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    access: Access = Access()
    file: Tasklet | None = None  # the tasklet, if it came from a file and is not in the library


class Plans:
    def __init__(self, store: Store) -> None:
        self._store = store

    def hold(self, waiting: WaitingPlan) -> Plan:
        """It replaces a plan for the same URL and arguments, whose id lasts if nothing differs."""
        plan = waiting.plan
        key = (waiting.tasklet or waiting.task, _subject(plan.url, plan.arguments))
        with self._store.transaction() as db:
            query = "SELECT body FROM plans WHERE tasklet = ? AND subject = ?"
            for (body,) in db.execute(query, key).fetchall():
                old = WaitingPlan.model_validate_json(body).plan
                plan = old if plan.but(id=old.id) == old else plan
            body = waiting.but(plan=plan).model_dump_json()
            db.execute("INSERT OR REPLACE INTO plans VALUES (?, ?, ?, ?, 0)", (plan.id, *key, body))
        return plan

    def waiting(self, tasklet: str | None = None) -> list[WaitingPlan]:
        """The oldest first."""
        with self._store.transaction() as db:
            query = f"{_WAITING} AND tasklet = coalesce(?, tasklet) ORDER BY rowid"
            rows = db.execute(query, (tasklet,)).fetchall()
        return [_loaded(*row) for row in rows]

    def has(self, id: str) -> bool:
        with self._store.transaction() as db:
            return db.execute(f"{_WAITING} AND id = ?", (id,)).fetchone() is not None

    def get(self, id: str) -> WaitingPlan:
        with self._store.transaction() as db:
            return _existing(db, id)

    def claim(self, id: str) -> WaitingPlan:
        """Takes a plan out, so that it is carried out at most once."""
        with self._store.transaction() as db:
            waiting = _existing(db, id)
            db.execute("UPDATE plans SET claimed = 1 WHERE id = ?", (id,))
            if not waiting.plan.is_a_list:
                db.execute("DELETE FROM plans WHERE id = ?", (id,))
        return waiting

    def close(self, id: str) -> None:
        """A plan that was claimed will not be resumed."""
        with self._store.transaction() as db:
            db.execute("DELETE FROM plans WHERE id = ? AND claimed", (id,))

    def discard(self, id: str) -> None:
        """A draft goes with its last plan, as nobody wants what it does."""
        tasklet = self.claim(id).tasklet
        self.close(id)
        with self._store.transaction() as db:
            db.execute(
                "DELETE FROM tasklets WHERE id = ? AND json_extract(body, '$.draft')"
                " AND id NOT IN (SELECT tasklet FROM plans)",
                (tasklet,),
            )

    def supersede(self, tasklet: str, url: str, arguments: Mapping[str, str], ended: bool) -> None:
        """A run has made this very change, so its plan must not make it again.

        Unless the run has `ended`, a plan that was begun can still be resumed.
        """
        with self._store.transaction() as db:
            query = "DELETE FROM plans WHERE tasklet = ? AND subject = ? AND (? OR NOT claimed)"
            db.execute(query, (tasklet, _subject(url, arguments), ended))


def _subject(url: str, arguments: Mapping[str, str]) -> str:
    return json.dumps([url, arguments], sort_keys=True)


def _loaded(body: str, is_claimed: bool) -> WaitingPlan:
    waiting = WaitingPlan.model_validate_json(body)
    return (
        waiting.but(plan=waiting.plan.but(is_begun=True, resends=False)) if is_claimed else waiting
    )


def _existing(db: sqlite3.Connection, id: str) -> WaitingPlan:
    if row := db.execute(f"{_WAITING} AND id = ?", (id,)).fetchone():
        return _loaded(*row)
    raise InputError(
        f"No plan {id} waits: it has been carried out, replaced or discarded. `trodden plans` lists"
        " those that do."
    )


class SiteRules:
    def __init__(self, store: Store, url: str) -> None:
        self._store, self._origin = store, origin(url)

    def all(self) -> Rules:
        with self._store.transaction() as db:
            query = "SELECT class, rule FROM site_rules WHERE origin = ?"
            rows = db.execute(query, (self._origin,)).fetchall()
        return Rules(
            reads=tuple(rule for kind, rule in rows if kind == "reads"),
            ignored=tuple(rule for kind, rule in rows if kind == "ignored"),
        )

    def add(self, rules: Rules) -> None:
        rows = [(self._origin, "reads", rule) for rule in rules.reads]
        rows += [(self._origin, "ignored", rule) for rule in rules.ignored]
        with self._store.transaction() as db:
            db.executemany("INSERT OR IGNORE INTO site_rules VALUES (?, ?, ?)", rows)

    def forget(self) -> None:
        with self._store.transaction() as db:
            db.execute("DELETE FROM site_rules WHERE origin = ?", (self._origin,))
