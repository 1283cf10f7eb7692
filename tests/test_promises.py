"""What a release promised: its public names, and that what it stored opens whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.surface import surface

import trodden
from trodden.store.answers import Answers
from trodden.store.database import Store

STORED = Path(__file__).parent / "stored"


def test_the_public_surface_is_the_listed_one():
    """A release may add to `surface.txt`. It takes nothing out, and moves no positional argument."""
    assert surface() == (STORED / "surface.txt").read_text()


def test_each_public_name_is_in_the_manual():
    listed = (Path(__file__).parent.parent / "docs" / "python.md").read_text()
    assert [name for name in trodden.__all__ if f"`{name}" not in listed] == []


def test_a_tasklet_file_of_format_1_replays(office, home, tmp_path):
    path = shutil.copy(STORED / "tasklet-1.json", tmp_path)
    outcome = trodden.replay(
        path, {"name": "Elm Bakery", "credit_limit": "12"}, url=office.url, yes=True, home=home
    )
    assert (outcome.status, office.customer("Elm Bakery")["credit_limit"]) == ("done", "12")


@pytest.mark.parametrize(("version", "answer"), [(1, None), (2, "1")])
def test_an_old_store_opens_whole(home, version, answer):
    """Version 3 added batches and the service's runs, and is opened in their tests."""
    home.mkdir()
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        db.executescript((STORED / f"store-{version}.sql").read_text("utf-8"))
    assert trodden.tasklets(home=home) == [trodden.load_tasklet(STORED / "tasklet-1.json")]
    assert [
        (each.write.state, each.write.changes[0].new) for each in trodden.write_log(home=home)
    ] == [("confirmed", "7500")]
    assert any(
        "Credit limit" in state.description for state in trodden.site_maps(home=home)[0].states
    )
    assert Answers(Store(home)).get("Which reading?") == answer
