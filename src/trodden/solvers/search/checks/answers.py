"""Reads a question's answer off a page."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from trodden.core.page import CHROME, TOGGLE_ROLES, Fact, Record, Snapshot
from trodden.core.stages import Lookup, split_keys
from trodden.solvers.search.checks.policy import is_search_box
from trodden.solvers.search.language.criteria import is_measurable, meeting, ranks, size_of
from trodden.solvers.search.language.literals import EMAIL
from trodden.solvers.search.language.matching import overlap, phrase
from trodden.solvers.search.language.numbers import as_number, without_aside
from trodden.solvers.search.language.records import is_name, records_known_by
from trodden.solvers.search.language.vocabulary import begins

_STATED = re.compile(r"(?<![\w.#/:-])(\d[\d,]*) ?(?:[个张条] ?)?([^\W\d]+(?: [^\W\d]+)?)")
_RANGE = re.compile(r"\d+ ?(?:[-–]|to) ?\d+ of (\d[\d,]*)")


class Labelled(NamedTuple):
    label: str
    value: str
    implied: bool = False  # the label is markup, not something that the page shows
    is_toggle: bool = False  # it can answer only yes or no


def labelled_values(page: Snapshot, record: Record | None) -> Iterator[Labelled]:
    """What a record, or else the page outside its tables, states."""
    if record is None:
        yield from (
            Labelled(each.label, each.value, each.implied)
            for each in page.facts
            if _is_the_pages(page, each)
        )
        for field in page.elements:
            if (
                field.is_field
                and field.label
                and not field.record
                and field.type not in ("password", "picker")
                and not is_search_box(page, field)
            ):
                if (
                    not field.hidden
                    and field.region in ("", "dialog")
                    and 0 < len(field.shown_value) < 400
                    and not field.multiple
                ):
                    yield Labelled(
                        field.label,
                        {"on": "yes", "off": "no"}.get(field.shown_value, field.shown_value),
                        is_toggle=field.role in TOGGLE_ROLES,
                    )
        return
    for cell in record.cells:
        if (text := without_aside(cell.text)) and not cell.acts:
            label = cell.header or "email" * bool(EMAIL.fullmatch(text))
            yield Labelled(label or cell.hint, text, implied=not label)
    yield from (
        Labelled(each.label, each.value)
        for each in page.facts
        if each.record == record.ref and not each.implied
    )


def _is_the_pages(page: Snapshot, fact: Fact) -> bool:
    """A box that holds only a caption and its value looks like a record, and is none."""
    cells = (
        [cell for cell in page.record_by_ref[fact.record].cells if not cell.hidden]
        if fact.record
        else []
    )
    return not any(cell.header for cell in cells) and (
        len(cells) <= 2 or cells[0].text == fact.label
    )


def columns(record: Record) -> tuple[str, ...]:
    return tuple(cell.header for cell in record.cells if cell.header)


def main_list(page: Snapshot) -> list[Record]:
    """The records of the largest list in the content; tables with the same columns count as one."""
    content = [
        record
        for record in page.records
        if record.region in ("", "dialog") and len(record.cells) > 1
    ]
    # a labelled value is no row
    content = [record for record in content if not record.cells[0].text.endswith((":", "："))]
    sizes = Counter(columns(record) or record.group for record in content)
    largest = max(sizes, key=lambda key: (isinstance(key, tuple), sizes[key]), default=None)
    return [record for record in content if (columns(record) or record.group) == largest]


def stated_total(page: Snapshot, noun: str) -> str | None:
    """The number in "12 results", "12 invoices" or "1-10 of 12", where the page gives one."""
    in_records = {
        line for record in page.records for cell in record.cells for line in cell.text.split("\n")
    }
    text = " ".join(
        line for line in page.text.split("\n") if line not in in_records or as_number(line)
    )
    for link in (
        each
        for each in page.elements
        if each.href and each.region in CHROME and re.search(r"\d\)?$", each.name)
    ):
        # a count in a menu is of another list
        text = text.replace(re.sub("[()]", "", link.name), "·")
    if ranged := _RANGE.search(text):
        return ranged[1].replace(",", "")
    stated = [(found[1].replace(",", ""), found[2]) for found in _STATED.finditer(text)]
    results = [number for number, words in stated if begins(words, "interface.results")]
    nouns = [number for number, words in stated if noun and overlap(phrase(noun), words.split()[0])]
    return next(iter(results or nouns), None)


def look_up(pages: Sequence[Snapshot], lookup: Lookup) -> list[str] | None:
    """`pages` are those of one list, in order. None where there is no answer, or no single one."""
    page = pages[0]
    if lookup.kind == "total":
        total = stated_total(page, lookup.label)
        return None if total is None else [total]
    if lookup.kind == "value" and not ranks(lookup.record):
        records: Sequence[Record | None] = _stating(page, lookup) if lookup.record else [None]
        found = [
            [each.value for each in labelled_values(page, record) if each.label == lookup.label]
            for record in records
        ]
        values = {
            unsigned(value) if len(listed) > 1 else value for listed in found for value in listed
        }
        lists = {
            each.value: each.items
            for each in page.facts
            if each.label == lookup.label and each.items
        }
        return (
            [*lists.get(value := values.pop(), [value])]
            if len(values) == 1 and len(found) == 1
            else None
        )
    rows = chosen_rows(pages, lookup.record, lookup.columns)
    if lookup.kind == "count":
        return [str(len(rows))] if rows or not lookup.record else None
    if (lookup.kind == "value" or ranks(lookup.record)) and len(rows) > 1:  # they tie
        return None
    if not lookup.label:
        return [
            " ".join(next(cell.text for cell in row.cells if is_name(cell)).split())
            for _, row in rows
        ] or None
    texts = [
        each.value
        for page, row in rows
        for each in labelled_values(page, row)
        if each.label == lookup.label
    ]
    if lookup.kind not in ("sum", "average"):
        return texts or None
    sizes = [size_of(text) or Decimal(0) for text in texts]
    if not is_measurable([row for _, row in rows], lookup.label):
        return None
    return [f"{sum(sizes)}" if lookup.kind == "sum" else f"{sum(sizes) / len(sizes):.2f}"]


def _stating(page: Snapshot, lookup: Lookup) -> list[Record]:
    """The record may also be named in another list of the page, which has no such column."""
    named = records_known_by(page, lookup.record, best_only=False)
    groups = {
        each.group
        for each in named
        if any(found.label == lookup.label for found in labelled_values(page, each))
    }
    return records_known_by(
        page.but(records=tuple(each for each in named if each.group in groups)), lookup.record
    )


def chosen_rows(
    pages: Sequence[Snapshot], keys: Sequence[str], headers: Sequence[str] = ()
) -> list[tuple[Snapshot, Record]]:
    """The rows that the keys choose, over all the pages of one list."""
    names, criteria = split_keys(keys)
    rows = []
    for page in pages:
        named = (
            {row.ref for row in records_known_by(page, names, best_only=False)} if names else None
        )
        rows += [
            (page, row)
            for row in main_list(page)
            if set(headers) <= set(columns(row)) and (named is None or row.ref in named)
        ]
    kept = {id(row) for row in meeting([row for _, row in rows], criteria)}
    return [(page, row) for page, row in rows if id(row) in kept]


def unsigned(text: str) -> str:
    """The two sides of a transfer are one amount."""
    return text.lstrip("-−") if as_number(text) else text
