"""Whether a save has blanked one of the record's fields, or cut it short."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from trodden.core.page import Snapshot
from trodden.core.urls import address
from trodden.runtime.comparison.rows import rows_of
from trodden.runtime.forms import Form, FormField, stored_value
from trodden.tasklet.names import one_line, spelling
from trodden.tasklet.values import dates_in, is_figure, parse_number

Values = dict[str, str]  # by the spelling of their labels


@dataclass
class RecordComparison:
    form: Form
    arguments: Sequence[str]
    after: Sequence[Snapshot]

    def __post_init__(self) -> None:
        counts = Counter(spelling(field.label) for field in self.form.fields)
        fields = {spelling(field.label): field for field in self.form.fields}
        self._fields = {label: fields[label] for label in fields if label and counts[label] == 1}
        self._forms = [values for page in self.after if (values := self._in_form(page))]
        self._texts = [values for page in self.after for values in self._in_text(page)]
        self._words = spelling(" ".join(page.text for page in self.after))

    @property
    def _compared(self) -> dict[str, FormField]:
        """A bare button may be meant to clear a field."""
        fields = self._fields if self.form.changed else {}
        return {
            label: field for label, field in fields.items() if field.kind != "toggle" and field.new
        }

    @property
    def has_unseen(self) -> bool:
        seen = {label for values in (*self._forms, *self._texts) for label in values}
        return any(
            field.kind == "text" for label, field in self._compared.items() if label not in seen
        )

    def damage(self) -> str:
        for label, field in self._compared.items():
            if (shown := self._damaged_value(label, field)) is None:
                continue
            wanted = _in_short(field.new)
            if spelling(shown):
                return f'"{field.label}" was cut short: it has "{_in_short(shown)}" for "{wanted}"'
            return f'"{field.label}" is now empty, and should be "{wanted}"'
        return ""

    def _damaged_value(self, label: str, field: FormField) -> str | None:
        """A form has a value as it is stored. A list may abridge it, or leave it out."""
        is_in_the_text = spelling(field.new) in self._words
        shown = [values[label] for values in self._forms if label in values]
        if shown and shown[-1] == field.old:  # a box for a comment is empty again
            is_asked = field.kind == "text" and not field.old and field.new in self.arguments
            return "" if is_asked and not is_in_the_text and is_words(field.new) else None
        is_shown_elsewhere = is_in_the_text and (is_words(field.new) or not field.is_changed)
        if not (shown or is_shown_elsewhere or dates_in(field.new)) and field.kind == "text":
            shown = [values[label] for values in self._texts if label in values]
        is_damaged = bool(shown) and all(_is_damaged(text, field) for text in shown)
        return shown[-1] if is_damaged else None

    def _in_form(self, page: Snapshot) -> Values:
        """Nothing unless the form is this record's, which it shows by a value that was entered."""
        fields = [element for element in page.elements if element.is_field and not element.hidden]
        values = _by_label((element.caption, stored_value(element)) for element in fields)
        entered = [
            (field, values.get(label)) for label, field in self._fields.items() if field.is_changed
        ]
        is_same_page = address(page.url) == address(self.form.url)
        is_own = any(
            shown and _is_same(shown, field.new) and (is_same_page or field.kind == "text")
            for field, shown in entered
        )
        name = values.get(next((key for key, field in self._fields.items() if field.is_name), ""))
        is_anothers = bool(name and spelling(name)) and not self.form.name.startswith(name or "")
        return values if is_own and not is_anothers else {}

    def _in_text(self, page: Snapshot) -> list[Values]:
        """The rows that bear the record's name, and the labelled values of its own page."""
        name = self.form.name
        found = [
            _by_label(zip(row.headers, row.cells, strict=True))
            for row in rows_of(page)
            if row.bears([name])
        ]
        titles = [heading.text for heading in page.headings if not heading.record]
        if name and any(spelling(name) in spelling(title) for title in titles):
            facts = [fact for fact in page.facts if not (fact.record or fact.implied)]
            values = _by_label((fact.label, fact.value) for fact in facts)
            found.append(self._captions_alone(page) | values)
        return found

    def _captions_alone(self, page: Snapshot) -> Values:
        """The labels that the page has as lines of text, of the words that were typed."""
        of_fields = {spelling(element.caption) for element in page.elements if element.is_field}
        lines = set(map(spelling, page.text.split("\n"))) - of_fields
        return {
            label: ""
            for label, field in self._fields.items()
            if label in lines and field.is_changed and is_words(field.new)
        }


def _by_label(pairs: Iterable[tuple[str, str]]) -> Values:
    labelled = [(spelling(label), value) for label, value in pairs]
    counts = Counter(label for label, _ in labelled)
    return {label: value for label, value in labelled if label and counts[label] == 1}


def _is_same(shown: str, wanted: str) -> bool:
    if is_figure(shown) and is_figure(wanted):
        return parse_number(shown) == parse_number(wanted)
    return spelling(shown) == spelling(wanted)


def _is_damaged(shown: str, field: FormField) -> bool:
    if _is_same(shown, field.new):
        return False
    if not spelling(shown):
        return not (is_figure(field.new) and parse_number(field.new) == 0)
    is_a_beginning = one_line(field.new).startswith(one_line(shown))
    return field.kind == "text" and is_a_beginning and not dates_in(shown[:32])


def is_words(text: str) -> bool:
    """A site writes a number or a date in its own way."""
    return re.search(r"[^\W\d]", text) is not None and not dates_in(text)


def _in_short(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= 60 else f"{line[:28]} … {line[-28:]}"
