"""The command at a terminal, under signals, and beside the user's own browser."""

import asyncio
import json
import os
import pty
import signal
import subprocess
import threading

import psutil
import pytest
from aiohttp import web
from support.command import COMMAND, as_json
from support.remote import hands_on
from support.server import in_loop
from support.tasks import ASK, CHANGE

import trodden


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (None, 1)]
)
def test_an_early_end_leaves_no_browser_and_sends_no_held_write(other, home, ending, status):
    loaded = threading.Event()

    async def never(_):
        loaded.set()
        await asyncio.Event().wait()
        return ""

    other.pages["/"] = """<a href=/slow>Customers</a>
        <script>fetch('/write', {method: 'PUT'}); onpagehide = () => navigator.sendBeacon('/write')</script>"""
    other.pages["/slow"] = never
    argv = [
        *COMMAND,
        "run",
        CHANGE,
        "--url",
        other.url,
        "--home",
        home,
        "--json",
        "--timeout",
        "60" if ending else "10",
    ]
    with subprocess.Popen(
        argv, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, start_new_session=True
    ) as process:
        assert loaded.wait(60)
        children = psutil.Process(process.pid).children(recursive=True)
        if ending:
            (os.killpg if ending == signal.SIGINT else os.kill)(
                process.pid, ending
            )  # a terminal signals the whole group
        said = json.loads(process.communicate(timeout=60)[0])
    alive = [
        each
        for each in psutil.wait_procs(children, timeout=5)[1]
        if each.status() != psutil.STATUS_ZOMBIE
    ]
    assert (process.returncode, said["status"], bool(children), alive, other.writes) == (
        status,
        "failed",
        True,
        [],
        [],
    )


@pytest.mark.slow
@pytest.mark.parametrize(("reply", "status"), [(b"y\n", 0), (b"n\n", 3)])
def test_a_terminal_shows_the_plan_and_asks(know, office, home, reply, status):
    ours, theirs = pty.openpty()
    argv = [*COMMAND, "replay", know(CHANGE), "--home", home]
    argv += ["--set", "name=Larch Homes", "--set", "credit_limit=7500"]
    with subprocess.Popen(
        argv,
        stdin=theirs,
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(theirs)
        shown = b""
        while b"Make this change?" not in shown:
            shown += os.read(ours, 4096)
        assert b"2400" in shown and b"Larch Homes" in shown and office.writes == []
        os.write(ours, reply)
        with pytest.raises(OSError, match="Input/output"):  # how a terminal ends
            while os.read(ours, 4096):
                pass
    assert (process.returncode, len(office.writes)) == (status, int(status == 0))


def signs_in(_):
    reply = web.Response(text="<h1>Welcome</h1>", content_type="text/html")
    reply.set_cookie("session", "fresh")
    return reply


@pytest.mark.slow
def test_cdp_uses_the_users_sign_in_and_leaves_their_tab_alone(office, other, home, cdp):
    async def in_their_tab(act):
        async with hands_on(cdp) as page:
            return await act(page)

    other.pages["/"], office.needs_cookie = signs_in, True
    in_loop(in_their_tab(lambda page: page.goto(other.url)))
    assert as_json("run", ASK, "--url", office.url, "--home", home, "--cdp", cdp)[1]["answer"] == [
        "555-0115"
    ]
    assert in_loop(in_their_tab(lambda page: page.inner_text("h1"))) == "Welcome"


def test_login_saves_a_state_for_its_owner_alone(other, tmp_path, cdp):
    other.pages["/"] = signs_in
    trodden.login(other.url, state := tmp_path / "auth.json", lambda: None, cdp=cdp)
    assert [each["value"] for each in json.loads(state.read_text())["cookies"]] == ["fresh"]
    assert state.stat().st_mode & 0o077 == 0
