"""What a person meant by their moves, once it is known what came of each."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core.actions import Action
from trodden.core.page import Element, Record, Snapshot
from trodden.core.urls import address
from trodden.solvers.recorder.moves import Move
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.acting.tab import foresee
from trodden.solvers.search.checks.policy import is_search_box
from trodden.solvers.search.generalising import MENU_ROLES, column_of, name_of
from trodden.solvers.search.language.matching import spelled
from trodden.solvers.search.language.sentence import Sentence
from trodden.tasklet.choices import MOVES_ACROSS


def as_meant(moves: Sequence[Move], sentence: Sentence) -> list[Move]:
    meant: list[Move] = []
    for move in moves:
        if move.is_drag:
            _read_as_drag(move, sentence)
        if move.is_tentative and not _has_effect(move):
            continue
        if meant and _moves_across(meant[-1], move):
            continue
        if meant and _read_as_choice(meant[-1], move):
            meant.pop()
        if only_searches(move):
            action = move.step.action.but(sets=False)
            move.step = move.step.but(action=action, change=None, carried=())
        meant.append(move)
    return meant


def only_searches(move: Move) -> bool:
    """A search box or a filter saves nothing."""
    field = move.element
    if field is None or not move.step.action.sets or field.type == "file":
        return False
    return field.method == "GET" or is_search_box(move.step.before, field)


def _has_effect(move: Move) -> bool:
    """Whether a click on plain text wrote, led to another page, or brought up a field or dialog."""
    before, after = move.step.before, move.step.after
    if move.step.sent or move.downloads or address(after.url) != address(before.url):
        return True
    shown = {element.ref for element in before.elements if not element.hidden}
    new = [each for each in after.elements if not each.hidden and each.ref not in shown]
    return any(each.is_field or each.role in MENU_ROLES or each.region == "dialog" for each in new)


def _moves_across(choosing: Move, move: Move) -> bool:
    """`choose` presses the button between a pair of lists by itself."""
    is_in_a_list = choosing.element is not None and choosing.element.multiple
    is_mover = move.element is not None and MOVES_ACROSS.search(move.element.caption) is not None
    return is_in_a_list and move.is_click and is_mover and not (move.step.sent or move.step.link)


def _read_as_choice(opening: Move, picking: Move) -> bool:
    """A row's button that comes to show the item picked from its menu is a dropdown."""
    face, item = opening.element, picking.element
    if not (face and item and opening.is_click and picking.is_click) or opening.step.sent:
        return False
    if face.role != "button" or not face.record or item.role not in MENU_ROLES:
        return False
    shown = [each.name for each in picking.step.after.elements if each.path == face.path]
    if item.name not in shown:
        return False
    page = opening.step.before
    choice = Action(
        kind="select",
        target=describe(face),
        value=item.name,
        anchor=column_of(page, face) or "choice",
        sets=True,
    )
    picking.become(foresee(page, choice, face), face)
    return True


def _read_as_drag(move: Move, sentence: Sentence) -> None:
    """If its record has come to stand elsewhere. Else it was a click, or a text was marked."""
    page, record = move.step.before, move.record
    if record is None or not (place := _new_place(record, page, move.step.after, sentence)):
        return
    handles = (each for each in page.controls_of(record) if each.role == "handle")
    if (handle := next(handles, None)) is None:
        handle = Element(ref="", role="handle", record=record.ref, path="/", hidden=True)
        page = page.but(elements=(*page.elements, handle))
    drag = Action(kind="drag", target=describe(handle), value=place)
    move.become(foresee(page, drag, handle), handle)


def _new_place(record: Record, before: Snapshot, after: Snapshot, sentence: Sentence) -> str:
    """As `drag` takes it. A neighbour that the sentence names comes before an end of the list."""
    name = name_of(record)
    moved = after.record_by_ref.get(record.ref)
    moved = moved or next((each for each in after.records if name_of(each) == name), None)
    if moved is None:
        return ""
    lanes = [element.name for element in after.elements if element.role == "lane"]
    if (lane := moved.cells[-1].text) in lanes and lane != record.cells[-1].text:
        return f"into {lane}"
    names = _names_beside(moved, after)
    if names == _names_beside(record, before) or len(names) < 2:
        return ""
    index = names.index(name_of(moved))
    previous = names[index - 1] if index else ""
    following = names[index + 1] if index + 1 < len(names) else ""
    if following and spelled(sentence, following):
        return f"above {following}"
    if previous and spelled(sentence, previous):
        return f"below {previous}"
    if not previous:
        return "first"
    return f"above {following}" if following else "last"


def _names_beside(record: Record, page: Snapshot) -> list[str]:
    return [name_of(other) for other in page.records if other.group == record.group]
