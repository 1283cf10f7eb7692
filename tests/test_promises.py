"""What a release promised: its public names, and that what it stored opens whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.suites import graded_by_state, sandbox
from support.surface import surface

import trodden
from trodden.store.database import Store
from trodden.suites.files import load_suite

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


@pytest.mark.parametrize(("version", "answers"), [(1, []), (2, [("1",)])])
def test_an_old_store_opens_whole(home, version, answers):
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
    with Store(home).transaction() as db:
        assert db.execute("SELECT answer FROM advice").fetchall() == answers


def test_the_releases_home_opens_whole_and_its_plan_is_carried_out(office, home):
    home.mkdir()
    script = (STORED / "home-3.sql").read_text("utf-8")
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        db.executescript(script.replace("http://127.0.0.1:33371", office.url))
    stored = {tasklet.sentence: tasklet for tasklet in trodden.tasklets(home=home)}
    assert (len(stored), len(trodden.write_log(home=home))) == (11, 7)
    assert [sentence for sentence in stored if stored[sentence].pinned] == [
        "Open the page of {name}"
    ]
    change = stored["Change the credit limit of {name} to {credit_limit}"]
    assert trodden.replay(change.id, yes=True, home=home).status == "done"
    assert [(each.path, each.form["credit_limit"]) for each in office.writes] == [
        ("/customers/7", "900")
    ]
    asked = trodden.run(
        "What is the phone number of Ivy Clinic?", office.url, tier="library", home=home
    )
    assert asked.answer == ("555-0111",)


@pytest.mark.parametrize(
    ("name", "values", "answer", "sent"),
    [
        ("archive", {"name": "Ivy Clinic"}, None, [("/customers/11/archive", None)]),
        ("raise", {"name": "Ivy Clinic", "credit_limit": "50"}, None, [("/customers/11", "3150")]),
        ("highest", {}, ("Nettle Farm",), []),
    ],
)
def test_a_released_file_is_exported_as_a_program_that_runs(
    office, home, tmp_path, name, values, answer, sent
):
    trodden.import_library(STORED / "tasklets-1" / f"{name}.json", home=home)
    (path,) = trodden.export_library(tmp_path / "out", home=home)
    outcome = trodden.replay(path, values, url=office.url, yes=True, home=home)
    assert (path.suffix, outcome.status, outcome.answer) == (".py", "done", answer)
    assert [(each.path, each.form.get("credit_limit")) for each in office.writes] == sent


def test_a_suite_of_format_2_is_graded_and_exported(office, tmp_path):
    folder = shutil.copytree(STORED / "suite-2", tmp_path / "suite")
    assert trodden.grade(folder, folder / "runs").passed == 5
    assert trodden.export_dataset(folder, tmp_path / "steps.jsonl") > 5
    suite = load_suite(folder).but(url=office.url)
    options = sandbox(office, office.reset)
    assert not graded_by_state(suite, (), options).passed
    office.customer("Alder Cycles")["credit_limit"] = "3"
    assert graded_by_state(suite, (), options).passed
