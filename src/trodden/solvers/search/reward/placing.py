"""Which field a value of the sentence belongs in."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

from trodden.core.page import CHOICE_ROLES, TEXT_ROLES, Element, Snapshot
from trodden.solvers.search.language.choices import choose
from trodden.solvers.search.language.dates import date_style
from trodden.solvers.search.language.matching import overlap, phrase
from trodden.solvers.search.language.parameters import Value
from trodden.solvers.search.language.values import same_value
from trodden.solvers.search.language.vocabulary import has

_SENSES = {
    "date": ("date", "due", "start", "end"),
    "amount": ("money",),
    "number": ("quantity", "number", "money"),
    "place": ("city", "street", "postcode", "location"),
    "name": ("name", "username"),
    "text": ("name", "text"),
    "email": ("email",),
    "phone": ("phone",),
    "url": ("url",),
}
_TAKES = {  # an input of this type takes only such values
    "password": ("secret",), "email": ("email",), "date": ("date",), "time": ("time",),
    "tel": ("phone", "number"), "number": ("number", "amount"), "url": ("url",), "file": (),
}  # fmt: skip
_ENOUGH = 0.3


def is_typed_in(field: Element) -> bool:
    return field.role in TEXT_ROLES or (
        field.role == "combobox" and field.open_ended and field.tag == "input"
    )


def takes(field: Element, value: Value) -> bool:
    """Whether the value can be put there at all. A secret goes only into a password field."""
    if value.type == "secret" or field.type in _TAKES:
        return value.type in _TAKES.get(field.type, ())
    return is_typed_in(field) or (
        field.role in CHOICE_ROLES and (field.open_ended or bool(choose(value.text, field.options)))
    )


def label_fit(value: Value, field: Element) -> float:
    """The share of the field's caption that the words beside the value say."""
    return (
        max(overlap(phrase(value.cue), words).fit for words in (field.caption, field.field))
        if value.cue
        else 0.0
    )


def type_fit(value: Value, field: Element) -> float:
    if value.type in _TAKES.get(field.type, ()) or (
        field.options and choose(value.text, field.options)
    ):
        return 1.0
    return float(has(field.caption, *(f"synonyms.{name}" for name in _SENSES.get(value.type, ()))))


def placed(values: Sequence[Value], fields: Sequence[Element]) -> dict[Value, Element]:
    """The best pairs first.

    A guessed value needs a label that speaks for it. The last quote gets the last empty field.
    """
    fits = [
        (label + 0.4 * type_fit(value, field), value, field)
        for value in values
        for field in fields
        if takes(field, value) and ((label := label_fit(value, field)) or not value.guessed)
    ]
    found: dict[Value, Element] = {}
    for fit, value, field in sorted(fits, key=lambda each: -each[0]):
        if fit >= _ENOUGH and value not in found and field not in found.values():
            found[value] = field
    quotes = [
        value
        for value in values
        if value not in found and value.type == "text" and not value.guessed
    ]
    empty = [
        field
        for field in fields
        if field not in found.values() and _is_free(field, quotes) and field.type in ("text", "")
    ]
    empty = [field for field in empty if is_typed_in(field)]
    return found | (dict(zip(quotes, empty, strict=True)) if len(quotes) == len(empty) == 1 else {})


def _is_free(field: Element, values: Sequence[Value]) -> bool:
    return not field.value or any(holds(field, value.text) for value in values)


def spelled_for(page: Snapshot, field: Element, value: Value) -> str:
    """The value as this field writes such values."""
    if field.options and (option := choose(value.text, field.options)):
        return option.label
    if value.type != "date" or len(value.text) != 10 or field.type == "date":
        return value.text
    style = date_style(
        field.hint, field.value, day_first=not page.language.startswith(("en", "zh"))
    )
    return date.fromisoformat(value.text).strftime(style) if style else value.text


def holds(field: Element, text: str) -> bool:
    """A password field shows only how long its text is."""
    if field.type == "password":
        return len(field.value) == len(text)
    chosen = choose(text, field.options) if field.options and not field.open_ended else None
    return (
        chosen.selected or chosen.label == field.value
        if chosen
        else same_value(field.shown_value, text)
    )
