"""Moves that narrow a list: typing into a search box, and setting a filter."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from trodden.core.actions import Action, Kind
from trodden.core.page import Element, Snapshot
from trodden.core.urls import route
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.checks.policy import searches
from trodden.solvers.search.claims import Claim, claimed
from trodden.solvers.search.finding import search_boxes, searching
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.choices import mentioned
from trodden.solvers.search.language.matching import ONE_NAME, overlap
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.values import KEYWORDS, WORDS
from trodden.solvers.search.language.vocabulary import begins, has
from trodden.solvers.search.spans import span_slot
from trodden.solvers.search.visit import Move, Visit

_NAMES = ("name", "quote", "number", "email", "file")


def search_moves(goal: Goal, visit: Visit) -> Iterator[Move]:
    if visit.begun or visit.page.modal:
        return
    sentence, page = goal.sentence, visit.page
    unclaimed = goal.wanted - claimed(visit.claims, "record", "filter")
    on_page = frozenset().union(
        *(named.tokens for named in visit.named if named.by_name and named.fit > ONE_NAME)
    )
    for rank, box in enumerate(search_boxes(page)[:4]):
        site_wide = box.region not in ("", "search") or box.box[1] < 120
        for order, (tokens, style) in enumerate(
            _queries(
                goal, unclaimed - claimed(visit.claims) & sentence.soft | unclaimed & sentence.hard
            )
        ):
            if not tokens & visit.echoed and not tokens & sentence.content <= on_page:
                scope = (
                    ""
                    if site_wide
                    else route(page.url)[0] + str(sorted(claimed(visit.claims, "filter")))
                )
                query = span_slot(sentence, tokens, "name", style.strip("#"))
                actions = searching(box, "#" * (style == "#") + query)
                is_there = tokens <= goal.references
                promise = {
                    "list": 1.0
                    - 0.5 * rank
                    - 0.6 * order
                    - (goal.is_verb("intents.create") and site_wide and not is_there)
                }
                promise["hoped"] = goal.share(tokens) * is_there
                yield Move(
                    visit,
                    "search",
                    actions,
                    f"search {sentence.said(tokens)}",
                    "",
                    f"{scope} {box.field} {box.caption}",
                    (),
                    tokens,
                    promise=promise,
                )


@lru_cache(maxsize=8)
def sought(goal: Goal) -> Tokens:
    return goal.numbered.union(*(tokens for tokens, _ in _queries(goal, goal.wanted)))


def _queries(goal: Goal, among: Tokens) -> list[tuple[Tokens, str]]:
    sentence = goal.sentence
    queries = [
        (tokens, style)
        for style in (KEYWORDS, WORDS)
        for tokens in _descriptions(goal)
        if tokens & among
    ]
    secrets = sentence.secrets()
    for literal in sentence.literals:
        tokens = sentence.tokens_of(literal)
        number = sentence.literal_at.get(after := max(tokens, default=0) + 1)
        if (
            literal.kind == "name"
            and number
            and number.kind == "number"
            and sentence.gap(after) == " "
            and tokens <= among
        ):
            queries.append((tokens | sentence.tokens_of(number), ""))  # "Room 12"
        is_amount = (
            literal.kind == "number" and len(literal.value) < 3 and not tokens & goal.numbered
        )
        if (
            literal.kind in _NAMES
            and tokens <= among
            and not is_amount
            and not (
                goal.is_verb("intents.rename")
                and literal is sentence.literals[-1] is not sentence.literals[0]
            )
            and 0 < len(tokens) < 12
            and not any(literal.value in each for each in secrets)
        ):
            queries += [(tokens, "#")] * (
                tokens <= goal.numbered and "#" in sentence.gap(min(tokens))
            ) + [(tokens, "")]
    queries += [(run, style) for style in (WORDS, KEYWORDS) for run in _definite(goal, among)]
    if (
        not queries and among & sentence.hard == goal.wanted & sentence.hard
    ) or sentence.intent == "go":
        runs = sorted(goal.phrases(among - sentence.background), key=len, reverse=True)
        queries += [(run, "" if sentence.tokens[min(run)].is_han else KEYWORDS) for run in runs[:3]]
    return list(dict.fromkeys(queries))[:4]


def _definite(goal: Goal, among: Tokens) -> Iterator[Tokens]:
    """Of "the slow search ticket", the words that are not nouns of any site."""
    sentence = goal.sentence
    for run in goal.phrases(among):
        kept = sorted(run)
        while (
            kept and kept[-1] in sentence.having("synonyms.", "grammar.generic") and len(kept) > 2
        ):
            kept.pop()
        begins_phrase = (
            kept[0] - 1 in sentence.having("grammar.definite") or run <= sentence.background
        )
        kept = [
            at
            for at in kept
            if not (at == kept[0] and sentence.is_verbish(at) and run <= sentence.background)
        ]
        if len(kept) > 1 and begins_phrase and not sentence.having("synonyms.").issuperset(kept):
            yield frozenset(kept)


def _descriptions(goal: Goal) -> Iterator[Tokens]:
    """What follows "about": to the end of the phrase, and up to each word that may begin something
    else.
    """
    sentence = goal.sentence
    enders = sentence.having("grammar.towards", "grammar.subject", "grammar.joiner")
    for start in sorted(sentence.having("grammar.about") & goal.clause.tokens):
        end = next(
            (at for at in range(start + 2, len(sentence.tokens)) if sentence.breaks_before(at)),
            len(sentence.tokens),
        )
        ends = [at for at in range(start + 2, end) if at in enders][::-1]
        for stop in [*ends[:1], end] if sentence.intent == "change" else [end]:
            tokens = sentence.content.intersection(range(start + 1, stop))
            if len(tokens & sentence.soft) > 1:
                yield frozenset(range(min(tokens), max(tokens) + 1))
        return


def filter_moves(goal: Goal, visit: Visit) -> Iterator[Move]:
    sentence, page = goal.sentence, visit.page
    among = goal.wanted - claimed(visit.claims, "record", "filter")
    for field in () if visit.begun or page.modal else page.elements:
        if (
            not field.is_field
            or field.disabled
            or field.record
            or any(
                begins(words, "interface.sorting")
                for words in (field.caption, re.sub(r"\d", " by", field.field))
            )
            or (field.hidden and not field.opener)
            or not _only_filters(page, field)
        ):
            continue
        target, label = describe(field), overlap(sentence, field.caption, among - sentence.hard)
        for tokens, kind, words in _settings(goal, field, among, claimed(visit.claims, "place")):
            value = span_slot(sentence, tokens, field.caption)
            actions = (Action(kind=kind, target=target, value=value), *_applying(page, field, kind))
            claims = (
                Claim("filter", tokens | (label.tokens - tokens), f"{field.caption}: {words}"),
            )
            yield Move(
                visit,
                "filter",
                actions,
                claims[0].by,
                "",
                f"{route(page.url)[0]} {field.caption}",
                claims,
                promise={"button": 1},
            )


def _only_filters(page: Snapshot, field: Element) -> bool:
    if field.method == "GET" or searches(page, field):
        return True
    buttons = [
        each
        for each in page.elements
        if each.form == field.form and each.role == "button" and not each.hidden
    ]
    return not field.method and not any(
        each.submits or begins(each.name, "interface.submit") for each in buttons
    )


def _settings(
    goal: Goal, field: Element, among: Tokens, placed: Tokens
) -> Iterator[tuple[Tokens, Kind, str]]:
    sentence = goal.sentence
    for option, match in mentioned(sentence, field.options, among)[:1]:
        if not match.tokens <= goal.field_words:
            yield match.tokens, "select", option.label
    # it lists them once open
    if field.open_ended and not field.options and field.tag != "input" and sentence.intent == "go":
        names = [sentence.tokens_of(each) for each in sentence.literals if each.kind == "name"]
        yield from (
            (run, "select", sentence.said(run))
            for run in [*names, *goal.phrases(among - placed)][:2]
            if run <= among
        )
    if goal.made:  # the date is the new record's
        return
    if field.type == "date" or (
        field.tag == "input" and has(field.caption, "synonyms.date") and not field.readonly
    ):
        for literal in sentence.literals:
            if (
                literal.kind in (("date",) if field.type == "date" else ("date", "period"))
                and sentence.tokens_of(literal) <= among
            ):
                yield sentence.tokens_of(literal), "type", literal.value


def _applying(page: Snapshot, field: Element, kind: str) -> tuple[Action, ...]:
    if kind == "type":
        return (Action(kind="press", target=describe(field), value="Enter"),)

    def shows(button: Element) -> bool:
        return not button.hidden or (field.hidden and button.opener == field.opener)

    button = next(
        (
            each
            for each in page.elements
            if each.form == field.form and each.submits and shows(each)
        ),
        None,
    )
    return (Action(kind="click", target=describe(button)),) if button else ()
