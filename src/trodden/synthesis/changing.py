"""Carries out an idea that changes data: fills its form, sends it, and goes through what
follows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import TOGGLE_ROLES, Element
from trodden.core.trace import Step
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.checks.pages import confirmation_button
from trodden.solvers.search.checks.proof import Verdict, new_notices, only_asks
from trodden.solvers.search.language.vocabulary import begins, effects, has
from trodden.synthesis.episode import Episode, Result
from trodden.synthesis.ideas import Idea, forms_of, submit_button, to_fill
from trodden.synthesis.values import Examples, value_for
from trodden.synthesis.whereabouts import label_of
from trodden.text.tokens import squash

_PAGES = 5  # of one wizard
_MOST_FIELDS = 10  # more would not make one sentence


class Changer:
    """Keeps what the form has complained of, from one try to the next."""

    def __init__(self, idea: Idea, examples: Examples, seed: str) -> None:
        self._idea, self._examples, self._seed = idea, examples, seed
        self._complaints: dict[str, list[str]] = defaultdict(list)  # by the field's caption
        self._also: set[str] = set()  # blank fields that turned out to be needed
        self._filled: list[Element] = []

    @property
    def result(self) -> Result:
        return (
            "edits"
            if self._idea.verb == "set"
            else "removes"
            if "effects.delete" in effects(self._idea.label)
            else "adds"
        )

    async def attempt(self, episode: Episode) -> Verdict:
        idea = self._idea
        if idea.tick:
            await episode.do(
                Action(kind="check", target=describe(idea.tick, record=idea.keys), value="on"),
                writes=False,
            )
        form = forms_of(idea.place.page).get(idea.fields[0].form, []) if idea.fields else []
        step = await self._send(episode, idea.fields, form, idea.control)
        control = idea.control
        for _ in range(_PAGES):
            page = step.after
            if agreeing := _agreeing(step, idea):
                step = await episode.do(
                    Action(kind="click", target=describe(control := agreeing)), writes=True
                )
            elif (
                control
                and begins(label_of(control), "interface.onward")
                and not _complaints_in(step)
            ):
                name, form = max(
                    forms_of(page).items(), key=lambda each: len(each[1]), default=("", [])
                )
                if not (control := submit_button(page, name, form)):
                    break
                step = await self._send(episode, to_fill(form), form, control)
            else:
                break
        return episode.verdict(self.result)

    async def _send(
        self,
        episode: Episode,
        wanted: Sequence[Element],
        form: Sequence[Element],
        control: Element | None,
    ) -> Step:
        self._filled = [
            *wanted,
            *(each for each in form if each.caption in self._also and each not in wanted),
        ]
        if len(self._filled) > _MOST_FIELDS:
            raise StepError("The form needs too many values.")
        actions = [self._giving(field, form.index(field)) for field in self._filled]
        if control:
            actions.append(
                Action(kind="click", target=describe(control, record=self._keys(control)))
            )
        for action in actions[:-1]:
            await episode.do(action, writes=False)
        return await episode.do(actions[-1], writes=True)

    def _keys(self, element: Element) -> tuple[str, ...]:
        return self._idea.keys if element.record and not self._idea.tick else ()

    def _giving(self, field: Element, position: int) -> Action:
        complaints, examples = self._complaints[field.caption], self._examples.of(field)
        value = value_for(
            field,
            examples,
            Random(f"{self._seed} {field.caption} {len(complaints)}"),
            position,
            complaints,
        )
        if value is None:
            raise StepError(f'No value is left to try in "{field.caption}".')
        chooses = field.options or (field.open_ended and value in examples)
        return Action(
            kind="check" if field.role in TOGGLE_ROLES else "select" if chooses else "type",
            target=describe(field, record=self._keys(field)),
            value=value,
            edit="append" if "\n" in field.value.strip() else "replace",
            sets=True,
        )

    def learn(self, step: Step) -> bool:
        """Takes note of a refusal. Whether another try would differ."""
        if not self._filled:
            return False
        said, form = (
            _complaints_in(step),
            forms_of(step.before).get(self._filled[0].form) or [*_fields(step)],
        )
        # none is ever made up
        if any(each.type == "password" and not each.hidden for each in step.before.elements):
            return False
        blamed = {field.caption: text for text in said for field in _blamed(text, step, form)}
        given = {each.caption for each in self._filled}
        blank = {
            each.caption
            for each in form
            if not each.value and each.role not in TOGGLE_ROLES and not each.hidden
        } - given
        needed = blank & blamed.keys() if blamed else blank if self._idea.verb == "add" else set()
        self._also |= needed
        for caption in given & blamed.keys() if blamed or needed else given:
            self._complaints[caption].append(blamed.get(caption) or " ".join(said))
        return bool(needed or given & blamed.keys() or not blamed)


def _fields(step: Step) -> Iterable[Element]:
    return max(forms_of(step.before).values(), key=len, default=[])


def _agreeing(step: Step, idea: Idea) -> Element | None:
    """The button with which a page or a dialog that has just opened asks whether one is sure."""
    if idea.verb != "press" or (step.sent and not only_asks(step)):
        asks = confirmation_button(step.after) if not confirmation_button(step.before) else None
        return (
            asks
            if asks and begins(asks.name, "interface.confirm") and not new_notices(step)
            else None
        )
    label = idea.label
    buttons = (each for each in step.after.elements if each.role == "button" and not each.hidden)
    same = (
        each
        for each in buttons
        if effects(each.name) == effects(label) != set() and (each.region == "dialog" or step.sent)
    )
    return confirmation_button(step.after) or next(
        (each for each in same if not has(each.name, "grammar.everything")), None
    )


def _complaints_in(step: Step) -> list[str]:
    """The page's errors, or all the text of a bare error page."""
    said = [
        each.text
        for each in new_notices(step)
        if each.kind == "error" or has(each.text, "interface.failure")
    ]
    refused = step.response is not None and step.response.status >= 400
    return said or (
        [step.response.body[:500] or step.after.text[:500]] if step.response and refused else []
    )


def _blamed(complaint: str, step: Step, form: Sequence[Element]) -> list[Element]:
    """The fields that a complaint names or describes; else those whose labels stand next to it."""
    names = {
        each: [squash(name) for name in (each.caption, each.field) if len(squash(name)) > 2]
        for each in form
    }
    described = {
        each.caption for each in step.after.elements if each.is_field and complaint in each.hint
    }
    if named := [
        each
        for each in form
        if each.caption in described or any(name in squash(complaint) for name in names[each])
    ]:
        return named
    lines = [squash(line) for line in step.after.text.split("\n")]
    found = []
    for at in (at for at, line in enumerate(lines) if line and line == squash(complaint)):
        near = [
            (abs(offset), each)
            for offset in (1, -1, -2)
            for each in form
            if _line(lines, at + offset) in names[each]
        ]
        found += [each for distance, each in near if distance == near[0][0]]
    return found


def _line(lines: Sequence[str], at: int) -> str:
    return lines[at] if 0 <= at < len(lines) else ""
