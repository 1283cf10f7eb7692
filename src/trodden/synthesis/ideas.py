"""What could be asked of a page: to go there, to read a value, or to change something."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Record, Snapshot
from trodden.core.stages import Lookup
from trodden.core.urls import origin
from trodden.solvers.search.checks.answers import (
    columns,
    labelled_values,
    look_up,
    main_list,
)
from trodden.solvers.search.checks.pages import is_missing
from trodden.solvers.search.checks.policy import changes_data, is_search_box, link_writes, searches
from trodden.solvers.search.language.choices import is_blank
from trodden.solvers.search.language.records import is_about, titles
from trodden.solvers.search.language.vocabulary import begins, effects, has, is_just
from trodden.solvers.search.sitemap.explorer import Place, template_of
from trodden.suites.format import Kind, Skill
from trodden.synthesis.whereabouts import Whereabouts, is_verb, key_of, label_of, whereabouts
from trodden.text.tokens import squash, tokenize

Verb = Literal["open", "filter", "read", "count", "list", "sum", "rank", "set", "add", "press"]
_SKILLS: dict[Verb, Skill] = {
    "open": "navigate",
    "filter": "filter",
    "read": "lookup",
    "count": "aggregate",
    "list": "filter",
    "sum": "aggregate",
    "rank": "ranking",
}
_ROWS = 4  # of one list
_ANSWER = 60  # characters
# An answer that would not stay true, or that has many fair spellings.
_UNSTEADY = re.compile(
    r"\b(ago|today|yesterday|just now)\b|^(yes|no|true|false|none|\d+ ?/ ?\d+)$", re.IGNORECASE
)
_UNFIT = {
    "effects.signout",
    "effects.reset",
    "effects.cancel",
    "effects.install",
    "effects.uninstall",
    "effects.buy",
}


@dataclass(frozen=True, eq=False)
class Idea:
    verb: Verb
    place: Place
    where: Whereabouts
    label: str = ""  # of the field, column or control
    lookup: Lookup | None = None
    fields: tuple[Element, ...] = ()  # to be given values
    control: Element | None = None  # to be pressed
    tick: Element | None = None  # chooses the record, where the control is for the whole list
    keys: tuple[str, ...] = ()  # the row that it is about, on this page

    @property
    def kind(self) -> Kind:
        return (
            "navigate"
            if self.verb in ("open", "filter")
            else "retrieve"
            if self.lookup
            else "mutate"
        )

    @cached_property
    def function(self) -> tuple[str, str, str]:
        """The area, the operation and its subject. It is the same for every record."""
        pressed = (
            label_of(self.control).replace(self.where.record or "\0", "") if self.control else ""
        )
        operation = " ".join([self.verb, *re.sub(r"\d+", "", pressed).split()])
        return (
            self.area_of(self.place.page.url),
            operation,
            self.label * (self.verb not in ("press", "add")),
        )

    @property
    def skill(self) -> Skill:
        return _SKILLS.get(self.verb, "change")

    def area_of(self, url: str) -> str:
        """The template of an address, without this idea's record."""
        parts = template_of(url).split("/")
        return "/".join(
            "*" if self.where.record and part in self.where.marks and part == parts[-1] else part
            for part in parts
        )

    @property
    def key(self) -> tuple[str, ...]:
        place = f"{self.where.section} {self.where.narrowed}" * (self.kind != "mutate")
        return (*self.function, self.where.record or place)


def ideas_at(place: Place, changes: bool) -> Iterator[Idea]:
    where, page = whereabouts(place), place.page
    if not (where.record or where.section) or is_missing(page):
        return
    if has(where.section, "interface.chosen"):  # "the selected one" does not say which
        return
    base = Idea("open", place, where)
    if place.way and not place.since:
        yield from _places(base)
    if place.way:
        yield from _questions(base)
    if changes and not where.narrowed:
        yield from _presses(base)
        yield from _forms(base)


def _places(base: Idea) -> Iterator[Idea]:
    page, where = base.place.page, base.where
    if where.narrowed:
        if column := _filtered_column(page, where.narrowed):
            yield replace(base, verb="filter", label=column)
    elif (
        (base.place.depth > 1 or where.record)
        and not where.ambient
        and _arrived_at(base.place, where)
    ):
        yield base


def _arrived_at(place: Place, where: Whereabouts) -> bool:
    """A page that bears its name: a record's own, and not one of its further pages."""
    assert place.way
    if titles(place.page) == titles(_start(place)) or (
        where.opener and not is_just(where.opener, "intents.go")
    ):
        return False
    return (
        whereabouts(place.way.origin).record != where.record
        if where.record
        else is_about(place.page, where.trail[-1:])
    )


def _filtered_column(page: Snapshot, value: str) -> str:
    """The one column in which every row has the filter's value."""
    rows = main_list(page)
    hits = Counter(
        cell.header
        for row in rows
        for cell in row.cells
        if cell.header and squash(cell.text) == squash(value)
    )
    full = [header for header, count in hits.items() if count == len(rows)]
    return full[0] if len(full) == 1 and tokenize(value) and not value.isdecimal() else ""


