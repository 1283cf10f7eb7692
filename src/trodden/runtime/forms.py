"""Follows a page's fields from before a program touches them, to say what a commit changes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Literal, NamedTuple

from trodden.browser.policy import says_remove
from trodden.core.page import CHROME, TEXT_ROLES, TOGGLE_ROLES, Element, Record, Snapshot
from trodden.core.secrets import MASK
from trodden.core.urls import address, is_app, is_token_name
from trodden.core.writes import HIDDEN, Change
from trodden.runtime.act import Act, searches
from trodden.runtime.proxy import INPUTS

_LONGEST_HIDDEN = 200


@dataclass
class WatchedField:
    element: Element
    old: str
    new: str
    is_set: bool = False  # by the program, and not by the page


class FormField(NamedTuple):
    label: str
    kind: Literal["text", "choice", "toggle"]
    old: str
    new: str
    is_name: bool = False  # it is the form's first text

    @property
    def is_changed(self) -> bool:
        return self.old != self.new


@dataclass(frozen=True)
class Form:
    """As it stood when it was sent."""

    url: str = ""
    fields: tuple[FormField, ...] = ()
    removes: bool = False

    @property
    def changed(self) -> list[FormField]:
        return [field for field in self.fields if field.is_changed]

    @property
    def typed(self) -> list[str]:
        return [field.new for field in self.changed if field.kind == "text" and field.new.strip()]

    @property
    def name(self) -> str:
        return next((field.new for field in self.fields if field.is_name), "")


@dataclass
class FormWatch:
    arguments: tuple[str, ...] = ()  # the run's values, by which a heading names its record
    is_one_of_many: bool = False  # the run works through records that its values do not name
    has_input: bool = False
    _document: object = None
    _page: Snapshot | None = None
    _fields: dict[str, WatchedField] = field(default_factory=dict)
    _row: str = ""
    _titles: list[str] = field(default_factory=list)
    _pressed: list[Element] = field(default_factory=list)

    def see(self, page: Snapshot, document: object, hidden: Iterable[list[str]]) -> None:
        """`hidden` has the ref, name and value of each hidden input."""
        if (document, address(page.url)) != self._document:
            self._document, self._row, self._titles = (document, address(page.url)), "", []
            self.saved()
        self._page = page
        self._titles = _titles(page) if not (page.modal and self._titles) else self._titles
        elements = [element for element in page.elements if _is_saved(element)]
        elements += [
            Element(ref=ref, role="hidden", label=name + HIDDEN, value=value[:_LONGEST_HIDDEN])
            for ref, name, value in hidden
            if not is_token_name(name)
        ]
        for element in page.elements:
            if element.hidden and not element.field:  # a part of a pop-up, such as a calendar
                self._fields.pop(element.ref, None)
        for element in elements:
            self._note(page, element)

    def _note(self, page: Snapshot, element: Element) -> None:
        known = self._fields.get(element.ref) or self._redrawn(page, element)
        if known is None or not self.has_input:  # until then, a click may show another record
            known = WatchedField(element, element.shown_value, element.shown_value)
        # A program empties a field whose text it has taken, long before that is saved.
        is_taken = self._is_a_program and known.is_set and not element.shown_value
        known.element, known.new = element, known.new if is_taken else element.shown_value
        self._fields[element.ref] = known

    def _redrawn(self, page: Snapshot, element: Element) -> WatchedField | None:
        for ref, known in self._fields.items() if self.has_input and element.path else ():
            is_alike = (known.element.path, known.element.label) == (element.path, element.label)
            if is_alike and ref not in page.element_by_ref:
                return self._fields.pop(ref)
        return None

    def foresee(self, act: Act) -> None:
        """A field that saves itself sends its value before the page can be read again."""
        element = act.element
        if element is None:
            self.has_input |= act.method in INPUTS
            return
        record = act.page.record_by_ref.get(element.record)
        if record and (
            _is_a_row(record, element) or (not element.is_field and self._is_named(record))
        ):
            self._row = _text_of(record)
        if not element.is_field:
            self._pressed.append(element)
        if not (element.is_field or element.role == "option") or searches(element):
            return
        self.has_input = True
        if element.role == "radio":
            self._foresee_radio(element)
        elif (known := self._fields.get(element.ref)) is not None:
            known.new, known.is_set = _value_after(act, element), True

    def _is_named(self, record: Record) -> bool:
        """A row that one of the run's values names counts wherever it stands."""
        lines = {line.strip() for cell in record.cells for line in cell.text.split("\n")}
        return len(record.cells) > 1 and not lines.isdisjoint(self.arguments)

    def _foresee_radio(self, radio: Element) -> None:
        for known in self._fields.values():
            for option in known.element.options:
                if option.ref == radio.ref:
                    known.new = option.label

    def saved(self) -> None:
        """What differs from now on is another change."""
        self._fields, self._pressed, self.has_input = {}, [], False

    def leave_record(self) -> None:
        """A rehearsed commit leaves the page as it was, and its row must not name the next."""
        self._row = ""
        self.saved()

    @property
    def record(self) -> str:
        values = [value.casefold() for value in self.arguments]
        named = [
            title for title in self._titles if any(value in title.casefold() for value in values)
        ]
        if self._row and not named:
            return self._row
        if (
            self._row
            and any(value in self._row.casefold() for value in values)
            and not self.has_input
        ):
            return self._row
        if named:
            return min(named, key=len)
        title, name = "".join(self._titles[:1]), self._name_in_form(values)
        return ": ".join(filter(None, [title, "" if name in title else name]))

    def _name_in_form(self, values: list[str]) -> str:
        """Under a heading such as "Edit bill", only a field says which record it is."""
        boxes = [known for known in self._fields.values() if known.element.role == "textbox"]
        names = [known for known in boxes if re.search(r"[^\W\d]", known.old)]
        named = [known.old for known in names if known.old.casefold() in values]
        if not named and self.is_one_of_many:
            named = [known.old[:80] for known in names if known.element.tag == "input"]
        return next(iter(named), "")

    @property
    def _is_a_program(self) -> bool:
        return self._page is not None and is_app(self._page.url)

    @property
    def removes(self) -> bool:
        if self._is_a_program:  # its record is the whole window
            return False
        return any(says_remove(element.name or element.hint) for element in self._pressed[-3:])

    def changes(self) -> tuple[Change, ...]:
        """Compared exactly. With no field changed, it says what is pressed."""
        changed = [known for known in self._fields.values() if known.old != known.new]
        # A program's other fields follow its cursor.
        changes = [_change(known) for known in changed if known.is_set or not self._is_a_program]
        if self.removes and self._pressed and says_remove(self._pressed[-1].caption):
            return (*changes, Change(field="record", old=self.record, new=None))
        if any(not change.is_hidden for change in changes) or not self._pressed:
            return tuple(changes)
        if self.removes:
            return (*changes, Change(field="record", old=self.record, new=None))
        return (*changes, Change(field="action", old=None, new=self._pressed[-1].caption))

    def sent_fields(self) -> list[WatchedField]:
        """Those that are shown, and are sent together with one that was changed."""
        shown = [known for known in self._fields.values() if known.element.role != "hidden"]
        forms = {field.element.form for field in shown if field.old != field.new}
        return [field for field in shown if field.element.form in forms]

    def name_field(self) -> WatchedField | None:
        """The form's first text that has a letter."""
        texts = (field for field in self._readable() if field.element.role in TEXT_ROLES)
        return next((field for field in texts if re.search(r"[^\W\d]", field.new)), None)

    def _readable(self) -> list[WatchedField]:
        fields = self.sent_fields()
        return [field for field in fields if field.element.type not in ("password", "file")]

    def form(self) -> Form:
        name = self.name_field()
        fields = (_form_field(field)._replace(is_name=field is name) for field in self._readable())
        return Form(self._page.url if self._page else "", tuple(fields), self.removes)

    @property
    def changes_nothing(self) -> bool:
        """Whether the form already held what the program put into it."""
        return self.has_input and all(known.old == known.new for known in self._fields.values())

    def chosen(self) -> list[str]:
        """The options that were chosen, which a request carries by their ids."""
        choices = (known for known in self._fields.values() if known.element.options)
        return [known.new for known in choices if known.old != known.new]


