"""Exported scripts, run as processes in which trodden cannot be imported."""

import json
import os
import subprocess
import sys

import pytest
from support.command import trodden as command
from support.model import Model
from support.office import Office
from support.tasks import ASK, CHANGE, COUNT, CREATE, DELETE, LIMIT, SECRET

import trodden
from trodden.core.actions import Action, Target
from trodden.core.stages import Check, Lookup, Stage
from trodden.core.tasklet import Tasklet
from trodden.store.database import Store
from trodden.store.library import Library


@pytest.fixture
def python(tmp_path):
    (tmp_path / "trodden.py").write_text("raise ImportError")

    def ran(*arguments, **variables):
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=90,
            env=os.environ | variables,
        )

    return ran


@pytest.fixture
def exported(know, home, tmp_path, python):
    def ran(task, *options, form="script"):
        path = tmp_path / "test_task.py"
        ended = command("export", know(task), "-o", path, "--format", form, "--home", home)
        assert ended.returncode == 0, ended.stderr
        return python(*["-m", "pytest"] * (form == "pytest"), path, *options)

    return ran


@pytest.fixture
def script(home, tmp_path, python):
    def ran(id, *options, **variables):
        (tmp_path / "script.py").write_text(trodden.export_script(id, home=home))
        return python("script.py", *options, **variables)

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


def test_a_test_asserts_the_answer_at_the_base_url(know, home, tmp_path, python):
    (tmp_path / "test_task.py").write_text(trodden.export_script(know(ASK), "pytest", home=home))
    with Office() as staging:
        staging.customer("Maple Dairy")["phone"] = "555-0999"
        ended = python("-m", "pytest", "--base-url", staging.url)
    assert "1 failed" in ended.stdout and "['555-0999'] == ['555-0115']" in ended.stdout


@pytest.mark.slow
def test_a_test_takes_its_values_and_answer_and_sign_in(know, office, home, tmp_path, python):
    office.needs_cookie, path = True, tmp_path / "test_task.py"
    export = ["export", know(ASK), "--format", "pytest", "-o", path, "--home", home]
    assert "sign-in" in command(*export).stderr and not path.exists()
    assert command(*export, "--set", "name=Elm Bakery", "--answer", "555-0107").returncode == 0
    cookie = {"name": "session", "value": "fresh", "url": office.url}
    (state := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie]}))
    assert "1 passed" in python("-m", "pytest", TRODDEN_STORAGE_STATE=str(state)).stdout


def test_a_test_holds_no_secret(know, home):
    with pytest.raises(trodden.InputError, match="TRODDEN_SECRET_PASSWORD"):
        trodden.export_script(know(SECRET), "pytest", values={"password": "Fig-1"}, home=home)
    assert "Plum-Kite" not in trodden.export_script(know(SECRET), "pytest", home=home)


RATE = """
def run(page):
    page.goto(URL + "/rates")
    return value_of(page, "Rate")
"""
REFUSAL = """
def run(page):
    skip("Not today.")
"""
WORKFLOW = """
def run(page, name: str):
    assert call(page, "{refusal}") is None
    call(page, "{limit}", name=name, limit=call(page, "{rate}"))

def check(page, name: str) -> bool:
    return call_check(page, "{limit}", name=name, limit=call(page, "{rate}"))
"""


@pytest.mark.slow
def test_a_script_carries_the_tasklets_that_it_calls(imported, script, office, other):
    other.pages |= {"/": "<h1>Bank</h1>", "/rates": "<dl><dt>Rate<dd>1,750</dl>"}
    body = WORKFLOW.format(
        refusal=imported(REFUSAL, "Refuse", office.url),
        rate=imported(RATE, "Read the rate", other.url),
        limit=imported(LIMIT, "Give {name} {limit}", office.url),
    )
    id = imported(body, "Update {name}", office.url)
    with Office() as staging:
        ended = script(id, "--name", "Aspen Foods", "--url", staging.url)
    assert ended.returncode == 0, ended.stderr
    assert (staging.customer("Aspen Foods")["credit_limit"], office.received) == ("1750", [])


def test_a_call_of_an_unknown_tasklet_is_not_exported(imported, office, home):
    id = imported('def run(page):\n    call(page, "gone-123456")', "Call it", office.url)
    with pytest.raises(trodden.InputError, match="calls 'gone-123456'"):
        trodden.export_script(id, home=home)


@pytest.mark.slow
def test_a_skipped_run_is_not_checked(imported, script, office):
    body = f"{REFUSAL}\ndef check(page) -> bool:\n    return False"
    ended = script(imported(body, "Refuse", office.url))
    assert (ended.returncode, ended.stdout.split("\n")[0]) == (0, "Skipped: Not today.")


@pytest.mark.slow
def test_a_script_asks_the_named_model(imported, script, other):
    other.pages["/"] = "<p>We are open until six.</p>"
    body = 'def run(page):\n    return ask(page.locator("p").inner_text(), "When do they close?")'
    id = imported(body, "When do they close?", other.url)
    assert "TRODDEN_MODEL" in script(id).stderr
    with Model() as model:
        model.adviser = lambda _: {"answer": "18:00"}
        access = {"OPENAI_BASE_URL": f"{model.url}/v1", "OPENAI_API_KEY": "scripted"}
        ended = script(id, TRODDEN_MODEL="openai:scripted", **access)
    assert ended.stdout.strip() == "18:00" and "open until six" in model.prompts[0]


OWN_NAMES = """
from datetime import time

def tree_of(page):
    try:
        page.get_by_text("Closed").wait_for(timeout=50)
    except TimeoutError:
        return time(9)

def run(page):
    with commit(reply=str(tree_of(page))):
        click(element(page, "button", "Open at"))

def check(page) -> bool:
    return True
"""


@pytest.mark.slow
def test_a_tasklet_may_use_the_names_of_the_helpers_own_code(imported, script, other):
    send = "fetch('/write', {method: 'POST', body: prompt()})"
    other.pages["/"] = f'<button onclick="{send}">Open at</button>'
    assert script(imported(OWN_NAMES, "Open", other.url)).returncode == 0
    assert [request.body for request in other.writes] == ["09:00:00"]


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


@pytest.mark.slow
def test_a_link_that_each_row_has_is_told_by_its_url(script, other, home):
    rows = "".join(f"<tr><th>{name}<td><a href=/{name}/>Change</a>" for name in ("rooms", "guests"))
    other.pages |= {"/": f"<table>{rows}</table>", "/guests/": "<dl><dt>Tonight<dd>12</dl>"}
    link = Target(role="link", name="Change", href="/guests/", path="/table1/tbody1/tr2/td1/a1")
    check = Check(answer=Lookup(kind="value", label="Tonight"))
    stage = Stage(steps=(Action(kind="click", target=link),), check=check)
    Library(Store(home)).add(Tasklet(id="guests", sentence="Count", url=other.url, stages=(stage,)))
    assert script("guests").stdout.strip() == "12"