def _questions(base: Idea) -> Iterator[Idea]:
    page, where = base.place.page, base.where
    subjects: list[tuple[Record | None, str]] = [(None, where.record)] * bool(where.record)
    if not where.record:
        subjects += [
            (row, key)
            for row, key in _rows(page, [each for each in main_list(page) if columns(each)])
        ]
    elif where.opener and not is_verb(where.opener):
        return
    holding = {
        each.form
        for each in page.elements
        if each.role == "textbox" and each.value and each.method != "GET"
    }
    idle = {each.label for each in _start(base.place).facts} | {
        each.label for each in page.elements if each.form not in holding
    }
    idle |= {where.record, *where.trail, *titles(page)}
    for row, name in subjects:
        for label, value, implied, _ in labelled_values(page, row):
            lookup = Lookup(kind="value", label=label, record=(name,) * bool(row))
            plain = (
                not implied
                and (row or label not in idle)
                and is_label(label)
                and _is_answer(value, name)
            )
            if plain and look_up([page], lookup) == [value]:
                yield replace(
                    base,
                    verb="read",
                    label=label,
                    lookup=lookup,
                    where=where._replace(record=name, narrowed=""),
                )


def _start(place: Place) -> Snapshot:
    return _start(place.way.origin) if place.way else place.page


