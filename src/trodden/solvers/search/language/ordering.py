"""Where a dragged row is to stand: `first`, `last`, `above NAME`, `below NAME`, or on a board
`into COLUMN`.
"""

from __future__ import annotations

from typing import NamedTuple

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import Snapshot
from trodden.solvers.search.language.matching import says
from trodden.solvers.search.language.records import records_known_by

PLACES = ("first", "last", "above", "below")


class Drop(NamedTuple):
    beside: str  # the ref of a row or a column
    above: bool
    is_there: bool  # the row stands there already


def drop_of(page: Snapshot, drag: Action) -> Drop:
    place, _, name = drag.value.partition(" ")
    moved = records_known_by(page, drag.target.record if drag.target else ())
    lanes = [each for each in page.elements if each.role == "lane" and says(name, each.name)]
    if place == "into" and len(moved) == len(lanes) == 1:
        return Drop(lanes[0].ref, True, moved[0].cells[-1].text == lanes[0].name)
    rows = [each for each in page.records if moved and each.group == moved[0].group]
    beside = (
        records_known_by(page.but(records=tuple(rows)), [name])
        if name
        else rows[:1]
        if place == "first"
        else rows[-1:]
    )
    if place not in PLACES or len(moved) != 1 or len(beside) != 1:
        raise StepError(f'The list has no single place "{drag.value}".')
    apart = rows.index(moved[0]) - rows.index(beside[0])
    return Drop(
        beside[0].ref, place in ("first", "above"), apart == {"above": -1, "below": 1}.get(place, 0)
    )
