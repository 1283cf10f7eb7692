import gymnasium
import pytest
from rl.signup import TASK, SignUp

import trodden.gym  # noqa: F401 - registers the environments


@pytest.fixture
def app():
    with SignUp() as server:
        yield server


@pytest.fixture
def make():
    """Makes environments, and closes them after the test."""
    made = []

    def made_with(name="Site", **options):
        made.append(gymnasium.make(f"trodden/{name}-v0", **options))
        return made[-1]

    yield made_with
    for env in made:
        env.close()


@pytest.fixture(scope="session")
def _form():
    with (
        SignUp() as server,
        gymnasium.make("trodden/Site-v0", task=TASK, url=server.url, max_steps=40) as env,
    ):
        yield server, env


@pytest.fixture
def form(_form):
    """One server and one environment, outside a sandbox, for the tests that need no other."""
    _form[0].received.clear()
    return _form
