"""Reads a page as the place that the sentence asks to go to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from trodden.core.stages import Check
from trodden.core.urls import address
from trodden.solvers.search.checks.pages import is_missing
from trodden.solvers.search.claims import Claim, claimed
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import overlap, pieces
from trodden.solvers.search.language.records import is_about, titles
from trodden.solvers.search.language.values import render
from trodden.solvers.search.language.vocabulary import begins, has
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.spans import SpanValues
from trodden.solvers.search.visit import Visit


def place_readings(goal: Goal, visit: Visit) -> Iterator[Reading]:
    page, sentence, claims = visit.page, goal.sentence, visit.claims
    if visit.echoed and has(sentence.said(goal.clause.verb), "interface.search"):
        claims += (Claim("filter", visit.echoed, "the search"),)
    elif not claims or is_missing(page) or (visit.steps and not (visit.gained or goal.for_making)):
        return
    parts = [part for title in titles(page) for part in pieces(title)]
    doubts = ["the dialog has no title"] if page.modal and not parts else []
    if goal.for_making and any(begins(part, "intents.create") for part in parts[:1]):
        claims += (Claim("place", goal.for_making, parts[0]),)
    elif any(
        begins(part, "intents.create") and not overlap(sentence, part.split()[0])
        for part in parts[:1]
    ):
        doubts.append("the page is a form for a new record")
    doubts += [
        f'"{sentence.said(each.tokens)}" is part of what the record is about'
        for each in _inside_topic(goal, claims)
    ]
    keys, stayed = shown_keys(goal, visit), visit.since and page.url == visit.anchor
    if stayed and not (page.modal or visit.downloaded or keys) and _is_still_listed(visit):
        doubts.append("the record is still only a row of its list")
    if (
        not visit.downloaded
        and sentence.tokens[min(goal.clause.verb, default=0)].word == "download"
    ):
        doubts.append("nothing was downloaded")
    yield Reading(
        visit,
        (
            f"{'Download from' if visit.downloaded else 'Open'} "
            f'"{" ".join((titles(page) or [page.url])[0].split())}" ({page.url})'
        ),
        address(page.url) if not visit.since else page.text,
        claims,
        Check(shows=keys, downloads=visit.downloaded),
        focus=max((overlap(sentence, part).fit for part in parts), default=0),
        strict=not any(claim.kind == "record" for claim in claims),
        doubts=tuple(doubts),
    )


def _inside_topic(goal: Goal, claims: Sequence[Claim]) -> list[Claim]:
    """ "The page about setting up mail" does not lead on from that page to "Settings"."""
    start = min(goal.sentence.having("grammar.topic"), default=len(goal.sentence.tokens))
    return [
        place
        for record in claims
        for place in claims
        if record.keys and place.kind == "place" and address(place.url) != address(record.url)
        if claims.index(record) < claims.index(place)
        and start < min(place.tokens, default=0) < min(record.tokens)
    ]


def _is_still_listed(visit: Visit) -> bool:
    """Its menu may be open, or its row marked."""
    sizes = Counter(each.group for each in visit.page.records)
    rows = (each.record for each in visit.named if each.tokens & claimed(visit.claims, "record"))
    return any(
        sizes[each.group] > 2 and visit.page.within(row.ref, each.ref)
        for row in rows
        for each in visit.page.records
    )


def shown_keys(goal: Goal, visit: Visit) -> tuple[str, ...]:
    """The keys of the records that the page is titled with.

    A replay checks that it is titled with their new values.
    """
    values = SpanValues(goal.sentence)
    keys = {
        render(key, values): key
        for claim in visit.claims
        if claim.kind == "record" or goal.sentence.intent == "go"
        for key in claim.keys
    }
    return tuple(key for value, key in keys.items() if is_about(visit.page, [value]))
