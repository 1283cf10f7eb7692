"""Finds the header among a file's lines, and the column for each parameter."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from trodden.batch.grids import Grid, Line
from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.core.template import slot
from trodden.text.tokens import squash

_TITLE_LINES = 50  # that may stand above the header

Names = Mapping[
    str, Sequence[str]
]  # for each column that is wanted, what it may be headed, the best first


class Table(NamedTuple):
    sheet: str
    header: Line
    places: dict[str, int]
    lines: Iterator[Line]


def headers_for(tasklet: Tasklet, name: str) -> list[str]:
    """A parameter's name, then the site's labels for the field that it fills."""
    steps = (step for stage in tasklet.stages for step in stage.steps if step.sets)
    filled = [
        step for step in steps if step.value == slot(name) or step.value.startswith(f"{{{name}|")
    ]
    return [
        name,
        *(
            label
            for step in filled
            if step.target and (label := step.anchor or step.target.label or step.target.name)
        ),
    ]


def find_table(
    path: Path, grids: Sequence[Grid], names: Names, optional: set[str], sheet: str | None
) -> Table:
    if sheet is not None and not (
        grids := [grid for grid in grids if grid.sheet.casefold() == sheet.casefold()]
    ):
        raise InputError(f"{path} has no sheet called {sheet!r}.")
    tables: list[Table] = []
    faults = []
    for grid in grids:
        try:
            tables += filter(None, [table_in(grid, names, optional)])
        except InputError as error:  # read with another separator, it may be sound
            faults.append(error)
    best = max(tables, key=lambda table: (len(table.places), len(table.header.cells)), default=None)
    missing = [
        name for name in names if name not in optional and not (best and name in best.places)
    ]
    if faults and not (best and best.places):
        raise faults[0]
    if best is None:
        raise InputError(f"{path} has no rows.")
    if missing or not best.places:
        name = (missing or list(names))[0]
        raise InputError(
            f"{path} has no column {names[name][0]!r}; its header seems to be"
            f" {', '.join(best.header.cells)[:200]!r}."
            + (
                f" Name the column with --column {name}=HEADER, or give one value with --set"
                f" {name}=VALUE."
            )
            * name.isidentifier()
        )
    if (
        len(
            sheets := [
                table.sheet
                for table in tables
                if table.sheet and names.keys() - optional <= table.places.keys()
            ]
        )
        > 1
    ):
        raise InputError(
            f"The sheets {', '.join(map(repr, sheets))} of {path} all have these columns:"
            " choose one with --sheet."
        )
    for name, place in best.places.items():
        if [squash(cell) for cell in best.header.cells].count(
            squash(header := best.header.cells[place])
        ) > 1:
            raise InputError(
                f"{path} has more than one column {header!r}, for {name}: rename all but one."
            )
    return best


def table_in(grid: Grid, names: Names, optional: set[str]) -> Table | None:
    """At the first line that heads every column, or else the one that heads most."""
    best = None
    for line in islice(grid.lines, _TITLE_LINES):
        table = Table(grid.sheet, line, _places(line.cells, names), grid.lines)
        if table.places and names.keys() - optional <= table.places.keys():
            return table
        if best is None or (len(table.places), len(line.cells)) > (
            len(best.places),
            len(best.header.cells),
        ):
            best = table
    return best


def _places(cells: Sequence[str], names: Names) -> dict[str, int]:
    """A column that bears one parameter's name is not taken for another by its label."""
    spelt = [squash(cell[:200]) or cell.strip() for cell in cells]
    places = {
        name: spelt.index(own)
        for name, (first, *_) in names.items()
        if (own := squash(first) or first) in spelt
    }
    for name, (_, *labels) in names.items():
        free = (
            at
            for label in labels
            for at, cell in enumerate(spelt)
            if cell == squash(label) and at not in places.values()
        )
        if name not in places and (place := next(free, None)) is not None:
            places[name] = place
    return places
