"""The small questions that search may put to a model. With no reply, it goes on without."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from trodden.core.errors import ModelError
from trodden.core.frozen import Frozen
from trodden.core.prompts import DATA, numbered, quoted
from trodden.core.protocols import LanguageModel, Progress
from trodden.core.secrets import Secrets
from trodden.store.answers import Answers


class Choice(Frozen):
    """The option that fits."""

    reasoning: Annotated[str, Field(description="In one sentence.")]
    option: Annotated[int, Field(description="Its number, or 0 if none clearly fits.")]


class Advice:
    def __init__(
        self, model: LanguageModel | None, answers: Answers, secrets: Secrets, notify: Progress
    ) -> None:
        self._model, self._answers = model, answers
        self._secrets, self._notify = secrets, notify

    def __bool__(self) -> bool:
        return self._model is not None

    async def choice(self, task: str, question: str, options: Sequence[str]) -> int | None:
        """The option's place; by default none."""
        if self._model is None or not options:
            return None
        mask = self._secrets.mask
        listed = numbered(mask(option)[:600] for option in options)
        prompt = f"The user's task: {quoted(mask(task))}\n{mask(question)}\n{listed}"
        try:
            choice = await self._answers.ask(
                self._model, Choice, f"Choose one option, or none. {DATA}", prompt
            )
        except ModelError as error:
            self._model = None
            self._notify(f"{error} Going on without its advice.")
            return None
        return choice.option - 1 if 0 < choice.option <= len(options) else None
