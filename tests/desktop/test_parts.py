"""The parts that need no program."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trodden.compiler.desktop import Move, program_of
from trodden.core.apps import App
from trodden.core.errors import InputError, SiteError
from trodden.core.page import Element, Option
from trodden.core.site import Site
from trodden.desktop import needs
from trodden.desktop.cells import cell_name, cell_place
from trodden.desktop.host.keys import keys_of
from trodden.runtime.program import parse
from trodden.solvers.search.desktop.reading import reading_of
from trodden.solvers.search.language.sentence import Sentence

FIELDS = [
    Element(ref="1", role="spinbutton", name="Tab width:"),
    Element(ref="2", role="spinbutton", name="Width"),
    Element(ref="3", role="checkbox", name="Show line numbers"),
    Element(ref="4", role="checkbox", name="Wrap long lines"),
    Element(ref="5", role="textbox", name="Title"),
    Element(ref="6", role="combobox", name="Tab mode", options=(Option(label="Insert spaces"),)),
]


def test_a_command_is_split_as_a_shell_would(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    app = App.of("env LANG=C /opt/My_Editor.bin '~/a b.txt' ; x", Path("/work"))
    assert (app.url, app.variables) == ("app://my-editor", {"LANG": "C"})
    assert app.command == ("/opt/My_Editor.bin", "/home/ada/a b.txt", ";", "x")


@pytest.mark.parametrize("line", ["", "A=b", "editor 'open"])
def test_a_bad_command_is_refused(line):
    with pytest.raises(InputError, match="The command"):
        App.of(line, Path())


def test_a_site_file_starts_its_programs_in_its_own_folder(tmp_path):
    (path := tmp_path / "site.toml").write_text('[apps]\nbooks = "ledger a.json"')
    assert Site.load(path).app_at("app://books").folder == tmp_path
    path.write_text("[apps]\nbooks = 3")
    with pytest.raises(InputError, match="NAME = "):
        Site.load(path)


@given(st.integers(0, 1_048_575), st.integers(0, 16_383))
def test_a_cell_is_found_by_its_name(row, column):
    assert cell_place(cell_name(row, column)) == (row, column)


def test_the_names_of_cells_and_keys():
    assert [cell_name(6, column) for column in (1, 25, 26, 702)] == ["B7", "Z7", "AA7", "AAA7"]
    assert [cell_place(name) for name in ("B0", "b7", "Bolt M3")] == [None] * 3
    assert keys_of("Control+Shift+KeyS") == ["Ctrl", "Shift", "s"]
    assert keys_of("Control++") == ["Ctrl", "+"]


@pytest.mark.parametrize(
    ("task", "read"),
    [
        ("Set the tab width to 4", "Tab width: 4"),
        ("Turn off line numbers in the preferences", "Show line numbers: off"),
        ("Don't wrap long lines", "Wrap long lines: off"),
        (
            "Wrap long lines and hide the line numbers",
            "Show line numbers: off, Wrap long lines: on",
        ),
        ('Change the title to "Tab width to 3"', "Title: Tab width to 3"),
        ("Set the tab mode to insert spaces", "Tab mode: insert spaces"),
    ],
)
def test_a_sentence_is_read_as_fields(task, read):
    reading = reading_of(Sentence(task), FIELDS, ["Preferences"])
    assert (str(reading), reading.doubt) == (read, "")


@pytest.mark.parametrize(
    "task",
    [
        "Increase the tab width by 2",
        "Set the tab width to 4 for Python files",
        "Set the tab width to 4 unless it is 2",
        "Don't set the tab width to 4",
        "Switch line numbers",
        "Never show line numbers",
        "Set the title to whatever you like",
        "Set the tab mode to tabs",
    ],
)
def test_a_word_with_no_place_is_a_doubt(task):
    assert reading_of(Sentence(task), FIELDS, ["Preferences"]).doubt


@given(st.text(min_size=1), st.text(min_size=1))
def test_names_and_values_stay_text_in_a_program(name, value):
    code = program_of([Move("set", "textbox", name, value)], "Do it").code
    assert parse(code).functions.keys() == {"run", "check"}


def test_doctor_names_what_is_missing(monkeypatch):
    monkeypatch.setattr(needs.sys, "platform", "linux")
    monkeypatch.setattr(needs, "_A11Y_SERVICE", "none.service")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SiteError, match=r"accessibility bus.*xvfb dbus-daemon at-spi2-core"):
        needs.desktop_report()


def test_doctor_names_the_permission_on_macos(monkeypatch):
    import xa11y

    class Denied:
        @staticmethod
        def list():
            raise xa11y.PermissionDeniedError("denied")

    monkeypatch.setattr(needs.sys, "platform", "darwin")
    monkeypatch.setattr(xa11y, "App", Denied)
    with pytest.raises(SiteError, match="Privacy & Security, Accessibility"):
        needs.desktop_report()
