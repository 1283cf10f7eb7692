"""Turns a person's events into moves, each of which is one step."""

from __future__ import annotations

from dataclasses import dataclass, field

from trodden.core.actions import Action, Kind
from trodden.core.page import CHOICE_ROLES, TOGGLE_ROLES, Element, Record, Snapshot
from trodden.core.trace import Step
from trodden.solvers.recorder.events import Event
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.acting.tab import foresee


@dataclass(eq=False)
class Move:
    step: Step
    element: Element | None = None
    record: Record | None = None  # in which the mouse was pressed
    is_tentative: bool = False  # it is on no control, and counts only if something comes of it
    is_drag: bool = False
    picks_a_file: bool = False
    downloads: bool = False
    is_settled: bool = False  # the page after its write has been seen

    @property
    def is_click(self) -> bool:
        return self.step.action.kind == "click"

    def is_on(self, element: Element) -> bool:
        return self.element is not None and self.element.ref == element.ref

    def become(self, step: Step, element: Element) -> None:
        """It was this other step, which keeps what came of it."""
        old = self.step
        self.step = step.but(after=old.after, sent=old.sent, response=old.response)
        self.element, self.is_tentative = element, False


@dataclass
class Moves:
    made: list[Move] = field(default_factory=list)
    marked: str = ""  # the last text that the person selected
    _fields: dict[str, Snapshot] = field(default_factory=dict)  # where each was last seen, by ref
    _touched: set[str] = field(default_factory=set)
    _pressed_on: dict[str, Snapshot] = field(default_factory=dict)  # before a field's popup opened

    @property
    def last(self) -> Move | None:
        return self.made[-1] if self.made else None

    def see(self, event: Event, page: Snapshot) -> None:
        """`page` has all the frames of the event's tab."""
        controls = (page.element_by_ref.get(ref) for ref in event.refs)
        control = next((each for each in controls if each and each.role != "lane"), None)
        self.led_to(page)
        if control and event.kind in ("change", "key"):
            self._touched.add(control.ref)
        self._note_values(event, page)
        if control and control.is_field:  # only now: what it held on being entered was not typed
            self._touched.add(control.ref)
        if control and control.region == "consent":  # a run answers a cookie banner by itself
            return
        match event.kind:
            case "mark":
                self.marked = event.text
            case "press" | "double":
                self._press(event, page, control)
            case "key" if control:
                self._key(page, control, event.text)
            case "upload" if control and event.text:
                self._upload(page, control, event.text)

    def led_to(self, page: Snapshot) -> None:
        if self.last and not self.last.is_settled:
            self.last.step = self.last.step.but(after=page)

    def navigate(self, action: Action, page: Snapshot) -> None:
        self.made.append(Move(foresee(page, action, None)))

    def cause_of_write(self) -> Move | None:
        """The move that a write is put down to. The fields are the page's own again after it."""
        self._touched.clear()
        is_stray = self.last and self.last.is_tentative and not self.last.is_drag
        if is_stray and len(self.made) > 1:
            earlier = self.made[-2].step
            if earlier.action.sets and not earlier.sent:  # a field saves itself on being left
                self.made.pop()
        return self.last

    def _add(self, page: Snapshot, control: Element, action: Action) -> Move:
        step = foresee(page, action.but(target=describe(control)), control)
        self.made.append(move := Move(step, control))
        return move

    def _press(self, event: Event, page: Snapshot, control: Element | None) -> None:
        if control and control.is_field:
            self._pressed_on[control.ref] = page
            return
        record = next(filter(None, map(page.record_by_ref.get, event.refs)), None)
        element = control if control and control.role != "handle" else _spot(event, record)
        if element is None:
            return
        if event.kind == "double":
            self._double(element)
            return
        if element is not control:
            page = page.but(elements=(*page.elements, element))
        move = self._add(page, element, Action(kind="click"))
        move.record, move.is_tentative = record, element is not control

    def _double(self, element: Element) -> None:
        """Its two presses are one move. A link or a button has done its work by the first."""
        presses = self.made[-2:]
        if len(presses) < 2 or not all(move.is_click and move.is_on(element) for move in presses):
            return
        first, second = presses
        if element.role in ("cell", "clickable") and not (first.step.sent or second.step.sent):
            self.made.pop()
            action = first.step.action.but(twice=True)
            first.step = first.step.but(action=action, after=second.step.after)

    def _key(self, page: Snapshot, control: Element, key: str) -> None:
        is_entered = control.tag == "input" and control.role != "combobox"
        if "+" in key or (control.is_field and is_entered and key == "Enter"):
            self._add(page, control, Action(kind="press", value=key))
        elif not control.is_field:
            self._add(page, control, Action(kind="click"))

    def _upload(self, page: Snapshot, control: Element, name: str) -> None:
        if self.last and self.last.picks_a_file and self.last.is_click and not self.last.step.sent:
            self.made.pop()
        self._add(page, control.but(value=""), Action(kind="upload", value=name, sets=True))

    def _note_values(self, event: Event, page: Snapshot) -> None:
        """A field that has changed is one step, however many keys and clicks that took."""
        for now in event.page.elements:
            if not now.is_field or now.type == "file" or (now.role == "radio" and not now.options):
                continue
            before, self._fields[now.ref] = self._fields.get(now.ref), page
            if before and self._was_changed(old := before.element_by_ref[now.ref], now):
                for value in _new_values(old, now):
                    self._set(before, page, old, event.passwords.get(now.ref, value))

    def _was_changed(self, old: Element, now: Element) -> bool:
        """By the person, and not by a script. A dropdown may be worked without being touched."""
        if old.shown_value == now.shown_value:
            return False
        is_filled_in = now.tag == "select" and not old.open_ended and _labels(old) != _labels(now)
        is_chosen = now.role in CHOICE_ROLES and not (is_filled_in or old.hidden)
        return now.ref in self._touched or is_chosen

    def _set(self, before: Snapshot, page: Snapshot, old: Element, value: str) -> None:
        kind: Kind = "type"
        if old.role in TOGGLE_ROLES | CHOICE_ROLES:
            kind = "check" if old.role in TOGGLE_ROLES else "select"
        action = Action(kind=kind, target=describe(old), value=value, sets=True)
        self.marked, saving = "", None  # a text may have been selected to be typed over
        while (last := self.last) and not saving:
            if not (_is_part_of(last, old, before, page) or self._is_in_picker(last, old)):
                break
            self.made.pop()
            saving = last if last.step.sent else None
            if last.is_on(old):
                before, old = last.step.before, last.step.before.element_by_ref[old.ref]
        step = foresee(before, action, old)
        if saving:
            saving.become(step, old)
        self.made.append(saving or Move(step, old))

    def _is_in_picker(self, move: Move, changed: Element) -> bool:
        """Whether it worked a calendar or a list that is still open, and so seems to stay."""
        element = move.element
        if element is None or move.step.sent or not _shows(move.step.before, changed):
            return False
        if move.is_tentative:
            return not move.is_drag
        if element.field or element.form == changed.form:
            return False
        if element.role == "searchbox" and changed.role in CHOICE_ROLES:
            return True
        closed = self._pressed_on.get(changed.ref)
        return closed is not None and not _shows(closed, element)


