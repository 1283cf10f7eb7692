"""The service's runs, with what it takes to go on with each after a restart."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, TypeVar

from pydantic import Field, ValidationError

from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.outcome import Candidate, Outcome, Plan, RowResult, Status
from trodden.core.writes import Write
from trodden.store.database import Store
from trodden.store.job_rows import dumped
from trodden.store.searching import define_search

KEPT = 10_000  # jobs; the oldest that have ended or were cancelled go first
KEPT_PICTURES = 200  # jobs that keep their screenshots, beside those that wait

State = Literal["queued", "running", "waiting", "ended", "cancelled"]
Kind = Literal["task", "replay", "undo", "batch"]
ACTIVE = ("queued", "running")
Model = TypeVar("Model", bound=Frozen)

_MATCHES = """
    (:state IS NULL OR state = :state)
    AND (:status IS NULL OR status = :status)
    AND (:kind IS NULL OR coalesce(json_extract(summary, '$.kind'), 'task') = :kind)
    AND (:tasklet IS NULL OR tasklet = :tasklet
        OR tasklet IN (SELECT alias FROM aliases WHERE aliases.tasklet = :tasklet))
    AND (:search = '' OR is_found(
        printf('%s %s', json_extract(summary, '$.task'), json_extract(summary, '$.url'))))
"""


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


class BatchDetail(Frozen):
    file: str  # the sheet's name
    header: tuple[str, ...]
    columns: dict[str, str]  # the header for each parameter
    sites: tuple[str, ...]
    counts: dict[str, int]  # of the rows, by status
    left: int  # rows that are known to have sent nothing, and can be run
    notes: tuple[str, ...] = ()


class BatchOrder(Frozen):
    """What a batch's next attempt is to do."""

    notes: tuple[str, ...] = ()  # on the sheet itself
    afresh: bool = False
    mark_done: tuple[int, ...] = ()
    retry: tuple[int, ...] = ()
    previewed: str = ""  # a digest of the rows that were shown for approval, until they are run


class RunSummary(Frozen):
    id: str
    created: datetime
    task: str
    url: str
    state: State = "queued"
    status: Status | None = None  # of its outcome
    kind: Kind = "task"


class RunDetail(RunSummary):
    plan: Proposal | None = None
    outcome: Outcome | None = None
    steps: tuple[SeenStep, ...] = ()
    # of its search, also once an approved plan has been carried out
    candidates: tuple[Candidate, ...] = ()
    can_pick: bool = False
    tasklet: str | None = None  # that it runs, or that it has found
    values: dict[str, str] = Field(default_factory=dict)  # the tasklet's, but for the secrets
    declined: Proposal | None = None  # the plan that waited when it was cancelled
    cancelled_too_late: bool = False  # its write had begun, so it goes on to its end
    has_written: bool = False  # in this attempt or an earlier one, perhaps without proof
    notices: tuple[str, ...] = ()  # what its user should know, beside the outcome
    batch: BatchDetail | None = None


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
    undoes: tuple[int, ...] = ()  # entries of the log
    order: BatchOrder = BatchOrder()


class Filter(NamedTuple):
    """What a list of runs is narrowed to."""

    state: State | None = None
    status: Status | None = None
    kind: Kind | None = None
    tasklet: str | None = None
    search: str = ""


