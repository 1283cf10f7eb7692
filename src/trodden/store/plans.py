"""The plans that wait for approval, and the rules that a person has approved for a site."""

from __future__ import annotations

import json

from trodden.core.outcome import Plan
from trodden.core.rules import Rules
from trodden.core.urls import origin
from trodden.store.database import Store


class Plans:
    def __init__(self, store: Store) -> None:
        self._store = store

    def hold(self, tasklet: str, plan: Plan) -> None:
        """It replaces an earlier plan for the same URL and arguments."""
        subject = json.dumps([plan.url, plan.arguments], sort_keys=True)
        with self._store.transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO waiting_plans SELECT ?, id, ?, ? FROM tasklets WHERE"
                " id = ?",
                (plan.id, subject, plan.model_dump_json(), tasklet),
            )

    def waiting(self, tasklet: str) -> list[Plan]:
        with self._store.transaction() as db:
            query = "SELECT body FROM waiting_plans WHERE tasklet = ? ORDER BY rowid"
            rows = db.execute(query, (tasklet,)).fetchall()
        return [Plan.model_validate_json(body) for (body,) in rows]

    def claim(self, id: str) -> Plan | None:
        """Takes a plan out, so that it is carried out at most once. None if it is gone."""
        with self._store.transaction() as db:
            row = db.execute("SELECT body FROM waiting_plans WHERE id = ?", (id,)).fetchone()
            db.execute("DELETE FROM waiting_plans WHERE id = ?", (id,))
        return Plan.model_validate_json(row[0]) if row else None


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
