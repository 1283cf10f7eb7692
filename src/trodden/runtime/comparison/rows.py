"""A page's lists, in the form in which two loads of it are compared."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from trodden.core.page import CHROME, Record, Snapshot
from trodden.core.urls import address
from trodden.tasklet.names import one_line, spelling


class Row(NamedTuple):
    ref: str
    name: str
    cells: tuple[str, ...]  # without buttons, and without times that move on by themselves
    headers: tuple[str, ...]
    link: str  # that bears its name. Any other may act

    def bears(self, texts: Iterable[str]) -> bool:
        lines = {spelling(line) for cell in self.cells for line in (cell, *cell.split("\n"))}
        return not (lines - {""}).isdisjoint(map(spelling, texts))


def lists_of(page: Snapshot) -> list[list[Row]]:
    links: dict[str, dict[str, str]] = defaultdict(dict)  # by record, and by their words
    for element in page.elements:
        if element.record and not element.hidden and (url := page.destination(element)):
            links[element.record].setdefault(one_line(element.name), url)
    lists: dict[str, list[Row]] = defaultdict(list)
    for record in page.records:
        if record.region not in CHROME:
            lists[record.group].append(_row_of(record, links[record.ref]))
    return list(lists.values())


def rows_of(page: Snapshot) -> list[Row]:
    return [row for rows in lists_of(page) for row in rows]


def _row_of(record: Record, links: Mapping[str, str]) -> Row:
    cells = [cell for cell in record.cells if not (cell.acts or cell.hidden or cell.moment)]
    named = [cell for cell in cells if cell.leads and re.search(r"[^\W\d]", cell.text)]
    first = next((cell.text for cell in (*named, *cells) if cell.text), "")
    name = one_line(first.partition("\n")[0])
    return Row(
        record.ref,
        name,
        tuple(cell.text for cell in cells),
        tuple(cell.header for cell in cells),
        links.get(name, ""),
    )


def view_of(page: Snapshot) -> object:
    """Equal for two pages that should list the same records: by URL, search and filters."""
    filters = [
        element.value
        for element in page.elements
        if element.is_field and element.method != "POST" and not (element.record or element.hidden)
    ]
    return address(page.url), page.modal, tuple(filter(None, filters))
