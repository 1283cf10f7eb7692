"""Reads a list as the answer to a question: its count, its sum, or some of its rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from trodden.core.page import Record
from trodden.core.stages import Check, Lookup
from trodden.core.urls import route
from trodden.solvers.search.checks.answers import columns, labelled_values, main_list, stated_total
from trodden.solvers.search.claims import Claim, claimed, record_claim
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.records import Named
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.vocabulary import has, is_just, positions
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.selecting import column_meant, conditions, lists_people
from trodden.solvers.search.visit import Visit
from trodden.text.tokens import squash, tokenize

_PEOPLE = tuple(
    f"synonyms.{kind}"
    for kind in ("author", "assignee", "customer", "employee", "payer", "username")
)


def row_readings(goal: Goal, visit: Visit) -> Iterator[Reading]:
    """Counts, sums and lists.

    The rows are those of the page, or those among them that the rest of the sentence chooses.
    """
    sentence, rows = goal.sentence, main_list(visit.page)
    visit = replace(visit, claims=(*visit.claims, *_kind_of_rows(goal, visit, rows)))
    noun = claimed(visit.claims, "place") & sentence.content
    ranked = next((each for each in visit.named if each.criteria), None)
    whom = bool(sentence.having("intents.person") & sentence.verbs)
    if visit.narrowed or visit.echoed:
        return
    chosen, best = (record_claim(goal, ranked, ()), None) if ranked else _chosen(goal, visit, rows)
    if visit.paged and not chosen:
        return
    which = bool(sentence.having("intents.which") & {min(noun, default=0) - 1})
    if not (
        kind := _kind_asked(
            sentence, noun, ranked, (whom and lists_people(rows)) or (which and chosen is not None)
        )
    ):
        return
    claims = (*visit.claims, *([replace(chosen, kind="filter", twins=0)] if chosen else ()))
    if ranked:  # "in the Elm series"
        keyed = (
            each
            for each in labelled_values(visit.page, ranked.record)
            for key in ranked.keys
            if squash(each.value) == squash(key.cell.text)
        )
        claims += tuple(
            Claim("label", overlap(sentence, each.label).tokens, each.label) for each in keyed
        )
    header = columns(rows[0]) if rows else ()
    lookup = Lookup(kind=kind, record=chosen.keys if chosen else (), columns=header[:3])
    left = goal.open - claimed(claims)
    if not (noun or (chosen and len(header) > 2)):
        return
    if (
        kind == "count"
        and best
        and best.by_name
        and max(sentence.having("intents.count")) + 1 in best.tokens
    ):
        return  # "how many Oak Stools" asks for that row's quantity
    if kind == "count" and not chosen and stated_total(visit.page, sentence.said(noun)) is not None:
        lookup = Lookup(kind="total", label=sentence.said(noun))
    elif (len(rows) < 2 and not header) or (
        kind == "list" and best and best.by_name and not goal.is_verb("intents.list")
    ):
        return
    elif kind != "count":
        labelled = (
            # "which products ..." asks for no column
            _with_listed_column(
                sentence, rows, lookup, claims, frozenset() if which else left, whom
            )
            if kind == "list"
            else _with_summed_column(goal, rows, lookup, claims)
        )
        if labelled is None:
            return
        claims, lookup = labelled
    summary = (
        f"{kind.title()} {f'{lookup.label} over ' * (kind in ('sum', 'average'))}the rows of "
        f'"{visit.page.title}"'
    )
    summary += f' with "{sentence.said(chosen.tokens)}"' if chosen else ""
    unasked = _unasked_conditions(goal, visit)
    # the task does not say what the rows are
    is_section = noun <= sentence.having("grammar.people") and _is_a_kind(unasked)
    doubts = (f'the list is narrowed to "{unasked}"',) if unasked and not is_section else ()
    focus = 0.2 if kind == "list" else 0.9 if kind == "count" else 0.5
    yield Reading(
        visit.paged or visit,
        summary,
        "",
        claims,
        Check(answer=lookup),
        focus=focus,
        strict=True,
        doubts=doubts,
    )


def _with_listed_column(
    sentence: Sentence,
    rows: Sequence[Record],
    lookup: Lookup,
    claims: tuple[Claim, ...],
    left: Tokens,
    whom: bool,
) -> tuple[tuple[Claim, ...], Lookup] | None:
    """Adds the column that a list asks for, if any. None if no one column holds its people."""
    header = columns(rows[0]) if rows else ()
    asked = max(
        ((overlap(sentence, name, left), name) for name in header),
        key=lambda pair: pair[0].fit,
        default=None,
    )
    if asked and asked[0]:
        return (*claims, Claim("label", asked[0].tokens, asked[1])), lookup.but(label=asked[1])
    if whom and not lists_people(rows):
        if len(people := [name for name in header if has(name, *_PEOPLE)]) != 1:
            return None
        return claims, lookup.but(label=people[0])
    return claims, lookup


def _with_summed_column(
    goal: Goal, rows: Sequence[Record], lookup: Lookup, claims: tuple[Claim, ...]
) -> tuple[tuple[Claim, ...], Lookup] | None:
    """Adds the column that a sum or an average is taken over. None if there is none."""
    sentence = goal.sentence
    column = column_meant(
        sentence, rows, "money" * bool(sentence.having("intents.money")), goal.open
    )
    if not column:
        return None
    summing = sentence.having("grammar.sum", "grammar.average", "intents.money", "synonyms.money")
    return (*claims, Claim("label", column[1] | summing, column[0])), lookup.but(label=column[0])


def _kind_of_rows(goal: Goal, visit: Visit, rows: Sequence[Record]) -> list[Claim]:
    """On a record's page, the address of a row says what the rows are: /book/66.

    People and cards show it themselves.
    """
    is_board = any(each.role == "lane" for each in visit.page.elements)
    if (
        shown := goal.sentence.having(
            *["grammar.people"] * lists_people(rows), *["grammar.kind"] * is_board
        )
        & goal.sentence.soft
    ):
        outsiders = has(
            visit.page.title,
            "synonyms.customer",
            "synonyms.contact",
            "synonyms.visitor",
            "synonyms.supplier",
        )
        return [Claim("place", shown, visit.page.title)] * (
            not (outsiders and shown & goal.sentence.having("synonyms.employee"))
        )
    links = [
        each.href
        for row in rows[:1]
        for each in visit.page.controls_of(row)
        if visit.page.destination(each)
    ]
    parts = (
        route(links[0])[0].split("/")[-2:-1] if links and claimed(visit.claims, "record") else []
    )
    left = goal.sentence.soft - claimed(visit.claims)
    return [
        Claim("place", match.tokens, part)
        for part in parts
        if (match := overlap(goal.sentence, part, left))
    ]


def _kind_asked(
    sentence: Sentence, noun: Tokens, ranked: Named | None, picks_rows: bool
) -> Literal["count", "list", "sum", "average"] | None:
    first = min(sentence.soft, default=0)
    described = min(
        (at for at in sentence.having("grammar.about") if at > first), default=len(sentence.tokens)
    )
    plural = any(
        (sentence.tokens[at].word.endswith("s") and at < described) or sentence.tokens[at].is_han
        for at in noun
    )
    if sentence.having("intents.count"):
        return None if ranked or not noun else "count"
    if (plural or not noun) and not ranked and sentence.having("grammar.average", "grammar.sum"):
        return "average" if sentence.having("grammar.average") else "sum"
    return (
        "list"
        if (plural or picks_rows or (ranked and noun))
        and not sentence.having("intents.money", "intents.time")
        else None
    )


def _chosen(goal: Goal, visit: Visit, rows: Sequence[Record]) -> tuple[Claim | None, Named | None]:
    """What the sentence says of the rows; and the row that it names, if it names just one."""
    sentence = goal.sentence
    said = [
        *conditions(
            sentence, rows, visit.named, goal.nameable - claimed(visit.claims, "record", "filter")
        )
    ]
    taken = frozenset[int]().union(*(each.tokens for each in said))
    rest = [
        each._replace(keys=tuple(key for key in each.keys if not key.match.tokens & taken))
        for each in visit.named
    ]
    refs = {row.ref for row in rows}
    rest = [
        each for each in rest if each.record.ref in refs and each.tokens - claimed(visit.claims)
    ]
    best = max(rest, key=lambda each: len(each.tokens), default=None)
    if best is None:
        return Claim(
            "filter", taken, sentence.said(taken), keys=tuple(each.key for each in said)
        ) if said else None, None
    claim = record_claim(goal, best, ())
    headers = frozenset().union(*(overlap(sentence, key.cell.header).tokens for key in best.keys))
    claim = replace(
        claim,
        tokens=claim.tokens | headers | taken,
        keys=(*claim.keys, *(each.key for each in said)),
    )
    return claim, best if len(rest) == 1 else None


def _is_a_kind(label: str) -> bool:
    is_noun = label.endswith("s") or is_just(label, "grammar.people", "synonyms.group")
    return (
        len(tokenize(label)) == 1
        and is_noun
        and not is_just(label[:-1], "grammar.variant", "effects.star")
    )


def _unasked_conditions(goal: Goal, visit: Visit) -> str:
    """The label of a link on the way that says more than the sentence does: "My open tickets" for
    "open tickets".
    """
    last = visit.steps[-1].target if visit.steps else None
    label = last.name if last and last.role == "link" and not last.says else ""
    idle = positions(label, "grammar.stop", "grammar.generic", "interface.viewing") - positions(
        label, "grammar.own"
    )
    said = {token.stem for token in goal.sentence.tokens}
    words = [
        token
        for at, token in enumerate(tokenize(label))
        if at not in idle and token.word.isalpha() and not token.is_han
    ]
    return (
        label
        if any(token.stem not in said and not overlap(goal.sentence, token.word) for token in words)
        else ""
    )
