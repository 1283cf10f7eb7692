"""A file's rows, each checked and turned into a tasklet's values."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

from trodden.batch.cells import Spelling, read_cell
from trodden.batch.columns import Table, find_table, headers_for
from trodden.batch.grids import Line, read_grids
from trodden.core.errors import InputError
from trodden.core.page import Option
from trodden.core.secrets import MASK, names_a_secret
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.core.urls import address, checked_url
from trodden.solvers.search.language.choices import choose
from trodden.solvers.search.language.values import render

MAX_ROWS = 100_000
_NAMED = 20  # faults in one message
_SITE = "the site's address"
_TOTALS = ("total", "totals", "grand total", "subtotal", "sum", "合计", "总计")


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    key: str  # the same for the same values on the same site, wherever the row is moved to
    url: str
    values: dict[str, str]
    task: str  # with secrets masked, as are the cells
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    columns: dict[str, str]
    rows: list[Row]
    notes: list[str]

    @property
    def digest(self) -> str:
        return _digest(sorted(row.key for row in self.rows))


@dataclass(frozen=True)
class Layout:
    """What the caller says of a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    spelling: Spelling = field(default_factory=Spelling)
    sheet: str | None = None
    url_column: str | None = None


def read_sheet(
    path: Path, tasklet: Tasklet, url: str, fixed: Mapping[str, str], layout: Layout
) -> Sheet:
    """`fixed` are the values that need no column.

    Raises `InputError`, naming the rows, if any cannot be run.
    """
    secret = {each.name for each in tasklet.parameters if each.type == "secret"}
    names = {
        each.name: [layout.columns[each.name]]
        if each.name in layout.columns
        else headers_for(tasklet, each.name)
        for each in tasklet.parameters
        if each.name not in fixed or each.name in secret
    } | ({_SITE: [layout.url_column]} if layout.url_column else {})
    if not names:
        raise InputError("No parameter of the tasklet is left for the rows to fill.")
    optional = {each.name for each in tasklet.parameters if each.optional} - set(
        slots(tasklet.sentence)
    )
    table = find_table(
        path,
        read_grids(path),
        names,
        (secret & fixed.keys() | optional) - layout.columns.keys(),
        layout.sheet,
    )
    header, hidden = (
        [cell.strip() for cell in table.header.cells],
        {table.places.get(name) for name in secret},
    )
    unused = set(range(len(header))) - set(table.places.values())
    hidden |= {place for place in unused if names_a_secret(header[place])}
    rows: list[Row] = []
    faults: list[str] = []
    seen = Counter[str]()
    for line in table.lines:
        if [cell.strip() for cell in line.cells] == header:  # two files were joined
            continue
        if len(rows) + len(faults) == MAX_ROWS:
            raise InputError(
                f"{path} has more than {MAX_ROWS:,} rows, the limit for a batch: split it."
            )
        try:
            site, values = _values(line, table, tasklet, layout.spelling, fixed)
        except InputError as error:
            faults.append(f"Row {line.number}: {error}")
            continue
        shown = values | dict.fromkeys(secret, MASK)
        seen[key := _key(tasklet, site or url, shown)] += 1
        cells = [
            MASK if at in hidden else cell for at, cell in enumerate(line.cells[: len(header)])
        ]
        rows.append(
            Row(
                line.number,
                f"{key}.{seen[key]}",
                site or url,
                values,
                render(tasklet.sentence, shown),
                cells,
            )
        )
    if (
        rows
        and (first := next(filter(str.strip, rows[-1].cells), "")).strip(" :").casefold() in _TOTALS
    ):
        faults.append(
            f"Row {rows[-1].number}: It begins with {first!r} and comes last, so it seems to"
            " be a sum: remove or move it."
        )
    if faults:
        more = [f"… and {len(faults) - _NAMED:,} more."] * (len(faults) > _NAMED)
        raise InputError(
            "\n".join(
                [f"No row was run, as {path} has {len(faults):,} to mend:", *faults[:_NAMED], *more]
            )
        )
    if not rows:
        raise InputError(f"{path} has a header and no rows.")
    columns = {name: header[place] for name, place in table.places.items() if name != _SITE}
    return Sheet(header, columns, rows, list(_notes(table, tasklet, rows)))


def _values(
    line: Line, table: Table, tasklet: Tasklet, spelling: Spelling, fixed: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    width = len(table.header.cells)
    if any(cell.strip() for cell in line.cells[width:]):
        raise InputError(
            "It has more cells than the header; put a value with a separator in it between"
            " quotation marks."
        )
    cells = {
        name: line.cells[place] if place < len(line.cells) else ""
        for name, place in table.places.items()
    }
    values = {
        each.name: read_cell(each, cells[each.name], spelling)
        if each.name in cells
        else fixed[each.name]
        for each in tasklet.parameters
        if each.name in cells or each.name in fixed
    }
    for template in filter(slots, tasklet.uploads):
        if not Path(name := render(template, values)).expanduser().is_file():
            raise InputError(f"There is no file {name} to upload.")
    return checked_url(cells[_SITE]) if _SITE in cells else "", values


def _notes(table: Table, tasklet: Tasklet, rows: Sequence[Row]) -> Iterable[str]:
    if unused := [
        cell
        for at, cell in enumerate(table.header.cells)
        if cell.strip() and at not in table.places.values()
    ]:
        yield f"These columns are not used: {', '.join(unused)}."
    if repeats := [row.number for row in rows if not row.key.endswith(".1")]:
        yield f"These rows repeat an earlier one, and are run as well: {in_short(repeats)}."
    for each in (each for each in tasklet.parameters if each.options):
        options = [Option(label=label) for label in each.options]
        new = {
            value
            for value in {row.values.get(each.name, "") for row in rows}
            if choose(value, options) is None
        }
        if numbers := [row.number for row in rows if row.values[each.name] in new]:
            yield (
                f"These rows have a {each.name} that the site did not offer when the tasklet was"
                f" learned: {in_short(numbers)}."
            )


def in_short(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:_NAMED])) + f" and {len(numbers) - _NAMED:,} more" * (
        len(numbers) > _NAMED
    )


def _key(tasklet: Tasklet, url: str, values: Mapping[str, str]) -> str:
    """A spreadsheet program saves 7.50 as 7.5, which is still the same row."""
    numbers = {
        each.name: f"{Decimal(values[each.name]).normalize():f}"
        for each in tasklet.parameters
        if each.type == "number" and each.name in values
    }
    return _digest([address(url).rstrip("/"), {**values, **numbers}])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
