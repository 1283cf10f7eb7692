"""Whether a sentence asks for just what a tasklet does: the same verb, the same topics, and nothing
more.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from trodden.core.tasklet import Tasklet
from trodden.solvers.search.language.binding import Binding
from trodden.solvers.search.language.learned import Learned
from trodden.solvers.search.language.matching import means, overlap, phrase
from trodden.solvers.search.language.records import parts_named
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.shifts import shift_of
from trodden.text.values import unit_of

MAX_UNKNOWN = 3  # words that neither the tasklet nor the site has


def measures_alike(sentence: Sentence, tasklet: Tasklet) -> bool:
    """Whether its numbers have the tasklet's units, and its `[labels]` are the tasklet's."""
    old = Learned(tasklet).sentence
    units = set(_units(sentence)) - {""}
    known = {*_units(old), *(parameter.unit for parameter in tasklet.parameters)} - {""}
    shares = {"%", "‰"}
    has_other_currency = bool(known - shares) and not units - shares <= known
    if units & shares != known & shares or has_other_currency or _shift(sentence) != _shift(old):
        return False
    hints = (phrase(hint) for hint in sentence.hints.values())
    return all(any(overlap(hint, label) for label in tasklet.labels) for hint in hints)


def asks_the_same(sentence: Sentence, learned: Learned) -> bool:
    old = learned.sentence
    if sentence.intent != old.intent:
        return False
    if sentence.intent != "change":
        wants_money = bool(old.having("intents.money"))
        return (
            bool(sentence.having("intents.count")) == bool(old.having("intents.count"))
            and (bool(sentence.having("intents.money", "synonyms.money")) if wants_money else True)
            and (
                not sentence.having("intents.money")
                or bool(old.having("intents.money", "synonyms.money"))
            )
        )
    new_verbs, old_verbs = _verbs(sentence), _verbs(old)
    if learned.toggles:
        if _negations(sentence) != _negations(old):
            return False
        if _negations(old) and not sentence.verbs - sentence.having(
            "grammar.negation", "intents.edit", "intents.place"
        ):
            return True
    if _effects(new_verbs) != _effects(old_verbs):
        return False
    creates, edits = (
        {"intents.create", "intents.edit"} & verbs for verbs in (new_verbs, old_verbs)
    )
    return bool(new_verbs) and (
        bool(_effects(new_verbs))
        or not creates
        or bool(creates & edits)
        or (not edits and _adds(learned) == ("intents.create" in creates))
    )


def _shift(sentence: Sentence) -> object:
    """ "Raise it 10" is neither a difference nor a new value for certain."""
    if shift := shift_of(sentence):
        return shift.edit, shift.unit, shift.fixed
    moves = sentence.having("grammar.raising", "grammar.lowering") & sentence.verbs
    is_outright = any(at + 1 in sentence.literal_at for at in sentence.having("grammar.towards"))
    return bool(moves) and not is_outright


def _units(sentence: Sentence) -> list[str]:
    numbers = [each for each in sentence.literals if each.kind in ("number", "money")]
    return [
        unit_of(sentence.text[each.start : each.end] + _sign_after(sentence, each.end))
        for each in numbers
    ]


def _sign_after(sentence: Sentence, end: int) -> str:
    sign = re.match(r" ?([%‰]|per ?cent)", sentence.text[end:])
    return sign[0] if sign else ""


def _adds(learned: Learned) -> bool:
    return any(stage.check.result != "edits" for stage in learned.tasklet.stages[:1])


def _verbs(sentence: Sentence) -> frozenset[str]:
    changing = ("intents.create", "intents.edit", "intents.place", "effects.")
    verbs = frozenset(
        sense
        for clause in sentence.clauses
        for sense in clause.senses
        if sense.startswith(changing)
    )
    return verbs | {each.name for each in sentence.final_effects}


def _effects(verbs: frozenset[str]) -> set[str]:
    return {verb for verb in verbs if verb.startswith("effects.")}


def _negations(sentence: Sentence) -> int:
    negating = sentence.having("grammar.negation") - sentence.background
    return sum(
        sense.name == "grammar.negation" and sense.start in negating for sense in sentence.senses
    )


def echoed(sentence: Sentence, learned: Learned, values: Tokens, inside: bool = True) -> Tokens:
    """The words that say one of the tasklet's topics or, with `inside`, one of the labels on its
    way.
    """
    among = frozenset(range(len(sentence.tokens))) - values
    old = learned.sentence
    texts = [
        *old.said(learned.topics).split(" … "),
        *([each.label for each in learned.slots] + learned.tasklet.labels) * inside,
    ]
    return frozenset[int]().union(
        *(overlap(sentence, text, among).tokens for text in texts if text)
    )


def unaccounted(
    sentence: Sentence,
    learned: Learned,
    binding: Binding,
    site_words: Sequence[str],
) -> str:
    """Why this binding does not do what the sentence says; empty if it does.

    `site_words` are the labels in the site's map.
    """
    values = frozenset[int]().union(*(bound.tokens for bound in binding.values()))
    among, old = frozenset(range(len(sentence.tokens))) - values, learned.sentence
    for group in learned.needed:
        if not any(overlap(sentence, text, among) for text in old.said(group).split(" … ")):
            return f'it does not say "{old.said(group)}"'
    said = echoed(sentence, learned, values)
    asks_by_kind = sentence.having("intents.money") or any(
        clause.effects for clause in sentence.clauses
    )
    if (
        learned.topics
        and not said
        and not asks_by_kind
        and not any(each.parameter.options or each.kind == "street" for each in learned.slots)
    ):
        return f'it does not say "{old.said(learned.topics)}"'
    final = {at for each in sentence.final_effects for at in range(each.start, each.end)}
    accounted = values | said | sentence.verbs | final | _allowed(sentence, learned)
    if hard := sentence.hard - accounted:
        return f'"{sentence.said(hard)}" has no place'
    left = sentence.soft - accounted - sentence.background
    if extra := _extra_clause(sentence, accounted - sentence.verbs):
        return f'"{sentence.said(extra)}" asks for more'
    nouns = frozenset(at for at in left if not sentence.is_verbish(at))
    weighty = sentence.having("effects.") & left | (
        nouns & _qualifying(sentence, learned, binding, said)
    )
    if nouns:
        weighty = (
            weighty.union(*(means(sentence, words, nouns).tokens for words in site_words))
            if site_words
            else nouns
        )
    if weighty or sentence.weight(left) > MAX_UNKNOWN:
        return f'"{sentence.said(weighty or left)}" has no place'
    return ""


def _allowed(sentence: Sentence, learned: Learned) -> Tokens:
    """Hard words that the tasklet's own sentence has too, and the 5 of "2 out of 5"."""
    old = learned.sentence
    same = {old.tokens[at].word for at in old.hard - frozenset(old.literal_at)}
    scale = {
        at + 1
        for at in sentence.having("grammar.scale")
        if at + 1 in sentence.literal_at and sentence.literal_at[at + 1].kind == "number"
    }
    negations = sentence.having("grammar.negation") if learned.toggles else frozenset()
    money = sentence.having("synonyms.money") if old.having("intents.money") else frozenset()
    return (
        frozenset(
            at
            for at in sentence.hard
            if sentence.tokens[at].word in same and at not in sentence.literal_at
        )
        | scale
        | negations
        | money
    )


