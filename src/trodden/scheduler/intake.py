"""Puts a sentence to the user's model, before any page is read and at most once."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from trodden.core.errors import InputError
from trodden.core.protocols import LanguageModel
from trodden.core.secrets import Secrets, StandIns
from trodden.core.tasklet import Tasklet
from trodden.core.template import escaped, slot
from trodden.scheduler.matching import Fit, values_in
from trodden.scheduler.memory import Memory
from trodden.solvers.agent.intent import Argument, Intent, intent_of
from trodden.solvers.arguments import read_value
from trodden.store.answers import Answers
from trodden.text.values import is_same_unit, unit_of

_OFFERED = 10
_LETTER = r"[^\W\u2e80-\u9fff]"  # of a script that has spaces between its words


@dataclass
class Intake:
    task: str
    model: LanguageModel
    memory: Memory
    secrets: Secrets
    _intent: Intent | None = None

    @cached_property
    def stand_ins(self) -> StandIns:
        """For the secrets that are known by now, and those that the sentence marks."""
        from trodden.solvers.search.language.sentence import Sentence

        for secret in Sentence(self.task).secrets():
            self.secrets.add(secret)
        return StandIns(self.secrets.as_given)

    async def intent(self) -> Intent:
        return self._intent or await self._read([])

    async def fits(self, url: str) -> list[Fit]:
        """The stored tasklet that the sentence asks for in other words, if there is one."""
        hidden = self.stand_ins.hide(self.task)
        if not (offered := await self.memory.nearest(hidden, url, _OFFERED)):
            return []
        intent = await self._read(offered)
        if not 0 < intent.tasklet <= len(offered):
            return []
        tasklet, reveal = offered[intent.tasklet - 1], self.stand_ins.reveal
        arguments = {
            given.name: given.but(words=reveal(given.words), value=reveal(given.value))
            for given in intent.arguments
        }
        values = _values(self.task, tasklet, arguments)
        if values is None or tasklet.writes != intent.changes_data or self._leaks(tasklet, values):
            return []
        wording = _wording(self.task, arguments)
        is_sound = values_in(self.task, tasklet, wording) == values
        return [Fit(tasklet, values, wording if is_sound and self._is_open(wording) else "")]

    async def _read(self, offered: list[Tasklet]) -> Intent:
        task = self.secrets.mask(self.stand_ins.hide(self.task))
        self._intent = await intent_of(task, offered, self.model, Answers(self.memory.store))
        return self._intent

    def _leaks(self, tasklet: Tasklet, values: dict[str, str]) -> bool:
        secret = {parameter.name for parameter in tasklet.parameters if parameter.type == "secret"}
        return not all(self._is_open(text) for name, text in values.items() if name not in secret)

    def _is_open(self, text: str) -> bool:
        return self.secrets.mask(text) == text


def _values(task: str, tasklet: Tasklet, arguments: dict[str, Argument]) -> dict[str, str] | None:
    """None unless each parameter has a value of its type and unit, and no value is left over."""
    if arguments.keys() - {parameter.name for parameter in tasklet.parameters}:
        return None
    values = {}
    for parameter in tasklet.parameters:
        given = arguments.get(parameter.name)
        if given is None or not given.value.strip():
            if parameter.optional:
                continue
            return None
        is_number = parameter.type in ("number", "integer")
        if is_number and not is_same_unit(parameter.unit, unit_of(_with_signs(task, given.words))):
            return None
        try:
            values[parameter.name] = read_value(parameter, given.value, task)
        except InputError:
            return None
    return values


def _with_signs(task: str, words: str) -> str:
    """The words with what adjoins them, as a model may leave out a number's "$" or "%"."""
    found = re.search(rf"\S?(?<!\w){re.escape(words)}(?!\w)( ?[%‰€]| per ?cent)?", task)
    return found[0] if found else words


def _wording(task: str, arguments: dict[str, Argument]) -> str:
    """The sentence with a slot for each argument; empty if one of them has no single place."""
    places = []
    for name, given in arguments.items():
        found = list(re.finditer(f"(?<!{_LETTER}){re.escape(given.words)}(?!{_LETTER})", task))
        if len(found) != 1:
            return ""
        places.append((*found[0].span(), name))
    wording, done = "", 0
    for start, end, name in sorted(places):
        if start < done:
            return ""
        wording, done = wording + escaped(task[done:start]) + slot(name), end
    return wording + escaped(task[done:])
