"""The home folder's database, and its versions."""

from __future__ import annotations

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import platformdirs

from trodden.core.errors import InputError
from trodden.core.files import make_private

SETTING = "TRODDEN_HOME"
_APPLICATION_ID = 0x74726F64  # "trod"

# One entry for each version. A released entry never changes.
_MIGRATIONS = (
    (
        """CREATE TABLE tasklets (
            id TEXT PRIMARY KEY, origin TEXT NOT NULL, body TEXT NOT NULL,
            pinned INTEGER NOT NULL, created REAL NOT NULL, used REAL NOT NULL,
            uses INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX tasklets_by_origin ON tasklets (origin, used)",
        """CREATE TABLE revisions (
            tasklet TEXT REFERENCES tasklets ON DELETE CASCADE, revision INTEGER,
            body TEXT NOT NULL,
            PRIMARY KEY (tasklet, revision))""",
        """CREATE TABLE terms (
            origin TEXT, term TEXT, tasklet TEXT REFERENCES tasklets ON DELETE CASCADE,
            PRIMARY KEY (origin, term, tasklet)) WITHOUT ROWID""",
        "CREATE INDEX terms_by_tasklet ON terms (tasklet)",
        """CREATE TABLE pages (
            origin TEXT, key TEXT, seen REAL NOT NULL, outline TEXT NOT NULL,
            snapshot BLOB NOT NULL,
            PRIMARY KEY (origin, key))""",
        """CREATE TABLE edges (
            origin TEXT, source TEXT, action TEXT, link TEXT, target TEXT NOT NULL,
            body TEXT NOT NULL,
            seen REAL NOT NULL, failures INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (origin, source, action, link))""",
        "CREATE INDEX edges_by_link ON edges (origin, link)",
        """CREATE TABLE plans (
            tasklet TEXT PRIMARY KEY REFERENCES tasklets ON DELETE CASCADE,
            arguments TEXT NOT NULL, write TEXT NOT NULL)""",
        "CREATE TABLE writes (id INTEGER PRIMARY KEY, time REAL NOT NULL, task TEXT NOT NULL,"
        " body TEXT NOT NULL)",
    ),
    ("CREATE TABLE advice (question TEXT PRIMARY KEY, answer TEXT NOT NULL, time REAL NOT NULL)",),
    (
        "CREATE TABLE batches (id INTEGER PRIMARY KEY, interrupted INTEGER NOT NULL DEFAULT 0)",
        """CREATE TABLE batch_names (
            tasklet TEXT, name TEXT,
            batch INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
            PRIMARY KEY (tasklet, name))""",
        """CREATE TABLE batch_rows (
            batch INTEGER REFERENCES batches ON DELETE CASCADE, key TEXT, body TEXT NOT NULL,
            PRIMARY KEY (batch, key))""",
        """CREATE TABLE jobs (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT UNIQUE,
            state TEXT NOT NULL, body TEXT NOT NULL)""",
        "CREATE INDEX jobs_by_state ON jobs (state)",
        """CREATE TABLE screenshots (
            job TEXT REFERENCES jobs (id) ON DELETE CASCADE, step INTEGER,
            png BLOB NOT NULL, PRIMARY KEY (job, step))""",
    ),
    (
        """CREATE TABLE waiting_plans (
            id TEXT PRIMARY KEY, tasklet TEXT NOT NULL REFERENCES tasklets ON DELETE CASCADE,
            subject TEXT NOT NULL, body TEXT NOT NULL, UNIQUE (tasklet, subject))""",
        """INSERT INTO waiting_plans
            SELECT id, tasklet, arguments, json_object(
                'id', id, 'steps', json('[]'), 'write', json(write), 'arguments', json(arguments))
            FROM (SELECT printf('%012x', rowid) AS id, * FROM plans)""",
        "DROP TABLE plans",
        """CREATE TABLE site_rules (
            origin TEXT, class TEXT, rule TEXT, PRIMARY KEY (origin, class, rule))""",
        "CREATE TABLE unsettled (key TEXT PRIMARY KEY, body TEXT NOT NULL)",
    ),
    (
        """CREATE TABLE plans (
            id TEXT PRIMARY KEY, tasklet TEXT NOT NULL, subject TEXT NOT NULL, body TEXT NOT NULL,
            UNIQUE (tasklet, subject))""",
        """INSERT INTO plans
            SELECT plan.id, tasklet, subject, json_object(
                'plan', json(plan.body), 'tasklet', tasklet, 'created', used,
                'task', json_extract(tasklets.body, '$.sentence'))
            FROM waiting_plans AS plan JOIN tasklets ON tasklets.id = tasklet""",
        "DROP TABLE waiting_plans",
        "ALTER TABLE batches ADD COLUMN previewed TEXT",
    ),
    (
        "CREATE TABLE vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)",
        """CREATE TABLE descriptions (
            origin TEXT, digest TEXT, text TEXT NOT NULL, PRIMARY KEY (origin, digest))""",
        "CREATE TABLE notes (origin TEXT, text TEXT, PRIMARY KEY (origin, text))",
    ),
    (
        "ALTER TABLE writes ADD COLUMN source TEXT",
        "ALTER TABLE writes ADD COLUMN edit TEXT",
        "ALTER TABLE writes ADD COLUMN undone INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE plans ADD COLUMN claimed INTEGER NOT NULL DEFAULT 0",
        """CREATE TABLE aliases (
            alias TEXT PRIMARY KEY, tasklet TEXT NOT NULL REFERENCES tasklets ON DELETE CASCADE)""",
        """CREATE TABLE library_files (
            path TEXT PRIMARY KEY, tasklet TEXT NOT NULL, stamp TEXT NOT NULL,
            digest TEXT NOT NULL)""",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ),
    (
        "ALTER TABLE jobs ADD COLUMN summary TEXT",
        "ALTER TABLE jobs ADD COLUMN tasklet TEXT",
        "ALTER TABLE jobs ADD COLUMN status TEXT",
        "ALTER TABLE jobs ADD COLUMN plan TEXT",
        """UPDATE jobs SET
            summary = json_remove(
                json_extract(body, '$.run'),
                '$.plan', '$.outcome', '$.steps', '$.candidates', '$.can_pick'),
            tasklet = coalesce(
                json_extract(body, '$.run.outcome.tasklet'), json_extract(body, '$.tasklet')),
            status = json_extract(body, '$.run.status'),
            plan = json_extract(body, '$.plan_id')
            WHERE json_valid(body)""",
        "CREATE INDEX jobs_listed ON jobs (number, state, status, tasklet, plan, summary)",
        """CREATE TABLE job_rows (
            job TEXT REFERENCES jobs (id) ON DELETE CASCADE, number INTEGER,
            status TEXT NOT NULL, result TEXT NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (job, number))""",
    ),
    (
        """CREATE TABLE fast_paths (
            sentence TEXT, url TEXT, code TEXT NOT NULL, body TEXT NOT NULL,
            PRIMARY KEY (sentence, url))""",
    ),
)
VERSION = len(_MIGRATIONS)
_MAPS_WITHOUT_DATA = 5  # the first such version


def digest_of(text: str) -> str:
    """The key under which a text is found without being kept."""
    return hashlib.sha256(text.encode()).hexdigest()


def home_folder(given: Path | str | None) -> Path:
    return Path(
        given or os.environ.get(SETTING) or platformdirs.user_data_path("trodden")
    ).expanduser()


class Store:
    """Opens the database for each transaction, so that threads and processes can share a home."""

    def __init__(self, home: Path | str | None) -> None:
        home = home_folder(home)
        self.home, self.path = home, home / "trodden.db"
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            make_private(self.path)
            if (home / "downloads").is_dir():
                (home / "downloads").chmod(0o700)
        except OSError as error:
            raise InputError(f"The home folder {home} cannot be made: {error.strerror}.") from None
        with self.transaction() as db:
            has_freed_data = self._migrate(db)
        if has_freed_data:  # it would stay in the file's free pages
            with suppress(sqlite3.Error), closing(sqlite3.connect(self.path, timeout=30)) as db:
                db.execute("VACUUM")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as db, db:
                db.execute("PRAGMA foreign_keys = ON")
                db.execute("BEGIN IMMEDIATE")
                yield db
        except sqlite3.Error as error:
            raise InputError(
                f"The store {self.path} cannot be used ({error}); it was left as it is."
            ) from None

    @contextmanager
    def sole_use(self, name: str, refusal: str) -> Iterator[None]:
        """No other process has this name meanwhile. The system frees it when its holder dies."""
        from filelock import FileLock, Timeout

        try:
            held = FileLock(self.home / "locks" / name).acquire(timeout=0)
        except Timeout:
            raise InputError(refusal) from None
        with held:
            yield

    def _migrate(self, db: sqlite3.Connection) -> bool:
        """Returns whether it has taken data out."""
        (version,), (owner,) = (
            db.execute("PRAGMA user_version").fetchone(),
            db.execute("PRAGMA application_id").fetchone(),
        )
        if owner != _APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise InputError(f"{self.path} is another program's database; it was left as it is.")
        if version > VERSION:
            raise InputError(
                f"The store {self.path} has version {version}, and this trodden reads up to"
                f" {VERSION}: upgrade trodden."
            )
        if version < VERSION:
            for statement in (
                statement for migration in _MIGRATIONS[version:] for statement in migration
            ):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {VERSION}")
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        if has_data := 0 < version < _MAPS_WITHOUT_DATA:
            from trodden.store.scrubbing import scrub_maps

            db.execute("PRAGMA secure_delete = ON")
            scrub_maps(db)
        return bool(has_data)
