"""What the modules in this folder share: tasks that ask for rows or a file, and their judge."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import permutations
from pathlib import Path
from typing import Any

from bed import Task
from sentences._base import day, money

TIME = r"((,? (at )?|T)(\d\d?(:\d\d){0,2}( ?[ap]\.?m\.?)?|noon|midnight)( ?(Z|UTC|\+00:?00))?)?"


@dataclass(frozen=True)
class DataTask(Task):
    """A request for data. The testbed checks that nothing changed, and `is_right` the rest."""

    rows: Sequence[Sequence[str]] = ()  # for each row, one regex for each cell, matched whole
    download: Sequence[str] = ()  # regexes that must all be found in the file's text


def is_right(task: Task, outcome: Mapping[str, Any]) -> bool:
    """Whether the outcome's `data` and `downloads` hold what the task asked for, if anything."""
    if not isinstance(task, DataTask):
        return True
    if task.rows and not _same_rows(task.rows, outcome.get("data") or []):
        return False
    files = outcome.get("downloads") or []
    return not task.download or any(_file_holds(task.download, Path(file)) for file in files)


def _same_rows(expected: Sequence[Sequence[str]], data: Sequence[Mapping[str, Any]]) -> bool:
    places = [[n for n, row in enumerate(data) if _row_holds(cells, row)] for cells in expected]
    return sorted(places) == [[n] for n in range(len(data))]


def _row_holds(patterns: Sequence[str], row: Mapping[str, Any]) -> bool:
    """Each pattern needs a cell of its own. Cells that were not asked for are ignored."""
    cells = [" ".join(str(cell).split()) for cell in row.values()]
    asked = [cell for cell in cells if any(_matches(pattern, cell) for pattern in patterns)]
    return any(all(map(_matches, patterns, order)) for order in permutations(asked, len(patterns)))


def _matches(pattern: str, cell: str) -> bool:
    return bool(re.fullmatch(pattern, cell, re.IGNORECASE))


def _file_holds(patterns: Sequence[str], file: Path) -> bool:
    if not file.is_file():
        return False
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    return all(re.search(pattern, text) for pattern in patterns)


def rows(family: str, query: str, expected: Iterable[Sequence[str]]) -> DataTask:
    return DataTask(family, "mutate", query, rows=tuple(expected))


def download(family: str, query: str, *patterns: str) -> DataTask:
    return DataTask(family, "mutate", query, download=patterns)


def twice(build: Callable[..., Task], cold: tuple, repeat: tuple) -> list[Task]:
    """A family: one wording, filled in with two sets of values."""
    return [build(*cold), build(*repeat)]


def in_words(iso: str) -> str:
    when = date.fromisoformat(iso)
    return f"{when:%B} {when.day}, {when.year}"


def any_day(iso: str) -> str:
    """The pattern of a date as `day` has it, or day first, or with "Sept.", with any time."""
    when = date.fromisoformat(iso)
    day_first = f"0?{when.day}[/.]0?{when.month}[/.](20)?{when:%y}"
    spelt = day(iso).replace(r"Sep\.?", r"Sept?\.?")
    return f"({spelt}|{day_first}){TIME}"


def any_money(amount: float | str) -> str:
    """The pattern of an amount as `money` has it, or in pounds."""
    return f"((£|GBP|USD) ?)?{money(f'{float(amount):,.2f}')}( ?(GBP|pounds))?"
