import json
import subprocess
import sys
import time
from contextlib import aclosing, closing
from urllib.error import URLError
from urllib.request import urlopen

import pytest
from support import notebook
from support.server import in_loop

from trodden.api.calls import settings_for
from trodden.core.errors import InputError, SiteError
from trodden.core.states import read_state
from trodden.pool.instance import Instance
from trodden.pool.instances import Instances, own_instance


def settings_of(site, url=notebook.URL, **options):
    return settings_for(url, {"site": site, "sandbox": True} | options)


def fetched(url, note=None):
    with urlopen(url, note and f"note={note}".encode()) as response:
        return response.read().decode()


def is_up(url):
    try:
        return bool(fetched(url))
    except (URLError, ConnectionError):
        return False


@pytest.mark.parametrize("reset", [True, False])
def test_leases_have_their_own_data_and_get_it_fresh(tmp_path, reset):
    async def leases():
        settings = settings_of(notebook.site_file(tmp_path, reset=reset))
        async with aclosing(Instances(settings)) as instances:
            async with instances.lease() as one, instances.lease() as other:
                assert "Mine" in fetched(one.url, "Mine")
                assert "Mine" not in fetched(other.url)
                await other.reset()
                assert "Mine" in fetched(one.url)
            async with instances.lease() as again:
                assert again.url == one.url
                assert "Mine" not in fetched(again.url)
        return one.url, other.url

    assert not any(map(is_up, in_loop(leases())))


def test_outside_a_sandbox_no_copy_starts(tmp_path):
    async def leased(settings):
        async with own_instance(settings) as own:
            return own

    settings = settings_of(notebook.site_file(tmp_path), sandbox=False)
    assert in_loop(leased(settings)) is settings


def test_the_sign_in_moves_to_the_copy_and_the_original_is_out_of_bounds(tmp_path):
    stored = [{"name": "token", "value": "1"}]
    state = {
        "cookies": [{"name": "a", "domain": ".example.test"}, {"name": "b", "domain": "sso.test"}],
        "origins": [{"origin": "https://crm.example.test", "localStorage": stored}],
    }
    (tmp_path / "auth.json").write_text(json.dumps(state))
    site = notebook.site_file(tmp_path, "storage_state = 'auth.json'", "reset = 'false'")
    with closing(Instance(settings_of(site, "https://crm.example.test/app?x=1#/home"))) as copy:
        moved = read_state(copy.settings.site.storage_state)
    assert copy.settings.site.origins == (f"{copy.origin}/app?x=1#/home",)
    assert copy.settings.site.reset is None
    assert [cookie["domain"] for cookie in moved["cookies"]] == ["127.0.0.1", "sso.test"]
    assert moved["origins"] == [{"origin": copy.origin, "localStorage": stored}]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("start = 'echo no such table; exit 3'", "status 3. Its last output was: no such table"),
        ("start = 'sleep 60'\ntimeout = 0.1", "did not answer on 127.0.0.1:.TRODDEN_PORT in 0.1 s"),
        ("start = 'true'\nfolder = 'gone'", "cannot run in .*gone"),
    ],
)
def test_an_app_that_does_not_start_says_why(tmp_path, lines, said):
    (site := tmp_path / "site.toml").write_text(f"[instance]\n{lines}")
    with closing(Instance(settings_of(site))) as copy, pytest.raises(SiteError, match=said):
        copy.start()


def test_a_table_without_start_is_refused(tmp_path):
    (site := tmp_path / "site.toml").write_text("[instance]\nreset = 'true'")
    with pytest.raises(InputError, match=r"instance\.start"):
        settings_of(site)


def test_a_killed_trodden_leaves_no_app(tmp_path):
    site = notebook.site_file(tmp_path)
    site.write_text(site.read_text() + "\nstop = 'touch stopped'")
    program = f"""
from trodden.api.calls import settings_for
from trodden.pool.instance import Instance
copy = Instance(settings_for({notebook.URL!r}, dict(site={str(site)!r}, sandbox=True)))
copy.start()
print(copy.origin, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as owner:
        url = owner.stdout.readline().strip()
        assert is_up(url)
        owner.kill()
    deadline = time.monotonic() + 20
    while is_up(url):
        assert time.monotonic() < deadline
    assert (tmp_path / "stopped").exists()
