"""A site file's tasklet signs in when the session has expired."""

import asyncio
import sys
import time

import keyring
import pyotp
import pytest
from support.files import everything_in
from support.library import tasklet_file
from support.office import Office
from support.programs import LIMIT, OPEN_CUSTOMER, PHONE, TEMPLATE
from support.server import redirect

import trodden
from trodden.core.site import SecretSource
from trodden.scheduler.secret_sources import fetch_secret, one_time_code

PASSWORD, KEY = "Plum-Kite-77", "JBSWY3DPEHPK3PXP" * 2
CODES = pyotp.TOTP(KEY, interval=2)
SIGN_IN = """
def run(page, user, password: Secret, code: Secret):
    page.get_by_label("User").fill(user)
    page.get_by_label("Password").fill(password)
    page.get_by_label("One-time code").fill(code)
    with commit():
        page.get_by_role("button", name="Sign in").click()

def check(page):
    return page.get_by_role("link", name="Customers").count() == 1
"""
FORM = "<h1>Sign in</h1><form method=post><label>User <input name=user></label><label>Password <input type=password name=pw></label><label>One-time code <input name=code></label><button>Sign in</button></form>"
SITE = """storage_state = "auth.json"
[sign_in]
tasklet = "sign_in.py"
values = { user = "robot" }
secrets.password = { env = "TEST_PASSWORD" }
secrets.code = { env = "TEST_KEY", totp = true }
"""


class Guarded(Office):
    """Its session ends `before` or `after` the saves with these numbers."""

    def __init__(self):
        super().__init__()
        self.session, self.attempts, self.saved, self.before, self.after = (
            None,
            [],
            [],
            set(),
            set(),
        )

    def answer(self, request):
        if request.path == "/login":
            return self._login(request.form) if request.method == "POST" else FORM
        number = len(self.saved) + 1 if request.method == "POST" else 0
        if number in self.before:
            self.before.remove(number)
            self.session = None
        if self.session is None or request.cookies.get("session") != self.session:
            return redirect("/login")
        self.saved += [request.form["name"]] if number else []
        self.session = None if number in self.after else self.session
        return super().answer(request)

    def _login(self, form):
        self.attempts.append(form["code"])
        if form["pw"] != PASSWORD or not CODES.verify(form["code"], valid_window=10):
            return FORM
        self.session, reply = f"s{len(self.attempts)}", redirect("/")
        reply.set_cookie("session", self.session)
        return reply


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", PASSWORD)
    monkeypatch.setenv("TEST_KEY", CODES.provisioning_uri("robot"))
    monkeypatch.setattr("trodden.scheduler.secret_sources._TYPING_S", 0)
    with Guarded() as app:
        (tmp_path / "sign_in.py").write_text(tasklet_file(SIGN_IN, "Sign in", app.url))
        app.site = tmp_path / "site.toml"
        app.site.write_text(SITE)
        yield app


def test_a_run_signs_in_again_when_its_write_is_turned_away(app, replay, home, tmp_path):
    app.before = {1}
    outcome = replay(LIMIT, {"customer": "Elm Bakery", "limit": "5"}, url=app.url, site=app.site)
    assert (outcome.status, app.saved, len(set(app.attempts))) == ("done", ["Elm Bakery"], 2)
    assert [entry.write.state for entry in trodden.write_log(home=home)] == [
        "rejected",
        "confirmed",
    ]
    assert '"s2"' in (tmp_path / "auth.json").read_text()
    assert trodden.sign_in(site=app.site, home=home) is False
    stored = everything_in(home) + outcome.model_dump_json()
    assert not any(secret in stored for secret in (PASSWORD, KEY, *app.attempts))


def test_after_one_refusal_no_run_tries_again(app, replay, home, monkeypatch):
    def ask():
        return replay(OPEN_CUSTOMER + PHONE, {"customer": "Elm Bakery"}, url=app.url, site=app.site)

    monkeypatch.setenv("TEST_PASSWORD", "wrong")
    for outcome in (ask(), ask()):
        assert (outcome.status, "trodden sign-in" in outcome.message) == ("failed", True)
    assert len(app.attempts) == 1
    monkeypatch.setenv("TEST_PASSWORD", PASSWORD)
    assert trodden.sign_in(site=app.site, home=home) is True


@pytest.mark.slow
def test_a_batch_outlives_its_sessions(app, imported, home, tmp_path):
    names = ["Aspen Foods", "Cedar Tools", "Elm Bakery", "Ivy Clinic"]
    app.before, app.after = {2}, {3}
    (rows := tmp_path / "rows.csv").write_text("customer,limit\n" + ",5\n".join([*names, ""]))
    id = imported(LIMIT, TEMPLATE, app.url)
    outcome = trodden.run_batch(id, rows, yes=True, home=home, site=app.site)
    assert (outcome.status, app.saved, len(app.attempts)) == ("done", names, 3)


def fetched(**source):
    return asyncio.run(fetch_secret("password", SecretSource(**source)))


def test_a_secret_comes_from_a_command_or_the_keyring(monkeypatch):
    assert fetched(command=[sys.executable, "-c", "print('Fig 1'); print('url: x')"]) == "Fig 1"
    monkeypatch.setattr(
        keyring, "get_password", lambda *entry: {("crm", "robot"): "Fig-2"}.get(entry)
    )
    assert fetched(keyring={"service": "crm", "username": "robot"}) == "Fig-2"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ({"env": "TEST_UNSET"}, "TEST_UNSET, which has none"),
        ({"command": ["no-such-manager"]}, "cannot be run"),
        ({"command": [sys.executable, "-c", "print('Fig-3'); exit(4)"]}, "status 4"),
    ],
)
def test_a_source_that_fails_is_named_without_its_output(source, words):
    with pytest.raises(trodden.InputError, match=words) as caught:
        fetched(**source)
    assert "Fig" not in str(caught.value)


def test_a_one_time_code_is_that_of_rfc_6238(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1111111111)
    key = "gezd gnbv gy3t qojq gezd gnbv gy3t qojq"
    assert asyncio.run(one_time_code("code", key, last_used=0)) == "050471"
    with pytest.raises(trodden.InputError, match="base 32"):
        asyncio.run(one_time_code("code", "not a key!", last_used=0))
