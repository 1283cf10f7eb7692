"""What a page shows of an app's data, in the form in which two states of the app are compared."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import NamedTuple

from trodden.core.page import Element, Record, Snapshot
from trodden.core.urls import origin
from trodden.runtime.act import searches
from trodden.suites.paths import paths_of
from trodden.suites.volatile import is_today, looks_one_off

FIELDS, TEXT = "(fields)", "(text)"
_CLOCK = re.compile(r"\d?\d:\d\d(:\d\d(\.\d+)?)?( ?[ap]m\b)?", re.IGNORECASE)
_ELAPSED = re.compile(
    r"((less than|about) )?\w+ \w+ ago\b|\b(just now|il y a|vor|hace) (\d+|une?|eine[mr]|una) \w+"
    r"|\bjust now\b|\d+ ?\w{1,2}前",
    re.IGNORECASE,
)
_LONG_FRACTION = re.compile(r"-?\d+\.\d*(0{7}|9{7})\d+")
TIME, _TOKEN = "(time)", "(token)"
_LONGEST_ITEM = 40  # characters


class Line(NamedTuple):
    place: str  # the list that it is a row of, or else FIELDS or TEXT
    text: str


class PageState(NamedTuple):
    """Order does not count, as many lists put what was touched last on top."""

    lines: Counter[Line]
    filters: tuple[str, ...] = ()  # an app may remember them, and then lists other records
    names: Mapping[Line, str] = MappingProxyType({})  # under which its fields are sent
    links: tuple[Line, ...] = ()  # the addresses of the app's own pages
    is_there: bool = True

    def without(self, logs: Collection[str]) -> Counter[Line]:
        return Counter({line: n for line, n in self.lines.items() if line.place not in logs})


def state_of(page: Snapshot) -> PageState:
    if page.status >= 400:
        return PageState(Counter([Line(TEXT, f"the status {page.status}")]), is_there=False)
    fields = [element for element in page.elements if element.is_field]
    filters = [field.value for field in fields if searches(field) and not field.record]
    saved = [(_field(field), field.field) for field in fields if not searches(field)]
    lines = Counter([*_rows(page), *_texts(page), *(line for line, _ in saved)])
    return PageState(lines, tuple(filter(None, filters)), dict(saved), tuple(_links(page)))


def _links(page: Snapshot) -> Iterator[Line]:
    for element in page.elements:
        if origin(link := page.destination(element)) == origin(page.url):
            record = page.record_by_ref.get(element.record)
            yield from (
                Line(_list_of(record) if record else TEXT, path) for path in paths_of([link])
            )


def _rows(page: Snapshot) -> Iterator[Line]:
    """An icon may be all that shows a row's state."""
    icons = defaultdict(list)
    for element in page.elements:
        if element.record and element.hint and not (element.hidden or element.is_field):
            icons[element.record].append(element.hint)
    for record in page.records:
        shown = [cell for cell in record.cells if not cell.hidden]
        cells = [TIME if cell.moment else _in_order(cell.text) for cell in shown]
        if any(cells):
            yield Line(_list_of(record), _steady(" | ".join([*cells, *icons[record.ref]])))


def _in_order(cell: str) -> str:
    """A cell that lists names has them in the order in which they were added."""
    items = cell.split(", ")
    is_a_list = not any(char.isdigit() for char in cell) and max(map(len, items)) <= _LONGEST_ITEM
    return ", ".join(sorted(items)) if is_a_list else cell


def _list_of(record: Record) -> str:
    """A name that the same list has on another record's page."""
    headers = [cell.header for cell in record.cells if cell.header]
    return re.sub(r"\d+", "", " | ".join(headers) or record.cells[0].hint)


def _texts(page: Snapshot) -> Iterator[Line]:
    """The lines that belong to no row and no notice."""
    texts = [cell.text for record in page.records for cell in record.cells if not cell.hidden]
    texts += [notice.text for notice in page.notices]
    known = Counter(line for text in texts for line in text.split("\n"))
    for line in (Counter(page.text.split("\n")) - known).elements():
        yield Line(TEXT, _steady(line))


def _field(field: Element) -> Line:
    chosen = [option.label for option in field.options if option.selected]
    value = ", ".join(chosen) if field.multiple else field.shown_value
    if _LONG_FRACTION.fullmatch(value):  # as a sum of floats leaves it
        value = str(round(float(value), 9))
    return Line(FIELDS, f"{field.caption}: {_steady(value) if is_today(value) else _flat(value)}")


def _flat(text: str) -> str:
    return " ".join(text.split())


def _steady(text: str) -> str:
    """Without what differs between two runs that do the same."""
    words = (_TOKEN if looks_one_off(word) else word for word in text.split())
    return _CLOCK.sub(TIME, _ELAPSED.sub(TIME, " ".join(words)))


def difference(found: PageState, wanted: PageState, logs: Collection[str]) -> list[Line]:
    """The lines that only one of them has."""
    one, other = found.without(logs), wanted.without(logs)
    return [*(one - other), *(other - one)]


def links_on(pages: Mapping[str, PageState], skipped: Collection[str]) -> list[str]:
    """Without those in some places, such as a history, which also links to what is gone."""
    links = (link for page in pages.values() for link in page.links)
    return [link.text for link in links if link.place not in skipped]


def logs_in(pairs: Iterable[tuple[PageState, PageState]]) -> set[str]:
    """From pages before and after one save.

    Where a value has changed in place and just one list has grown, by rows that bear a time, that
    list is the record's history. It tells how the data came about, and is not part of it.
    """
    logs = set()
    for before, after in pairs:
        added, lost = after.lines - before.lines, before.lines - after.lines
        edits = [line for line in lost if line.place == FIELDS]
        rows = [line for line in added if line.place not in (FIELDS, TEXT)]
        grown = {row.place for row in rows} - {line.place for line in lost}
        is_stamped = all(TIME in row.text for row in rows if row.place in grown)
        if edits and len(grown) == 1 and is_stamped:
            logs |= grown - {""}
    return logs
