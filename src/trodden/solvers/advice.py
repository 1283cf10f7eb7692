"""The small questions that the cheaper tiers may put to a model.

With no model, or no reply, each has a default.
"""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Sequence

from trodden.core.errors import ModelError
from trodden.core.protocols import Adviser, Progress
from trodden.core.secrets import Secrets
from trodden.store.answers import Answers


class Advice:
    def __init__(
        self, adviser: Adviser | None, answers: Answers, secrets: Secrets, notify: Progress
    ) -> None:
        self._adviser, self._answers, self._secrets, self._notify = (
            adviser,
            answers,
            secrets,
            notify,
        )

    def __bool__(self) -> bool:
        return self._adviser is not None

    async def choice(self, task: str, question: str, options: Sequence[str]) -> int | None:
        """The option's place; by default none."""
        if not options:
            return None
        asked = self._secrets.mask(
            "The user's task:"
            f" {json.dumps(self._secrets.mask(task), ensure_ascii=False)}\n{question}"
        )
        listed = [self._secrets.mask(option)[:600] for option in options]

        async def ask(adviser: Adviser) -> str:
            place = await adviser.choose(asked, listed)
            return "" if place is None else str(place)

        answer = await self._answer(json.dumps([asked, listed]), ask)
        return int(answer) if answer else None

    async def description(self, facts: str, default: str) -> str:
        facts = self._secrets.mask(facts)[:3000]
        return await self._answer(facts, lambda adviser: adviser.describe(facts)) or default

    async def _answer(self, question: str, ask: Callable[[Adviser], Awaitable[str]]) -> str:
        if self._adviser is None:
            return ""
        question = f"{self._adviser.name}\n{question}"
        if (answer := self._answers.get(question)) is None:
            try:
                self._answers.put(question, answer := await ask(self._adviser))
            except ModelError as error:
                self._adviser = None
                self._notify(f"{error} Going on without its advice.")
        return answer or ""
