"""Which of a field's options a sentence, or a value, means."""

from __future__ import annotations

import re
from collections.abc import Sequence

from trodden.core.page import Option
from trodden.solvers.search.language.matching import (
    FULL_NAME,
    NO_MATCH,
    Match,
    means,
    overlap,
    phrase,
    pieces,
    says,
    spelled,
)
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.vocabulary import begins
from trodden.text.tokens import tokenize

_COUNTED = re.compile(r" \(\d{1,3}\)$")  # how many records have it
_NO_VALUES = ("", "0", "-1")


def is_blank(option: Option) -> bool:
    """A prompt such as "Choose…", which stands for no choice."""
    return not tokenize(option.label) or (
        option.value in _NO_VALUES and begins(option.label, "interface.unchosen")
    )


def mentioned(
    sentence: Sentence, options: Sequence[Option], among: Tokens | None = None
) -> list[tuple[Option, Match]]:
    """The options that the sentence mentions, the most fully named first."""
    real = [option for option in options if not is_blank(option)]
    found = [
        (option, match) for option in real if (match := _mention(sentence, option, real, among))
    ]
    return sorted(found, key=lambda pair: (-sentence.weight(pair[1].tokens), -pair[1].fit))


def _mention(
    sentence: Sentence, option: Option, options: Sequence[Option], among: Tokens | None
) -> Match:
    for label in dict.fromkeys([option.label, _COUNTED.sub("", option.label)]):
        if whole := means(sentence, label, among):
            return whole
    parts = pieces(option.label)[1:]
    # the leaf of a path
    if parts and (last := means(sentence, parts[-1], among)) and ":" in option.label:
        return Match(
            overlap(sentence, option.label, among).tokens & _around(last.tokens) | last.tokens,
            0.8 * last.fit,
        )
    if short := _by_one_name(sentence, option, options, among):
        return short
    if (count := _count(option.label)) is not None:
        for literal in sentence.literals:
            if (
                literal.kind == "number"
                and literal.value == count
                and (among is None or sentence.tokens_of(literal) <= among)
            ):
                return Match(sentence.tokens_of(literal), 0.8)
    if len(tokenize(option.label)) < 3 or len(options) > 12 or option.label.istitle():
        return NO_MATCH
    # An option written as a phrase is told from the others by the words that it alone has.
    loose = overlap(
        sentence,
        option.label,
        (sentence.content if among is None else among) | sentence.having("grammar.stop"),
    )
    shared = frozenset().union(
        *(overlap(sentence, other.label).tokens for other in options if other is not option)
    )
    if not (own := (loose.tokens - shared) & sentence.content - frozenset(sentence.literal_at)):
        return NO_MATCH
    start = max(at for at in range(min(own) + 1) if sentence.breaks_before(at))
    return Match(
        frozenset(at for at in loose.tokens if at >= start and at not in sentence.literal_at),
        0.5 + 0.3 * loose.fit,
    )


def _by_one_name(
    sentence: Sentence, option: Option, options: Sequence[Option], among: Tokens | None
) -> Match:
    """Among people, "Priya" is "Priya Nair" if nobody else has that name."""
    people = [
        each.label.split()
        for each in options
        if FULL_NAME.fullmatch(each.label) and each.label.istitle()
    ]
    if len(people) < max(2, len(options) - 2) or option.label.split() not in people:
        return NO_MATCH
    first = option.label.split()[0]
    found = spelled(sentence, first, among)
    if (
        not found
        or sentence.said(found.tokens) != first
        or sum(first in each.label.split() for each in options) > 1
    ):
        return NO_MATCH
    alone = all(
        sentence.tokens_of(sentence.literal_at[at]) == found.tokens
        for at in found.tokens
        if at in sentence.literal_at
    )
    return Match(found.tokens, 0.8) if alone else NO_MATCH


def _around(tokens: Tokens) -> Tokens:
    return frozenset(range(min(tokens) - 1, max(tokens) + 2))


def _count(label: str) -> str | None:
    """The 4 of "4 stars" or "Four"."""
    first = label.split()[0] if len(label.split()) in (1, 2) else ""
    number = as_number(first)
    return number.value if number else None


def choose(value: str, options: Sequence[Option]) -> Option | None:
    """The one option that a value means. No value means the prompt that stands for no choice."""
    if not value:
        return next(filter(is_blank, options), None)
    real = [option for option in options if not is_blank(option)]
    scored = [(says(value, option.label), option) for option in real]
    if not any(score for score, _ in scored):
        wanted = phrase(value)
        scored = [
            (wanted.weight(match.tokens) + match.fit, option)
            for option, match in mentioned(wanted, real)
            if frozenset(wanted.literal_at) <= match.tokens
            and wanted.weight(wanted.soft - match.tokens) <= wanted.weight(match.tokens) - 1
        ]
    best = max((score for score, _ in scored), default=0)
    tied = {(option.label, option.value): option for score, option in scored if score == best}
    return next(iter(tied.values())) if best and len(tied) == 1 else None
