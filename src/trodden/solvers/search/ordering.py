"""Reads a page as a list in which a row is to be dragged: "Move X above Y", "Move X to the top"."""

from __future__ import annotations

from collections.abc import Iterator

from trodden.browser.locate import describe
from trodden.core.actions import Action
from trodden.core.tasklet import Check
from trodden.language.ordering import PLACES
from trodden.solvers.search.claims import Claim, record_claim
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.visit import Visit


def order_readings(goal: Goal, visit: Visit) -> Iterator[Reading]:
    sentence, page = goal.sentence, visit.page
    handles = {each.record: each for each in page.elements if each.role == "handle"}
    rows = sorted(
        (each for each in visit.named if each.record.ref in handles and each.by_name), key=lambda each: min(each.tokens)
    )
    places = [(place, words) for place in PLACES if (words := sentence.having(f"order.{place}") & goal.clause.tokens)]
    if len(places) != 1 or goal.clause.effects:
        return
    place, words = places[0]
    if len(rows) != 1 + (place in ("above", "below")) or rows[0].record.group != rows[-1].record.group:
        return
    moved, *other = (record_claim(goal, each, visit.named) for each in rows)
    value = " ".join([place, *(each.keys[0] for each in other)])
    drag = Action(kind="drag", target=describe(handles[rows[0].record.ref], record=moved.keys), value=value)
    claims = (*visit.claims, moved, *other, Claim("control", words | goal.clause.verb, place))
    summary = " ".join([f'Drag "{moved.by}" {place}', *(f'"{each.by}"' for each in other)])
    yield Reading(visit, summary, summary, claims, Check(result="edits"), (drag,), goal.later, focus=1)
