"""Reads a page as the answer to a question: a value, a list or a count."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from trodden.checks.answers import Labelled, columns, labelled_values, main_list, stated_total, unsigned
from trodden.checks.pages import is_missing
from trodden.core.page import Record
from trodden.core.tasklet import Check, Lookup
from trodden.core.urls import route
from trodden.language.dates import days_in
from trodden.language.matching import overlap
from trodden.language.numbers import as_number, is_money
from trodden.language.records import Named
from trodden.language.sentence import Sentence, Tokens
from trodden.language.tokens import squash, tokenize, words
from trodden.language.vocabulary import has, positions
from trodden.solvers.search.claims import Claim, claimed, record_claim
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.places import shown_keys
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.selecting import column_meant, conditions
from trodden.solvers.search.visit import Visit


def answer_readings(goal: Goal, visit: Visit) -> Iterator[Reading]:
    if is_missing(visit.page):
        return
    yield from _values(goal, visit, None)
    for named in sorted(visit.named, key=lambda each: -len(each.tokens))[:6]:
        yield from _values(goal, visit, named)
    if goal.sentence.intent == "ask" and not visit.paged:
        yield from _over_rows(goal, visit)


def _values(goal: Goal, visit: Visit, named: Named | None) -> Iterator[Reading]:
    sentence, claims = goal.sentence, visit.claims
    record = named and record_claim(goal, named, visit.named)
    if record:
        claims = (*(claim for claim in claims if claim.kind != "record" or not claim.tokens & record.tokens), record)
    among = goal.nameable - claimed(claims, "record", "filter")
    if named and named.said and min(named.said) < min(claimed(claims, "place") - named.said, default=len(sentence.tokens)):
        among |= named.said - sentence.hard  # "the highest price of any product", and not "the product with the highest price"
    classifiers = _classifiers(goal, claimed(claims, "record"))
    keys = {squash(sentence.said(claim.tokens)) for claim in claims if claim.kind == "record"}
    stated = list(labelled_values(visit.page, named.record if named else None))
    for found in stated:
        if any(other.label == found.label and unsigned(other.value) != unsigned(found.value) for other in stated):
            continue
        label = overlap(sentence, found.label, among)
        if found.implied and label.tokens <= goal.field_words:  # markup has "text" and "title" everywhere
            label = overlap(sentence, found.label, among, synonyms=False)
        asked, kind_fits = _by_kind(goal, found)
        if (
            squash(found.value) in keys
            or (squash(found.value).endswith(squash(found.label)) and not found.implied and named is None)  # a breadcrumb
            or not kind_fits
            or _asks_whom(sentence, label.tokens, found.label)
            or not (label.tokens & (sentence.soft | sentence.hard | sentence.having("synonyms.author")) - classifiers or asked)
        ):
            continue
        if (not claimed(claims, "record") or sentence.intent == "go") and (found.implied or not label.fit > 0.8):
            continue
        place = claimed(claims, "place")
        focus = label.fit * (1 if label.tokens - place else 0.5) or 0.5 * has(found.label, "synonyms.money")
        focus *= 1 if set(words(found.label)) & set(words(sentence.text)) else 0.8  # "Publisher" before "Published"
        header = named and frozenset().union(*(overlap(sentence, key.cell.header, among).tokens for key in named.keys))
        yield Reading(
            visit,
            f'"{found.label}" of "{record.by if record else visit.page.title}" is {found.value}',
            "" if named and named.criteria else _plain(found.value),
            (*claims, Claim("label", label.tokens | (asked & among) | (header or frozenset()), found.label)),
            Check(
                shows=shown_keys(goal, visit),
                answer=Lookup(kind="value", label=found.label, record=record.keys if record else ()),
            ),
            focus=min(focus, 0.5) if found.implied else focus,
            doubts=() if asked or label.tokens - place or label.fit > 0.8 else (f'"{found.label}" may not be what is asked for',),
        )


def _asks_whom(sentence: Sentence, said: Tokens, label: str) -> bool:
    """ "Who is assigned" is not answered by "assigned by"."""
    passive = min(said, default=0) - 1 in sentence.having("grammar.subject") and sentence.having("intents.person")
    return bool(passive) and words(label)[-1:] == ("by",) and "by" not in words(sentence.text)


def _classifiers(goal: Goal, record: Tokens) -> Tokens:
    """The noun that says what kind of record it is, and so is not what is asked about it: "the ticket about ..."."""
    sentence = goal.sentence
    before = [
        at
        for at in range(min(record, default=0))
        if at in sentence.content or at in sentence.having("grammar.about", "grammar.owner")
    ]
    if before and before[-1] in sentence.having("grammar.about") and sentence.tokens[before[-1]].word != "on":
        before.pop()
    elif before and sentence.having("grammar.article", "grammar.subject").intersection(range(before[-1], min(record))):
        if min(record) - 2 in sentence.having("grammar.preposition"):  # "the owner of the webinar task"
            return sentence.soft & {max(record) + 1}
        return frozenset()  # "who paid the plumber", "how many days was X away"
    return frozenset(
        at for at in before[-1:] if at in sentence.soft and not sentence.tokens[at].is_han and not goal.sentence.is_verbish(at)
    )


def _plain(value: str) -> str:
    number = as_number(unsigned(value))
    return str(float(number.value)) if number else squash(value)


def _by_kind(goal: Goal, found: Labelled) -> tuple[Tokens, bool]:
    """The words that the kind of value answers by itself ("how much", "when"), and whether it can be the answer at all."""
    sentence = goal.sentence
    money = sentence.having("intents.money")
    if money or (sentence.having("synonyms.money") & sentence.soft and is_money(found.value) and found.implied):
        plain = found.implied or has(found.label, "synonyms.money")
        return (money | sentence.having("synonyms.money") if is_money(found.value) and plain else frozenset()), bool(
            as_number(found.value)
        )
    if sentence.having("intents.count"):
        return frozenset(), as_number(found.value) is not None and not is_money(found.value)
    if sentence.having("intents.person") & sentence.verbs:
        return frozenset(), not (days_in(found.value) or any(char.isdigit() for char in found.value[:3]))
    if when := sentence.having("intents.time") or sentence.having("synonyms.date") & {max(sentence.verbs, default=-2) + 1}:
        return (when if days_in(found.value) else frozenset()), not re.fullmatch(r"\d{1,3}", found.value)
    return frozenset(), not found.implied or found.label != "value"


def _over_rows(goal: Goal, visit: Visit) -> Iterator[Reading]:
    """Counts, sums and lists. The rows are those of the page, or those among them that the rest of the sentence chooses."""
    sentence, rows = goal.sentence, main_list(visit.page)
    visit = replace(visit, claims=(*visit.claims, *_kind_of_rows(goal, visit, rows)))
    noun = claimed(visit.claims, "place") & sentence.content
    ranked = next((each for each in visit.named if each.criteria), None)
    if not noun or visit.narrowed or visit.echoed or not (kind := _kind_asked(sentence, noun, ranked)):
        return
    chosen, best = (record_claim(goal, ranked, ()), None) if ranked else _chosen(goal, visit, rows)
    claims = (*visit.claims, *([replace(chosen, kind="filter", twins=0)] if chosen else ()))
    header = columns(rows[0]) if rows else ()
    lookup = Lookup(kind=kind, record=chosen.keys if chosen else (), columns=header[:3])
    left = goal.open - claimed(claims)
    if kind == "count" and not chosen and stated_total(visit.page, sentence.said(noun)) is not None:
        lookup = Lookup(kind="total", label=sentence.said(noun))
    elif (len(rows) < 2 and not header) or (kind == "list" and best and best.by_name and not goal.is_verb("intents.list")):
        return
    elif kind == "list":
        asked = max(((overlap(sentence, name, left), name) for name in header), key=lambda pair: pair[0].fit, default=None)
        if asked and asked[0]:
            claims, lookup = (*claims, Claim("label", asked[0].tokens, asked[1])), lookup.but(label=asked[1])
    elif kind != "count":
        if not (column := column_meant(sentence, rows, "money" * bool(sentence.having("intents.money")), goal.open)):
            return
        summing = sentence.having("grammar.sum", "grammar.average", "intents.money", "synonyms.money")
        claims, lookup = (*claims, Claim("label", column[1] | summing, column[0])), lookup.but(label=column[0])
    summary = f'{kind.title()} {f"{lookup.label} over " * (kind in ("sum", "average"))}the rows of "{visit.page.title}"'
    summary += f' with "{sentence.said(chosen.tokens)}"' if chosen else ""
    doubts = (f'the list is narrowed to "{unasked}"',) if (unasked := _unasked_conditions(goal, visit)) else ()
    focus = 0.2 if kind == "list" else 0.9 if kind == "count" else 0.5
    yield Reading(visit, summary, "", claims, Check(answer=lookup), focus=focus, strict=True, doubts=doubts)


def _kind_of_rows(goal: Goal, visit: Visit, rows: Sequence[Record]) -> list[Claim]:
    """On a record's page, the address of a row says what the rows are: /book/66."""
    links = [each.href for row in rows[:1] for each in visit.page.controls_of(row) if visit.page.destination(each)]
    parts = route(links[0])[0].split("/")[-2:-1] if links and claimed(visit.claims, "record") else []
    left = goal.sentence.soft - claimed(visit.claims)
    return [Claim("place", match.tokens, part) for part in parts if (match := overlap(goal.sentence, part, left))]


