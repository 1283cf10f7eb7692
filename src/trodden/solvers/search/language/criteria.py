"""Keys that choose records by a column's value and not by name: the highest, those above a bound,
those without a value.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date
from decimal import Decimal

from trodden.core.page import Cell, Record
from trodden.core.stages import Criterion, split_keys
from trodden.solvers.search.language.dates import days_in, falls_in
from trodden.solvers.search.language.matching import says
from trodden.solvers.search.language.numbers import as_number, find_numbers, without_aside
from trodden.solvers.search.language.vocabulary import is_just
from trodden.text.tokens import tokenize


def ranks(keys: Iterable[str]) -> bool:
    return any(each.ranks for each in split_keys(keys)[1])


def column_of(cell: Cell) -> str:
    return cell.header or cell.hint


def text_in(record: Record, column: str) -> str | None:
    return next(
        (
            cell.moment or cell.text
            for cell in record.cells
            if column_of(cell) == column and not cell.hidden
        ),
        None,
    )


def size_of(text: str) -> Decimal | None:
    """A number, with or without a unit, or a day and time as a number.

    None for a day that can be read in two ways.
    """
    text = without_aside(text)
    if number := as_number(text):
        return Decimal(number.value)
    if days := [day for day in days_in(text) if len(day) == 10]:
        clock = re.search(r"(\d\d?):(\d\d)(?::\d\d)? ?([ap])?", text, re.IGNORECASE)
        hours = (
            int(clock[1]) % 12 + 12 * (clock[3].lower() == "p")
            if clock and clock[3]
            else int(clock[1])
            if clock
            else 0
        )
        minutes = Decimal(60 * hours + int(clock[2]) if clock else 0)
        return date.fromisoformat(days[0]).toordinal() + minutes / 1440 if len(days) == 1 else None
    numbers = list(find_numbers(text))
    return (
        Decimal(numbers[0].value)
        if len(numbers) == 1 and numbers[0].start == 0 and len(text.split()) == 2
        else None
    )


def is_measurable(records: Sequence[Record], column: str) -> bool:
    """Whether every row that has a value there has a size, and all in one unit."""
    texts = [text for each in records if (text := text_in(each, column)) and re.search(r"\w", text)]
    units = {
        "" if days_in(text) else re.sub(r"[\d\s.,+−-]|s$", "", without_aside(text))
        for text in texts
    }
    return bool(texts) and len(units) == 1 and all(size_of(text) is not None for text in texts)


def meeting(records: Sequence[Record], criteria: Sequence[Criterion]) -> list[Record]:
    """Records that tie for the highest are all kept."""
    kept = list(records)
    for criterion in sorted(criteria, key=lambda each: each.ranks):
        rank = int(criterion.value or 1) if criterion.ranks else 0
        if criterion.test == "place":
            kept = kept[rank - 1 : rank]
            continue
        kept = [each for each in kept if text_in(each, criterion.column) is not None]
        if criterion.test == "next":
            kept = [
                each
                for each in kept
                if (size_of(text_in(each, criterion.column) or "") or 0) >= date.today().toordinal()
            ]
        if criterion.test not in ("not", "with", "without") and not is_measurable(
            kept, criterion.column
        ):
            return []
        texts = [text_in(each, criterion.column) or "" for each in kept]
        sizes = sorted(
            (size for size in map(size_of, texts) if size is not None),
            reverse=criterion.test == "highest",
        )
        best = next(iter(sizes[rank - 1 : rank]), None)
        kept = [
            each for each, text in zip(kept, texts, strict=True) if _passes(criterion, text, best)
        ]
    return kept


def _passes(criterion: Criterion, text: str, best: Decimal | None) -> bool:
    if criterion.test == "not":
        return not says(criterion.value, text)
    if criterion.test in ("with", "without"):
        lacks = (
            is_just(text, "interface.no")
            or size_of(text) == 0
            or not (tokenize(text) or is_just(text, "interface.yes"))
        )
        return lacks == (criterion.test == "without")
    if (size := size_of(text)) is None or criterion.ranks:
        return size is not None and size == best
    if days := [day for day in days_in(text) if len(day) == 10]:
        order = 0 if falls_in(days[0], criterion.value) else 1 if days[0] > criterion.value else -1
    else:
        order = int(size.compare(Decimal(criterion.value)))
    return (
        order
        in {"above": (1,), "at least": (0, 1), "below": (-1,), "at most": (-1, 0)}[criterion.test]
    )
