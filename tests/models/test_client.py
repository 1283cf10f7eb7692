"""What a provider's failures come to, and the budget."""

import pytest
from support.model import refusal, step
from support.tasks import ASK

import trodden

TASK = "Open the customers"
OPEN = step("click", "Customers", complete=True)


@pytest.mark.parametrize(
    ("reply", "requests", "words"),
    [
        (refusal(401, "invalid_api_key"), 1, "API key"),
        (refusal(404, "model_not_found"), 1, "check the name"),
        (refusal(429, "rate_limit_exceeded"), 3, "rate limited"),
        (refusal(408), 3, "timed out"),
        (refusal(500), 3, "status 500"),
        (lambda _: "I would click the first link.", 3, "required form"),
    ],
)
def test_a_failure_has_bounded_retries_and_names_its_cause(agent, model, reply, requests, words):
    outcome = agent(TASK, reply, text_only=True)
    assert (outcome.status, len(model.received), model.images) == ("failed", requests, [])
    assert words in outcome.message


@pytest.mark.parametrize(
    "fault", [refusal(429, "rate_limit_exceeded"), lambda _: '{"action": "dance"}']
)
def test_a_passing_fault_is_retried(agent, fault):
    assert agent(TASK, fault, OPEN).status == "done"


def test_a_refusal(agent, model):
    model.finish_reason = "content_filter"
    assert "refused the request" in agent(TASK, lambda _: "").message


def test_a_model_without_eyes_gets_the_text_alone(agent, model):
    model.blind = True
    assert agent(TASK, step("click", "Users"), OPEN).status == "done"
    assert ["image_url" in each.body for each in model.received] == [True, False, False]


@pytest.mark.parametrize(
    ("cap", "flag"), [({"max_steps": 2}, "--max-steps"), ({"max_tokens": 150}, "--max-tokens")]
)
def test_caps(agent, cap, flag):
    outcome = agent(TASK, step("click", "Users"), step("click", "Invoices"), OPEN, **cap)
    assert (outcome.status, outcome.model_calls, flag in outcome.message) == ("failed", 2, True)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("anthropic:any", "ANTHROPIC_API_KEY"),
        ("google:any", "GOOGLE_API_KEY"),
        ("any", "provider"),
        ("no:such", "no:such"),
    ],
)
def test_a_missing_key_or_an_unknown_provider_is_named(run, monkeypatch, name, words):
    for key in ("ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(key, raising=False)
    with pytest.raises(trodden.InputError, match=words):
        run(TASK, tier="agent", model=name)


def test_no_model_is_called_unless_one_is_named(run, model, monkeypatch):
    monkeypatch.delenv("TRODDEN_MODEL")
    assert (run(ASK).model_calls, run("Dance").model_calls, model.received) == (0, 0, [])
    with pytest.raises(trodden.InputError, match="--model"):
        run(TASK, tier="agent")