def _extra_clause(sentence: Sentence, accounted: Tokens) -> Tokens:
    """A part of the sentence that neither has its main verb nor touches the tasklet: "and notify
    them".
    """
    joiners = sentence.having("grammar.joiner")
    starts = [
        at for at in range(len(sentence.tokens)) if sentence.breaks_before(at) or at in joiners
    ]
    main = next(
        (clause.verb for clause in sentence.clauses if clause.effects), sentence.clauses[0].verb
    )
    for start, end in zip(starts, [*starts[1:], len(sentence.tokens)], strict=True):
        part = frozenset(range(start, end)) - sentence.background
        says = part & (
            sentence.soft | (sentence.verbs if sentence.intent == "change" else frozenset())
        )
        opens_unknown = start in joiners and start + 1 in sentence.soft - accounted
        if says and (
            opens_unknown
            or not (
                part & accounted
                or part & main
                or (sentence.intent != "change" and part & sentence.verbs)
            )
        ):
            return part
    return frozenset()


def _qualifying(sentence: Sentence, learned: Learned, binding: Binding, said: Tokens) -> Tokens:
    """The places where a word changes what is meant: against a record's name, a label, or the "to"
    of a value.
    """
    found = {
        at + step
        for at in said & sentence.soft
        for step in (-1, 1)
        if not sentence.breaks_before(max(at, at + step))
    }
    for slot in learned.slots:
        tokens = binding[slot.parameter.name].tokens
        first, last = min(tokens), max(tokens)
        if slot.sets and first - 1 in sentence.having("grammar.towards"):
            found.add(first - 2)
        if not slot.sets and slot.kind not in ("date", "period"):
            found |= {
                at
                for at, edge in ((first - 1, first), (last + 1, last + 1))
                if not sentence.breaks_before(edge)
            }
            found |= parts_named(sentence, tokens)
    return frozenset(found)
