"""A program has no write barrier: who may start one, what is approved, and what is never done."""

import signal
import subprocess
import time

import pytest
from support.command import COMMAND, as_json
from support.ledger import SET_NOTE

import trodden
from trodden.core.errors import InputError

NOTE = {"note": "second"}
READ = 'def run(page):\n    return page.get_by_label("Note").input_value()'


def test_a_tasklet_cannot_name_a_program(program, home):
    with pytest.raises(InputError, match=r"app://python3 has not been named.*--app"):
        trodden.replay(program.tasklet(SET_NOTE), NOTE, yes=True, home=home)
    with pytest.raises(InputError, match="one --url or one --app"):
        trodden.run("Do it", "http://127.0.0.1:1", **program.where)
    with pytest.raises(InputError, match="web sites only"):
        trodden.explore(program.url, **program.where)
    assert program.starts == []


@pytest.mark.slow
def test_a_running_tasklet_cannot_go_to_another_program(program, tmp_path):
    (site := tmp_path / "site.toml").write_text(f'[apps]\nother = "touch {tmp_path}/started"')
    outcome = program.replay('def run(page):\n    page.goto("app://other")', site=site)
    assert (outcome.status, "nothing but its own program" in outcome.message) == ("failed", True)
    assert not (tmp_path / "started").exists()


def test_even_a_question_is_approved_as_a_whole_before_anything_starts(program):
    plans = []
    outcome = program.replay(READ, yes=False, approve=lambda plan: plans.append(plan) or False)
    assert (outcome.status, program.starts) == ("needs_approval", [])
    assert "no write barrier" in plans[0].steps[0]
    assert any("input_value" in step for step in plans[0].steps)


@pytest.mark.slow
def test_a_plan_keeps_its_program_and_its_values(program, home, tmp_path):
    given = (program.tasklet(SET_NOTE), "--set", "note=second", "--app", program.command())
    code, held = as_json("replay", *given, "--home", home)
    assert (code, held["status"], program.starts) == (3, "needs_approval", [])
    code, done = as_json("approve", held["plan"], "--home", home)
    assert (code, done["path"], program.changes) == (0, "desktop", NOTE)


def test_an_unsaved_change_is_unsure_and_is_not_saved_on_closing(program):
    typed = """
        def run(page, note: str):
            with commit():
                page.get_by_label("Note").fill(note)
        def check(page, note: str):
            return holds(page.get_by_label("Note"), note)
    """
    outcome = program.replay(typed, NOTE)
    assert (outcome.status, program.changes, len(program.starts)) == ("unsure", {}, 3)
    assert "when it is started again" in outcome.message


@pytest.mark.slow
def test_typing_with_no_commit_is_not_done(program):
    outcome = program.replay('def run(page):\n    page.get_by_label("Note").fill("x")')
    assert (outcome.status, program.changes) == ("failed", {})


@pytest.mark.slow
def test_a_program_may_save_as_it_quits(program):
    quits = SET_NOTE.replace(
        'name="Save").click()',
        'name="Quit").click()\n        page.get_by_role("button", name="Save", exact=True).click()',
    )
    assert (program.replay(quits, NOTE).status, program.changes) == ("done", NOTE)


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("crash at the start", "failed", "before it showed a window (signal SIGSEGV)"),
        pytest.param("crash before saving", "unsure", "has crashed", marks=pytest.mark.slow),
        pytest.param("crash after saving", "unsure", "has crashed", marks=pytest.mark.slow),
        pytest.param("hang at the start", "failed", "showed no window", marks=pytest.mark.slow),
        pytest.param("hang before saving", "unsure", "did not respond", marks=pytest.mark.slow),
    ],
)
def test_a_crash_or_a_hang_is_named(program, fault, status, words):
    outcome = program.replay(SET_NOTE, NOTE, app=program.command(fault), timeout=40)
    assert (outcome.status, words in outcome.message) == (status, True), outcome.message


@pytest.mark.slow
def test_a_write_whose_fate_was_unknown_is_settled_and_not_made_again(program):
    crashing = program.command("crash after saving")
    assert program.replay(SET_NOTE, NOTE, app=crashing).status == "unsure"
    again = program.replay(SET_NOTE, NOTE, app=crashing)
    assert (again.status, "earlier run" in again.message) == ("done", True)


def test_what_needs_a_barrier_or_a_browser_starts_nothing(program, home):
    (stored,) = trodden.import_library(program.tasklet(SET_NOTE), home=home)
    assert [checked.state for checked in trodden.check(home=home)] == ["skipped"]
    with pytest.raises(InputError, match="desktop program"):
        trodden.export_script(stored.id, home=home)
    assert "Memo" in trodden.edit(stored.id, stored.code.replace("Note", "Memo"), home=home).code
    assert program.starts == []


def test_a_command_that_is_not_there_is_named(program):
    outcome = program.replay(READ, app="no-such-program file.txt")
    assert (outcome.status, outcome.message) == (
        "failed",
        "no-such-program could not be started: No such file or directory.",
    )


def until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_trodden(program, home, ending):
    hanging = program.command("hang after saving")
    words = ["replay", program.tasklet(SET_NOTE), "--set", "note=second", "--app", hanging]
    with subprocess.Popen([*COMMAND, *words, "--yes", "--home", home]) as run:
        until(lambda: program.file.stat().st_size and program.changes)
        assert program.processes_left()
        run.send_signal(ending)
    until(lambda: not program.processes_left())
