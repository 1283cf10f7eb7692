"""A store of version 3 keeps its meaning: a row that it has is known again, and a run that waits still does."""

import sqlite3
from contextlib import closing
from pathlib import Path

from batch.office_rows import invoices

from trodden.api.batch import run_batch
from trodden.store.database import Store
from trodden.store.jobs import Jobs


def test_a_store_of_version_3_opens_whole(home, tmp_path):
    home.mkdir()
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        db.executescript(
            (Path(__file__).parent.parent / "stored" / "store-3.sql").read_text("utf-8")
        )
    outcome = run_batch("invoice", invoices(tmp_path / "rows.csv", 2), yes=True, home=home)
    assert [row.status for row in outcome.rows] == ["done", "unknown"]
    job = Jobs(Store(home)).with_key("first")
    assert (job.run.state, job.run.plan.write, job.values["number"]) == (
        "waiting",
        job.shown,
        "B-7",
    )