class OpenJob(NamedTuple):
    """One that is queued, running or waiting."""

    run: RunSummary
    plan: str  # the id of its plan in the store, if it has one


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store

    def put(
        self,
        job: Job,
        pictures: Mapping[int, bytes] | None = None,
        rows: Sequence[tuple[RowResult, str]] = (),
    ) -> None:
        """`pictures`, by step, replace those that the job has. `rows` are a new batch's."""
        run = job.run
        columns = {
            "id": run.id,
            "key": job.key,
            "state": run.state,
            "body": dumped(job),
            "summary": run.model_dump_json(include=set(RunSummary.model_fields)),
            "tasklet": run.tasklet or job.tasklet,
            "status": run.status,
            "plan": job.plan_id,
        }
        with self._store.transaction() as db:
            # a run may find that a word of its task is a secret
            db.execute("PRAGMA secure_delete = ON")
            db.execute(
                "INSERT INTO jobs (id, key, state, body, summary, tasklet, status, plan)"
                " VALUES (:id, :key, :state, :body, :summary, :tasklet, :status, :plan)"
                " ON CONFLICT (id) DO UPDATE SET state = :state, body = :body,"
                " summary = :summary, tasklet = :tasklet, status = :status, plan = :plan",
                columns,
            )
            db.executemany(
                "INSERT INTO job_rows VALUES (?, ?, ?, ?, ?)",
                [(run.id, row.row, row.status, dumped(row), body) for row, body in rows],
            )
            if pictures is not None:
                _prune(db)
                db.execute("DELETE FROM screenshots WHERE job = ?", (run.id,))
                db.executemany(
                    "INSERT INTO screenshots VALUES (?, ?, ?)",
                    [(run.id, step, png) for step, png in pictures.items()],
                )

    def get(self, id: str) -> Job | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def with_key(self, key: str) -> Job | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def known(self, ids: Collection[str]) -> set[str]:
        """Those of them that are kept."""
        query = "SELECT id FROM jobs WHERE id IN (SELECT value FROM json_each(?))"
        with self._store.transaction() as db:
            return {id for (id,) in db.execute(query, (json.dumps(list(ids)),))}

    def active(self) -> list[Job]:
        return self._select("WHERE state IN (?, ?) ORDER BY number", *ACTIVE)

    def open(self) -> list[OpenJob]:
        query = "SELECT summary, plan FROM jobs WHERE state IN (?, ?, 'waiting') ORDER BY number"
        with self._store.transaction() as db:
            rows = db.execute(query, ACTIVE).fetchall()
        return [OpenJob(self._read(RunSummary, summary), plan or "") for summary, plan in rows]

    def newest(self, wanted: Filter, most: int, skip: int) -> list[RunSummary]:
        query = (
            f"SELECT summary FROM jobs INDEXED BY jobs_listed WHERE {_MATCHES}"
            " ORDER BY number DESC LIMIT :most OFFSET :skip"
        )
        with self._store.transaction() as db:
            define_search(db, wanted.search)
            rows = db.execute(query, wanted._asdict() | {"most": most, "skip": skip}).fetchall()
        return [self._read(RunSummary, summary) for (summary,) in rows]

    def counts(self, wanted: Filter) -> dict[str, int]:
        """Those that have ended by their status, and the others by their state."""
        query = (
            "SELECT iif(state = 'ended', status, state) AS name, count(*)"
            f" FROM jobs INDEXED BY jobs_listed WHERE {_MATCHES} GROUP BY name"
        )
        with self._store.transaction() as db:
            define_search(db, wanted.search)
            return dict(db.execute(query, wanted._asdict()))

    def picture(self, id: str, step: int) -> bytes | None:
        with self._store.transaction() as db:
            row = db.execute(
                "SELECT png FROM screenshots WHERE job = ? AND step = ?", (id, step)
            ).fetchone()
        return row[0] if row else None

    def _select(self, clauses: str, *values: object) -> list[Job]:
        with self._store.transaction() as db:
            rows = db.execute(f"SELECT body FROM jobs {clauses}", values).fetchall()
        return [self._read(Job, body) for (body,) in rows]

    def _read(self, model: type[Model], text: str | None) -> Model:
        try:
            return model.model_validate_json(text or "")
        except ValidationError:
            raise InputError(
                f"A run in the store {self._store.path} is damaged; it was left as it is."
            ) from None


def _prune(db: sqlite3.Connection) -> None:
    (newest,) = db.execute("SELECT max(number) FROM jobs").fetchone()
    db.execute(
        "DELETE FROM jobs WHERE number <= ? AND state NOT IN (?, ?, 'waiting')",
        (newest - KEPT, *ACTIVE),
    )
    db.execute(
        "DELETE FROM screenshots WHERE job IN (SELECT job FROM screenshots"
        " WHERE job NOT IN (SELECT id FROM jobs WHERE state = 'waiting') GROUP BY job"
        " ORDER BY max(rowid) DESC LIMIT -1 OFFSET ?)",
        (KEPT_PICTURES - 1,),
    )
