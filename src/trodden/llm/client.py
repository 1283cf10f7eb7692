"""One typed request to a provider, and what each of its failures means to the user."""

from __future__ import annotations

import os
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_ai import Agent, BinaryContent, NativeOutput, RunUsage, UsageLimits
from pydantic_ai import exceptions as faults
from pydantic_ai.models import infer_model
from pydantic_ai.providers import Provider, infer_provider

from trodden.core.errors import InputError, ModelError

_REPLY_TOKENS = 4000  # a reply is short, but a model's thinking counts too
_ATTEMPT_S = 120
# Of a malformed reply. The providers' own clients retry a 429 or a 5xx as often, and heed
# Retry-After.
_RETRIES = 2
_MEANINGS: tuple[tuple[type[Exception], str], ...] = (
    (faults.ModelAuthenticationError, "refused the API key: check it"),
    (faults.ModelNotFoundError, "is not known to its provider: check the name"),
    (faults.ModelQuotaExceededError, "has used up the account's quota or credit"),
    (faults.ModelRateLimitError, "is still rate limited after retries: try again later"),
    (faults.ModelTimeoutError, "timed out, also on retries"),
    (faults.ModelConnectionError, "cannot be reached: check its address"),
    (faults.ModelContextWindowExceededError, "has too small a context for this page"),
    (faults.ContentFilterError, "refused the request"),
    (faults.UsageLimitExceeded, "has been called as often as --max-steps allows"),
    (faults.UnexpectedModelBehavior, "gave no reply of the required form, also on retries"),
)
Reply = TypeVar("Reply", bound=BaseModel)


class Client:
    def __init__(self, name: str) -> None:
        self._name, self.usage = name, RunUsage()
        self.takes_images: bool | None = None  # not known until one has been sent
        if name.startswith("openai:") and os.environ.get(
            "OPENAI_BASE_URL"
        ):  # other servers have the older API
            name = name.replace("openai", "openai-chat", 1)
        if ":" not in name:
            raise InputError(
                f"The model {name!r} needs its provider in front, as in anthropic:NAME,"
                " openai:NAME or ollama:NAME."
            )
        try:
            self._model = infer_model(name, _provider)
        except (faults.UserError, ValueError) as error:
            raise InputError(
                f"The model {self._name} cannot be used:"
                f" {str(error).split(' or pass ')[0].rstrip('.')}."
            ) from None

    async def ask(
        self, reply: type[Reply], instructions: str, prompt: str, image: bytes, max_calls: int
    ) -> Reply:
        """A model that rejects its first image is asked again without it."""
        output = (
            NativeOutput(reply) if self._model.profile.get("supports_json_schema_output") else reply
        )
        agent = Agent[None, Reply](
            self._model, output_type=output, instructions=instructions, retries=_RETRIES
        )
        try:
            result = await agent.run(
                [prompt, BinaryContent(image, media_type="image/png")] if image else prompt,
                usage=self.usage,
                usage_limits=UsageLimits(request_limit=max_calls),
                model_settings={"max_tokens": _REPLY_TOKENS, "timeout": _ATTEMPT_S},
            )
        except faults.AgentRunError as error:
            meaning = next((words for kind, words in _MEANINGS if isinstance(error, kind)), "")
            if image and self.takes_images is None and not meaning:
                self.takes_images = False
                return await self.ask(reply, instructions, prompt, b"", max_calls)
            status = (
                f" with status {error.status_code}"
                if isinstance(error, faults.ModelHTTPError)
                else ""
            )
            raise ModelError(f"The model {self._name} {meaning or f'failed{status}'}.") from None
        self.takes_images = bool(image) or self.takes_images
        return result.output


def _provider(name: str) -> Provider[Any]:
    """Google's client alone does not retry by default."""
    if name != "google":
        return infer_provider(name)
    from google.genai.types import HttpRetryOptions
    from pydantic_ai.providers.google import GoogleProvider

    return GoogleProvider(retry_options=HttpRetryOptions(attempts=_RETRIES + 1))
