"""Questions about the rows that share a value: a list, a count, a sum and a ranking."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from trodden.core.page import Record
from trodden.core.stages import Criterion, Lookup
from trodden.solvers.search.checks.answers import columns, main_list
from trodden.solvers.search.sitemap.explorer import Place
from trodden.synthesis.ideas import Idea, is_label
from trodden.synthesis.whereabouts import key_of, whereabouts
from trodden.tasklet.names import one_line
from trodden.tasklet.values import dates_in, is_figure

_ROWS, _GROUPS = 4, 2  # the fewest of a table; the most columns to choose its rows by


def table_questions(place: Place) -> Iterator[Idea]:
    where, rows = whereabouts(place), [row for row in main_list(place.page) if columns(row)]
    if where.record or where.narrowed or not where.section or len(rows) < _ROWS:
        return
    table = {header: _column(rows, header) for header in columns(rows[0]) if is_label(header)}
    key = key_of(place.page, rows[0])
    name = next((header for header, cells in table.items() if key and cells[0] == key), "")
    measures = [header for header, cells in table.items() if _is_measure(cells)]
    groups = [header for header, cells in table.items() if _is_group(cells)]
    for header in groups[:_GROUPS]:
        value = Counter(filter(None, table[header])).most_common(1)[0][0]
        if any(value in cells for other, cells in table.items() if other != header):
            continue
        base = Idea("count", place, where._replace(narrowed=value), header)
        yield replace(base, lookup=Lookup(kind="count", record=(value,)))
        if name and not is_figure(key):
            lookup = Lookup(kind="list", label=name, record=(value,))
            yield replace(base, verb="list", lookup=lookup)
        for measure in measures[:1]:
            lookup = Lookup(kind="sum", label=measure, record=(value,))
            yield replace(base, verb="sum", lookup=lookup)
            if name and name != measure:
                keys = (value, Criterion("highest", measure).key)
                yield replace(
                    base, verb="rank", lookup=Lookup(kind="value", label=name, record=keys)
                )


def _column(rows: Sequence[Record], header: str) -> list[str]:
    cells = ([cell.text for cell in row.cells if cell.header == header] for row in rows)
    return [one_line(texts[0]) if texts else "" for texts in cells]


def _is_measure(cells: Sequence[str]) -> bool:
    """Small whole numbers that are all different only number the rows."""
    if not all(is_figure(cell) and not dates_in(cell) for cell in cells):
        return False
    are_ids = len(set(cells)) == len(cells) and all(cell.lstrip("#").isdecimal() for cell in cells)
    return (
        len(set(cells)) > 2
        and not (are_ids and max(map(len, cells)) < 4)
        and "-" not in cells[0][1:]
    )


def _is_group(cells: Sequence[str]) -> bool:
    """A column in which only one value repeats, such as "hidden", sorts nothing."""
    values = Counter(filter(None, cells))
    is_words = all(len(cell) < 40 and not any(map(str.isdecimal, cell)) for cell in values)
    shared = [value for value, count in values.items() if count > 1]
    return is_words and len(shared) > 1 and len(values) <= len(cells) / 2