def _kind_asked(sentence: Sentence, noun: Tokens, ranked: Named | None) -> Literal["count", "list", "sum", "average"] | None:
    first = min(sentence.soft, default=0)
    described = min((at for at in sentence.having("grammar.about") if at > first), default=len(sentence.tokens))
    plural = any((sentence.tokens[at].word.endswith("s") and at < described) or sentence.tokens[at].is_han for at in noun)
    if sentence.having("intents.count"):
        return None if ranked else "count"
    if plural and not ranked and sentence.having("grammar.average", "grammar.sum"):
        return "average" if sentence.having("grammar.average") else "sum"
    return "list" if (plural or ranked) and not sentence.having("intents.money", "intents.time") else None


def _chosen(goal: Goal, visit: Visit, rows: Sequence[Record]) -> tuple[Claim | None, Named | None]:
    """What the sentence says of the rows; and the row that it names, if it names just one."""
    sentence = goal.sentence
    said = [*conditions(sentence, rows, visit.named, goal.nameable - claimed(visit.claims, "record", "filter"))]
    taken = frozenset[int]().union(*(each.tokens for each in said))
    rest = [each._replace(keys=tuple(key for key in each.keys if not key.match.tokens & taken)) for each in visit.named]
    rest = [each for each in rest if each.record in rows and each.tokens - claimed(visit.claims)]
    best = max(rest, key=lambda each: len(each.tokens), default=None)
    if best is None:
        return Claim("filter", taken, sentence.said(taken), keys=tuple(each.key for each in said)) if said else None, None
    claim = record_claim(goal, best, ())
    headers = frozenset().union(*(overlap(sentence, key.cell.header).tokens for key in best.keys))
    claim = replace(claim, tokens=claim.tokens | headers | taken, keys=(*claim.keys, *(each.key for each in said)))
    return claim, best if len(rest) == 1 else None


def _unasked_conditions(goal: Goal, visit: Visit) -> str:
    """The label of a link on the way that says more than the sentence does: "My open tickets" for "open tickets"."""
    last = visit.steps[-1].target if visit.steps else None
    label = last.name if last and last.role == "link" and not last.says else ""
    idle = positions(label, "grammar.stop", "grammar.generic", "interface.viewing") - positions(label, "grammar.own")
    said = {token.stem for token in goal.sentence.tokens}
    words = [token for at, token in enumerate(tokenize(label)) if at not in idle and token.word.isalpha() and not token.is_han]
    return label if any(token.stem not in said and not overlap(goal.sentence, token.word) for token in words) else ""
