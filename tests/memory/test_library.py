"""The store and the tasklet file, with no browser."""

import json
import sqlite3
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.library import fill, tasklet

import trodden
from trodden.core.template import escaped
from trodden.store.database import Store
from trodden.store.library import Library


def ids(home):
    return {each.id for each in trodden.tasklets(home=home)}


@given(st.text(min_size=1))
def test_a_tasklet_file_keeps_any_text(text):
    made = tasklet("t", escaped(text))
    assert trodden.Tasklet.loads(made.dumps().encode(), "it") == made


def test_the_nearest_share_the_rarest_words_and_the_site(home):
    library = Library(Store(home))
    library.add(*(tasklet(f"t{n}", f"Open the report {n} of {{name}}") for n in range(50)))
    library.add(
        tasklet("ours", "Open the customer {name}"),
        tasklet("theirs", "Open the customer {name}", "http://127.0.0.1:2"),
    )
    nearest = [
        each.id for each in library.nearest("Show the client Acme", "http://127.0.0.1:1/page")
    ]
    assert nearest[0] == "ours" and "theirs" not in nearest


def test_eviction_goes_by_age_and_use_and_spares_the_pinned(home, monkeypatch):
    monkeypatch.setenv("TRODDEN_LIBRARY_CAP", "4")
    library = Library(Store(home))
    library.add(tasklet("pinned"))
    trodden.pin("pinned", home=home)
    used = library.add_proved(tasklet("used")).id
    for name in ("old", "newer", "newest"):
        library.add(tasklet(name))
    assert ids(home) == {"pinned", used, "newer", "newest"}


def test_a_library_moves_whole_or_not_at_all(home, tmp_path):
    two = tasklet("two", "Show {name}").but(pinned=True, wordings=("See {name}",))
    Library(Store(home)).add(tasklet("one"), two)
    paths = trodden.export_library(folder := tmp_path / "shared", home=home)
    trodden.import_library(folder, home=tmp_path / "copy")
    copies = trodden.tasklets(home=tmp_path / "copy")
    assert {copy.sentence: (copy.pinned, copy.wordings) for copy in copies} == {
        "Open the page of {name}": (False, ()),
        "Show {name}": (True, ("See {name}",)),
    }
    paths[0].write_text("{")
    with pytest.raises(trodden.InputError, match=paths[0].name):
        trodden.import_library(folder, home=tmp_path / "none")
    assert ids(tmp_path / "none") == set()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "upgrade trodden"),
        ({"stages": []}, "stages"),
        ({"sentence": "{other}"}, "no parameter is called other"),
    ],
)
def test_a_bad_tasklet_file_is_refused(tmp_path, change, cause):
    (path := tmp_path / "t.json").write_text(json.dumps(json.loads(tasklet("t").dumps()) | change))
    with pytest.raises(trodden.InputError, match=cause):
        trodden.load_tasklet(path)


def newer(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "upgrade trodden"),
        (lambda path: path.write_bytes(b"not a database" * 99), "left as it is"),
        (lambda path: path.write_bytes(path.read_bytes()[:6000]), "left as it is"),
    ],
)
def test_a_damaged_or_newer_store_is_refused_and_left_alone(home, spoil, cause):
    Library(store := Store(home)).add(tasklet("t"))
    spoil(store.path)
    before = store.path.read_bytes()
    with pytest.raises(trodden.InputError, match=cause):
        trodden.tasklets(home=home)
    assert store.path.read_bytes() == before


def test_two_processes_share_a_home(home):
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(fill, [home, home], ["a", "b"], [30, 30]))
    assert len(ids(home)) == 60
