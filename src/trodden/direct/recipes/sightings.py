"""Stands in for a look at the page, such as `find` or `count`.

The look has the result that it had if its words stand in the same places of the same responses,
as often, and nowhere new.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

from trodden.core.frozen import Frozen
from trodden.direct.documents import Document, digest, general, gist
from trodden.direct.errors import ObstacleError, SurpriseError
from trodden.tasklet.values import dates_in, is_same_value

_MORE_PAGES = "more pages"


class Sighting(Frozen):
    words: tuple[str, ...]  # arguments: a name, and then what its row or page must also have
    origins: tuple[str, ...]
    is_exact: bool  # else the name may be a part of a text
    is_found: bool
    is_counted: bool  # the result depends on how often the name is there
    needs_details: bool
    always: frozenset[str] = frozenset()  # the marks that every run had
    ever: frozenset[str] = frozenset()

    def with_marks(self, documents: Mapping[str, Document], texts: Sequence[str]) -> Sighting:
        marks = self._marks(documents, texts)
        return self.but(always=marks, ever=marks)

    def merged(self, later: Sighting) -> Sighting:
        if self.but(always=later.always, ever=later.ever) != later:
            raise ObstacleError("the responses in which it looks differ from run to run")
        return self.but(always=self.always & later.always, ever=self.ever | later.ever)

    @property
    def obstacle(self) -> str:
        seen = {mark.partition(" ")[0] for mark in self.always}
        needed = range(len(self.words) if self.needs_details else 1)
        if self.is_found and not seen >= set(map(str, needed)):
            return "what it looks for on a page is not in the site's responses as it stands"
        if self.is_found and self.is_counted and any(_MORE_PAGES in mark for mark in self.ever):
            return "it looks for a record over the pages of a list"
        return ""

    def verify(self, documents: Mapping[str, Document], texts: Sequence[str]) -> None:
        marks = self._marks(documents, texts)
        if self.is_found and not self.always <= marks:
            raise SurpriseError(f'"{texts[0]}" is not where it was expected')
        judged = {mark for mark in marks if not self.is_found or not re.match("[1-9]", mark)}
        if (self.is_counted or not self.is_found) and not judged <= self.ever:
            raise SurpriseError(f'"{texts[0]}" stands where it did not before')

    def _marks(self, documents: Mapping[str, Document], texts: Sequence[str]) -> frozenset[str]:
        marks = set()
        for origin in self.origins:
            document = documents[origin]
            paths = places_of(document, texts[0], self.is_exact)
            for shape, count in Counter(map(general, paths)).items():
                marks.add(f"0 {digest([origin, shape])}")
                marks |= {f"times {count} {digest([origin, shape])}"} if count > 1 else set()
            for number, text in enumerate(texts[1:], 1):
                beside = _places_beside(document, paths, text)
                marks |= {f"{number} {digest([origin, general(path)])}" for path in beside}
            if document.later_pages and (self.is_counted or not self.is_found):
                marks.add(f"{_MORE_PAGES} {digest([origin, document.later_pages])}")
        return frozenset(marks)


def places_of(document: Document, text: str, is_exact: bool) -> list[str]:
    """Where a page would show it."""
    wanted, index = gist(text), document.paths_by_gist
    found = [wanted] if is_exact else [whole for whole in index if wanted in whole]
    paths = (path for whole in found for path in index.get(whole, ()))
    return [path for path in paths if _is_shown(path)]


def _is_shown(path: str) -> bool:
    return ("@" not in path or path.endswith("@value")) and "/script" not in path


def _places_beside(document: Document, names: Sequence[str], text: str) -> list[str]:
    """In the rows that have the name; anywhere outside a list, if the name is too."""
    rows = {name[: name.rfind("*") + 1] for name in names}
    days = dates_in(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else []
    wanted = days[0][0] if days else text
    return [
        path
        for path, value in document.values.items()
        if _is_shown(path) and any(path.startswith(row) if row else "*" not in path for row in rows)
        if _has(str(value), wanted)
    ]


def _has(shown: str, wanted: str | date) -> bool:
    has_words = isinstance(wanted, str) and re.search(
        rf"(?<![\w.,]){re.escape(wanted)}(?![.,]?\w)", shown, re.IGNORECASE
    )
    return bool(has_words) or (len(shown) < 60 and is_same_value(shown, wanted))
