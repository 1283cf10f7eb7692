"""Exported scripts, run as processes in which trodden cannot be imported."""

import os
import subprocess
import sys

import pytest
from support.command import trodden as command
from support.tasks import ASK, CHANGE, COUNT, CREATE, DELETE, SECRET

import trodden


@pytest.fixture
def exported(know, home, tmp_path):
    (tmp_path / "trodden.py").write_text("raise ImportError")

    def ran(task, *options, form="script"):
        path = tmp_path / "test_task.py"
        assert (
            command("export", know(task), "-o", path, "--format", form, "--home", home).returncode
            == 0
        )
        argv = [sys.executable, *["-m", "pytest"] * (form == "pytest"), path, *options]
        return subprocess.run(
            argv, cwd=tmp_path, capture_output=True, text=True, timeout=90, env=os.environ
        )

    return ran


@pytest.mark.slow
def test_a_script_takes_an_option_for_each_parameter(exported, office):
    assert exported(CHANGE, "--name", "Birch Legal", "--credit-limit", "$1,900").returncode == 0
    assert [
        office.customer(name)["credit_limit"] for name in ("Birch Legal", "Birch Legal Services")
    ] == ["1900", "1400"]


def test_a_script_asserts_its_check(exported):
    ended = exported(CHANGE, "--name", "Elm Bakery", "--credit-limit", "90000")
    assert ended.returncode == 1 and "does not show the change" in ended.stderr


@pytest.mark.slow
def test_a_script_that_writes_has_no_learned_values(exported, office):
    assert "required" in exported(CREATE).stderr
    values = [
        "--number",
        "B-7",
        "--customer",
        "Elm Bakery",
        "--amount",
        "1250.50",
        "--due",
        "3 March 2031",
    ]
    assert exported(CREATE, *values).returncode == 0
    assert office.invoices[1:] == [
        {"number": "B-7", "customer": "7", "amount": "1250.50", "due": "2031-03-03"}
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("task", "answer"), [(ASK, "555-0115"), (COUNT, "6")])
def test_a_script_prints_the_answer(exported, task, answer):
    assert exported(task).stdout.strip() == answer


@pytest.mark.slow
def test_a_secret_has_no_default(exported, office, tmp_path):
    assert "--password" in exported(SECRET).stderr
    assert "Plum-Kite" not in (tmp_path / "test_task.py").read_text()
    assert (
        exported(SECRET, "--username", "kim", "--password", "Fig-1").returncode,
        office.users["kim"],
    ) == (0, "Fig-1")


@pytest.mark.slow
def test_as_a_pytest_test(exported, office):
    assert "1 passed" in exported(DELETE, form="pytest").stdout
    assert [each.path for each in office.writes] == ["/customers/3/delete"]


def test_text_stays_text(know, home, tmp_path):
    hostile = '"""\'\\\n{{x}} %s\r);import os;os._exit(7)#'
    tasklet = trodden.load_tasklet(know(CHANGE), home=home)
    steps = [
        step.but(target=step.target.but(name=hostile, field=hostile))
        for step in tasklet.stages[0].steps
    ]
    tasklet = tasklet.but(
        format=1,
        sentence=hostile,
        code="",
        parameters=tuple(each.but(default=hostile) for each in tasklet.parameters),
        stages=(tasklet.stages[0].but(steps=tuple(steps)),),
    )
    (path := tmp_path / "hostile.json").write_text(tasklet.dumps())
    ended = subprocess.run(
        [sys.executable, "-c", trodden.export_script(path), "--help"],
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0 and "os._exit(7)" in ended.stdout
