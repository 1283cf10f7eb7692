"""Chooses among a table's rows."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from trodden.tasklet.errors import Ambiguous, NoElement, NotFound
from trodden.tasklet.names import fit_of, near_matches
from trodden.tasklet.values import dates_in, parse_date, parse_number

Row = dict[str, str]


_ORDERS = {"above": (1,), "at least": (0, 1), "below": (-1,), "at most": (-1, 0)}
_EMPTY = re.compile(r"\W*(no|none|false|off|0|0[.,]0+)?\W*", re.IGNORECASE)


def column(rows: Sequence[Row], header: str = "") -> list[str]:
    """What the rows have under this header, in any letter case. With none, their names."""
    return [_cell(row, header) for row in rows]


def _cell(row: Row, header: str) -> str:
    if not header:
        named = [text for name, text in row.items() if re.fullmatch("(?i)name|title", name)]
        return next(text for text in (*named, *row.values()) if text)
    for name, text in row.items():
        if fit_of(header, name):
            return text
    raise NoElement(f'The list has no column "{header}".{near_matches(header, row)}')


def where(rows: Sequence[Row], header: str, test: str, value: object = "") -> list[Row]:
    """The rows whose cell passes a test.

    The tests are "is", "not", "with" and "without" (any value), "above", "at least", "below"
    and "at most" (a number or a date), "highest" and "lowest" (the value is a rank, by default
    the first), "next" (the earliest from today) and "place" (in the list).
    """
    if test == "place":
        place = int(str(value or 1))
        return list(rows[place - 1 : place])
    if test == "next":
        return where(where(rows, header, "at least", date.today()), header, "lowest", value)
    if test in ("highest", "lowest"):
        sized = [(_size(_cell(row, header)), row) for row in rows if _has_size(row, header)]
        sizes = sorted((size for size, _ in sized), reverse=test == "highest")
        rank = int(str(value or 1))
        return [row for size, row in sized if size in sizes[rank - 1 : rank]]
    if test in _ORDERS:
        rows = [row for row in rows if _has_size(row, header)]
        return [row for row in rows if _order(_cell(row, header), str(value)) in _ORDERS[test]]
    if test in ("is", "not"):
        return [row for row in rows if bool(fit_of(value, _cell(row, header))) == (test == "is")]
    if test in ("with", "without"):
        return [
            row for row in rows if (not _EMPTY.fullmatch(_cell(row, header))) == (test == "with")
        ]
    raise ValueError(f"There is no test {test!r}.")


def _has_size(row: Row, header: str) -> bool:
    return re.search(r"\d", _cell(row, header)) is not None


def _size(text: str) -> Decimal:
    if not dates_in(text):
        if re.search(r"\bago\b", text):
            raise ValueError(f"{text!r} is too rough a time to compare.")
        return parse_number(text.partition(" (")[0])
    minutes = 0
    if clock := re.search(r"(\d\d?):(\d\d)(?::\d\d)? ?([ap])?", text, re.IGNORECASE):
        hours = int(clock[1])
        if clock[3]:
            hours = hours % 12 + (12 if clock[3].lower() == "p" else 0)
        minutes = 60 * hours + int(clock[2])
    return parse_date(text).toordinal() + Decimal(minutes) / 1440


def _order(text: str, bound: str) -> int:
    """A day is level with the month or year that it falls in."""
    if dates_in(text):
        day = str(parse_date(text))
        return 0 if day.startswith(bound) else 1 if day > bound else -1
    return int(_size(text).compare(parse_number(bound)))


def only(rows: Sequence[Row]) -> Row:
    """The one row of a list."""
    if not rows:
        raise NotFound("No row fits.")
    if len(rows) > 1:
        raise Ambiguous(f"{len(rows)} rows fit: {', '.join(map(repr, column(rows[:5])))}.")
    return rows[0]
