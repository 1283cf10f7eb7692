"""One way to understand the sentence on one page, and the account of its words that decides whether
to trust it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from trodden.core.actions import Action
from trodden.core.stages import Check
from trodden.solvers.search.claims import Claim, claimed
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.criteria import ranks
from trodden.solvers.search.language.matching import ONE_NAME, means, overlap
from trodden.solvers.search.language.records import parts_named
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.visit import Visit

WEIGHTS = {
    "covered": 1.0,  # share of the sentence that has a place
    "fit": 0.3,  # how exactly the records and labels are named
    "named": 0.1,  # the record is known by its own name
    "literal": 0.15,  # share of its plain words that the site says too, and not by a synonym
    "focus": 0.15,  # share of the page's title, the label or the button that the sentence says
    "outstanding": -0.15,  # values are left for a later stage
    "steps": -0.005,
    "doubts": -0.25,
}
MIN_COVERED = 0.6


@dataclass(frozen=True, eq=False)
class Reading:
    visit: Visit
    summary: str
    outcome: str  # two readings with the same outcome are not rivals
    claims: tuple[Claim, ...]
    check: Check
    actions: tuple[Action, ...] = ()  # on the last page
    outstanding: Tokens = frozenset()
    focus: float = 0
    strict: bool = False  # a word left over would change the result, as it does a count
    doubts: tuple[str, ...] = field(default=())


@dataclass(frozen=True)
class Account:
    parts: dict[str, float]
    doubts: tuple[str, ...]
    left: Tokens

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def account(goal: Goal, reading: Reading, site_words: Sequence[str]) -> Account:
    """`site_words` are the labels seen on the site: a word that the site itself uses cannot be
    passed over.
    """
    sentence, claims = goal.sentence, reading.claims
    due = goal.open - reading.outstanding
    inner = {
        at
        for at in sentence.having("grammar.alternative")
        for each in claims
        if {at - 1, at + 1} <= each.tokens
    }
    left = (due - claimed(claims) - inner) & (sentence.hard | sentence.soft)
    needed = sentence.weight(due & (sentence.hard | sentence.soft))
    covered = 1 - sentence.weight(left) / needed if needed else 1.0
    records = [claim for claim in claims if claim.kind == "record"]
    doubts = (
        *reading.doubts,
        *_about_records(goal, reading),
        *_about_words(goal, reading, left, covered, site_words),
    )
    features = {
        "covered": covered,
        "fit": min(
            (claim.fit for claim in claims if claim.kind in ("record", "value", "filter")),
            default=1,
        ),
        "named": all(claim.by_name for claim in records),
        "literal": len(literally_claimed(goal, reading) & sentence.soft)
        / (len(sentence.soft) or 1),
        "focus": reading.focus,
        "outstanding": bool(reading.outstanding),
        "steps": len(reading.visit.steps),
        "doubts": len(doubts),
    }
    return Account(
        {name: round(WEIGHTS[name] * value, 3) for name, value in features.items() if value},
        doubts,
        left,
    )


def literally_claimed(goal: Goal, reading: Reading) -> Tokens:
    said = (
        overlap(goal.sentence, claim.by, claim.tokens, synonyms=False).tokens
        for claim in reading.claims
    )
    return claimed(reading.claims, "record", "filter", "value").union(*said)


def _about_records(goal: Goal, reading: Reading) -> Iterator[str]:
    sentence, claims, visit = goal.sentence, reading.claims, reading.visit
    in_row = any(claim.kind == "record" and claim not in visit.claims for claim in claims)
    if visit.stray and not in_row and not goal.continues:
        yield f'the page is about "{visit.stray.label}", which the task does not name'
    for claim in claims:
        if (
            goal.is_repeated
            and claim.kind == "record"
            and claim.tokens & sentence.content <= goal.later
        ):
            yield f'"{sentence.said(claim.tokens)}" is for a later change'
        elif claim.twins:
            yield f'{claim.twins + 1} records match "{sentence.said(claim.tokens)}"'
        elif (
            claim.kind in ("record", "filter")
            and claim.fit <= ONE_NAME
            and not claim.tokens & visit.sole
        ):
            yield f'nothing says that only one person is called "{sentence.said(claim.tokens)}"'
        elif (
            claim.kind == "record"
            and not claim.by_name
            and len(claim.keys) < 2
            and not claimed(claims, "place") & sentence.soft
        ):
            yield f'"{claim.by}" only refers to "{sentence.said(claim.tokens)}"'


def _about_words(
    goal: Goal, reading: Reading, left: Tokens, covered: float, site_words: Sequence[str]
) -> Iterator[str]:
    sentence = goal.sentence
    nouns = frozenset(
        at for at in left - sentence.hard - sentence.background if not goal.sentence.is_verbish(at)
    )
    known = (
        frozenset().union(*(means(sentence, words, nouns).tokens for words in site_words))
        if nouns
        else nouns
    )
    parts = (
        left & parts_named(sentence, claimed(reading.claims, "record"))
        if sentence.intent != "go"
        else frozenset()
    )
    weighty = (
        left & sentence.hard
        | parts
        | (left & sentence.asides if sentence.intent == "change" else frozenset())
        | (
            nouns
            if reading.strict or any(ranks(claim.keys) for claim in reading.claims)
            else known | {at for at in nouns if _qualifies(goal, reading, at)}
        )
    )
    if weighty or covered < MIN_COVERED:
        yield f'nothing here accounts for "{sentence.said(weighty or left)}"'
    subjects = sentence.having("grammar.subject") - sentence.literal_at.keys()
    for claim in reading.claims:
        if claim.kind == "value" and len(claim.tokens & subjects) > 1:
            yield f'"{sentence.said(claim.tokens)}" may hold a condition: put free text in quotes'
    yield from (
        f'"{each.value}" has no letter or digit to place it by'
        for each in sentence.literals
        if not sentence.tokens_of(each)
    )


def _qualifies(goal: Goal, reading: Reading, at: int) -> bool:
    """Whether a word left over is likely part of a name or a label beside it, or is itself a
    value.
    """
    sentence = goal.sentence
    records, accounted = (
        claimed(reading.claims, "record"),
        claimed(reading.claims) & (sentence.hard | sentence.soft),
    )
    marked = {n for n in records | claimed(reading.claims, "value") if n in sentence.literal_at}
    # "the family accounts ticket"
    head = at + 1 + (at + 1 in sentence.having("grammar.generic") - claimed(reading.claims))
    before = head in accounted - marked and not any(
        map(sentence.breaks_before, range(at + 1, head + 1))
    )
    attached = (
        at - 1 in sentence.having("grammar.owner")
        and at - 2 in records
        and not sentence.tokens[at].is_han
    )
    after = (at - 1 in records and not sentence.breaks_before(at)) or attached
    labels = at + 1 in sentence.having("grammar.towards") and at + 2 in claimed(
        reading.claims, "value"
    )
    hyphened = any(sentence.gap(max(at, n)) == "-" and n in accounted for n in (at - 1, at + 1))
    makes = (
        reading.check.result == "adds"
        and claimed(reading.claims, "value")
        and goal.is_verb("intents.create")
    )
    is_value = makes and at - 1 in sentence.having(
        "grammar.source", "grammar.manner", "grammar.difference"
    )  # "paid by cheque"
    joined = at - 1 in sentence.having("grammar.joiner") and at - 2 in accounted  # "tea and milk"
    return before or after or labels or hyphened or joined or bool(is_value)
