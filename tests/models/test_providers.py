"""The real clients of three providers, against mocks that reply as each one documents."""

import asyncio
import json
import time

import pytest
from aiohttp import web
from support.server import Server

from trodden.core.errors import ModelError
from trodden.core.outcome import Reply
from trodden.llm.model import NamedModel
from trodden.solvers.advice import Choice

PNG = b"\x89PNG\r\n\x1a\n"


def anthropic(name, arguments):
    call = {
        "type": "tool_use",
        "id": f"toolu_{time.monotonic_ns()}",
        "name": name,
        "input": arguments,
    }
    usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 50}
    head = {"id": "msg_1", "type": "message", "role": "assistant", "model": "claude-sonnet-5-5"}
    return head | {"content": [call], "stop_reason": "tool_use", "usage": usage}


def openai(name, arguments):
    id = time.monotonic_ns()
    call = {"type": "function_call", "id": f"fc_{id}", "call_id": f"call_{id}", "name": name}
    usage = {"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}
    usage |= {
        "input_tokens_details": {"cached_tokens": 900},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    head = {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "gpt-6.1-sol",
        "status": "completed",
    }
    return head | {"output": [call | {"arguments": json.dumps(arguments)}], "usage": usage}


def google(name, arguments):
    content = {"role": "model", "parts": [{"functionCall": {"name": name, "args": arguments}}]}
    usage = {"promptTokenCount": 1000, "cachedContentTokenCount": 900, "candidatesTokenCount": 50}
    return {
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": usage | {"totalTokenCount": 1050},
        "modelVersion": "gemini-3.5-flash-lite",
    }


MODELS = {
    anthropic: "anthropic:claude-sonnet-5-5",
    openai: "openai-responses:gpt-6.1-sol",
    google: "google:gemini-3.5-flash-lite",
}


class Provider(Server):
    def __init__(self):
        super().__init__()
        self.replies, self.times = [], []

    async def answer(self, request):
        self.times.append(time.monotonic())
        reply = self.replies.pop(0)
        if reply is None:
            await asyncio.Event().wait()
        return reply if isinstance(reply, web.Response) else web.json_response(reply)

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.received]


@pytest.fixture
def provider(monkeypatch):
    with Provider() as server:
        for name in ("ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            monkeypatch.setenv(name, server.url)
        for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY"):
            monkeypatch.setenv(name, "mock")
        yield server


async def look(words: str = "") -> Reply:
    """Look."""
    if words:
        raise LookupError(words)
    return Reply(result="A page.", picture=PNG)


def talk(model):
    with pytest.raises(LookupError, match="enough"):
        asyncio.run(model.converse("Work.", "A task.", [look]))


@pytest.mark.parametrize("form", MODELS)
def test_tools_images_and_usage(provider, form):
    provider.replies = [form("look", {}), form("look", {"words": "enough"})]
    talk(model := NamedModel(MODELS[form]))
    assert "A page." in provider.received[1].body and "image/png" in provider.received[1].body
    assert (model.usage.calls, model.usage.tokens, model.usage.cached_tokens) == (2, 2100, 1800)
    assert 0 < model.usage.cost < 0.1


def test_anthropic_is_asked_to_cache_and_has_room_to_think(provider):
    provider.replies = [anthropic("look", {"words": "enough"})]
    talk(NamedModel(MODELS[anthropic]))
    (body,) = provider.bodies
    assert "cache_control" in body["system"][-1] and "cache_control" in body["tools"][-1]
    assert body["max_tokens"] >= 16_000


def test_openai_is_told_to_store_nothing(provider):
    provider.replies = [openai("look", {}), openai("look", {"words": "enough"})]
    talk(NamedModel(MODELS[openai]))
    assert [body["store"] for body in provider.bodies] == [False, False]


def test_gemini_gives_its_wait_in_the_body(provider):
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "3s"}
    error = {
        "code": 429,
        "message": "Slow down.",
        "status": "RESOURCE_EXHAUSTED",
        "details": [wait],
    }
    provider.replies = [
        web.json_response({"error": error}, status=429),
        google("look", {"words": "enough"}),
    ]
    talk(NamedModel(MODELS[google]))
    assert provider.times[1] - provider.times[0] >= 3


def test_an_overloaded_anthropic_gives_its_reason_and_keeps_its_eyes(provider):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    provider.replies = [
        web.json_response(error, status=529, headers={"retry-after-ms": "1"}) for _ in range(3)
    ]
    model = NamedModel(MODELS[anthropic])
    with pytest.raises(ModelError, match=r"overloaded or down.* says: Overloaded"):
        asyncio.run(model.ask(Choice, "Choose.", "A or B?", PNG))
    assert (model.sees, len(provider.received)) == (True, 3)


def test_a_call_that_hangs_leaves_time_for_another(provider):
    provider.replies = [None, openai("look", {"words": "enough"})]
    talk(NamedModel(MODELS[openai], timeout=6))
    assert len(provider.received) == 2
