"""Reads one cell as a parameter's value.

A spelling with two readings is named, unless the caller has said which.
"""

from __future__ import annotations

import re
import unicodedata
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from trodden.batch.grids import Exact, Unusable
from trodden.core.errors import InputError
from trodden.core.tasklet import Parameter
from trodden.solvers.arguments import read_value
from trodden.solvers.search.language.dates import find_dates
from trodden.solvers.search.language.numbers import as_number

MAX_LENGTH = 32_767  # as in a spreadsheet
DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal["point", "comma"]
_ONE_GROUP = re.compile(r"(\D*)([1-9]\d{0,2})([.,])(\d{3})(\D*)")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_MIDNIGHT = re.compile(r"[ T](00?:00(:00(\.0+)?)?|12:00(:00)? ?AM)(Z|\+00:00)?$")
_EXPONENT = re.compile(r"-?\d(?:\.\d+)?[eE][-+]?\d\d?")
_NEGATIVE = re.compile(r"\(([^()-]+)\)|([^()-]+)-|([^\d\s-]+ ?)-(\d.*)")  # (5), 5- and $-5
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_ERROR = re.compile(r"#(N/A|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!|NAME\?)")


class Spelling(NamedTuple):
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None


def read_cell(parameter: Parameter, cell: str, spelling: Spelling) -> str:
    if parameter.type == "secret":  # no message may show it
        return read_value(parameter, "" if isinstance(cell, Unusable) else str(cell))
    text = unicodedata.normalize("NFC", str(cell.strip())).replace("\u00a0", " ")
    if isinstance(cell, Unusable):
        raise InputError(
            f"The value {text!r} for {parameter.name} {cell.why}: write it as plain text."
        )
    if len(text) > MAX_LENGTH:
        raise InputError(
            f"The value for {parameter.name} has more than {MAX_LENGTH:,} characters, "
            "which is the limit."
        )
    if _CONTROL.search(text):
        raise InputError(
            f"The value {text[:80]!r} for {parameter.name} has a control character in it."
        )
    if _ERROR.fullmatch(text):
        raise InputError(f"The value {text!r} for {parameter.name} is a spreadsheet's error.")
    if parameter.type in ("number", "integer") and not isinstance(cell, Exact):
        text = _number(text, spelling.decimal)
    elif parameter.type in ("date", "period"):
        text = _date(_MIDNIGHT.sub("", text), spelling.dates)
    return read_value(parameter, text)


def _number(text: str, mark: DecimalMark | None) -> str:
    text = "".join(
        unicodedata.normalize("NFKC", char) if char >= "\uff00" else char for char in text
    ).removeprefix("+")
    if _EXPONENT.fullmatch(text):
        if int((number := Decimal(text)).as_tuple().exponent) > 0:
            raise InputError(f"The number {text} may have lost its last digits: write it in full.")
        return f"{number:f}"
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + "".join(filter(None, negative.groups())).strip()
    if not (found := _ONE_GROUP.fullmatch(text)) or not as_number(text):
        return text
    before, whole, written, rest, after = found.groups()
    if mark is None and not (written == "," and re.search("[$£]", before)):
        raise InputError(
            f"The number {text} may be {whole}{rest} or {whole}.{rest}: "
            "give --decimal point or --decimal comma."
        )
    return before + whole + "." * (written == ("," if mark == "comma" else ".")) + rest + after


def _date(text: str, order: DateOrder | None) -> str:
    if found := _DAY_AND_MONTH.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), _year(found[4], text)
        readings = {"dmy": _day(year, second, first), "mdy": _day(year, first, second)}
        # no custom puts the month before a point
        order = order or ("dmy" if found[2] == "." and readings["dmy"] else None)
        days = sorted({day for name, day in readings.items() if day and order in (None, name)})
        if len(days) > 1:
            raise InputError(
                f"The date {text} may be {days[0]} or {days[1]}: give --dates dmy or --dates mdy."
            )
        if not days:
            raise InputError(
                f"There is no day {text}" + f" in the order {order}" * bool(order) + "."
            )
        return days[0]
    # it would be another row on another day
    if find_dates(text, date(2000, 1, 1)) != find_dates(text, date(2004, 1, 1)):
        raise InputError(f"The date {text} has no year of four digits: write it in full.")
    return text


def _year(digits: str, text: str) -> int:
    """Two digits are of this century up to ten years from now, and of the last from 69 on."""
    year = int(digits)
    if len(digits) == 4:
        return year
    if 2000 + year <= date.today().year + 10:
        return 2000 + year
    if year >= 69:
        return 1900 + year
    raise InputError(f"The date {text} may be in 19{digits} or 20{digits}: write the year in full.")


def _day(year: int, month: int, day: int) -> str:
    try:
        return str(date(year, month, day))
    except ValueError:
        return ""
