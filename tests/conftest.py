import os
from contextlib import AsyncExitStack

import pytest
from hypothesis import settings
from support.driver import Driver
from support.library import released, tasklet_file
from support.office import Office
from support.remote import users_chromium
from support.server import Server, in_loop
from support.warm import one_browser

import trodden
from trodden.browser.contexts import Guarded, open_contexts
from trodden.core.site import Site
from trodden.solvers.search.acting.tab import Tabs
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.store.database import Store
from trodden.store.library import Library

os.environ["TRODDEN_EMBEDDINGS"] = "off"  # tests talk to loopback only
os.environ.pop("TRODDEN_MODEL", None)
settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _one_browser():
    with one_browser():
        yield


@pytest.fixture(scope="session")
def _shared():
    """One server and one browser for the tests of a single page."""
    with Server() as server:
        stack, site = AsyncExitStack(), Site(origins=(server.url,))
        stack.push_async_callback((chromium := Guarded()).aclose)
        contexts = in_loop(stack.enter_async_context(open_contexts(site, chromium)))
        yield server, Tabs(contexts, SearchPolicy(site))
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


@pytest.fixture
def know(office, home):
    """Stores the release's tasklet for a sentence, for this test's office, and returns its id."""

    def stored(task):
        Library(Store(home)).add(tasklet := released(task, office.url))
        return tasklet.id

    return stored


@pytest.fixture
def replay(other, home, tmp_path):
    """Runs a program, given without its header, against the server `other`."""

    def ran(body, values=None, task="Do it", header="", url=None, **options):
        path = tmp_path / "tasklet.py"
        path.write_text(tasklet_file(body, task, url or other.url, header))
        return trodden.replay(path, values, **{"home": home, "yes": True, "timeout": 60} | options)

    return ran


@pytest.fixture
def imported(home, tmp_path):
    """Stores a program, given without its header, and returns its id."""

    def stored(body, task, url, header=""):
        (path := tmp_path / "imported.py").write_text(tasklet_file(body, task, url, header))
        return trodden.import_library(path, home=home)[0].id

    return stored
