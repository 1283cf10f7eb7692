"""Whether a save was made twice, or has harmed another record of its list."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from trodden.core.page import Snapshot
from trodden.runtime.act import Act
from trodden.runtime.comparison.rows import Row, lists_of, rows_of, view_of
from trodden.runtime.forms import Form
from trodden.tasklet.names import spelling

_IDENTIFIER = re.compile(r"[^\d\s]{0,10}\d+")
_CLOCK = re.compile(r"\d?\d:\d\d(:\d\d)?")


@dataclass
class ListComparison:
    form: Form
    acts: Sequence[Act]  # that led to the commit
    arguments: Sequence[str]
    before: Sequence[Snapshot]

    @cached_property
    def picked(self) -> tuple[Snapshot, Row] | None:
        """The row by which the run came to the record that an argument names."""
        named = [(page, row) for page, row in self._touched if row.bears(self.arguments)]
        return named[-1] if named else None

    @cached_property
    def _touched(self) -> list[tuple[Snapshot, Row]]:
        acts = [(act.page, act.element.record) for act in self.acts if act.element]
        return [(page, row) for page, ref in acts if ref for row in rows_of(page) if row.ref == ref]

    @cached_property
    def list_page(self) -> Snapshot | None:
        """Where the record is listed, or where a new one should be."""
        if self.picked:
            return self.picked[0]
        return next((act.page for act in reversed(self.acts) if _has_a_table(act.page)), None)

    @property
    def name(self) -> str:
        return self.picked[1].name if self.picked else self.form.name

    def _earlier(self, page: Snapshot) -> Snapshot | None:
        """The same list as it was when it had just been loaded."""
        view = view_of(page)
        return next((old for old in self.before if view_of(old) == view), None)

    def doubled(self, after: Sequence[Snapshot], commits: int, may_repeat: bool) -> str:
        """With `may_repeat`, such records may have been there before, on a page that was unseen."""
        for page in after:
            earlier = self._earlier(page)
            if earlier is None and may_repeat:
                continue
            old = [
                row for known in ([earlier] if earlier else self.before) for row in rows_of(known)
            ]
            for rows in lists_of(page):
                for row in _most_like(rows, self.form.typed)[:50]:
                    count, had = (self._count_twins(row, among) for among in (rows, old))
                    if count - had > commits:
                        return f'the site now lists "{row.name}" {count} times, and had it {had}'
        return ""

    def _count_twins(self, row: Row, among: Sequence[Row]) -> int:
        return sum(_are_twins(row, other, self.form.typed) for other in among)

    def copied(self, after: Sequence[Snapshot]) -> str:
        """An edit has left a second record of the same name."""
        name = self.name
        if not self.form.changed or name in ("", *self.form.typed) or self._is_meant_as_a_copy:
            return ""
        for page in after:
            earlier = self._earlier(page)
            if earlier and (self._is_the_list(page) or _has_a_table(page)):
                if _count_named(earlier, name) == 1 and (count := _count_named(page, name)) > 1:
                    return f'{count} records are now called "{name}", where there was one'
        return ""

    @property
    def _is_meant_as_a_copy(self) -> bool:
        """The run has typed the very value by which it found a record."""
        retyped = [text for text in self.arguments if text in self.form.typed]
        return self.picked is not None and self.picked[1].bears(retyped)

    def _is_the_list(self, page: Snapshot) -> bool:
        return self.list_page is not None and view_of(page) == view_of(self.list_page)

    def harmed(self, after: Sequence[Snapshot]) -> str:
        """Another record of the list is gone, or has got the value."""
        now = [page for page in after if self._is_the_list(page) and page.status < 400]
        earlier = self._earlier(now[0]) if now else None
        if earlier is None or earlier.scrolls:
            return ""
        new = [row for page in now for row in rows_of(page)]
        others = self._others(earlier, now)
        return self._overwritten(others, new) or self._gone(others, new, after)

    def _others(self, earlier: Snapshot, now: Sequence[Snapshot]) -> list[Row]:
        """The rows of the record's own list that the run had nothing to do with."""
        if self.picked:
            names = {self.picked[1].name}
        else:  # the neighbours of the new row
            lists = [rows for page in now for rows in lists_of(page)]
            lists = [rows for rows in lists if any(row.bears(self.form.typed) for row in rows)]
            names = {row.name for rows in lists for row in rows}
        lists = [rows for rows in lists_of(earlier) if any(row.name in names for row in rows)]
        own = {row.name for _, row in self._touched} | {field.old for field in self.form.changed}
        return [
            row
            for row in max(lists, key=len, default=[])
            if re.search(r"[^\W\d]", row.name) and row.name not in own
            if not row.bears([*self.arguments, self.form.name])
        ]

    def _overwritten(self, others: Sequence[Row], new: Sequence[Row]) -> str:
        typed = self.form.typed
        olds = [field.old for field in self.form.changed]
        names = {row.name for row in new}
        for old in others:
            same = [row for row in new if row.name == old.name]
            if old.name not in names:
                same = [row for row in new if old.link and row.link == old.link]
            is_alone = sum(row.name == old.name for row in others) == 1
            if not is_alone or len(same) != 1 or old.bears([*typed, *olds]):
                continue
            if not self.picked and _has_only_grown(old, same[0]):
                continue  # it is the section, or the column, that the new record has joined
            if got := next((text for text in typed if same[0].bears([text])), None):
                return f'another record, "{old.name}", now has "{got}"'
        return ""

    def _gone(self, others: Sequence[Row], new: Sequence[Row], after: Sequence[Snapshot]) -> str:
        text = spelling(" ".join(page.text for page in after))
        links = {row.link for row in new} - {""}

        def is_gone(row: Row) -> bool:
            return spelling(row.name) not in text and row.link not in links

        gone = [row for row in others if is_gone(row)]
        if not self.form.removes:  # a new row pushes the last one to the next page
            gone = gone[: len(gone) - len(list(takewhile(is_gone, reversed(others))))]
        if not gone:
            return ""
        more = f" and {len(gone) - 1} more" if len(gone) > 1 else ""
        return f'the list has also lost "{gone[0].name}"{more}'


def _most_like(rows: Sequence[Row], typed: Sequence[str]) -> list[Row]:
    """Those with the most typed values. A record that another has added may share a few."""
    counts = [sum(row.bears([text]) for text in typed) for row in rows]
    most = max([1, *counts])
    return [row for row, count in zip(rows, counts, strict=True) if count == most]


def _has_only_grown(old: Row, new: Row) -> bool:
    """A table's row cannot grow: it has a cell for each header, filled or not."""
    lines = [line for cell in old.cells for line in cell.split("\n") if line]
    return not any(old.headers) and all(new.bears([line]) for line in lines)


def _has_a_table(page: Snapshot) -> bool:
    return any(any(row.headers) for row in rows_of(page))


def _count_named(page: Snapshot, name: str) -> int:
    """The most in one list. Two rows that lead to one URL are one record."""
    counts = [
        len({row.link or row.ref for row in rows if row.name == name}) for rows in lists_of(page)
    ]
    return max(counts, default=0)


def _are_twins(one: Row, other: Row, typed: Sequence[str]) -> bool:
    """They are alike but for a number that the site gave them, and the time of day."""
    if len(one.cells) != len(other.cells):
        return False
    pairs = zip(one.cells, other.cells, strict=True)
    differing = [pair for pair in pairs if _CLOCK.sub("", pair[0]) != _CLOCK.sub("", pair[1])]
    return len(differing) <= 1 and all(
        _IDENTIFIER.fullmatch(text) and text not in typed for pair in differing for text in pair
    )