def stored_value(element: Element) -> str:
    """Empty also for a list's "Choose…"."""
    chosen = [option for option in element.options if option.selected]
    is_prompt = len(chosen) == 1 and element.tag == "select" and not chosen[0].value
    return "" if is_prompt else element.shown_value


def _form_field(known: WatchedField) -> FormField:
    element = known.element
    if element.role in TOGGLE_ROLES:
        return FormField(element.caption, "toggle", known.old, known.new)
    if element.role in TEXT_ROLES:
        return FormField(element.caption, "text", known.old, known.new)
    new = stored_value(element) if known.new == element.shown_value else known.new
    return FormField(element.caption, "choice", new if known.old == known.new else known.old, new)


def _is_saved(element: Element) -> bool:
    is_group = element.role != "radio" or bool(element.options)
    return element.is_field and is_group and not element.hidden and not searches(element)


def _is_a_row(record: Record, element: Element) -> bool:
    """The parts of a scripted dropdown can look like one."""
    if element.role in ("combobox", "option") and not any(cell.header for cell in record.cells):
        return False
    has_words = any(char.isalpha() for char in record.text)
    return (
        record.region not in CHROME
        and has_words
        and sum(bool(cell.text) for cell in record.cells) > 1
    )


def _text_of(record: Record) -> str:
    """Without a time such as "2 minutes ago", which would differ by the commit."""
    return record.but(cells=tuple(cell for cell in record.cells if not cell.moment)).text[:200]


def _titles(page: Snapshot) -> list[str]:
    headings = [
        head for head in page.headings if not head.record and head.region not in CHROME[::2]
    ]
    headings.sort(key=lambda head: (head.region == "banner", head.level == 0))
    return [
        " ".join(text.split())[:200] for text in [*(head.text for head in headings), page.title]
    ]


def _value_after(act: Act, element: Element) -> str:
    given = act.arguments[0] if act.arguments else next(iter(act.options.values()), None)
    if element.role in TOGGLE_ROLES and act.method == "press" and given not in ("Space", " "):
        return element.shown_value
    if element.role in TOGGLE_ROLES:
        is_on = not element.checked if act.ticks is None else act.ticks
        return "on" if is_on else "off"
    if act.method == "select_option":
        return _labels_chosen(act, element) or element.value
    if act.method == "set_input_files":
        return PurePath(str(given)).name
    if act.method == "fill":
        return "•" * len(str(given)) if element.type == "password" else str(given)
    return "" if act.method == "clear" else element.value


def _labels_chosen(act: Act, element: Element) -> str:
    given = [*act.arguments, *(act.options.get(name) for name in ("value", "label", "index"))]
    wanted = [item for value in given for item in (value if isinstance(value, list) else [value])]
    return ", ".join(
        option.label
        for place, option in enumerate(element.options)
        if place in wanted or option.value in wanted or option.label in wanted
    )


def _change(known: WatchedField) -> Change:
    if known.element.type == "password":
        return Change(field=known.element.caption, old=None, new=MASK)
    return Change(field=known.element.caption, old=known.old or None, new=known.new)
