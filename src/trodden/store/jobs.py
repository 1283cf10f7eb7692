"""The service's runs, with what it takes to go on with each after a restart."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Literal

from pydantic import Field, ValidationError

from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.outcome import Candidate, Outcome, Plan, Status
from trodden.core.writes import Write
from trodden.store.database import Store

KEPT = 10_000  # jobs; the oldest that are neither queued nor running go first
KEPT_PICTURES = 200  # jobs that keep their screenshots

State = Literal["queued", "running", "waiting", "ended", "cancelled"]
ACTIVE = ("queued", "running")


class Event(Frozen):
    number: int
    time: datetime
    kind: Literal["state", "progress"]
    text: str


class SeenStep(Frozen):
    text: str
    url: str  # of the page after it
    screenshot: bool


class Proposal(Plan):
    """A write that waits. An approval names its `id`, and so cannot be taken for a later plan's."""

    id: str
    # the steps and writes that follow this one, which the approval covers too
    later: tuple[str, ...] = ()


class RunSummary(Frozen):
    id: str
    created: datetime
    task: str
    url: str
    state: State = "queued"
    status: Status | None = None  # of its outcome


class RunDetail(RunSummary):
    plan: Proposal | None = None
    outcome: Outcome | None = None
    steps: tuple[SeenStep, ...] = ()
    # of its search, also once an approved plan has been carried out
    candidates: tuple[Candidate, ...] = ()
    can_pick: bool = False


class Job(Frozen):
    run: RunDetail
    key: str | None = None  # the client's, against submitting twice
    request: str = ""  # a digest of what was submitted
    events: tuple[Event, ...] = ()
    tasklet: str | None = None  # to replay; else the task is searched for
    values: dict[str, str] = Field(default_factory=dict)
    yes: bool = False
    pick: int | None = None
    shown: Write | None = None  # what was approved
    plan_id: str = ""  # of the plan that waits, or that was approved
    has_secrets: bool = False  # they are not stored
    committing: bool = False  # a write may have left


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(self, job: Job, pictures: Mapping[int, bytes] | None = None) -> None:
        """`pictures`, by step, replace those that the job has."""
        run = job.run
        with self._store.transaction() as db:
            # a run may find that a word of its task is a secret
            db.execute("PRAGMA secure_delete = ON")
            db.execute(
                "INSERT INTO jobs (id, key, state, body) VALUES (:id, :key, :state, :body)"
                " ON CONFLICT (id) DO UPDATE SET state = :state, body = :body",
                {
                    "id": run.id,
                    "key": job.key,
                    "state": run.state,
                    "body": job.model_dump_json(exclude_defaults=True),
                },
            )
            if pictures is not None:
                db.execute("DELETE FROM screenshots WHERE job = ?", (run.id,))
                (newest,) = db.execute("SELECT max(number) FROM jobs").fetchone()
                db.execute(
                    "DELETE FROM jobs WHERE number <= ? AND state NOT IN (?, ?)",
                    (newest - KEPT, *ACTIVE),
                )
                db.execute(
                    "DELETE FROM screenshots WHERE job IN (SELECT job FROM screenshots GROUP BY job"
                    " ORDER BY max(rowid) DESC LIMIT -1 OFFSET ?)",
                    (KEPT_PICTURES - 1,),
                )
                db.executemany(
                    "INSERT INTO screenshots VALUES (?, ?, ?)",
                    [(run.id, *each) for each in pictures.items()],
                )

    def get(self, id: str) -> Job | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def with_key(self, key: str) -> Job | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def active(self) -> list[Job]:
        return self._select("WHERE state IN (?, ?) ORDER BY number", *ACTIVE)

    def newest(self, state: State | None, most: int, skip: int) -> list[Job]:
        return self._select(
            "WHERE state = coalesce(?, state) ORDER BY number DESC LIMIT ? OFFSET ?",
            state,
            most,
            skip,
        )

    def picture(self, id: str, step: int) -> bytes | None:
        with self._store.transaction() as db:
            row = db.execute(
                "SELECT png FROM screenshots WHERE job = ? AND step = ?", (id, step)
            ).fetchone()
        return row[0] if row else None

    def _select(self, clauses: str, *values: object) -> list[Job]:
        with self._store.transaction() as db:
            rows = db.execute(f"SELECT body FROM jobs {clauses}", values).fetchall()
        try:
            return [Job.model_validate_json(body) for (body,) in rows]
        except ValidationError:
            raise InputError(
                f"A run in the store {self._store.path} is damaged; it was left as it is."
            ) from None
