"""The command's output and exit status."""

import json
import socket

import pytest
from support.command import as_json, trodden
from support.tasks import ASK, CHANGE

KEYS = "status message answer final_url tier tasklet steps writes candidates downloads model_calls model_tokens pages_loaded seconds data plan model_cached_tokens model_cost path"


def test_a_write_waits_with_status_3_and_a_replay_carries_it_out(office, home):
    status, held = as_json("run", CHANGE, "--url", office.url, "--home", home)
    assert (status, held["status"], list(held), office.writes) == (
        3,
        "needs_approval",
        KEYS.split(),
        [],
    )
    assert held["writes"][0]["changes"] == [{"field": "Credit limit", "old": "2400", "new": "7500"}]
    status, done = as_json("replay", held["tasklet"], "--yes", "--home", home)
    assert (status, done["tier"], done["writes"][0]["state"], len(office.writes)) == (
        0,
        "library",
        "confirmed",
        1,
    )
    assert "2400" in trodden("log", "--home", home).stdout


def test_explain_prints_the_parts_of_each_score(office, home):
    printed = trodden("run", ASK, "--url", office.url, "--home", home, "--explain").stdout
    assert "covered +1.00" in printed and "555-0115" in printed


@pytest.mark.slow
def test_list_show_replay_from_a_file_and_forget(know, office, home, tmp_path):
    known, path = know(CHANGE), tmp_path / "change.py"
    assert known in trodden("list", "--home", home).stdout
    assert "def check(page" in trodden("show", known, "--home", home).stdout
    trodden("show", known, "-o", path, "--home", home)
    assert trodden("forget", known, "--home", home).returncode == 0
    assert (
        as_json(
            "replay",
            path,
            "--set",
            "name=Elm Bakery",
            "--set",
            "credit_limit=$5",
            "--yes",
            "--home",
            home,
        )[0]
        == 0
    )
    assert (office.customer("Elm Bakery")["credit_limit"], as_json("list", "--home", home)[1]) == (
        "5",
        [],
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "options", "cause"),
    [
        (" ", [], "empty"),
        ("x" * 4001, [], "limit is 4,000"),
        (ASK, ["--url", "example.org/page"], "malformed"),
        (ASK, ["--url", "file:///etc/hosts"], "malformed"),
        (ASK, ["--storage-state", __file__], "not JSON"),
        (ASK, ["--storage-state", "absent.json"], "cannot be read"),
        (ASK, ["--site", __file__], "TOML"),
        (ASK, ["--timeout", "soon"], "--timeout"),
        (ASK, ["--reset", "true"], "--sandbox"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_status_2(other, home, task, options, cause):
    status, said = as_json("run", task, "--url", other.url, "--home", home, *options)
    assert (status, said["status"], other.received) == (2, "failed", [])
    assert cause in said["message"]


@pytest.mark.parametrize(
    ("setting", "cause"), [("credit_limit=lots", "not a number"), ("colour=red", "no parameter")]
)
def test_a_bad_value_is_status_2(know, office, home, setting, cause):
    status, said = as_json("replay", know(CHANGE), "--set", setting, "--yes", "--home", home)
    assert (status, office.received) == (2, []) and cause in said["message"]


def test_a_site_that_does_not_answer_is_status_1(home):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        status, said = as_json(
            "run", ASK, "--url", f"http://127.0.0.1:{unused.getsockname()[1]}", "--home", home
        )
    assert (status, said["status"]) == (1, "failed") and "did not answer" in said["message"]


@pytest.mark.slow
def test_a_sandbox_is_reset_and_needs_no_approval(office, home, tmp_path):
    mark = tmp_path / "was-reset"
    assert (
        as_json(
            "run",
            CHANGE,
            "--url",
            office.url,
            "--home",
            home,
            "--sandbox",
            "--reset",
            f"touch {mark}",
        )[0]
        == 0
    )
    assert mark.exists() and office.customer("Larch Homes")["credit_limit"] == "7500"


def test_demo(home):
    ended = trodden("demo", "--home", home)
    assert ended.returncode == 0 and "by search" in ended.stdout and "by library" in ended.stdout


def test_doctor_names_the_command_that_installs_chromium(home, tmp_path, monkeypatch):
    assert as_json("doctor", "--home", home)[0] == 0
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    monkeypatch.delenv("TRODDEN_CHROMIUM", raising=False)
    ended = trodden("doctor", "--home", home, "--json")
    assert (
        ended.returncode == 1
        and "playwright install" in json.loads(ended.stdout)["browser"]["detail"]
    )
