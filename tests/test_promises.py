"""What a release promised: its public names, and that what it stored opens whole."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import trodden

STORED = Path(__file__).parent / "stored"
NAMES = """Checked Exploration InputError Outcome Plan SiteMap Tasklet TroddenError check check_async explore explore_async
export_library export_script forget forget_map import_library load_tasklet login pin record record_async replay replay_async run
run_async site_maps tasklets write_log Observation observe observe_async"""
KEYS = (
    "status message answer final_url tier tasklet steps writes candidates downloads model_calls model_tokens pages_loaded seconds"
)


def test_the_public_names_are_there_and_listed():
    listed = (Path(__file__).parent.parent / "docs" / "python.md").read_text()
    assert set(NAMES.split()) <= set(trodden.__all__)
    assert [name for name in trodden.__all__ if not getattr(trodden, name) or f"`{name}" not in listed] == []
    assert set(KEYS.split()) <= set(trodden.Outcome.model_fields)


def test_a_tasklet_file_of_format_1_replays(office, home, tmp_path):
    path = shutil.copy(STORED / "tasklet-1.json", tmp_path)
    outcome = trodden.replay(path, {"name": "Elm Bakery", "credit_limit": "12"}, url=office.url, yes=True, home=home)
    assert (outcome.status, office.customer("Elm Bakery")["credit_limit"]) == ("done", "12")


def test_a_store_of_version_1_opens_whole(home):
    home.mkdir()
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        db.executescript((STORED / "store-1.sql").read_text("utf-8"))
    assert trodden.tasklets(home=home) == [trodden.load_tasklet(STORED / "tasklet-1.json")]
    assert [(each.write.state, each.write.changes[0].new) for each in trodden.write_log(home=home)] == [("confirmed", "7500")]
    assert any("Credit limit" in state.description for state in trodden.site_maps(home=home)[0].states)
