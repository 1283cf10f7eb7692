"""A file's rows, each checked and turned into a tasklet's values."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path

from trodden.batch.cells import Spelling, read_cell
from trodden.batch.columns import Table, find_table, headers_for
from trodden.batch.grids import ADDED, Line, read_grids
from trodden.core.errors import InputError
from trodden.core.page import Option
from trodden.core.secrets import MASK, names_a_secret
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.core.urls import address, checked_url, is_app
from trodden.export.tables import format_of, unguarded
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
    fault: str = ""  # why it cannot be run
    reported: str = ""  # its status, in a file of results
    open_key: str = ""  # of a row with a secret: its key without that


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    columns: dict[str, str]
    rows: list[Row]
    notes: list[str]

    @property
    def digest(self) -> str:
        return _digest(sorted(row.open_key or row.key for row in self.rows))


@dataclass(frozen=True)
class Layout:
    """What the caller says of a file."""

    columns: Mapping[str, str] = field(default_factory=dict)
    spelling: Spelling = field(default_factory=Spelling)
    sheet: str | None = None
    url_column: str | None = None
    encoding: str = "utf-8"
    skips_bad_rows: bool = False
    content: bytes | None = None  # of a file that is not on disk


def read_sheet(
    path: Path, tasklet: Tasklet, url: str, fixed: Mapping[str, str], layout: Layout
) -> Sheet:
    """`fixed` are the values that need no column.

    Unless bad rows are skipped, it raises `InputError`, naming them, if there are any.
    """
    table = _table_of(path, tasklet, fixed, layout)
    reader = _RowReader(table, tasklet, url, fixed, layout.spelling, format_of(path) == "csv")
    rows: list[Row] = []
    for line in table.lines:
        if [cell.strip() for cell in line.cells] == reader.whole_header:  # two files were joined
            continue
        if len(rows) == MAX_ROWS:
            raise InputError(
                f"{path} has more than {MAX_ROWS:,} rows, the limit for a batch: split it."
            )
        rows.append(reader.row_of(line))
    if not rows:
        raise InputError(f"{path} has a header and no rows.")
    first = next(filter(str.strip, rows[-1].cells), "")
    if first.strip(" :").casefold() in _TOTALS and not rows[-1].fault:
        fault = (
            f"It begins with {first!r} and comes last, so it seems to be a sum: remove or move it."
        )
        rows[-1] = replace(rows[-1], fault=fault)
    if not layout.skips_bad_rows:
        _refuse_bad_rows(path, rows)
    columns = {name: reader.header[place] for name, place in table.places.items() if name != _SITE}
    good = [row for row in rows if not row.fault]
    return Sheet(reader.header, columns, rows, list(_notes(reader.header, table, tasklet, good)))


def _table_of(path: Path, tasklet: Tasklet, fixed: Mapping[str, str], layout: Layout) -> Table:
    secret = {parameter.name for parameter in tasklet.parameters if parameter.type == "secret"}
    names = {
        parameter.name: headers_for(tasklet, parameter.name)
        for parameter in tasklet.parameters
        if parameter.name not in fixed or parameter.name in secret
    }
    names |= {name: [header] for name, header in layout.columns.items()}
    names |= {_SITE: [layout.url_column]} if layout.url_column else {}
    if not names:
        raise InputError("No parameter of the tasklet is left for the rows to fill.")
    optional = {parameter.name for parameter in tasklet.parameters if parameter.optional}
    optional = (optional - set(slots(tasklet.sentence))) | (secret & fixed.keys())
    grids = read_grids(path, layout.encoding, layout.content)
    return find_table(path, grids, names, optional - layout.columns.keys(), layout.sheet)


def _refuse_bad_rows(path: Path, rows: Sequence[Row]) -> None:
    faults = [f"Row {row.number}: {row.fault}" for row in rows if row.fault]
    if not faults:
        return
    lines = [f"No row was run, as {path} has {len(faults):,} to mend:", *faults[:_NAMED]]
    if len(faults) > _NAMED:
        lines.append(f"… and {len(faults) - _NAMED:,} more.")
    raise InputError("\n".join([*lines, "--skip-bad-rows runs the others."]))


@dataclass
class _RowReader:
    table: Table
    tasklet: Tasklet
    url: str
    fixed: Mapping[str, str]
    spelling: Spelling
    is_csv: bool
    _seen: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.header = self.whole_header = [cell.strip() for cell in self.table.header.cells]
        added = tuple(name.removeprefix("trodden ") for name in self.header[-len(ADDED) :])
        self._is_results = added == ADDED
        if self._is_results:
            self.header = self.header[: -len(ADDED)]
        parameters, places = self.tasklet.parameters, self.table.places
        self._secret = [parameter.name for parameter in parameters if parameter.type == "secret"]
        unused = set(range(len(self.header))) - set(places.values())
        self._hidden = {place for place in unused if names_a_secret(self.header[place])}
        self._hidden |= {places[name] for name in self._secret if name in places}

    def row_of(self, line: Line) -> Row:
        width, reported = len(self.header), ""
        if self._is_results:
            reported = "".join(line.cells[width + 1 : width + 2]).strip()
            own = line.cells[:width]
            line = line._replace(cells=list(map(unguarded, own)) if self.is_csv else own)
        cells = [MASK if at in self._hidden else cell for at, cell in enumerate(line.cells[:width])]
        try:
            site, values = _values(line, self.table, self.tasklet, self.spelling, self.fixed)
            if reported != "done" and any(values.get(name) == MASK for name in self._secret):
                raise InputError("Its secret is masked, as in a file of results: fill it in.")
        except InputError as error:
            key = self._counted(_digest(["bad", cells]))
            return Row(line.number, key, self.url, {}, "", cells, fault=str(error))
        url, shown = site or self.url, values | dict.fromkeys(self._secret, MASK)
        key, task = _key(self.tasklet, url, shown), render(self.tasklet.sentence, shown)
        row = Row(line.number, self._counted(key), url, values, task, cells, reported=reported)
        if not self._secret:
            return row
        mark = _mark_of([values.get(name, "") for name in self._secret], salt=key)
        return replace(row, key=self._counted(f"{key}-{mark}"), open_key=row.key)

    def _counted(self, key: str) -> str:
        self._seen[key] += 1
        return f"{key}.{self._seen[key]}"


def _mark_of(secrets: list[str], salt: str) -> str:
    """It tells one secret from another. It is slow to make, and too short to single one out."""
    data = json.dumps(secrets).encode()
    return hashlib.scrypt(data, salt=salt.encode(), n=2**10, r=8, p=1, dklen=3).hex()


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
    optional = {parameter.name for parameter in tasklet.parameters if parameter.optional}
    for name in optional & cells.keys() - set(slots(tasklet.sentence)):
        if not cells[name].strip():
            del cells[name]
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
    if is_app(cells.get(_SITE, "").strip()):
        raise InputError("A row cannot name a desktop program.")
    return checked_url(cells[_SITE]) if _SITE in cells else "", values


def _notes(header: list[str], table: Table, tasklet: Tasklet, rows: Sequence[Row]) -> Iterable[str]:
    if unused := [
        cell for at, cell in enumerate(header) if cell.strip() and at not in table.places.values()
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