def _rows(page: Snapshot, records: Sequence[Record]) -> Iterator[tuple[Record, str]]:
    spread = records[:: max(1, len(records) // _ROWS)][: 2 * _ROWS]
    return islice(((row, key) for row in spread if (key := key_of(page, row))), _ROWS)


def is_label(label: str) -> bool:
    return (
        0 < len(tokenize(label)) <= 5
        and not has(label, "interface.secret")
        and not re.search(r"^\W|\d[\d)]", label)
    )


def _is_answer(value: str, name: str) -> bool:
    plain = (
        0 < len(tokenize(value)) <= 6
        and len(value) <= _ANSWER
        and "\n" not in value
        and not _UNSTEADY.search(value)
    )
    return (
        plain
        and squash(value) not in squash(name)
        and squash(name) not in squash(value)
        and not is_verb(value)
    )


def _presses(base: Idea) -> Iterator[Idea]:
    page, where = base.place.page, base.where
    groups: dict[tuple[str, str], list[Element]] = defaultdict(list)
    for control in page.elements:
        if _is_operation(page, control):
            row = page.record_by_ref.get(control.record)
            in_row = (
                row is not None
                and control.region not in CHROME
                and row.text != control.name
                and key_of(page, row) not in ("", control.name)
            )
            groups[
                (re.sub(r"\d+", "", control.path), str(sorted(effects(label_of(control)))))
                if in_row
                else ("", label_of(control))
            ].append(control)
    for (listed, label), controls in groups.items():
        control = controls[0]
        ticks = {
            each.record: each
            for each in page.elements
            if each.role == "checkbox" and each.form == control.form
        }
        ticks.pop("", None)
        if listed or (ticks and has(label, "interface.chosen")):
            owners = {each.record: each for each in controls} if listed else ticks
            for row, key in _rows(page, [page.record_by_ref[ref] for ref in owners]):
                pressed, tick = (owners[row.ref], None) if listed else (control, ticks[row.ref])
                about = where._replace(
                    record=key, trail=(*where.trail, *filter(None, [where.record]))
                )
                yield replace(
                    base,
                    verb="press",
                    where=about,
                    label=label_of(pressed),
                    control=pressed,
                    tick=tick,
                    keys=(key,),
                )
        elif (
            where.record
            and not (control.disabled or has(label, "interface.chosen"))
            and _is_aimed_at(page, control, where)
        ):
            yield replace(base, verb="press", label=label, control=control)


def _is_aimed_at(page: Snapshot, control: Element, where: Whereabouts) -> bool:
    """A link on a record's page may act on another record."""
    link = page.destination(control)
    return not link or any(re.sub(r".*_", "", mark) in link for mark in where.marks)


def _is_operation(page: Snapshot, control: Element) -> bool:
    """A control whose label is a whole operation on one record."""
    label = label_of(control)
    if (
        control.is_field
        or not 0 < len(tokenize(label)) <= 9
        or not changes_data(control)
        or searches(page, control)
    ):
        return False
    verbs, link = effects(label), page.destination(control)
    if link and (
        control.in_prose
        or origin(link) != origin(page.url)
        or not ((verbs and len(tokenize(label)) <= 3) or link_writes(link))
    ):
        return False
    unfit = verbs & _UNFIT or has(label, "grammar.everything", "grammar.own", "interface.dismiss")
    return not unfit and bool(verbs or (begins(label, "interface.mutate") and not _saves(label)))


def _saves(label: str) -> bool:
    return begins(label, "interface.submit", "interface.onward") and not has(
        label, "grammar.towards"
    )


def _forms(base: Idea) -> Iterator[Idea]:
    page = base.place.page
    for form, fields in forms_of(page).items():
        if any(
            each.type == "password" and not each.hidden and each.required
            for each in page.elements
            if each.form == form
        ):
            continue
        rows = {each.record for each in fields if each.record and _repeats(page, each, fields)}
        own = [each for each in fields if each.record not in rows]
        button = submit_button(page, form, own or fields)
        if own and button and (not rows or any(each.role == "textbox" for each in own)):
            yield from _form_ideas(replace(base, control=button), own)
        for row, key in _rows(page, [each for each in page.records if each.ref in rows]):
            inner = [
                each
                for each in fields
                if each.record == row.ref and each.role != "checkbox" and each.value
            ]
            button = submit_button(page, form, inner, row.ref)
            about = replace(
                base, where=base.where._replace(record=key), control=button, keys=(key,)
            )
            yield from (
                replace(about, verb="set", label=each.caption, fields=(each,))
                for each in inner
                if is_label(each.caption)
            )


def _repeats(page: Snapshot, field: Element, fields: Sequence[Element]) -> bool:
    """Whether its row is a record, and not a line of a form that is laid out as a table."""
    row = page.record_by_ref[field.record]
    others = (
        each
        for each in page.elements
        if each.record and each.record != field.record and each.role == field.role
    )
    twin = any(
        page.record_by_ref[each.record].group == row.group and _stem(each) == _stem(field)
        for each in others
    )
    return twin or (len(columns(row)) > 1 and len(fields) < 4)


def _stem(field: Element) -> str:
    return (
        re.sub(r"\d+|\[[^\]]*\]$", "", field.field)
        if field.role == "checkbox" or field.label == ""
        else field.label
    )


def _form_ideas(base: Idea, fields: Sequence[Element]) -> Iterator[Idea]:
    assert base.control
    words = [label_of(base.control), base.where.opener, *titles(base.place.page)[:1]]
    held = [
        each for each in fields if each.role == "textbox" and each.value and each.type != "date"
    ]
    blank = any(
        not each.value and not each.hidden and (each.role == "textbox" or each.required)
        for each in fields
    )
    edits = (
        held
        or (base.where.record and len(fields) > 6)
        or (not blank and has(words[0], "interface.save"))
    )
    if any(begins(each, "interface.new") for each in words) or not edits:
        if wanted := to_fill(fields):
            yield replace(base, verb="add", fields=wanted)
    else:
        texts = [each for each in fields if "\n" in each.value.strip()]
        usable = (
            texts
            if len(texts) == 1 == len(held)
            else [each for each in fields if is_label(each.caption)]
        )
        yield from (
            replace(base, verb="set", label=each.caption, fields=(each,)) for each in usable
        )


def forms_of(page: Snapshot) -> dict[str, list[Element]]:
    """The fields that a person could give a value, by form."""
    forms: dict[str, list[Element]] = defaultdict(list)
    for each in page.elements:
        usable = each.is_field and not (
            each.disabled or each.multiple or each.type in ("password", "file", "color", "range")
        )
        shows = (
            (not each.hidden or each.opener)
            and (each.role != "radio" or each.options)
            and each.region not in CHROME
        )
        if usable and shows and each.method != "GET" and not is_search_box(page, each):
            if (
                not each.options
                or sum(not is_blank(option) for option in each.options) > 1
                or not each.value
            ):
                forms[each.form].append(each)
    return forms


def to_fill(fields: Sequence[Element]) -> tuple[Element, ...]:
    """What a new record is given: all that is required, and the first few other blanks."""
    blank = [
        each
        for each in fields
        if not each.value and each.role not in TOGGLE_ROLES and not each.hidden
    ]
    needed = [each for each in blank if each.required]
    extra = [each for each in blank if not each.required and not each.open_ended][
        : max(0, 2 - len(needed)) if needed else 4
    ]
    named = [
        each
        for each in fields[:1]
        if each.role == "textbox" and is_just(each.caption, "synonyms.name")
    ]
    chosen = {
        each.caption: each
        for each in reversed(
            named + needed + extra or [each for each in fields if not each.hidden][:1]
        )
    }.values()
    return tuple(each for each in fields if each in chosen)


def submit_button(
    page: Snapshot, form: str, fields: Sequence[Element], row: str = ""
) -> Element | None:
    """The plainest of the buttons that save the form."""
    last = page.elements.index(fields[0]) if fields else 0
    buttons = [
        (each, label_of(each), at < last)
        for at, each in enumerate(page.elements)
        if each.form == form
        and each.role in ("button", "clickable")
        and not each.hidden
        and not searches(page, each)
        if (not row or each.record in ("", row)) and not begins(each.name, "intents.go")
    ]
    saving = [
        (not _saves(label), early, not each.submits, len(tokenize(label)), at)
        for at, (each, label, early) in enumerate(buttons)
        if ((each.submits and tokenize(each.name)) or _saves(label))
        and not has(label, "interface.dismiss", "grammar.everything")
        if effects(label) <= {"effects.complete", "effects.subscribe"}
    ]
    return buttons[min(saving)[-1]][0] if saving else None
