"""Questions and conversations, through pydantic-ai."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, Protocol

from pydantic_ai import (
    Agent,
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ModelSettings,
    ToolReturn,
    UsageLimits,
    UserContent,
    UserPromptPart,
)
from pydantic_ai import Tool as FunctionTool
from pydantic_ai import exceptions as faults
from pydantic_ai.capabilities import TRANSIENT_MODEL_ERRORS, RetryOnModelErrors
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.wrapper import WrapperModel

from trodden.core.errors import ModelError
from trodden.core.protocols import Shape, Tool
from trodden.llm import failures, providers

_RETRIES = 2  # of a passing fault, and of a malformed reply
_LONGEST_WAIT_S = 90.0  # that a provider may ask for
_UNLIMITED = UsageLimits(request_limit=None)  # the account has the limits
_REMINDER = "Only a tool does anything. Call one."


class Account(Protocol):
    name: str

    def check_budget(self) -> None:
        """Raises `ModelError` if no further call may be made."""

    def spend(self, tokens: int, cached_tokens: int, cost: float | None) -> None: ...


class Client(WrapperModel):
    def __init__(self, account: Account, attempt_s: float) -> None:
        super().__init__(providers.model_of(account.name))
        self._account, self._attempt_s = account, attempt_s
        self.takes_images: bool | None = None  # not known until one has been sent

    async def ask(self, shape: type[Shape], instructions: str, prompt: str, image: bytes) -> Shape:
        agent: Agent[None, Shape] = self._agent(instructions, output_type=shape)
        with self._explaining():
            content: list[UserContent] = [prompt, _as_image(image)] if image else [prompt]
            return (await agent.run(content, usage_limits=_UNLIMITED)).output

    async def converse(self, instructions: str, prompt: str, tools: Sequence[Tool]) -> str:
        agent: Agent[None, str] = self._agent(instructions, tools=list(map(_as_tool, tools)))
        history: list[ModelMessage] = []
        with self._explaining():
            for said in (prompt, _REMINDER):
                result = await agent.run(
                    said,
                    message_history=history,
                    usage_limits=_UNLIMITED,
                    model_settings={"cache": True},
                )
                history = result.all_messages()
        return result.output

    def _agent(self, instructions: str, **options: Any) -> Agent[None, Any]:
        retrying = RetryOnModelErrors[None](
            retry_on=(*TRANSIENT_MODEL_ERRORS, faults.OutputTokenLimitExceeded),
            max_attempts=_RETRIES + 1,
            max_delay=_LONGEST_WAIT_S,
        )
        return Agent(
            self,
            instructions=instructions,
            retries=_RETRIES,
            model_settings=providers.settings_of(self.wrapped, self._attempt_s),
            capabilities=[retrying],
            **options,
        )

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except faults.AgentRunError as error:
            raise ModelError(failures.in_words(self._account.name, error)) from None

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        """A model that rejects its first image is asked again without it."""
        self._account.check_budget()
        texts = list(map(_without_images, messages))
        has_image = texts != messages and self.takes_images is not False
        send = functools.partial(
            super().request,
            model_settings=model_settings,
            model_request_parameters=model_request_parameters,
        )
        try:
            response = await send(messages if has_image else texts)
        except faults.ModelHTTPError as error:
            if not has_image or self.takes_images or not failures.may_be_for_an_image(error):
                raise
            response, self.takes_images = await send(texts), False
        else:
            self.takes_images = has_image or self.takes_images
        usage = response.usage
        self._account.spend(usage.total_tokens, usage.cache_read_tokens, _cost_of(response))
        if model_request_parameters.function_tools:
            await providers.refuse_a_small_context(self.wrapped)
        return response


def _cost_of(response: ModelResponse) -> float | None:
    with suppress(LookupError):  # its price is not listed
        return float(response.cost().total_price)
    return None


def _as_image(png: bytes) -> BinaryContent:
    return BinaryContent(png, media_type="image/png")


def _without_images(message: ModelMessage) -> ModelMessage:
    if not isinstance(message, ModelRequest):
        return message
    parts = list(message.parts)
    for place, part in enumerate(parts):
        if isinstance(part, UserPromptPart) and not isinstance(part.content, str):
            texts = [item if isinstance(item, str) else "(no image)" for item in part.content]
            parts[place] = replace(part, content=texts)
    return replace(message, parts=parts)


def _as_tool(tool: Tool) -> FunctionTool[None]:
    @functools.wraps(tool)
    async def call(**arguments: Any) -> ToolReturn:
        reply = await tool(**arguments)
        return ToolReturn(reply.text, content=[_as_image(reply.picture)] if reply.picture else None)

    description = " ".join((tool.__doc__ or "").split())
    return FunctionTool(call, takes_ctx=False, description=description, sequential=True)
