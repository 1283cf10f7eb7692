"""A model as the `Author` of benchmark tasks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from trodden.core.errors import ModelError
from trodden.core.frozen import Frozen
from trodden.core.prompts import DATA, numbered, quoted
from trodden.core.protocols import LanguageModel, Progress, Shape

_REWORD = (
    "Reword this task as a user of the site would ask for it: one sentence that states the"
    " goal, not the clicks, and "
    "asks for no more and no less. Keep every {{slot}} exactly as it is."
)
_LOOK = (
    "The screenshot is the last page of a run. Say whether it agrees with the task having been"
    " done, or answered so."
)


class Picks(Frozen):
    """The options that fit."""

    reasoning: Annotated[str, Field(description="In one sentence.")]
    options: Annotated[list[int], Field(description="Their numbers, the best first.")]


class Wording(Frozen):
    """The task in other words."""

    template: str


class Look(Frozen):
    """What the screenshot shows."""

    sees: Annotated[str, Field(description="In one sentence.")]
    agrees: bool


class ModelAuthor:
    """After its first failure it is asked no more."""

    def __init__(self, model: LanguageModel, notify: Progress) -> None:
        self._model, self._notify, self._failed = model, notify, False

    async def pick(self, task: str, question: str, options: Sequence[str]) -> list[int]:
        picks = await self._ask(
            Picks,
            "Choose the options that fit.",
            "\n".join([f"Task: {quoted(task)}", question, numbered(options)]),
        )
        return [
            number - 1
            for number in dict.fromkeys(picks.options if picks else ())
            if 0 < number <= len(options)
        ]

    async def reword(self, template: str, example: str) -> str:
        wording = await self._ask(
            Wording, _REWORD, f"Template: {quoted(template)}\nWith its values: {quoted(example)}"
        )
        return " ".join(wording.template.split())[:1000] if wording else template

    async def confirms(
        self, intent: str, answer: Sequence[str] | None, screenshot: bytes
    ) -> bool | None:
        if self._failed or not (screenshot and self._model.sees):
            return None
        look = await self._ask(
            Look, _LOOK, f"Task: {quoted(intent)}\nAnswer: {quoted(answer)}", screenshot
        )
        return look.agrees if look and self._model.sees else None

    async def _ask(
        self, reply: type[Shape], instructions: str, prompt: str, image: bytes = b""
    ) -> Shape | None:
        try:
            return (
                None
                if self._failed
                else await self._model.ask(reply, f"{instructions} {DATA}", prompt, image)
            )
        except ModelError as error:
            self._failed = True
            self._notify(f"{error} Going on without it.")
            return None
