"""Grades a run by the data that it has left in the app, whichever way it took.

The tasklet's check says whether the change is there. Whether that is all is found by comparing the
pages around the run's writes with the same pages after the reference has run.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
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
from trodden.suites.pages import PageState, difference
from trodden.suites.paths import paths_of
from trodden.suites.residue import Residue, sent_in

MAX_PAGES = 60  # that are compared for one run
_SEARCHES = 10  # of a run, the last that are made again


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
    reference = note.reference
    tasklet = suite.tasklets[reference.tasklet]
    why_missing = partial(
        app.why_missing, tasklet, reference.values, note.state, reference.saves_late
    )
    if note.changes and (cause := await why_missing()):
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
    await app.restore((*note.setup, reference) if note.changes else note.setup)
    wanted = await app.read(found)
    if any(found[path].filters != wanted[path].filters for path in wanted):
        await app.read(_searches_in(suite, traffic))  # an app may remember the last of them
        if note.changes:
            await why_missing()
        wanted = await app.read(found)
    return await fault_in_pages(app, found, wanted, suite.logs, writes_in(suite, traffic))


def _searches_in(suite: Suite, traffic: Sequence[Exchange]) -> list[str]:
    site = site_of(suite, traffic)
    pages = [
        exchange.url
        for exchange in traffic
        if exchange.method == "GET" and exchange.document and "?" in exchange.url
        if origin(exchange.url) == site and not is_taken_write(suite, exchange, site)
    ]
    return paths_of(reversed(pages))[:_SEARCHES][::-1]


async def fault_in_pages(
    app: App,
    found: Mapping[str, PageState],
    now: Mapping[str, PageState],
    logs: Sequence[str],
    writes: Sequence[Exchange] = (),
) -> str:
    """Against the app as it is `now`. A line that differs from load to load does not count.

    Nor does a page whose lists are under other filters.
    """
    for path, wanted in now.items():
        if found[path].filters != wanted.filters:
            continue
        one, other = found[path].without(logs), wanted.without(logs)
        residue = Residue(found[path], wanted, sent_in(writes))
        if not (lines := residue.without([*(one - other)], [*(other - one)])):
            continue
        again = (await app.read([path])).get(path, wanted)
        unsteady = difference(again, wanted, logs)
        lines = [line for line in lines if line not in unsteady]
        extra = [line for line in lines if found[path].lines[line] > wanted.lines[line]]
        if lacking := [line for line in lines if line not in extra]:
            instead = f', and has "{extra[0].text[:150]}"' if extra else ""
            return f'The page {path} lacks "{lacking[0].text[:150]}"{instead}.'
        if len(extra) > len(unsteady) / 2:
            return f'The page {path} has "{extra[0].text[:150]}", which was not asked for.'
    return ""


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
        if exchange.method == "GET" and exchange.status in (200, 304) and at not in writes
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
