"""Runs a tasklet's own functions, and answers their calls by a recipe, from the responses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic_monty import AsyncMonty

from trodden.core.tape import Stage
from trodden.direct.errors import SurpriseError
from trodden.direct.recipes import calls
from trodden.direct.recipes.fetching import Fetcher
from trodden.direct.recipes.recipe import Step
from trodden.runtime.program import parse
from trodden.runtime.pure import PURE
from trodden.runtime.sandbox import Call, Handle, SandboxError, open_sandbox
from trodden.tasklet.errors import Ambiguous, NotFound
from trodden.tasklet.names import option_index
from trodden.tasklet.values import is_same_value

_ATTRIBUTES = frozenset({"url", "first", "last", *calls.PARTS})


class _Placeholder(Handle):
    """Stands for the page or a locator."""

    def __init__(self, number: int | None = None) -> None:
        self.number = number

    def has_attribute(self, name: str) -> bool:
        return name in _ATTRIBUTES


@dataclass
class Player:
    fetcher: Fetcher
    code: str
    sandboxes: AsyncMonty

    async def play(self, stage: Stage, values: Mapping[str, object]) -> Any:
        """Raises `SurpriseError` unless the function makes the very calls that it made before."""
        self._stage, self._steps, self._number = stage, self.fetcher.recipe.stages[stage], 0
        function = stage.removeprefix("first ")
        given = parse(self.code).arguments_for(function, values)
        page, url = _Placeholder(), self.fetcher.url
        try:
            async with open_sandbox(self._serve, self.sandboxes) as sandbox:
                await sandbox.load(self.code, {"page": page, "URL": url})
                value = await sandbox.call(function, page, url, given)
        except SandboxError as error:
            raise SurpriseError(f"the program has raised {error.kind}") from None
        if self._number + 1 != len(self._steps):
            raise SurpriseError("the program has taken another way")
        return value

    async def _serve(self, call: Call) -> Any:
        if call.receiver is None and call.name in PURE:
            return PURE[call.name](*call.arguments, **call.options)
        self._number += 1
        step = next(iter(self._steps[self._number :]), None)
        if step is None or step.signature != call.signature:
            raise SurpriseError("the program has taken another way")
        try:
            value = await self._answer(step, call)
        except (LookupError, ValueError, TypeError) as error:  # the program must not catch it
            raise SurpriseError(f"a call could not be answered ({type(error).__name__})") from None
        if step.error:
            raise NotFound("No record is called so.")
        return value

    async def _answer(self, step: Step, call: Call) -> Any:
        fetcher = self.fetcher
        for name, text in call.texts.items():
            self.bind(f"{self._stage} {self._number} {name}", text, step)
        for name in step.requests:
            await fetcher.document(name)
        if sighting := fetcher.recipe.sighting_of(step):
            documents = {name: await fetcher.document(name) for name in sighting.origins}
            sighting.verify(documents, [fetcher.arguments[word] for word in sighting.words])
        if step.gives_handle:
            return _Placeholder(self._number)
        if step.read is None:
            return step.result
        value = await fetcher.value(step.read)
        if not step.expected:
            return value
        expected = call.arguments[1] if call.arguments[1:] else call.options["value"]
        return _holds(value, expected, step.is_choice)

    def bind(self, reference: str, text: str, step: Step | None = None) -> None:
        """An argument that has never differed may matter in ways that no run has shown."""
        recipe = self.fetcher.recipe
        envelope = recipe.arguments.get(reference)
        if envelope is None:
            raise SurpriseError("the program has taken another way")
        self.fetcher.arguments[reference] = text
        if envelope.has_had(text):
            return
        if not envelope.has_varied:
            raise SurpriseError("a value differs that has always been the same")
        is_watched = step and step.enters and recipe.is_scripted
        if step and is_watched and (step.is_choice or not envelope.spans(text)):
            raise SurpriseError("a script reads a value that is unlike the earlier ones")


def _holds(shown: object, expected: object, is_choice: bool) -> bool:
    if isinstance(shown, bool) or isinstance(expected, bool):
        return shown == expected
    if not is_choice:
        return is_same_value(str(shown), expected)
    if expected == "":
        raise SurpriseError("an empty choice is known by its place")
    try:
        option_index(expected, [str(shown)])
    except (NotFound, Ambiguous):
        return False
    return True
