"""One attempt at a task in a desktop program."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from trodden.core.errors import InputError, SiteError, StepError
from trodden.core.tasklet import Tasklet
from trodden.runtime import proof
from trodden.runtime.execution import Execution
from trodden.runtime.program import literal
from trodden.scheduler.settings import Settings
from trodden.scheduler.steering import Steered
from trodden.solvers.search.language.parameters import values_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import Choice, choices_on
from trodden.solvers.search.learning.features import Features
from trodden.store.database import Store

_FINISH = Choice("finish")


class CheckOf(NamedTuple):
    tasklet: Tasklet
    values: Mapping[str, str]


Judge = CheckOf | Callable[[], bool]


class AppEpisode:
    def __init__(
        self, store: Store, settings: Settings, task: str, judge: Judge, steps: int, choices: int
    ) -> None:
        self._steered, self._settings = Steered(store, settings, task), settings
        self._sentence, self._judge = Sentence(task), judge
        self._steps_left, self._most_choices = steps, choices
        self._execution: Execution | None = None
        self.secrets = self._steered.secrets
        for secret in self._sentence.secrets():
            self.secrets.add(secret)
        self.cause = ""  # why it has ended

    @property
    def is_over(self) -> bool:
        return bool(self.cause)

    async def begin(self) -> None:
        """A task that is done before it begins would reward doing nothing."""
        await self._settings.reset()
        await self._steered.open()
        async with self._steered.step():
            if isinstance(self._judge, CheckOf):
                self._execution = execution = Execution(self._steered.session, *self._judge)
                if "before" in execution.program.functions:
                    execution.before = await proof.read(execution, "before")
            if await self._is_done():
                raise InputError("The task is done already: give a reset command that undoes it.")
            await self._observe()

    async def step(self, action: int | str) -> str:
        """Returns why the action could not be done, or nothing."""
        self._steps_left -= 1
        try:
            async with self._steered.step():
                error = await self._attempt(action)
                if not self.cause:
                    await self._observe()
        except SiteError as crash:
            self.cause, error = "crash", str(crash)
        if not (self.cause or self._steps_left):
            self.cause = "out of steps"
        return self.secrets.mask(error)

    async def _attempt(self, action: int | str) -> str:
        if isinstance(action, int) and action >= len(self.choices):
            return "The page has no such control."
        chosen = action.strip() if isinstance(action, str) else self.choices[action]
        if chosen in ("finish", _FINISH):
            await self._steered.tools.bench.runner.driver.close()
            self.cause = "success" if await self._is_done() else "stopped early"
            return ""
        try:
            code = chosen if isinstance(chosen, str) else _line_for(chosen)
            await self._steered.tools.bench.run_code(code)
        except (StepError, InputError) as error:
            return str(error)
        return ""

    async def _is_done(self) -> bool:
        if self._execution:
            return await proof.passes(self._execution)
        return callable(self._judge) and bool(self._judge())

    async def _observe(self) -> None:
        bench, sentence = self._steered.tools.bench, self._sentence
        try:
            self.text = self.secrets.mask((await bench.look()).whole())
        except RuntimeError as error:  # it has quit
            self.text = str(error)
        page, values = await bench.runner.driver.look(), values_of(sentence)
        offered = choices_on(page, sentence, values, (), self._most_choices - 1)
        self.choices = [*(choice for choice in offered if not choice.ends), _FINISH]
        self.rows = Features(page, sentence, values, ()).of(self.choices)

    async def aclose(self) -> None:
        await self._steered.aclose()


def _line_for(choice: Choice) -> str:
    assert choice.element
    target = f"page.get_by_ref({literal(choice.element.ref)})"
    if choice.kind == "click":
        return f"{target}.click()"
    if choice.kind == "press":
        return f"{target}.press({literal(choice.value)})"
    value = choice.value == "on" if choice.kind == "check" else choice.value
    return f"set_field({target}, {literal(value)})"
