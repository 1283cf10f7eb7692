import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings
from support.driver import Driver
from support.office import Office
from support.remote import users_chromium
from support.server import Server, in_loop

import trodden
from trodden.browser.contexts import Guarded, open_session
from trodden.core.site import Site
from trodden.solvers.search.checks.policy import DefaultPolicy
from trodden.store.database import Store
from trodden.store.library import Library

os.environ["TRODDEN_EMBEDDINGS"] = "off"  # tests talk to loopback only
os.environ.pop("TRODDEN_MODEL", None)
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def _shared():
    """One server and one browser for the tests of a single page."""
    with Server() as server:
        stack, site = AsyncExitStack(), Site(origins=(server.url,))
        stack.push_async_callback((chromium := Guarded()).aclose)
        yield (
            server,
            in_loop(stack.enter_async_context(open_session(site, DefaultPolicy(site), chromium))),
        )
        in_loop(stack.aclose())


@pytest.fixture
def server(_shared):
    _shared[0].pages.clear()
    _shared[0].received.clear()
    return _shared[0]


@pytest.fixture
def browse(_shared, server):
    """Serves HTML at /, and opens it in a new context behind the barrier."""
    drivers = []

    def opened(page):
        server.pages["/"] = page
        drivers.append(Driver(in_loop(_shared[1].open_tab())))
        in_loop(drivers[-1].tab.arrive(server.url + "/"))
        return drivers[-1]

    yield opened
    for driver in drivers:
        driver.close()


@pytest.fixture
def other():
    with Server() as server:
        yield server


@pytest.fixture
def office():
    with Office() as app:
        yield app


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def run(office, home):
    return lambda task, **options: trodden.run(
        task, office.url, **{"home": home, "yes": True, "timeout": 90} | options
    )


@pytest.fixture
def cdp(tmp_path):
    with users_chromium(tmp_path / "profile") as address:
        yield address


@pytest.fixture(scope="session")
def _learned(tmp_path_factory):
    """Each sentence is searched for once in a test run."""
    found = {}

    def learned(task):
        if task not in found:
            home = tmp_path_factory.mktemp("learned")
            with Office() as app:
                outcome = trodden.run(task, app.url, home=home, yes=True)
            assert outcome.status == "done", outcome.message
            found[task] = trodden.load_tasklet(outcome.tasklet, home=home)
        return found[task]

    return learned


@pytest.fixture
def know(_learned, office, home):
    """Stores the tasklet for a sentence, for this test's office, and returns its id."""

    def stored(task):
        Library(Store(home)).add(tasklet := _learned(task).but(url=office.url))
        return tasklet.id

    return stored
