"""Writes the rows again, each with its result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from trodden.batch.grids import ADDED
from trodden.batch.sheet import Sheet
from trodden.core.outcome import RowResult
from trodden.export.tables import format_of, write_lines, write_table


def results_path(source: Path, spares_results: bool = False) -> Path:
    """A dry run must not replace what a real one has found, such as the old values."""
    path = source.with_name(f"{source.stem}.results.{format_of(source)}")
    return path.with_stem(f"{source.stem}.dry-run") if spares_results and path.exists() else path


def write_results(path: Path, sheet: Sheet, results: Sequence[RowResult]) -> None:
    if format_of(path) != "jsonl":
        write_table(path, _table(sheet, results))
        return
    lines = (
        result.model_dump(mode="json") | {"cells": dict(zip(sheet.header, row.cells, strict=False))}
        for row, result in zip(sheet.rows, results, strict=True)
    )
    write_lines(path, lines)


def _table(sheet: Sheet, results: Sequence[RowResult]) -> Iterator[list[str]]:
    taken = {name.casefold() for name in sheet.header}
    yield [*sheet.header, *(f"trodden {name}" if name in taken else name for name in ADDED)]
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
