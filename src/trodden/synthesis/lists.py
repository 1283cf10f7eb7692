"""More of a site's records, for a tasklet that goes straight to its own and so sees no other."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import parse_qsl, urlencode, urlsplit

from trodden.core.page import Snapshot
from trodden.suites.app import Recording
from trodden.suites.paths import path_of, paths_of
from trodden.tasklet.names import spelling

_KEPT, _FOR_A_VALUE = 200, 2  # pages


class SeenLists:
    """The pages with records that any template's runs have come by."""

    def __init__(self) -> None:
        self._pages: dict[str, Snapshot] = {}

    def add(self, pages: Iterable[Snapshot]) -> None:
        for page in pages:
            if len(page.records) > 1 and len(self._pages) < _KEPT:
                self._pages.setdefault(path_of(page.url), page)

    def naming(self, texts: Iterable[str]) -> list[Snapshot]:
        """For each text, the longest lists that have it."""
        longest = sorted(self._pages.values(), key=lambda page: -len(page.records))
        return [
            page
            for text in texts
            for page in [page for page in longest if text in page.text][:_FOR_A_VALUE]
        ]


def searches_left_empty(recording: Recording) -> list[str]:
    """The run's pages whose address has one of its values, with that taken out."""
    texts = [spelling(text) for text in recording.values.values() if not text.isdecimal()]
    urls = []
    for page in recording.pages:
        parts = urlsplit(page.url)
        query = parse_qsl(parts.query)
        rest = [
            (name, value)
            for name, value in query
            if not any(text and text in spelling(value) for text in texts)
        ]
        if rest != query:
            urls.append(parts._replace(query=urlencode(rest)).geturl())
    return paths_of(urls)
