"""Writes rows as CSV, XLSX or JSON Lines. No cell can be taken for a formula."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from trodden.core.errors import InputError
from trodden.core.files import write_file

SUFFIXES = {
    ".csv": "csv",
    ".tsv": "csv",
    ".txt": "csv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def format_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path} must be a .csv, .xlsx or .jsonl file: save it as one of those.")
    return SUFFIXES[path.suffix.lower()]


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    if format_of(path) == "jsonl":
        write_lines(path, rows)
        return
    header = list(dict.fromkeys(name for row in rows for name in row))
    write_table(path, [header, *([_as_cell(row.get(name)) for name in header] for row in rows)])


def _as_cell(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_as_cell, value))
    return "" if value is None else json.dumps(value) if isinstance(value, bool) else str(value)


def write_lines(path: Path, objects: Iterable[object]) -> None:
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in objects)
    write_file(path, text, whole=True)


def write_table(path: Path, table: Iterable[list[str]]) -> None:
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    data = _xlsx(table) if format_of(path) == "xlsx" else _csv(table, separator)
    write_file(path, data, whole=True)


def _guarded(cell: str) -> str:
    """Also one that looks guarded already, so that `unguarded` gives every cell back."""
    is_formula = _FORMULA.match(cell.lstrip("'")) and not re.fullmatch(r"-\d[\d.]*", cell)
    return f"'{cell}" if is_formula else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _guarded(cell[1:]) == cell else cell


def _csv(table: Iterable[list[str]], separator: str) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows(map(_guarded, line) for line in table)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel reads another encoding


def _xlsx(table: Iterable[list[str]]) -> bytes:
    import openpyxl
    from openpyxl.cell import Cell, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Results")

    def as_text(text: str) -> Cell:
        cell = WriteOnlyCell(sheet, _CONTROL.sub(" ", str(text)))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    for line in table:
        sheet.append([as_text(text) for text in line])
    book.save(data := io.BytesIO())
    return data.getvalue()
