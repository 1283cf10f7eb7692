"""Reads a page as a list in which a row is to be dragged: "Move X above Y", "Move X to the top",
"Move X to Done".
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from trodden.core.actions import Action
from trodden.core.page import Element
from trodden.core.stages import Check
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.claims import Claim, claimed, record_claim
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import names, overlap
from trodden.solvers.search.language.ordering import PLACES
from trodden.solvers.search.language.records import Named
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.spans import span_slot
from trodden.solvers.search.visit import Visit


def order_readings(goal: Goal, visit: Visit) -> Iterator[Reading]:
    sentence, page = goal.sentence, visit.page
    handles = {each.record: each for each in page.elements if each.role == "handle"}
    rows = sorted(
        (each for each in visit.named if each.record.ref in handles and each.by_name),
        key=lambda each: min(each.tokens),
    )
    yield from _into_lane(goal, visit, rows, handles)
    places = [
        (place, words)
        for place in PLACES
        if (words := sentence.having(f"order.{place}") & goal.clause.tokens)
    ]
    if len(places) != 1 or goal.clause.effects:
        return
    place, words = places[0]
    if (
        len(rows) != 1 + (place in ("above", "below"))
        or rows[0].record.group != rows[-1].record.group
    ):
        return
    moved, *other = (record_claim(goal, each, visit.named) for each in rows)
    value = " ".join([place, *(each.keys[0] for each in other)])
    drag = Action(
        kind="drag", target=describe(handles[rows[0].record.ref], record=moved.keys), value=value
    )
    claims = (*visit.claims, moved, *other, Claim("control", words | goal.clause.verb, place))
    summary = " ".join([f'Drag "{moved.by}" {place}', *(f'"{each.by}"' for each in other)])
    yield Reading(
        visit, summary, summary, claims, Check(result="edits"), (drag,), goal.later, focus=1
    )


def _into_lane(
    goal: Goal, visit: Visit, rows: Sequence[Named], handles: Mapping[str, Element]
) -> Iterator[Reading]:
    sentence = goal.sentence
    for lane in (
        each
        for each in visit.page.elements
        if each.role == "lane" and not goal.clause.effects and not goal.made
    ):
        said = names(sentence, lane.name, goal.nameable - claimed(visit.claims, "record")).tokens
        lead = min(said, default=0) - 1
        if lead - (lead in sentence.having("grammar.article")) not in sentence.having(
            "grammar.towards"
        ):
            continue
        for row in (each for each in rows if not each.tokens & said):
            moved = record_claim(
                goal, row._replace(keys=tuple(key for key in row.keys if not key.cell.header)), rows
            )
            column = Claim(
                "value", said | overlap(sentence, "status").tokens | goal.clause.verb, lane.name
            )
            value = f"into {span_slot(sentence, said, 'column')}"
            drag = Action(
                kind="drag",
                target=describe(handles[row.record.ref], record=moved.keys),
                value=value,
            )
            summary, claims = (
                f'Drag "{moved.by}" into "{lane.name}"',
                (*visit.claims, moved, column),
            )
            yield Reading(
                visit, summary, summary, claims, Check(result="edits"), (drag,), goal.later, focus=1
            )
