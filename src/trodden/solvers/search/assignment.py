"""Fills a form as one assignment problem, without the browser.

Values may overlap ("Billing" lies inside "Billing Reports"), which a plain linear assignment cannot
express, so this is a beam search over the fields.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from trodden.solvers.search.fields import Fill
from trodden.solvers.search.language.sentence import Sentence, Tokens

_BEAM = 40
_PER_WORD = 1.0  # for placing a word of a value
_CROSSED = -0.1  # for two values that the sentence and the form have in opposite orders
_CUE_WORD = 0.15  # "Due date" has more of "the due date" than "Start date" does
_SHARED_CUE = -1.0
_NAMED_CUE = 1.0  # for a label that has a name of the sentence, which must have a place


class Assignment(NamedTuple):
    score: float
    fills: tuple[Fill, ...]

    @property
    def values(self) -> Tokens:
        return frozenset().union(*(fill.tokens for fill in self.fills))

    @property
    def cues(self) -> Tokens:
        return frozenset().union(*(fill.cue for fill in self.fills))


def assignments(sentence: Sentence, choices: Sequence[Sequence[Fill]]) -> list[Assignment]:
    """`choices` has the possible fills of each field, in the form's order.

    The best assignment comes first.
    """
    beam = [Assignment(0, ())]
    for fills in choices:
        grown = [
            longer
            for partial in beam
            for fill in fills
            if (longer := _with(sentence, partial, fill))
        ]
        beam = sorted([*beam, *grown], key=lambda each: -each.score)[:_BEAM]
    return beam


def _with(sentence: Sentence, partial: Assignment, fill: Fill) -> Assignment | None:
    content = sentence.content
    if (
        fill.tokens & content & (partial.values | partial.cues)
        or fill.cue & content & partial.values
    ):
        return None
    if any(
        other.field.element is fill.field.element
        and "replace" in (other.field.edit, fill.field.edit)
        for other in partial.fills
    ):
        return None
    worth = 1.5 if fill.tokens & sentence.hard else 0.0
    placed = worth + _PER_WORD * min(sentence.weight(fill.tokens), 4) * (
        0.3 if worth or "option" in fill.evidence else 0.05
    )
    crossed = sum(min(other.tokens) > min(fill.tokens) for other in partial.fills)
    shared = bool(fill.cue & partial.cues & content)
    placed += _CUE_WORD * min(sentence.weight(fill.cue - partial.cues), 3)
    placed += _NAMED_CUE * bool(fill.cue & sentence.hard - partial.cues)
    return Assignment(
        partial.score + fill.score + placed + _CROSSED * crossed + _SHARED_CUE * shared,
        (*partial.fills, fill),
    )
