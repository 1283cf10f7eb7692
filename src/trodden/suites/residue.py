"""What a save leaves on a page besides data, so that two right ways to one result differ by it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher

from trodden.core.network import Exchange
from trodden.solvers.search.language.dates import find_dates
from trodden.suites.new_ids import NewIds
from trodden.suites.pages import FIELDS, TEXT, TIME, Line, PageState
from trodden.suites.requests import request_of
from trodden.suites.volatile import is_today

_NOTHING = ("", "0")
_AROUND = ".,;:()"  # a word
_LONGEST_NAME = 3  # words
_THEN_A_TIME = re.compile(rf"[^\d|]{{0,5}}{re.escape(TIME)}")


def sent_in(writes: Iterable[Exchange]) -> dict[str, set[str]]:
    """The values that each field was sent with."""
    sent = defaultdict(set)
    for write in writes:
        for name, value in request_of(write).fields:
            sent[name].add(value)
    return dict(sent)


@dataclass(frozen=True)
class Residue:
    """Of one page, as a run has left it and as the reference does."""

    found: PageState
    wanted: PageState
    sent: Mapping[str, set[str]]  # by the run, from this page
    ids: NewIds

    def other_differences(self, logs: Collection[str]) -> tuple[list[Line], list[Line]]:
        """The lines that the run's page has too many, and those that it lacks."""
        own, other = self.found.without(logs), self.wanted.without(logs)
        extra, lacking = [*(own - other).elements()], []
        for wanted in (other - own).elements():
            if found := next((line for line in extra if self._explains(line, wanted)), None):
                extra.remove(found)
            else:
                lacking.append(wanted)
        return extra, lacking

    def _explains(self, found: Line, wanted: Line) -> bool:
        if found.place != wanted.place:
            return False
        if self.ids.masked(found.text) == self.ids.masked(wanted.text):
            return True
        if found.place == FIELDS:
            return self._is_a_default(found, wanted)
        return self._is_restamped(found, wanted)

    def _is_a_default(self, found: Line, wanted: Line) -> bool:
        """Saving a form may turn an empty number into 0. That is the app's doing."""
        (caption, _, value), (other, _, old) = (
            line.text.rpartition(": ") for line in (found, wanted)
        )
        was_entered = self.sent.get(self.found.names.get(found, "")) == {value}
        return caption == other and value in _NOTHING and old in _NOTHING and not was_entered

    def _is_restamped(self, found: Line, wanted: Line) -> bool:
        """A line that says when a record was last saved, and by whom.

        Only the present day may have taken the place of another before a time. Outside a list, so
        may a name that the page has anyway, as it has that of the user who is signed in.
        """
        if TIME not in wanted.text or TIME not in found.text:
            return False
        (old, old_days), (new, new_days) = _stamps_in(wanted.text), _stamps_in(found.text)
        if len(old_days) != len(new_days):
            return False
        if not all(
            day == was or is_today(day) for was, day in zip(old_days, new_days, strict=True)
        ):
            return False
        edits = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return all(
            verb == "replace" and found.place == TEXT and self._is_a_known_name(new[start:end])
            for verb, _, _, start, end in edits
            if verb != "equal"
        )

    def _is_a_known_name(self, words: Sequence[str]) -> bool:
        name = " ".join(words).strip(_AROUND)
        if len(words) > _LONGEST_NAME or not name or any(char.isdigit() for char in name):
            return False
        whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        return any(whole.search(line.text) for line in self.wanted.lines)


def _stamps_in(line: str) -> tuple[list[str], list[str]]:
    """Its words without the days that stand before a time, and those days."""
    days = []
    for when in reversed(find_dates(line, date.today())):
        if _THEN_A_TIME.match(line, when.end):
            days.append(line[when.start : when.end])
            line = line[: when.start] + line[when.end :]
    return line.split(), days
