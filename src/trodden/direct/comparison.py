"""Finds a save that has gone wrong although the check is true, in the responses alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from pydantic import JsonValue

from trodden.core.writes import Write
from trodden.direct.documents import Document, Row, gist
from trodden.direct.forms import HtmlForm
from trodden.tasklet.values import dates_in

Key = TypeVar("Key")


def damage(label: str, sent: str, stored: JsonValue) -> str:
    """A value is now empty, or has only its beginning."""
    wanted, now = gist(sent), gist(stored)
    if wanted in ("", "0", now) or not wanted.startswith(now) or dates_in(now[:32]):
        return ""
    if now:
        return f'"{label}" was cut short: it has "{str(stored)[:60]}"'
    return f'"{label}" is now empty, and should be "{sent[:60]}"'


def damage_in_form(before: HtmlForm, sent: Sequence[tuple[str, str]], now: HtmlForm) -> str:
    """In the fields that an edit's form now has otherwise than before."""
    earlier, texts = before.as_served(), dict(sent)
    flaws = (
        damage(control.name, texts.get(control.name, ""), control.sent[0])
        for control in now.controls
        if control.kind != "hidden" and len(control.sent) == 1
        if list(control.sent) != earlier.get(control.name)
    )
    return next(filter(None, flaws), "")


def list_among(pages: Mapping[Key, Document], values: Iterable[str], write: Write) -> Key | None:
    """The last in which one row has one of a run's values. A new record has none yet."""
    wanted = set(map(gist, values))
    lists = [key for key, page in pages.items() if page.rows]
    own = (
        key
        for key in reversed(lists)
        for rows in pages[key].rows.values()
        if sum(not wanted.isdisjoint(row.texts) for row in rows) == 1
    )
    is_an_edit = write.form_edit and write.form_edit.fields
    return next(own, lists[-1] if lists and not is_an_edit else None)


@dataclass
class ListComparison:
    values: Sequence[str]  # the run's
    entered: Sequence[str]
    removes: bool
    may_repeat: bool
    is_alone: bool

    def __post_init__(self) -> None:
        self._values, self._entered = set(map(gist, self.values)), set(map(gist, self.entered))

    def flaw(self, before: Document | None, after: Document) -> str:
        for name, rows in after.rows.items():
            old = before.rows.get(name, []) if before else []
            if (before or not self.may_repeat) and (flaw := self._doubled(old, rows, bool(before))):
                return flaw
        for name, old in before.rows.items() if before and self.is_alone else ():
            if flaw := self._harmed(old, after.rows.get(name, [])):
                return flaw
        return ""

    def _doubled(self, old: Sequence[Row], new: Sequence[Row], is_known: bool) -> str:
        """The record's rows are those with every one of its words that the list shows."""
        words = _words_in(self._values)
        names = words - self._entered if is_known and words - self._entered else words
        shown = {text for text in names if any(text in row.texts for row in new)}
        count, had = (sum(shown <= row.texts for row in rows) for rows in (new, old))
        is_edit = had == 1 and not shown & self._entered
        is_whole = shown == names or is_known
        if shown and is_whole and count > had + (0 if is_edit else 1):
            return f'the site now lists "{min(shown)}" {count} times, and had it {had}'
        return ""

    def _harmed(self, old: Sequence[Row], new: Sequence[Row]) -> str:
        """Only in the record's own list. A row whose figures have changed is still there."""
        if all(row.texts.isdisjoint(self._values) for row in (*old, *new)):
            return ""
        others = [row for row in old if row.texts.isdisjoint(self._values)]
        now = {row.identity: row for row in new}
        for row in others:
            gained = now.get(row.identity, row).texts - row.texts
            if got := gained & self._entered:
                return f'another record now has "{min(got)}"'
        wordings = {_words_in(row.texts) for row in new}
        gone = [row.identity not in now and _words_in(row.texts) not in wordings for row in others]
        pushed = 0 if self.removes else len(list(takewhile(bool, reversed(gone))))
        return "the list has also lost another record" if sum(gone) > pushed else ""


def _words_in(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(text for text in texts if re.search(r"[^\W\d]", text))
