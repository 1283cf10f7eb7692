"""Reads words such as "cheapest", "over $500" and "not paid" against the columns of a page's
list.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from trodden.core.page import Record, Snapshot
from trodden.core.stages import Criterion
from trodden.core.template import escaped
from trodden.solvers.search.checks.answers import columns, main_list
from trodden.solvers.search.language.criteria import (
    column_of,
    is_measurable,
    meeting,
    text_in,
)
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.matching import FULL_NAME, is_person, overlap, spelled
from trodden.solvers.search.language.numbers import is_money
from trodden.solvers.search.language.records import Named, is_name
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.vocabulary import has, is_just
from trodden.solvers.search.spans import span_slot

_BOUNDS = {
    "bounds.above": "above",
    "bounds.at_least": "at least",
    "bounds.below": "below",
    "bounds.at_most": "at most",
}


class Said(NamedTuple):
    criterion: Criterion
    key: str  # with a slot for its value
    tokens: Tokens


def conditions(
    sentence: Sentence, rows: Sequence[Record], named: Sequence[Named], among: Tokens
) -> Iterator[Said]:
    yield from _states(sentence, rows, among)
    for sense in sentence.senses:
        words = frozenset(range(sense.start, sense.end))
        value = sentence.literal_at.get(sense.end)
        if (
            sense.name in _BOUNDS
            and value
            and value.kind in ("number", "money", "date", "period")
            and words <= among
        ):
            kind = {"number": "", "money": "money"}.get(value.kind, "date")
            if column := column_meant(sentence, rows, kind, among):
                tokens = sentence.tokens_of(value)
                slotted = Criterion(
                    _BOUNDS[sense.name], escaped(column[0]), span_slot(sentence, tokens, "bound")
                )
                yield Said(
                    Criterion(slotted.test, column[0], value.value),
                    slotted.key,
                    words | tokens | column[1],
                )
        elif sense.name == "grammar.excluding" and words <= among:
            start = min((at for at in sentence.content if at >= sense.end), default=-1)
            keys = (
                key
                for each in named
                if each.record in rows
                for key in each.keys
                if start in key.match.tokens
            )
            if key := next(keys, None):
                slotted = Criterion(
                    "not",
                    escaped(column_of(key.cell)),
                    span_slot(sentence, key.match.tokens, "without"),
                )
                said = Criterion(
                    "not", column_of(key.cell), sentence.value(*sentence.span(key.match.tokens))
                )
                yield Said(said, slotted.key, words | key.match.tokens)


def _states(sentence: Sentence, rows: Sequence[Record], among: Tokens) -> Iterator[Said]:
    """A column that the sentence names with no value: "active", "not active", "out of stock", "with
    no phone".
    """
    for column in columns(rows[0]) if rows else ():
        if (
            said := overlap(sentence, column, among, synonyms=False)
        ).fit < 0.99 or said.tokens & sentence.literal_at.keys():
            continue
        denials = (
            each
            for each in sentence.senses
            if each.name in ("grammar.lacking", "grammar.excluding")
        )
        denial = frozenset(
            at
            for each in denials
            if each.end == min(said.tokens)
            for at in range(each.start, each.end)
        )
        is_flag = all(
            is_just(text_in(row, column) or "", "interface.yes", "interface.no") for row in rows
        )
        if is_flag or denial & sentence.having("grammar.lacking"):
            criterion = Criterion("without" if denial else "with", column)
            yield Said(
                criterion, criterion._replace(column=escaped(column)).key, said.tokens | denial
            )


def lists_people(rows: Sequence[Record]) -> bool:
    named = [next((cell.text for cell in row.cells if is_name(cell)), "") for row in rows]
    return (
        bool(named)
        and all(FULL_NAME.fullmatch(each) for each in named[:3])
        and 3 * sum(map(is_person, named)) > len(named)
    )


def extreme(
    sentence: Sentence, page: Snapshot, named: Sequence[Named], among: Tokens
) -> Named | None:
    """The record of this page that a superlative or an ordinal names.

    Its keys find the right one over all the list's pages.
    """
    rows = main_list(page)
    if len(rows) < 2 or not (ranking := _ranking(sentence, page, rows, among)):
        return None
    rank, words = ranking
    said = [*conditions(sentence, rows, named, among - words)]
    taken = words.union(*(each.tokens for each in said))
    alike = [each for each in named if each.record in rows and not each.tokens & taken]
    best = max((each.tokens for each in alike), key=len, default=frozenset())
    pool = {each.record.ref: each for each in alike if each.tokens == best}
    winners = meeting(
        [row for row in rows if row.ref in pool or not best],
        [rank, *(each.criterion for each in said)],
    )
    if not winners:
        return None
    keys = (*(each.key for each in said), rank._replace(column=escaped(rank.column)).key)
    return Named(winners[0], pool[winners[0].ref].keys if best else (), keys, taken)


def _ranking(
    sentence: Sentence, page: Snapshot, rows: Sequence[Record], among: Tokens
) -> tuple[Criterion, Tokens] | None:
    """A bare "second" is by date where the rows have one, unless the sentence speaks of the
    list.
    """
    words, (place, ordinal) = sentence.having("extremes.") & among, sentence.ordinal
    if not (words or place) and (upcoming := sentence.having("grammar.upcoming") & among):
        column = column_meant(sentence, rows, "date", among - upcoming)
        return column and (Criterion("next", column[0]), upcoming | column[1])
    if (
        not (words or place)
        or not ordinal <= among
        or (words and place and max(ordinal) + 1 not in words)
    ):
        return None
    nth = str(place) * (place > 1)
    if words:
        kind = next(
            (
                each
                for each in ("date", "money", "duration")
                if sentence.having(f"measures.{each}") & words
            ),
            "",
        )
        column = column_meant(sentence, rows, kind, among - words)
        test = "highest" if sentence.having("extremes.highest") & words else "lowest"
        return column and (Criterion(test, column[0], nth), words | ordinal | column[1])
    labels = [
        *columns(rows[0]),
        *(each.label for each in page.elements),
        *(cell.text for row in rows for cell in row.cells),
    ]
    if sentence.having("synonyms.") & ordinal or any(
        spelled(sentence, each).tokens & ordinal for each in labels
    ):
        return None  # "the first name", "the second floor"
    if sentence.having("grammar.listing") or not any(
        days_in(cell.moment or cell.text) for cell in rows[0].cells
    ):
        return Criterion("place", "", nth), ordinal | sentence.having("grammar.listing")
    column = column_meant(sentence, rows, "date", among - ordinal)
    return column and (Criterion("lowest", column[0], nth), ordinal | column[1])


def column_meant(
    sentence: Sentence, rows: Sequence[Record], kind: str, among: Tokens
) -> tuple[str, Tokens] | None:
    """The one that the sentence names, with those words; or else the only one of that kind."""
    labels = (
        dict.fromkeys(column_of(cell) for cell in rows[0].cells if not cell.hidden) if rows else {}
    )
    sized = [label for label in labels if is_measurable(rows, label)]
    dated = [label for label in sized if any(days_in(text_in(row, label) or "") for row in rows)]
    fitting = (
        dated if kind == "date" else [label for label in sized if label not in dated or not kind]
    )
    named = sorted(
        ((overlap(sentence, label, among - sentence.hard), label) for label in fitting),
        key=lambda pair: -pair[0].fit,
    )
    if named and named[0][0].fit > 0.45 and (len(named) == 1 or named[1][0].fit < named[0][0].fit):
        return named[0][1], named[0][0].tokens
    if kind == "date":
        likely = (
            fitting
            if len(fitting) == 1
            else [each for each in fitting if is_just(each, "synonyms.date", "synonyms.issued")]
        )
    elif kind == "duration":
        likely = [each for each in fitting if has(each, "synonyms.duration")]
    else:
        priced = (
            each
            for each in fitting
            if has(each, "synonyms.money")
            or all(is_money(text_in(row, each) or "0.00") for row in rows)
        )
        likely = [each for each in priced if each not in dated]
    return (likely[0], frozenset()) if len(likely) == 1 else None