def _shows(page: Snapshot, element: Element) -> bool:
    return any(other.ref == element.ref and not other.hidden for other in page.elements)


def _spot(event: Event, record: Record | None) -> Element | None:
    """A cell or a text that is no control, as an element that no other snapshot has."""
    spot = Element(ref="", role="clickable", path="/", hidden=True)
    if record:
        spot = spot.but(record=record.ref, region=record.region)
    cells = record.cells[event.cell :] if record and event.cell is not None else ()
    if cells and cells[0].header:
        return spot.but(ref=f"{spot.record} {event.cell}", role="cell", label=cells[0].header)
    name = " ".join(event.text.split())
    return spot.but(ref=f"{spot.record} {name}", name=name) if name or record else None


def _labels(choice: Element) -> list[str]:
    return [option.label for option in choice.options]


def _new_values(old: Element, now: Element) -> list[str]:
    """Each option that is added to a list of several is a step of its own."""
    had = [option.label for option in old.options if option.selected]
    added = [option.label for option in now.options if option.selected and option.label not in had]
    return added if now.multiple else [now.shown_value]


def _is_part_of(move: Move, changed: Element, before: Snapshot, now: Snapshot) -> bool:
    """Whether it gave the field an earlier value, or was made in the field's own popup."""
    step, element = move.step, move.element
    if move.is_on(changed):
        is_final = step.sent is not None and (step.action.kind != "type" or move.is_settled)
        return step.action.sets and not (changed.multiple or is_final)
    if element is None or move.is_settled:
        return False
    stays = any(other.path == element.path and not other.hidden for other in now.elements)
    if not move.is_click:  # the popup may have a search box
        is_typed = step.action.kind == "type" and not step.sent
        return is_typed and changed.role in CHOICE_ROLES and not stays
    if element.role == "option":
        return True
    is_just_before = step.before.elements[: len(before.elements)] == before.elements
    is_item = not step.sent or changed.role in CHOICE_ROLES
    return is_just_before and is_item and not (stays or now.modal or move.is_drag)
