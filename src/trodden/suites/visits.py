"""The pages of a run that the grader of state opens again, as its network log shows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from urllib.parse import parse_qsl, urljoin, urlsplit

from trodden.core.network import Exchange
from trodden.core.rules import operation_of
from trodden.core.tasklet import RequestKind
from trodden.core.urls import origin
from trodden.runtime.kinds import is_of_kind
from trodden.suites.format import Suite
from trodden.suites.grading import is_taken_write, site_of
from trodden.suites.paths import paths_of
from trodden.suites.requests import request_of

_SEARCHES = 10  # of a run, the last that are made again


class Visits:
    """A GET that may be a write counts as one, and so is not made again."""

    def __init__(self, suite: Suite, traffic: Sequence[Exchange]) -> None:
        self._site = site = site_of(suite, traffic)
        self._own = [exchange for exchange in traffic if origin(exchange.url) == site]
        kinds = [kind for tasklet in suite.tasklets.values() for kind in tasklet.requests]
        self._writes, self._reads = list[int](), list[int]()  # places in `_own`
        for at, exchange in enumerate(self._own):
            is_get = exchange.method == "GET"
            if (is_get and _may_save(exchange, kinds)) or is_taken_write(suite, exchange, site):
                self._writes.append(at)
            elif is_get and exchange.status in (200, 304):
                self._reads.append(at)
        self._documents = [at for at in self._reads if self._own[at].document]

    @property
    def writes(self) -> list[Exchange]:
        return [self._own[at] for at in self._writes]

    def pages(self) -> list[str]:
        return paths_of(self._own[at].url for at in self._documents)

    def searches(self) -> list[str]:
        urls = [self._own[at].url for at in reversed(self._documents)]
        return paths_of(url for url in urls if "?" in url)[:_SEARCHES][::-1]

    def around_writes(self) -> dict[str, list[Exchange]]:
        """The page that each was made on, the form fetched for it, and the page that it led to."""
        pages: dict[str, list[Exchange]] = {}
        for write in self._writes:
            for path in paths_of(url for url in self._around(write) if origin(url) == self._site):
                pages.setdefault(path, []).append(self._own[write])
        return pages

    def saves(self) -> tuple[tuple[str, str], ...]:
        """The page before and the page after each write that has led to another."""
        pairs = [paths_of([*self._before(write), *self._after(write)]) for write in self._writes]
        return tuple(dict.fromkeys((pair[0], pair[1]) for pair in pairs if len(pair) == 2))

    def _around(self, write: int) -> Iterator[str]:
        yield from self._before(write)
        yield from [self._own[at].url for at in self._reads if at < write][-1:]
        yield from self._after(write)
        if location := self._own[write].location:
            yield urljoin(self._own[write].url, location)

    def _before(self, write: int) -> list[str]:
        return [self._own[at].url for at in self._documents if at < write][-1:]

    def _after(self, write: int) -> list[str]:
        return [self._own[at].url for at in self._documents if at > write][:1]


def _may_save(get: Exchange, kinds: Sequence[RequestKind]) -> bool:
    """It is like one by which a tasklet of the suite saves, or is a form that names an operation.

    A form is told from a link by a field that has been left empty.
    """
    request, query = request_of(get), parse_qsl(urlsplit(get.url).query, keep_blank_values=True)
    is_a_form = get.document and any(not value for _, value in query)
    return any(is_of_kind(request, kind) for kind in kinds) or bool(
        is_a_form and operation_of(request)
    )
