import sys

import pytest
from support.ledger import Program


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Whatever a test has done to it, none of its processes may be left."""
    if sys.platform != "linux":
        pytest.skip("The test's program needs Linux.")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))  # where instances take turns
    yield (made := Program(tmp_path))
    assert made.processes_left() == []
