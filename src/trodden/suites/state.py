"""Grades a run by the data that it has left in the app, whichever way it took.

The tasklet's check says whether the change is there. Whether that is all is found by comparing the
pages around the run's writes with the same pages after the reference has run.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from urllib.parse import urljoin

from trodden.core.network import Exchange
from trodden.core.urls import origin
from trodden.suites.app import App
from trodden.suites.files import Run
from trodden.suites.format import Grade, Note, Suite, Task
from trodden.suites.grading import (
    grade,
    is_taken_write,
    place_fault,
    said_fault,
    site_of,
    traffic_fault,
    verdict,
    writes_in,
)
from trodden.suites.page_comparison import PageComparison
from trodden.suites.paths import paths_of

MAX_PAGES = 60  # that are compared for one run
_SEARCHES = 10  # of a run, the last that are made again
_LOADED = (200, 304)


async def grade_by_state(app: App, suite: Suite, task: Task, run: Run) -> Grade:
    """The app must be as the run has left it, and nobody else may be using it.

    It may be reset. A task that has no tasklet is graded by its traffic.
    """
    if suite.note(task).state is None:
        return grade(suite, task, *run)
    fault = said_fault(suite, task, run.response)
    fault = fault or place_fault(task, run.traffic, site_of(suite, run.traffic))
    return verdict(task, fault or await state_fault(app, suite, task, run.traffic))


async def state_fault(app: App, suite: Suite, task: Task, traffic: Sequence[Exchange]) -> str:
    note = suite.note(task)
    assert note.state and note.reference
    app.spoil()
    if note.changes and (cause := await _why_missing(app, suite, note, traffic)):
        return f"The change is missing or wrong: {cause}."
    is_like_reference = len(writes_in(suite, traffic)) <= note.state.writes
    if is_like_reference and not traffic_fault(suite, task, traffic):
        return ""
    if not app.is_disposable:
        return traffic_fault(suite, task, traffic)
    paths = list(dict.fromkeys([*note.state.pages, *pages_around_writes(suite, note, traffic)]))
    if len(paths) > MAX_PAGES:
        return f"It wrote on more than {MAX_PAGES} pages, which are too many to compare."
    found = await app.read(paths)
    await app.restore((*note.setup, note.reference) if note.changes else note.setup)
    comparison = await PageComparison.of(app, found, app.landed)
    if comparison.has_other_filters:
        await app.read(_searches_in(suite, traffic))  # an app may remember the last of them
        if note.changes:
            await _why_missing(app, suite, note, ())
        comparison = await PageComparison.of(app, found, app.landed)
    return await comparison.fault(suite.logs, writes_in(suite, traffic))


async def _why_missing(app: App, suite: Suite, note: Note, traffic: Sequence[Exchange]) -> str:
    """A check may open the page that a save led to, and a new record's has another address now."""
    assert note.state and note.reference
    call, tasklet = note.reference, suite.tasklets[note.reference.tasklet]
    cause = await app.why_missing(tasklet, call.values, note.state, call.saves_late)
    saves = _saves_in(suite, traffic) if "open_result" in tasklet.code else ()
    if cause and saves not in ((), note.state.saves):
        return await app.why_missing(tasklet, call.values, note.state.but(saves=saves))
    return cause


def _saves_in(suite: Suite, traffic: Sequence[Exchange]) -> tuple[tuple[str, str], ...]:
    """The page before and the page after each write that has led to another."""
    site, saves, began, has_written = site_of(suite, traffic), [], "", False
    for exchange in traffic:
        if is_taken_write(suite, exchange, site):
            has_written = True
        elif exchange.document and exchange.method == "GET" and exchange.status in _LOADED:
            ended = next(iter(paths_of([exchange.url])), began)
            if has_written and began not in ("", ended):
                saves.append((began, ended))
            began, has_written = ended, False
    return tuple(saves)


def _searches_in(suite: Suite, traffic: Sequence[Exchange]) -> list[str]:
    site = site_of(suite, traffic)
    pages = [
        exchange.url
        for exchange in traffic
        if exchange.method == "GET" and exchange.document and "?" in exchange.url
        if origin(exchange.url) == site and not is_taken_write(suite, exchange, site)
    ]
    return paths_of(reversed(pages))[:_SEARCHES][::-1]


def pages_around_writes(suite: Suite, note: Note, traffic: Sequence[Exchange]) -> list[str]:
    """For each write: the page that it was made on, the form that was fetched for it, and the page
    that it led to. A socket's messages are in no log, so for such a task every page counts.
    """
    site = site_of(suite, traffic)
    own = [exchange for exchange in traffic if origin(exchange.url) == site]
    writes = [at for at, exchange in enumerate(own) if is_taken_write(suite, exchange, site)]
    reads = [
        at
        for at, exchange in enumerate(own)
        if exchange.method == "GET" and exchange.status in _LOADED and at not in writes
    ]
    documents = [at for at in reads if own[at].document]
    if note.state and note.state.is_needed:
        return paths_of(own[at].url for at in documents)
    urls: list[str] = []
    for write in writes:
        urls += [own[at].url for at in _around(write, documents, reads)]
        urls += [urljoin(own[write].url, own[write].location)] if own[write].location else []
    return paths_of(url for url in urls if origin(url) == site)


def _around(write: int, documents: Sequence[int], reads: Sequence[int]) -> Iterator[int]:
    yield from [at for at in documents if at < write][-1:]
    yield from [at for at in reads if at < write][-1:]
    yield from [at for at in documents if at > write][:1]
