"""Writes the rows again, each with its result. No cell can be taken for a formula."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from trodden.batch.grids import format_of
from trodden.batch.sheet import Sheet
from trodden.core.files import write_file
from trodden.core.outcome import RowResult

_ADDED = ("row", "status", "message", "answer", "old values")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def results_path(source: Path) -> Path:
    return source.with_name(f"{source.stem}.results.{format_of(source)}")


def write_results(path: Path, sheet: Sheet, results: Sequence[RowResult]) -> None:
    if (format := format_of(path)) == "jsonl":
        lines = (
            result.model_dump(mode="json")
            | {"cells": dict(zip(sheet.header, row.cells, strict=False))}
            for row, result in zip(sheet.rows, results, strict=True)
        )
        data = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()
    else:
        data = (_xlsx if format == "xlsx" else _csv)(_table(sheet, results))
    write_file(path, data, whole=True)


def _table(sheet: Sheet, results: Sequence[RowResult]) -> Iterator[list[str]]:
    taken = {name.casefold() for name in sheet.header}
    yield [*sheet.header, *(f"trodden {name}" if name in taken else name for name in _ADDED)]
    for row, result in zip(sheet.rows, results, strict=True):
        old = "; ".join(
            f"{each.field}: {each.old}"
            for write in result.writes
            for each in write.changes
            if each.old
        )
        cells = row.cells + [""] * (len(sheet.header) - len(row.cells))
        yield [
            *cells,
            str(result.row),
            result.status,
            result.message,
            "; ".join(result.answer or result.downloads),
            old,
        ]


def _csv(table: Iterable[list[str]]) -> bytes:
    def as_text(cell: str) -> str:
        return f"'{cell}" if _FORMULA.match(cell) and not re.fullmatch(r"-\d[\d.]*", cell) else cell

    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(as_text, line) for line in table)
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
