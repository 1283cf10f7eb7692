"""Reads a page as the answer to a question."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trodden.core.stages import Check, Lookup
from trodden.solvers.search.checks.answers import Labelled, labelled_values, unsigned
from trodden.solvers.search.checks.pages import is_missing
from trodden.solvers.search.claims import Claim, claimed, record_claim
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.matching import Match, overlap
from trodden.solvers.search.language.numbers import as_number, is_money
from trodden.solvers.search.language.records import Named
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.vocabulary import has, is_just
from trodden.solvers.search.places import shown_keys
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.rows import row_readings
from trodden.solvers.search.visit import Visit
from trodden.text.tokens import squash, tokenize, words

_NOBODY = re.compile(r".{0,2}\d|[A-Z]{1,2}$")  # a figure, or the initials in an avatar
_PLACES = ("synonyms.location", "synonyms.city", "synonyms.street")
_OPEN_QUESTIONS = (
    "intents.which",
    "intents.list",
    "intents.time",
    "intents.person",
    "intents.where",
)


def answer_readings(goal: Goal, visit: Visit) -> Iterator[Reading]:
    if is_missing(visit.page):
        return
    yield from _values(goal, visit, None)
    for named in sorted(visit.named, key=lambda each: -len(each.tokens))[:6]:
        yield from _values(goal, visit, named)
    if goal.sentence.intent == "ask":
        yield from row_readings(goal, visit)


def _values(goal: Goal, visit: Visit, named: Named | None) -> Iterator[Reading]:
    sentence, claims = goal.sentence, visit.claims
    record = named and record_claim(goal, named, visit.named)
    if record:
        claims = (
            *(
                claim
                for claim in claims
                if claim.kind != "record" or not claim.tokens & record.tokens
            ),
            record,
        )
    among = goal.nameable - claimed(claims, "record", "filter")
    if (
        named
        and named.said
        and min(named.said)
        < min(claimed(claims, "place") - named.said, default=len(sentence.tokens))
    ):
        # "the highest price of any product", and not "the product with the highest price"
        among |= named.said - sentence.hard
    classifiers = _classifiers(goal, claimed(claims, "record"))
    keys = {squash(sentence.said(claim.tokens)) for claim in claims if claim.kind == "record"}
    keys |= {squash(key.cell.text) for key in named.keys} if named else set()
    stated = list(labelled_values(visit.page, named.record if named else None))
    telling = sentence.soft | sentence.hard | sentence.having("synonyms.author")
    nouns = (
        {at + 1 for at in sentence.having("intents.which") & sentence.verbs}
        & sentence.soft
        & claimed(claims, "place")
    )
    listed = (
        {at for at in nouns if sentence.tokens[at].word.endswith("s")}
        if not (named and named.criteria)
        else set()
    )  # "which tasks"
    for found in stated:
        if any(
            other.label == found.label and unsigned(other.value) != unsigned(found.value)
            for other in stated
        ):
            continue
        label = overlap(sentence, found.label, among)
        # markup has "text" and "title" everywhere
        if found.implied and label.tokens <= goal.field_words:
            label = overlap(sentence, found.label, among, synonyms=False)
        asked, kind_fits = _by_kind(goal, found)
        if (
            squash(found.value) in keys
            or (
                squash(found.value).endswith(squash(found.label))
                and not found.implied
                and named is None
            )  # a breadcrumb
            or not kind_fits
            or (listed and not listed & label.tokens)
            or _asks_whom(sentence, label.tokens, found.label)
            or not (
                label.tokens
                & (telling | (sentence.content if _is_said(label, found) else telling))
                - classifiers
                or asked
            )
        ):
            continue
        if (not claimed(claims, "record") or sentence.intent == "go") and (
            found.implied or not label.fit > 0.8
        ):
            continue
        place = claimed(claims, "place")
        focus = label.fit * (1 if label.tokens - place else 0.5) or 0.5 * has(
            found.label, "synonyms.money"
        )
        # "Publisher" before "Published"
        focus *= 1 if set(words(found.label)) & set(words(sentence.text)) else 0.8
        header = named and frozenset().union(
            *(overlap(sentence, key.cell.header, among).tokens for key in named.keys)
        )
        yield Reading(
            visit,
            f'"{found.label}" of "{record.by if record else visit.page.title}" is {found.value}',
            "" if named and named.criteria else _plain(found.value),
            (
                *claims,
                Claim(
                    "label", label.tokens | (asked & among) | (header or frozenset()), found.label
                ),
            ),
            Check(
                shows=shown_keys(goal, visit),
                answer=Lookup(
                    kind="value", label=found.label, record=record.keys if record else ()
                ),
            ),
            focus=min(focus, 0.5) if found.implied else focus,
            doubts=()
            if asked or label.tokens - place or label.fit > 0.8
            else (f'"{found.label}" may not be what is asked for',),
        )


def _is_said(label: Match, found: Labelled) -> bool:
    """A noun that fits any site, such as "views" or "value", is asked for where a label is just
    that.
    """
    return label.fit > 0.99 and not found.implied


def _asks_whom(sentence: Sentence, said: Tokens, label: str) -> bool:
    """ "Who is assigned" is not answered by "assigned by"."""
    passive = min(said, default=0) - 1 in sentence.having("grammar.subject") and sentence.having(
        "intents.person"
    )
    return bool(passive) and words(label)[-1:] == ("by",) and "by" not in words(sentence.text)


def _classifiers(goal: Goal, record: Tokens) -> Tokens:
    """The noun that says what kind of record it is, and so is not what is asked about it: "the
    ticket about ...".
    """
    sentence = goal.sentence
    before = [
        at
        for at in range(min(record, default=0))
        if at in sentence.content or at in sentence.having("grammar.about", "grammar.owner")
    ]
    if (
        before
        and before[-1] in sentence.having("grammar.about")
        and sentence.tokens[before[-1]].word != "on"
    ):
        before.pop()
    elif min(record, default=0) - 1 in sentence.having("grammar.location") and sentence.having(
        "intents.person"
    ):
        return frozenset()  # "who is the manager at X"
    elif before and sentence.having("grammar.article", "grammar.subject").intersection(
        range(before[-1], min(record))
    ):
        # "the owner of the webinar task"
        if min(record) - 2 in sentence.having("grammar.preposition"):
            return sentence.soft & {max(record) + 1}
        return frozenset()  # "who paid the plumber", "how many days was X away"
    return frozenset(
        at
        for at in before[-1:]
        if at in sentence.soft
        and not sentence.tokens[at].is_han
        and not goal.sentence.is_verbish(at)
    )


def _plain(value: str) -> str:
    number = as_number(unsigned(value))
    return str(float(number.value)) if number else squash(value)


def _by_kind(goal: Goal, found: Labelled) -> tuple[Tokens, bool]:
    """The words that the kind of value answers by itself ("how much", "when"), and whether it can
    be the answer at all.
    """
    sentence = goal.sentence
    if found.is_toggle and sentence.having(*_OPEN_QUESTIONS):
        return frozenset(), False
    money = sentence.having("intents.money")
    if money or (
        sentence.having("synonyms.money") & sentence.soft
        and is_money(found.value)
        and found.implied
    ):
        plain = found.implied or has(found.label, "synonyms.money")
        return (
            money | sentence.having("synonyms.money")
            if is_money(found.value) and plain
            else frozenset()
        ), bool(as_number(found.value))
    if sentence.having("intents.count"):
        is_quantity = (
            is_just(found.label, "synonyms.quantity", "synonyms.stock") and not found.implied
        )
        counting = sentence.having("intents.count")
        counted = (
            counting
            if is_quantity and max(counting) + 1 in sentence.literal_at
            else frozenset[int]()
        )
        return counted, as_number(found.value) is not None and not is_money(found.value)
    if sentence.having("intents.person") & sentence.verbs:
        return _done_by(sentence, found.label), not (
            days_in(found.value) or _NOBODY.match(found.value)
        )
    if (
        (where := sentence.having("intents.where") & sentence.verbs)
        and has(found.label, *_PLACES)
        and not found.implied
    ):
        return where, True
    if when := sentence.having("intents.time") or sentence.having("synonyms.date") & {
        max(sentence.verbs, default=-2) + 1
    }:
        return (when if days_in(found.value) else frozenset()), not re.fullmatch(
            r"\d{1,3}|#\d+", found.value
        )
    return frozenset(), not found.implied or found.label != "value"


def _done_by(sentence: Sentence, label: str) -> Tokens:
    """The verb of "who supplies it", for the label "Supplier"."""
    doers = {
        tokenize(word[:-2] + "ed")[0].stem
        for word in words(label)
        if len(word) > 4 and word.endswith(("er", "or"))
    }
    return frozenset(
        at + 1
        for at in sentence.having("intents.person")
        if doers & {each.stem for each in sentence.tokens[at + 1 : at + 2]}
    )
