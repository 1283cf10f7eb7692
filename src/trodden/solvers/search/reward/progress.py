"""The progress reward, after Glider (Li and Riva, SIGIR 2021).

It knows the sentence and the pages, and not the outcome.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from trodden.core.frozen import Frozen
from trodden.core.page import TOGGLE_ROLES, Element, Snapshot
from trodden.core.trace import Step, Trace
from trodden.core.urls import address
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.language.parameters import Value, values_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.reward.event import Event, Score
from trodden.solvers.search.reward.goals import Goals
from trodden.solvers.search.reward.similarity import sim

VIEWPORT = 1366, 900
_RIGHT_TO_LEFT = ("ar", "he", "fa", "ur")
_SHORT = 80  # characters
_CHANCE = 0.5  # unrelated words are this alike by edit distance, and count for nothing
_VALUE = 0.7
_FALLOFF = 0.01  # λ, a pixel


class ProgressWeights(Frozen):
    far: float = -2
    backward: float = -2
    task_sim: float = 5
    par_sim: float = 10
    steps: float = -1
    confirmed: float = 0  # a later page repeats the values entered


class Text(NamedTuple):
    """An element that counts."""

    words: str
    # None for a heading or a fact, whose place a snapshot does not keep
    at: tuple[float, float] | None = None


def centre(element: Element) -> tuple[float, float]:
    x, y, width, height = element.box
    return x + width / 2, y + height / 2


class Act(NamedTuple):
    """A step, with the element that it acted on."""

    step: Step
    element: Element | None

    @classmethod
    def of(cls, step: Step) -> Act:
        return cls(step, locate(step.before, step.action.target) if step.action.target else None)

    @property
    def submits(self) -> bool:
        action = self.step.action
        return (
            action.value == "Enter"
            if action.kind == "press"
            else bool(self.element and self.element.submits)
        )

    @property
    def leaves(self) -> bool:
        return address(self.step.after.url) != address(self.step.before.url)


def gathered(acts: Sequence[Act]) -> Sequence[Act]:
    """Those whose reward is kept.

    A page that no submit led to clears what came before the step that led to it.
    """
    return acts[
        max((at for at, act in enumerate(acts) if act.leaves and not act.submits), default=0) :
    ]


def _pairs(acts: Sequence[Act]) -> Iterator[tuple[Element, Element]]:
    return (
        (one.element, other.element)
        for one, other in pairwise(acts)
        if one.element and other.element and not one.leaves
    )


def far(acts: Sequence[Act]) -> int:
    """Successive actions more than half a viewport apart."""
    gaps = (
        [abs(a - b) for a, b in zip(centre(one), centre(other), strict=True)]
        for one, other in _pairs(acts)
    )
    return sum(across > VIEWPORT[0] / 2 or down > VIEWPORT[1] / 2 for across, down in gaps)


def backward(acts: Sequence[Act]) -> int:
    """Actions above the one before, or before it on the same line."""
    sign = -1 if acts and acts[0].step.before.language.partition("-")[0] in _RIGHT_TO_LEFT else 1
    count = 0
    for one, other in _pairs(acts):
        (x, y), (next_x, next_y) = centre(one), centre(other)
        same_line = abs(next_y - y) <= max(one.box[3], other.box[3]) / 2
        count += sign * (next_x - x) < 0 if same_line else next_y < y
    return count


def steps(acts: Sequence[Act]) -> int:
    return sum(not act.submits for act in acts)


def texts_that_count(acts: Sequence[Act], page: Snapshot) -> list[Text]:
    """Headings, labels and what was acted on.

    A link not followed, a box not ticked and text typed over are none of these.
    """
    texts: dict[object, Text] = {}
    for each in [*(act.step.before for act in acts if act.leaves and act.submits), page]:
        plain = [
            heading.text
            for heading in each.headings
            if not heading.linked and heading.region != "navigation"
        ]
        plain += [
            text
            for fact in each.facts
            if not fact.implied and not fact.record
            for text in (fact.label, fact.value)
        ]
        fields = [
            field
            for field in each.elements
            if field.label and not field.hidden and field.role not in TOGGLE_ROLES
        ]
        found = [*map(Text, plain), *(Text(field.label, centre(field)) for field in fields)]
        texts |= {text: text for text in found if len(text.words) <= _SHORT}
    for step, element in acts:
        if element:
            place = step.before.url, element.path
            texts[*place, "caption"] = Text(element.caption, centre(element))
            if step.action.kind in ("type", "select"):
                texts[*place, "value"] = Text(step.action.value, centre(element))
    return list(texts.values())


def _likeness(wanted: str, text: Text) -> float:
    return alike if (alike := sim(wanted, text.words)) > _CHANCE else 0.0


def task_sim(sentence: Sentence, values: Sequence[Value], texts: Sequence[Text]) -> float:
    wanted = (sentence.content | sentence.verbs).difference(*(value.tokens for value in values))
    best = [
        max((_likeness(sentence.tokens[at].word, text) for text in texts), default=0.0)
        for at in wanted
    ]
    return sum(best) / len(best) if best else 0.0


def par_sim(value: Value, texts: Sequence[Text]) -> float:
    """Highest where the value stands right beside its label."""
    cues = [cue for cue in (value.label, value.cue) if cue]
    labels = [(text, m) for text in texts if (m := max(_likeness(cue, text) for cue in cues))]
    best = 0.0
    for text in texts:
        if v := _VALUE * _likeness(value.text, text):
            beside = (m / (1 + _FALLOFF * _distance(text, label)) for label, m in labels)
            best = max(best, v + v * max(beside, default=0.0))
    return best


def _distance(one: Text, other: Text) -> float:
    return (
        0.0 if one is other else math.dist(one.at, other.at) if one.at and other.at else VIEWPORT[1]
    )


def confirmed(acts: Sequence[Act], page: Snapshot) -> float:
    """The share of the values entered that the page after a submit repeats."""
    entered = {
        step.action.value
        for step, _ in acts
        if step.action.sets and step.action.kind in ("type", "select")
    }
    if not (entered and acts[-1].leaves and acts[-1].submits):
        return 0.0
    return sum(value.casefold() in page.text.casefold() for value in entered) / len(entered)


class Progress:
    """A step's reward is the run's score now, less its score before."""

    def __init__(self, weights: ProgressWeights | None = None) -> None:
        self._weights = (weights or ProgressWeights()).model_dump()

    def begin(self, sentence: Sentence, page: Snapshot, goals: Goals) -> None:
        self._sentence, self._values = (
            sentence,
            [each for each in values_of(sentence) if not each.guessed],
        )
        self._acts: dict[int, Act] = {}
        self._last = self.terms((), page)

    def terms(self, trace: Trace, page: Snapshot) -> dict[str, float]:
        """Of a whole run that ends on this page, each with its weight."""
        self._acts |= {id(step): Act.of(step) for step in trace if id(step) not in self._acts}
        kept = gathered(acts := [self._acts[id(step)] for step in trace])
        texts = texts_that_count(kept, page)
        found = {
            "far": far(kept),
            "backward": backward(kept),
            "task_sim": task_sim(self._sentence, self._values, texts),
            "par_sim": sum(par_sim(value, texts) for value in self._values),
            "steps": steps(acts),
            "confirmed": confirmed(kept, page),
        }
        return {name: self._weights[name] * amount for name, amount in found.items()}

    def score(self, event: Event) -> Score:
        before, self._last = self._last, self.terms(event.trace, event.after)
        parts = {name: amount - before[name] for name, amount in self._last.items()}
        # one that failed is in no trace
        parts["steps"] += self._weights["steps"] * (event.action is None and not event.ended)
        return Score(sum(parts.values()), parts)
