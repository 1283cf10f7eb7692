"""What a provider's failures come to, and the budget."""

import json

import pytest
from aiohttp import web
from support.model import FINISH, act, refusal, tool
from support.tasks import ASK

import trodden

TASK = "Open the customers"
OPEN = (act("click", "Customers"), FINISH)
LOOK = tool("observe", screenshot=True)


@pytest.fixture
def agent(agent):
    return lambda *script, **options: agent(TASK, *script, kind="page", **options)


@pytest.mark.parametrize(
    ("reply", "requests", "words"),
    [
        (refusal(401, "invalid_api_key"), 1, "API key: check it."),
        (refusal(404, "model_not_found"), 1, "check the name"),
        (refusal(429, "rate_limit_exceeded"), 3, "rate limited"),
        (refusal(408), 3, "timed out"),
        (
            refusal(500, message="The disk is full"),
            3,
            "status 500. Its provider says: The disk is full",
        ),
        (lambda _: "I would click the first link.", 2, "called no tool"),
        (tool("act", action="dance"), 3, "required form"),
    ],
)
def test_a_failure_has_bounded_retries_and_names_its_cause(agent, model, reply, requests, words):
    outcome = agent(reply)
    assert (outcome.status, len(model.received) - 1) == ("failed", requests)
    assert words in outcome.message


@pytest.mark.parametrize(
    "fault", [refusal(429, "rate_limit_exceeded"), tool("dance"), lambda _: "Done!"]
)
def test_a_passing_fault_is_retried(agent, fault):
    assert agent(fault, *OPEN).status == "done"


def test_a_refusal(agent, model):
    def refuse(_):
        model.finish_reason = "content_filter"
        return ""

    assert "refused the request" in agent(refuse).message


@pytest.mark.parametrize("overruns", [1, 3])
def test_a_reply_that_runs_out_of_tokens(agent, model, overruns):
    def ending(reason, reply):
        return lambda seen: setattr(model, "finish_reason", reason) or reply(seen)

    outcome = agent(*[ending("length", lambda _: "")] * overruns, ending("stop", OPEN[0]), FINISH)
    assert (
        outcome.status == "done" if overruns == 1 else "limit of output tokens" in outcome.message
    )
    assert "max_completion_tokens" not in model.received[-1].body


@pytest.mark.parametrize(
    "reply", [refusal(400), refusal(500, message="image input is not supported")]
)
def test_a_model_without_eyes_gets_the_text_alone(agent, model, reply):
    model.blind = reply
    assert agent(LOOK, OPEN[0], LOOK, FINISH).status == "done"
    assert sum("image_url" in request.body for request in model.received) == 1


def test_an_overloaded_model_is_not_taken_for_blind(agent, model):
    outcome = agent(LOOK, refusal(503, message="Overloaded"))
    assert ["image_url" in request.body for request in model.received[2:]] == [True] * 3
    assert "Its provider says: Overloaded" in outcome.message


def test_text_only(agent, model):
    assert (agent(LOOK, *OPEN, text_only=True).status, model.images) == ("done", [])


def test_what_a_request_asks_of_the_server(agent, model):
    agent(*OPEN)
    question, *_ = bodies = [json.loads(request.body) for request in model.received]
    assert all(body["store"] is False and "response_format" not in body for body in bodies)
    assert question["tools"][0]["function"]["strict"] is True


@pytest.mark.parametrize(("size", "status"), [(4096, "failed"), (32768, "done")])
def test_ollama_may_not_cut_the_pages_short(agent, model, monkeypatch, size, status):
    monkeypatch.setenv("OLLAMA_BASE_URL", f"{model.url}/v1")
    loaded = {"models": [{"name": "small:latest", "context_length": size}]}
    model.pages["/api/ps"] = lambda _: web.json_response(loaded)
    outcome = agent(*OPEN, model="ollama:small")
    assert (outcome.status, "OLLAMA_CONTEXT_LENGTH" in outcome.message) == (status, size == 4096)


@pytest.mark.parametrize(
    ("cap", "flag"), [({"max_steps": 2}, "--max-steps"), ({"max_tokens": 150}, "--max-tokens")]
)
def test_caps(agent, cap, flag):
    outcome = agent(act("click", "Users"), *OPEN, **cap)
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
