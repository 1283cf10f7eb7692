"""What is kept holds no record's data, and is its owner's alone."""

import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from batch.office_rows import USER, stored
from support.files import everything_in
from support.office import NAMES

import trodden
from trodden.api.batch import run_batch
from trodden.core.extras import install_command
from trodden.solvers.search.language.sentence import Sentence

PERSON = """<title>Mira Okafor - Staff</title><nav><a href=/>Staff</a></nav><h1>Mira Okafor</h1>
    <dl><dt>National id<dd>QQ123456C<dt>Home town<dd>Wexford</dl><p>Her key is sk-live-fourteen.
    <form method=post><label>Diagnosis <input name=d value=Asthma></label>
    <label>Manager <select name=m><option>Tom Reed<option>Olga Berg</select></label>
    <button>Save</button></form><a href=/staff/2>Tom Reed</a>"""


def test_a_map_keeps_labels_and_no_data(other, home):
    rows = "".join(
        f"<tr><td><a href=/staff/{n}>{name}</a><td>{town}<td><button>Open {name}</button>"
        for n, (name, town) in enumerate([("Mira Okafor", "Wexford"), ("Tom Reed", "Sligo")], 1)
    )
    other.pages["/"] = f"<h1>Staff</h1><table><tr><th>Name<th>Town<th>{rows}</table>"
    other.pages |= dict.fromkeys(["/staff/1", "/staff/2"], PERSON)
    trodden.explore(other.url, home=home, rate=50)
    kept = everything_in(home)
    data = ["Mira", "Reed", "Olga", "Wexford", "Sligo", "QQ123456C", "sk-live", "Asthma"]
    assert [text for text in data if text in kept] == []
    assert all(label in kept for label in ("National id", "Diagnosis", "Manager", "Town"))


def test_an_upgrade_takes_the_data_out_of_a_released_map(home):
    home.mkdir(mode=0o755)
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        db.executescript((Path(__file__).parents[1] / "stored" / "store-2.sql").read_text("utf-8"))
    assert "555-0102" in everything_in(home)
    (site,) = trodden.site_maps(home=home)
    assert any("Credit limit" in state.description for state in site.states) and site.actions
    with closing(sqlite3.connect(home / "trodden.db")) as db:
        maps = str([*db.execute("SELECT * FROM pages"), *db.execute("SELECT * FROM edges")])
    assert [name for name in map(str.strip, NAMES.split(",")) if name in maps] == []
    assert "555-0102" not in everything_in(home)
    assert (home / "trodden.db").stat().st_mode & 0o077 == 0


def test_results_and_exports_are_private_and_have_no_unused_password(office, home, tmp_path):
    (rows := tmp_path / "users.csv").write_text(
        "Username,Password,Old password\nkim,New-1,Old-22\n"
    )
    results = Path(run_batch(stored(USER, office, home), rows, dry_run=True, home=home).results)
    assert "Old-22" not in results.read_text()
    written = [results, *trodden.export_library(tmp_path / "out", home=home)]
    assert [path.stat().st_mode & 0o077 for path in written] == [0, 0]


@pytest.mark.parametrize(
    "task",
    [
        "Set the passphrase to correct horse battery staple for the user kim",
        "Add the user kim with the password correct horse battery staple",
    ],
)
def test_an_unquoted_passphrase_is_a_secret_as_a_whole(task):
    assert "correct horse battery staple" in Sentence(task).secrets()


@pytest.mark.parametrize("place", ["sessionStorage", "indexedDB"])
def test_a_sign_in_outside_cookies_reaches_every_context(other, replay, tmp_path, cdp, place):
    other.pages["/"] = """<p id=out></p><script>
        open = indexedDB.open("auth"); open.onupgradeneeded = () => open.result.createObjectStore("s");
        open.onsuccess = () => {
          const store = open.result.transaction("s", "readwrite").objectStore("s");
          if (location.search == "?indexedDB") store.put("kim", "user");
          if (location.search == "?sessionStorage") sessionStorage.user = "kim";
          store.get("user").onsuccess = (event) => {
            out.textContent = event.target.result ?? sessionStorage.user ?? "nobody";
            fetch("/ready");
          };
        }</script>"""
    ready = threading.Event()
    other.pages["/ready"] = lambda _: ready.set() or ""
    trodden.login(f"{other.url}/?{place}", state := tmp_path / "auth.json", ready.wait, cdp=cdp)
    body = 'def run(page):\n    return page.get_by_text("kim").inner_text()'
    assert replay(body, storage_state=state).answer == ("kim",)


def test_an_extra_is_installed_by_its_packages_and_not_by_the_projects_name():
    assert install_command("mcp") == "pip install 'mcp<3,>=2.4'"
