"""The user's model as the author of a suite's templates."""

from __future__ import annotations

import functools
from collections import Counter
from contextlib import aclosing, suppress
from typing import Any

from trodden.core.errors import InputError, ModelError, StepError
from trodden.core.outcome import Reply
from trodden.core.protocols import LanguageModel, Tool
from trodden.synthesis.authoring import NAMES, AuthorTools
from trodden.synthesis.guide import INSTRUCTIONS

_A_CONVERSATION = 10  # templates, after which it begins anew, so that its context stays small
_REPEATS = 3  # of one call with one reply


class _EndedError(Exception):
    """Ends a conversation."""


class ModelAuthor:
    def __init__(self, model: LanguageModel, tools: AuthorTools) -> None:
        self._model, self._tools = model, tools
        self._goal, self._has_given_up = 0, False
        self._calls: Counter[str] = Counter()

    @property
    def _count(self) -> int:
        return len(self._tools.builder.suite.templates)

    async def write(self) -> None:
        """Until there are enough templates, or the model finds no more. Raises `ModelError`."""
        tools = [self._watched(getattr(self._tools, name)) for name in NAMES]
        async with aclosing(self._tools):
            while not (self._tools.is_done or self._has_given_up):
                self._goal = min(self._count + _A_CONVERSATION, self._tools.wanted)
                start = await self._tools.begin()
                prompt = f"{start.result}\n\nPage: {start.page}"
                with suppress(_EndedError):
                    said = await self._model.converse(INSTRUCTIONS, prompt, [*tools, self.give_up])
                    raise ModelError(f"The model called no tool, and said {said[:300]!r}.")

    async def give_up(self, reason: str) -> Reply:
        """End with fewer templates, as the app offers no more goals that its users would have."""
        self._tools.app.settings.notify(f"The model has found no more goals: {reason[:300]}")
        self._has_given_up = True
        raise _EndedError

    def _watched(self, tool: Tool) -> Tool:
        @functools.wraps(tool)
        async def call(**arguments: Any) -> Reply:
            app = self._tools.app
            app.settings.progress(f"Model, call {self._model.usage.calls}: {tool.__name__}")
            try:
                reply = await tool(**arguments)
            except (InputError, StepError) as error:
                reply = Reply(result=app.secrets.mask(str(error)), failed=True)
            if self._count >= self._goal:
                raise _EndedError
            self._calls[key := f"{tool.__name__} {arguments} {reply.text}"] += 1
            if self._calls[key] == _REPEATS:
                raise ModelError(f"The model went in a loop, which ended in {reply.text[:300]!r}.")
            return reply if self._model.sees else reply.but(picture=b"")

        return call
