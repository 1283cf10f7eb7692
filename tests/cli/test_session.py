"""The step tools as commands, and the skill that teaches them."""

import json
import re
import socket

import psutil
import pytest
from support.command import trodden
from support.model import number_of
from support.programs import LIMIT, OWE, TEMPLATE

from trodden.assistant.address import file_of


def daemons_of(home):
    port = json.loads(file_of(home, "work").read_text())["port"]
    listening = (link for link in psutil.net_connections() if link.status == "LISTEN")
    (daemon,) = (psutil.Process(link.pid) for link in listening if link.laddr.port == port)
    return port, [daemon, *daemon.children(recursive=True)]


@pytest.fixture
def session(home):
    variables = {"TRODDEN_HOME": str(home), "TRODDEN_SESSION": "work"}
    yield lambda *words, **options: trodden("session", *words, variables=variables, **options)
    trodden("session", "close", variables=variables)


def test_a_task_by_commands_on_one_warm_browser(session, office, home, tmp_path):
    page = session("open", office.url, OWE).stdout
    port, processes = daemons_of(home)
    assert "Cedar Tools" in session("act", "click", number_of(page, "Customers")).stdout
    session("run-code", "name = 'Cedar Tools'")
    held = session("run-code", input='find(page, name).click()\npage.get_by_text("Delete").click()')
    assert ("HELD POST" in held.stdout, session("run-code", "1 / 0").returncode) == (True, 1)
    session("observe", "--screenshot", tmp_path / "page.png")
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")

    with (
        socket.create_connection(("127.0.0.1", port)) as stranger,
        stranger.makefile("rwb") as stream,
    ):
        stream.write(b'{"token": "guess", "tool": "observe", "arguments": {}}\n')
        stream.flush()
        assert len(stream.readlines()) == 1

    waiting = session("finish", "--template", TEMPLATE, input=LIMIT)
    assert (waiting.returncode, "trodden approve" in waiting.stdout, office.writes) == (3, True, [])
    done = session("finish", "--template", TEMPLATE, "--yes", "--json", input=LIMIT)
    assert (done.returncode, json.loads(done.stdout)["status"], len(office.writes)) == (
        0,
        "done",
        1,
    )
    assert "fits this task" in session("open", office.url, "Ivy Clinic may owe us up to $5").stdout
    assert (daemons_of(home)[0], session("list").stdout) == (port, "work\n")
    assert file_of(home, "work").stat().st_mode & 0o077 == 0

    session("close")
    assert psutil.wait_procs(processes[1:], timeout=10)[1] == []
    gone = session("observe")
    assert (gone.returncode, "session open" in gone.stderr) == (2, True)


@pytest.mark.slow
def test_a_session_that_was_killed_or_has_other_options_starts_anew(session, other, home):
    other.pages["/"] = "<h1>Home</h1>"
    session("open", other.url)
    first, processes = daemons_of(home)
    processes[0].kill()
    assert session("list").stdout == ""
    assert "Home" in session("open", other.url).stdout
    second = daemons_of(home)[0]
    assert "Home" in session("open", other.url, "--timeout", 50).stdout
    assert len({first, second, daemons_of(home)[0]}) == 3
    assert "cannot be read" in session("open", other.url, "--storage-state", "missing.json").stderr


def test_the_skill_names_only_commands_and_options_that_exist(tmp_path):
    skill = trodden("skill").stdout
    trodden("skill", "--install", tmp_path)
    assert (tmp_path / "trodden" / "SKILL.md").read_text() == skill
    assert re.match(r"---\nname: trodden\ndescription: [^:\n]{20,1000}\n---\n", skill)
    commands = ("open", "observe", "run-code", "finish")
    helps = "".join(trodden("session", name, "--help").stdout for name in commands)
    helps += trodden("run", "--help").stdout
    assert [flag for flag in re.findall(r"--\w[\w-]+", skill) if flag not in helps] == []
