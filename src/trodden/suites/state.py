"""Grades a run by the data that it has left in the app, whichever way it took.

The tasklet's check says whether the change is there. Whether that is all is found by comparing the
pages around the run's writes with the same pages after the reference has run.
"""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core.network import Exchange
from trodden.suites.app import App
from trodden.suites.files import Run
from trodden.suites.format import Grade, Note, Suite, Task
from trodden.suites.grading import (
    grade,
    place_fault,
    said_fault,
    site_of,
    traffic_fault,
    verdict,
)
from trodden.suites.page_comparison import PageComparison
from trodden.suites.visits import Visits

MAX_PAGES = 60  # that are compared for one run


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
    visits = Visits(suite, traffic)
    if note.changes and (cause := await _why_missing(app, suite, note, visits.saves())):
        return f"The change is missing or wrong: {cause}."
    is_like_reference = len(visits.writes) <= note.state.writes
    if is_like_reference and not traffic_fault(suite, task, traffic):
        return ""
    if not app.is_disposable:
        return traffic_fault(suite, task, traffic)
    around = visits.around_writes()
    # A socket's messages are in no log, so for such a task every page counts.
    own = visits.pages() if note.state.is_needed else [*around]
    paths = list(dict.fromkeys([*note.state.pages, *own]))
    if len(paths) > MAX_PAGES:
        return f"It wrote on more than {MAX_PAGES} pages, which are too many to compare."
    found = await app.read(paths)
    await app.restore((*note.setup, note.reference) if note.changes else note.setup)
    comparison = await PageComparison.of(app, found, app.landed, suite.logs)
    if comparison.has_other_filters:
        await app.read(visits.searches())  # an app may remember the last of them
        if note.changes:
            await _why_missing(app, suite, note, ())
        comparison = await PageComparison.of(app, found, app.landed, suite.logs)
    return await comparison.fault(around)


async def _why_missing(
    app: App, suite: Suite, note: Note, saves: tuple[tuple[str, str], ...]
) -> str:
    """A check may open the page that a save led to, and a new record's has another address now."""
    assert note.state and note.reference
    call, tasklet = note.reference, suite.tasklets[note.reference.tasklet]
    cause = await app.why_missing(tasklet, call.values, note.state, call.saves_late)
    if cause and "open_result" in tasklet.code and saves not in ((), note.state.saves):
        return await app.why_missing(tasklet, call.values, note.state.but(saves=saves))
    return cause
