"""Markup in a name stays text, and a secret stays out, in all that the commands print or write."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support.command import trodden as command
from support.files import everything_in
from support.tasks import CHANGE, SECRET

import trodden

MARKUP = "<img src=x onerror=alert(1)> ') or [bold red]{name}\\ \x1b[2J%s"


@pytest.mark.slow
def test_markup_in_a_records_name_stays_text(know, office, home, tmp_path):
    office.customer("Aspen Foods")["name"], tasklet = MARKUP, know(CHANGE)
    shown = command(
        "replay",
        tasklet,
        "--set",
        f"name={MARKUP}",
        "--set=credit_limit=7500",
        "--yes",
        "--home",
        home,
        variables={"FORCE_COLOR": "1"},
    ).stdout
    assert [(each.path, each.form["name"]) for each in office.writes] == [("/customers/2", MARKUP)]
    assert (
        "[bold red]{name}" in shown
        and "\x1b[2J" not in shown + command("log", "--home", home).stdout
    )

    command(
        "check",
        "--set",
        "name=<img src=x onerror=alert(2)> Ltd",
        "--junit",
        report := tmp_path / "junit.xml",
        "--home",
        home,
    )
    assert "<img src=x" in "".join(
        each.get("message", "") for each in ElementTree.parse(report).iter()
    )

    (script := tmp_path / "script.py").write_text(trodden.export_script(tasklet, home=home))
    subprocess.run(
        [sys.executable, script, "--name", MARKUP, "--credit-limit", "12"], check=True, timeout=60
    )
    assert office.customer(MARKUP)["credit_limit"] == "12"


def test_a_planted_secret_is_in_no_file_and_no_output(office, home, tmp_path):
    cookie = {"name": "session", "value": "Cookie-Jar-31", "domain": "127.0.0.1", "path": "/"}
    (state := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    site, secret = (
        ("--storage-state", state, "--home", home),
        {"TRODDEN_SECRET_PASSWORD": "Plum-Kite-77"},
    )
    ended = [command("run", SECRET, "--url", office.url, "--explain", *site)]
    tasklet = trodden.tasklets(home=home)[0].id
    ended += [
        command("replay", tasklet, "--yes", "--json", *site, variables=secret),
        command("log", "--json", "--home", home),
    ]
    ended += [
        command("map", "-o", home / "map.html", "--home", home),
        command("show", tasklet, "--home", home),
    ]
    trodden.export_library(home / "out", home=home)
    kept = (
        everything_in(home)
        + "".join(each.stdout + each.stderr for each in ended)
        + trodden.export_script(tasklet, home=home)
    )
    assert (office.users["kim"], office.writes[0].cookies) == (
        "Plum-Kite-77",
        {"session": "Cookie-Jar-31"},
    )
    assert "kim" in kept and "Plum-Kite" not in kept and "Cookie-Jar" not in kept
