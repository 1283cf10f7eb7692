import pytest
from support.model import Model, intent


@pytest.fixture
def model(monkeypatch):
    with Model() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "scripted")
        monkeypatch.setenv("TRODDEN_MODEL", "openai:scripted")
        yield server


@pytest.fixture
def agent(run, model):
    """Runs the agent tier alone, with this script."""

    def ran(task, *script, kind="change", values=("7500",), **options):
        model.script, model.intent = list(script), intent(kind, values)
        return run(task, **{"tier": "agent"} | options)

    return ran
