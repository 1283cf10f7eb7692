"""Editing and renaming tasklets, and a folder of their files as the library."""

import shlex
import sys

import pytest
from support.command import trodden as command
from support.library import tasklet_file
from support.programs import LIMIT, TEMPLATE

import trodden
from trodden.runtime.program import tasklet_of
from trodden.runtime.type_check import type_errors
from trodden.store.database import Store
from trodden.store.library import Library

SITE = "http://127.0.0.1:1"
TITLE = "def run(page):\n    return page.title()"


def ids(home):
    return sorted(tasklet.id for tasklet in trodden.tasklets(home=home))


def test_a_learned_tasklet_is_named_after_its_sentence(home):
    library = Library(Store(home))
    first, second = (
        tasklet_of(tasklet_file(TITLE, "Read the page title", url), "It")
        for url in (SITE, SITE + "/other")
    )
    names = [library.add_proved(tasklet).id for tasklet in (first, second, first)]
    assert names == ["read-page-title", "read-page-title-2", "read-page-title"]


def test_a_renamed_tasklet_keeps_its_revisions_its_callers_and_its_old_id(imported, home):
    old = imported(TITLE, "Read the title", SITE)
    imported(TITLE + ".upper()", "Read the title", SITE)
    caller = imported(f"def run(page):\n    return call(page, '{old}')", "Ask for it", SITE)
    trodden.rename(old, "title", home=home)
    assert trodden.load_tasklet(old, revision=1, home=home).id == "title"
    assert 'call(page, "title")' in trodden.load_tasklet(caller, home=home).code
    assert imported(TITLE, "Read the title", SITE) == "title"
    for taken in (caller, "a/b"):
        with pytest.raises(trodden.InputError):
            trodden.rename("title", taken, home=home)


def test_a_folder_is_the_library_in_both_directions(imported, home, tmp_path):
    folder = tmp_path / "tasklets"
    stored = imported(TITLE, "Read the title", SITE)
    trodden.use_library(folder, home=home)
    assert [path.name for path in folder.iterdir()] == [f"{stored}.py"]

    (mine := folder / "shout.py").write_text(text := tasklet_file(TITLE, "Shout it", SITE))
    (folder / f"{stored}.py").rename(folder / "title.py")
    assert ids(home) == ["shout", "title"] and mine.read_text() == text
    mine.write_text(text.replace("title()", "title().upper()"))
    assert "upper" in trodden.load_tasklet("shout", home=home).code

    trodden.pin("shout", home=home)
    assert "PINNED = True" in mine.read_text()
    trodden.rename("shout", "loud", home=home)
    trodden.forget("title", home=home)
    assert [path.name for path in folder.iterdir()] == ["loud.py"]
    (folder / "loud.py").unlink()
    assert ids(home) == []


def test_a_broken_file_or_a_missing_folder_is_named_and_nothing_is_lost(imported, home, tmp_path):
    stored = imported(TITLE, "Read the title", SITE)
    trodden.use_library(folder := tmp_path / "tasklets", home=home)
    (folder / f"{stored}.py").write_text("<<<<<<< HEAD")
    with pytest.raises(trodden.InputError, match=f"{stored}.py"):
        ids(home)
    folder.rename(tmp_path / "elsewhere")
    with pytest.raises(trodden.InputError, match="is gone"):
        ids(home)
    trodden.use_library(None, home=home)
    assert ids(home) == [stored]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("fill(str(limit))", "fill(limit)", "Expected `str`, found `Decimal`"),
        ("get_by_label(", "get_by_lable(", "no attribute `get_by_lable`"),
        ("find(page, customer)", "find(customer)", "`name`"),
    ],
)
def test_a_wrong_type_is_named_with_its_line(old, new, words):
    code = tasklet_file(LIMIT, TEMPLATE, SITE)
    line = code[: code.index(old)].count("\n") + 1
    assert type_errors(code) == []
    assert any(
        error.startswith(f"Line {line}:") and words in error
        for error in type_errors(code.replace(old, new))
    )


def test_an_edit_is_stored_only_once_it_has_been_rehearsed(imported, office, home):
    id = imported(LIMIT, TEMPLATE, office.url)

    def edit(old, new):
        script = f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
        editor = {"VISUAL": shlex.join([sys.executable, "-c", script])}
        values = ["--set", "customer=Elm Bakery", "--set", "limit=5"]
        return command("edit", id, *values, "--home", home, variables=editor)

    refused = edit('page.get_by_label("Credit limit")', 'field(page, "Down payment")')
    assert (refused.returncode, "Down payment" in refused.stderr) == (2, True)
    assert trodden.load_tasklet(id, home=home).revision == 1
    assert "revision 2" in edit("Down payment", "Deposit").stdout
    assert 'field(page, "Deposit")' in trodden.load_tasklet(id, home=home).code
    assert office.writes == []
