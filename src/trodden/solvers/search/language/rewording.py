"""Finds a tasklet's values in a sentence that is worded otherwise."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trodden.core.page import Option
from trodden.core.tasklet import Tasklet
from trodden.solvers.search.language.agreement import asks_the_same, echoed, unaccounted
from trodden.solvers.search.language.binding import Binding, Bound, cuts_a_name
from trodden.solvers.search.language.choices import mentioned
from trodden.solvers.search.language.learned import TELLING, Learned, Slot, preposition
from trodden.solvers.search.language.matching import overlap, phrase
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.text.tokens import words

WEIGHTS = {
    "option": 2.0,  # the site offered this value
    "kind": 1.0,  # it has the learned value's form
    "cue": 1.5,  # its label stands beside it
    "alike": 1.0,  # it shares a word with the learned value
    "preposition": 0.4,
    "ends": 0.7,  # a description stops where a phrase does
    "words": 0.3,  # for each word that it accounts for
}
MARGIN = 0.35  # another way to hand out the values that scores within this is a rival
_BEAM = 60
_LONGEST = 14
_ENDERS = ("grammar.subject", "grammar.towards", "grammar.joiner")
_FORMS = {"number": ("number", "money"), "date": ("date",), "period": ("period", "date")}


class _Scored(NamedTuple):
    score: float
    binding: Binding


def rebind(sentence: Sentence, tasklet: Tasklet, site_words: Sequence[str]) -> list[Binding]:
    """The bindings that account for the whole sentence, the best first.

    They differ only in where a value begins and ends.
    """
    learned = Learned(tasklet)
    if not asks_the_same(sentence, learned):
        return []
    beam = [_Scored(0, {})]
    for slot in learned.slots:
        offers = [
            (_score(sentence, learned, slot, bound, evidence), bound)
            for bound, evidence in _offers(sentence, learned, slot)
        ]
        grown = (
            _Scored(score + worth, binding | {slot.parameter.name: bound})
            for score, binding in beam
            for worth, bound in offers
            if not any(bound.tokens & other.tokens for other in binding.values())
        )
        beam = sorted(grown, key=lambda each: -each.score)[:_BEAM]
    sound = [each for each in beam if not unaccounted(sentence, learned, each.binding, site_words)]
    if not sound or beam[0].score - sound[0].score > WEIGHTS["cue"]:
        return []
    best, saved = sound[0], {slot.parameter.name for slot in learned.slots if slot.sets}

    def agrees(other: Binding) -> bool:
        return all(
            bound.value == other[name].value
            or (name not in saved and bound.tokens & other[name].tokens)
            for name, bound in best.binding.items()
        )

    if tasklet.writes and any(
        not agrees(each.binding) and each.score > best.score - MARGIN for each in sound
    ):
        return []
    return list(
        {
            str([bound.value for bound in each.binding.values()]): each.binding
            for each in sound
            if agrees(each.binding) or not tasklet.writes
        }.values()
    )[:3]


def _offers(
    sentence: Sentence, learned: Learned, slot: Slot
) -> Iterator[tuple[Bound, dict[str, float]]]:
    parameter = slot.parameter
    if parameter.type == "secret":
        for secret in sentence.secrets():
            start = sentence.text.rindex(secret)
            yield Bound(secret, sentence.tokens_in(start, start + len(secret))), {"kind": 1}
        return
    options = mentioned(sentence, [Option(label=label, value=label) for label in parameter.options])
    for option, match in options[:4]:
        if not any(match.tokens < other.tokens for _, other in options):
            yield Bound(option.label, match.tokens), {"option": match.fit}
    for literal in sentence.literals:
        if (
            (fit := _fits(slot, literal.kind))
            and not literal.other
            and not (parameter.options and slot.sets)
        ):
            written = sentence.text[literal.start : literal.end]
            yield (
                Bound(
                    literal.value if parameter.type in _FORMS else written,
                    sentence.tokens_of(literal),
                ),
                {"kind": fit},
            )
    is_free = (
        parameter.type == "text"
        and slot.kind in ("words", "quote", "name")
        and not (slot.sets and (parameter.options or (slot.kind != "words" and not slot.chooses)))
    )
    for run in _runs(sentence, learned, slot) if is_free else ():
        yield (
            Bound(sentence.text[slice(*sentence.span(run))], run),
            {"kind": 0.5 * (slot.kind == "words")},
        )


def _fits(slot: Slot, kind: str) -> float:
    if slot.parameter.type in _FORMS:
        is_money = bool(phrase(slot.label).having("synonyms.money"))
        return (
            0
            if kind not in _FORMS[slot.parameter.type]
            else 0.6
            if kind == "number" and is_money
            else 1
        )
    if kind == slot.kind:
        return 1
    if slot.kind in TELLING:
        return 0
    return (
        0.6
        if kind in ("name", "quote") and (slot.kind != "quote" or not slot.sets)
        else 0.3 * (kind == "number" and not slot.sets)
    )


def _runs(sentence: Sentence, learned: Learned, slot: Slot) -> Iterator[Tokens]:
    """Plain words.

    A description may be long and hold small words; a name or a category does neither.
    """
    describes = learned.sentence.weight(slot.tokens) > 2 and slot.kind != "name"
    names = {at for at, literal in sentence.literal_at.items() if literal.kind == "name"}
    edges = (sentence.soft | names) - echoed(sentence, learned, frozenset(), inside=False)
    for first in sorted(edges):
        for last in range(first, min(first + _LONGEST, len(sentence.tokens))):
            if (
                (last > first and sentence.breaks_before(last))
                or last in sentence.hard - names
                or last in sentence.verbs
            ):
                break
            if last not in edges and not describes:
                break
            run = frozenset(range(first, last + 1))
            is_han = sentence.tokens[first].is_han
            if (
                last in edges
                and not run <= names
                and (slot.kind != "name" or is_han or slot.chooses)
                and (describes or 0.5 < sentence.weight(run) <= 4)
            ):
                if not cuts_a_name(sentence, run):
                    yield run


def _score(
    sentence: Sentence, learned: Learned, slot: Slot, bound: Bound, evidence: dict[str, float]
) -> float:
    first, last = min(bound.tokens), max(bound.tokens)
    texts = [slot.label, *(learned.sentence.said({at}) for at in slot.beside)]
    cues = (
        frozenset[int]().union(*(overlap(sentence, text).tokens for text in texts if text))
        - bound.tokens
    )
    before = max((at for at in range(first) if at in cues or at in sentence.content), default=-1)
    leads = before in cues and not any(map(sentence.breaks_before, range(before + 1, first + 1)))
    trails = last + 1 in cues and not sentence.breaks_before(last + 1)
    marked = preposition(sentence, first)
    owns = marked == "of" and slot.sets  # "the lead of X" says whose it is, not what it becomes
    features = evidence | {
        "cue": (leads and not owns) or 0.8 * trails,
        "alike": bool(set(words(bound.value)) & set(words(slot.parameter.default or "")))
        and slot.kind in ("name", "quote"),
        "preposition": bool(marked) and marked == slot.preposition,
        "ends": len(bound.tokens) > 2
        and (sentence.breaks_before(last + 1) or last + 1 in sentence.having(*_ENDERS)),
        "words": min(sentence.weight(bound.tokens), 1 if slot.sets or "option" in evidence else 8),
    }
    return sum(WEIGHTS[name] * value for name, value in features.items())
