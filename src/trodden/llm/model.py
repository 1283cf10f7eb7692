"""The model that the user has named. Its provider is loaded at the first question."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from trodden.core.errors import ModelError
from trodden.core.extras import missing_extra
from trodden.core.outcome import Usage
from trodden.core.protocols import Shape, Tool

if TYPE_CHECKING:
    from trodden.llm.client import Client

SETTING = "TRODDEN_MODEL"
MAX_STEPS, MAX_TOKENS = 30, 300_000
TIMEOUT_S = 600.0  # of a run in which a model may have to think
_ATTEMPTS_A_RUN = 3  # so that one that hangs leaves time for another


def model_named(name: str | None) -> str | None:
    return name or os.environ.get(SETTING) or None


@dataclass
class NamedModel:
    name: str
    max_steps: int = MAX_STEPS
    max_tokens: int = MAX_TOKENS
    text_only: bool = False
    timeout: float = TIMEOUT_S  # of the run
    usage: Usage = Usage()  # noqa: RUF009 - it is frozen

    @property
    def sees(self) -> bool:
        return not self.text_only and self._client.takes_images is not False

    async def ask(
        self, shape: type[Shape], instructions: str, prompt: str, image: bytes = b""
    ) -> Shape:
        return await self._client.ask(shape, instructions, prompt, image)

    async def converse(self, instructions: str, prompt: str, tools: Sequence[Tool]) -> str:
        return await self._client.converse(instructions, prompt, tools)

    def check_budget(self) -> None:
        calls, tokens = self.usage.calls, self.usage.tokens
        if calls >= self.max_steps:
            raise ModelError(
                f"The model has been called {calls} times, which is the limit: raise --max-steps."
            )
        if tokens >= self.max_tokens:
            raise ModelError(
                f"The model has used {tokens:,} tokens of {self.max_tokens:,}: raise --max-tokens."
            )

    def spend(self, tokens: int, cached_tokens: int, cost: float | None) -> None:
        used = self.usage
        self.usage = Usage(
            calls=used.calls + 1,
            tokens=used.tokens + tokens,
            cached_tokens=used.cached_tokens + cached_tokens,
            cost=used.cost if cost is None else (used.cost or 0) + cost,
        )

    @cached_property
    def _client(self) -> Client:
        try:
            from trodden.llm.client import Client

            return Client(self, self.timeout / _ATTEMPTS_A_RUN)
        except ImportError as error:
            raise missing_extra("A model", "llm", error) from None
