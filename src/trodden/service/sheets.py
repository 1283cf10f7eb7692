"""An uploaded sheet. It is read in memory, and only its rows are stored, without their secrets."""

from __future__ import annotations

import base64
import binascii
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from trodden.batch.columns import Table, headers_for, table_in
from trodden.batch.grids import read_grids
from trodden.batch.sheet import Row, Sheet
from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.outcome import RowResult
from trodden.core.tasklet import Tasklet
from trodden.store.database import Store
from trodden.store.job_rows import JobRows
from trodden.store.jobs import Job

_ROW = TypeAdapter(Row)


class Columns(Frozen):
    sheets: list[str]  # of a workbook
    sheet: str  # the one whose header this is
    header: list[str]
    columns: dict[str, str]  # the header that fits each parameter, where one does


def decoded(content: str) -> bytes:
    try:
        return base64.b64decode(content, validate=True)
    except (binascii.Error, ValueError):
        raise InputError("The file's content is not base64.") from None


def columns_of(
    name: Path, content: bytes, encoding: str, sheet: str | None, tasklet: Tasklet
) -> Columns:
    """The header is the line that names most parameters, or else the widest."""
    names = {item.name: headers_for(tasklet, item.name) for item in tasklet.parameters}
    grids = read_grids(name, encoding, content)
    tables: list[Table] = []
    fault = InputError(f"{name} has no rows.")
    for grid in grids:
        try:
            table = table_in(grid, names, set()) if sheet in (None, grid.sheet) else None
        except InputError as error:  # read with another separator, it may be sound
            table, fault = None, error
        if table:
            tables.append(table)
    if not tables:
        raise fault
    best = max(tables, key=lambda table: (len(table.places), len(table.header.cells)))
    header = [cell.strip() for cell in best.header.cells]
    return Columns(
        sheets=[grid.sheet for grid in grids if grid.sheet],
        sheet=best.sheet,
        header=list(filter(None, header)),
        columns={parameter: header[place] for parameter, place in best.places.items()},
    )


def parted(
    sheet: Sheet, tasklet: Tasklet
) -> tuple[list[tuple[RowResult, str]], dict[int, dict[str, str]]]:
    """The rows as they may be stored, and by their numbers the secrets that were taken out."""
    secret = {parameter.name for parameter in tasklet.parameters if parameter.type == "secret"}
    rows, secrets = [], {}
    for row in sheet.rows:
        shown = {name: text for name, text in row.values.items() if name not in secret}
        if hidden := {name: row.values[name] for name in secret & row.values.keys()}:
            secrets[row.number] = hidden
        body = _ROW.dump_json(replace(row, values=shown)).decode()
        rows.append((RowResult(row=row.number, task=row.task), body))
    return rows, secrets


def stored_sheet(store: Store, job: Job, secrets: dict[int, dict[str, str]] | None = None) -> Sheet:
    assert job.run.batch
    rows = list(map(_ROW.validate_json, JobRows(store, job.run.id).bodies()))
    if secrets:
        rows = [replace(row, values=row.values | secrets.get(row.number, {})) for row in rows]
    return Sheet(list(job.run.batch.header), job.run.batch.columns, rows, list(job.order.notes))
