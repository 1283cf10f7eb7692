"""Reads a CSV, XLSX or JSON Lines file as grids of text.

Which of them holds the rows is decided from their headers.
"""

from __future__ import annotations

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from trodden.core.errors import InputError
from trodden.export.tables import format_of

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_LINES = 200_000  # the empty ones included
MAX_COLUMNS = 500
ADDED = ("row", "status", "message", "answer", "old values")  # the columns of results
_SEPARATORS = ",;\t|"


class Exact(str):
    """A number that the file stores as a number, so that its spelling is not in doubt."""


class Unusable(str):
    """What stands in a cell that has no one value."""

    why: str

    @classmethod
    def of(cls, text: str, why: str) -> Unusable:
        cell = cls(text)
        cell.why = why
        return cell


class Line(NamedTuple):
    number: int  # as a spreadsheet program shows it
    cells: list[str]


class Grid(NamedTuple):
    sheet: str
    lines: Iterator[Line]  # without the empty ones


def read_grids(path: Path, encoding: str = "utf-8", data: bytes | None = None) -> list[Grid]:
    """One for each sheet of a workbook, and one for each separator that a CSV file may have.

    With `data`, the path only names the file.
    """
    format = format_of(path)
    try:
        if data is None:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InputError(
                f"{path} is larger than {MAX_BYTES:,} bytes, the limit for a batch: split it."
            )
        if format == "xlsx":
            return _workbook(path, data)
        text = data.decode(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding.upper()} text: name its encoding. Excel's plain CSV is"
            " --encoding cp1252 in western Europe and America, and its Unicode Text is --encoding"
            " utf-16."
        ) from None
    if format == "jsonl":
        return [Grid("", _objects(path, text))]
    return [Grid("", _filled(path, _separated(path, text, separator))) for separator in _SEPARATORS]


def _filled(path: Path, rows: Iterable[list[str]]) -> Iterator[Line]:
    for number, cells in enumerate(rows, 1):
        if number > MAX_LINES:
            raise InputError(
                f"{path} has more than {MAX_LINES:,} lines, the limit for a batch: split it."
            )
        if any(cell.strip() for cell in cells[MAX_COLUMNS:]):
            raise InputError(
                f"Row {number} of {path} has more than {MAX_COLUMNS} columns, which is the limit."
            )
        if any(cell.strip() for cell in cells):
            yield Line(number, cells[:MAX_COLUMNS])


def _separated(path: Path, text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True
    )
    given = 0
    try:
        for cells in reader:
            yield cells
            given += 1
    except csv.Error as error:
        if separator == "\t":  # many programs write it with no quoting at all
            lines = io.StringIO(text, newline=None)
            yield from islice(
                csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE), given, None
            )
            return
        raise InputError(
            f"Line {reader.line_num} of {path} is not CSV ({error}): "
            "look for a stray quotation mark."
        ) from None


def _objects(path: Path, text: str) -> Iterator[Line]:
    """The keys stand as a header, on line 0."""
    keys: dict[str, None] = {}
    objects = []
    for number, (line,) in _filled(path, ([line] for line in io.StringIO(text, newline=None))):
        try:
            found = json.loads(line, parse_int=Exact, parse_float=_decimal, parse_constant=str)
        except (ValueError, RecursionError, ArithmeticError) as error:
            raise InputError(f"Line {number} of {path} is not JSON ({error}).") from None
        if not isinstance(found, dict):
            raise InputError(f"Line {number} of {path} is not a JSON object.")
        if isinstance(found.get("cells"), dict) and "status" in found:  # a line of results
            found = found["cells"] | {f"trodden {name}": str(found.get(name)) for name in ADDED}
        keys |= dict.fromkeys(found)
        if len(keys) > MAX_COLUMNS:
            raise InputError(
                f"{path} has more than {MAX_COLUMNS} different keys, which is the limit."
            )
        objects.append((number, found))
    if keys:
        yield Line(0, [_json_cell(key) for key in keys])
    yield from (
        Line(number, [_json_cell(found.get(key)) for key in keys])
        for number, found in objects
        if found
    )


def _decimal(text: str) -> Exact:
    return Exact(f"{number:f}" if abs((number := Decimal(text)).adjusted()) < 100 else text)


def _json_cell(value: object) -> str:
    if isinstance(value, list | dict):
        return Unusable.of("…", "is a list or an object")
    if isinstance(value, str):
        return (
            Unusable.of("…", "is not valid Unicode text")
            if re.search("[\ud800-\udfff]", value)
            else value
        )
    return "" if value is None else json.dumps(value)


def _workbook(path: Path, data: bytes) -> list[Grid]:
    import openpyxl

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
            > MAX_UNPACKED_BYTES
        ):
            raise InputError(
                f"{path} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes, the limit for a batch: "
                "split it."
            )
        # of styles and extensions that it does not know
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = {
                sheet.title: _sheet(sheet)
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            }
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise InputError(
            f"{path} is not an XLSX workbook, or is damaged or encrypted ({error})."
        ) from None
    return [Grid(title, _filled(path, rows)) for title, rows in sheets.items()]


def _sheet(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # many programs write them wrongly
    return [
        [_xlsx_cell(cell) for cell in row[: MAX_COLUMNS + 1]]
        for row in islice(sheet.iter_rows(), MAX_LINES + 1)
    ]


def _xlsx_cell(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int | float):
        number, style = (
            _decimal(f"{value:.15g}" if isinstance(value, float) else str(value)),
            cell.number_format,
        )
        if re.search(r"[0#] ?%", style):
            return Unusable.of(
                f"{value:.10%}".replace("%", "").rstrip("0").rstrip(".") + "%",
                f"may also mean {number}",
            )
        return _in_digits(number, style)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        clock = f"{minutes // 60}:{minutes % 60:02}"
        return f"{clock}:{seconds:02}" if seconds or "s" in cell.number_format else clock
    from openpyxl.utils.escape import unescape

    return "" if value is None else re.sub("\r\n?", "\n", unescape(str(value)))


def _in_digits(number: Exact, style: str) -> Exact:
    """A format such as 00000-0000 is for a code, whose zeros and marks belong to it."""
    mask = re.sub(r'[\\"]', "", style)
    if not (re.fullmatch(r"0[0 -]*0", mask) and number.isdecimal()):
        return number
    digits = list(number.zfill(mask.count("0")))
    shown = [digits.pop() if mark == "0" else mark for mark in reversed(mask)]
    return Exact("".join([*digits, *reversed(shown)]))
