"""What differs from one provider to the next."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any, cast
from urllib.parse import urljoin

import httpx2
from pydantic_ai import ModelSettings, UserError
from pydantic_ai.models import Model, infer_model

from trodden.core.errors import InputError, ModelError

_ANTHROPIC_REPLY_TOKENS = 16_000  # it needs a limit, and thinking counts towards it
_LEAST_CONTEXT = 16_384  # tokens, for the instructions, the tools and a few pages


def model_of(name: str) -> Model:
    if ":" not in name:
        raise InputError(
            f"The model {name!r} needs its provider in front, as in anthropic:NAME,"
            " openai:NAME or ollama:NAME."
        )
    is_other_server = name.startswith("openai:") and os.environ.get("OPENAI_BASE_URL")
    try:  # other servers have only the older of OpenAI's two APIs
        return infer_model(name.replace("openai", "openai-chat", 1) if is_other_server else name)
    except (UserError, ValueError) as error:
        cause = str(error).split(" or pass ")[0].rstrip(".")
        raise InputError(f"The model {name} cannot be used: {cause}.") from None


def settings_of(model: Model, attempt_s: float) -> ModelSettings:
    settings: dict[str, Any] = {"timeout": attempt_s}
    if model.system in ("openai", "azure"):
        settings["openai_store"] = False
    if model.system == "anthropic":
        settings["max_tokens"] = _ANTHROPIC_REPLY_TOKENS
    return cast(ModelSettings, settings)


async def refuse_a_small_context(model: Model) -> None:
    """Ollama drops the start of a long conversation without a word, and no request can widen it."""
    if model.system != "ollama" or not model.base_url:
        return
    loaded = []
    with suppress(httpx2.HTTPError, ValueError, KeyError):  # a hosted one has no such list
        async with httpx2.AsyncClient() as client:
            reply = await client.get(urljoin(model.base_url.rstrip("/"), "api/ps"))
            loaded = reply.json()["models"]
    for entry in loaded:
        is_this_one = entry.get("name") in (model.model_name, f"{model.model_name}:latest")
        if is_this_one and (size := entry.get("context_length", _LEAST_CONTEXT)) < _LEAST_CONTEXT:
            raise ModelError(
                f"Ollama gives {model.model_name} a context of {size:,} tokens, and would cut the"
                " pages short: start it with OLLAMA_CONTEXT_LENGTH=32768 or more."
            )
