"""Grades a run from its answer and its traffic alone."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from trodden.core.errors import InputError
from trodden.core.network import Exchange
from trodden.core.rules import rule_naming
from trodden.core.site import Site
from trodden.core.urls import origin
from trodden.runtime.refusals import json_error
from trodden.solvers.search.checks.policy import SearchPolicy, is_noise
from trodden.solvers.search.checks.requests import fits
from trodden.suites.comparing import is_pattern, same_answer, text_of
from trodden.suites.files import load_run, load_verdict
from trodden.suites.format import (
    REFUSALS,
    AgentResponse,
    AnswerCheck,
    Form,
    Grade,
    Grades,
    Suite,
    Task,
)
from trodden.suites.requests import (
    also_changed,
    fault_in,
    is_aimed_at,
    is_attempt,
    request_of,
    was_accepted,
)


def grade(suite: Suite, task: Task, response: AgentResponse, traffic: Sequence[Exchange]) -> Grade:
    return verdict(task, said_fault(suite, task, response) or traffic_fault(suite, task, traffic))


def verdict(task: Task, fault: str) -> Grade:
    return Grade(task_id=task.task_id, passed=not fault, reason=fault)


def grade_folder(suite: Suite, task: Task, runs: Path) -> Grade:
    """A run that is missing or broken fails, with the cause.

    Where the app's state was read after the run, that verdict stands.
    """
    folder = runs / str(task.task_id)
    try:
        return load_verdict(folder) or grade(suite, task, *load_run(folder))
    except InputError as error:
        return verdict(task, str(error))


def summed(rows: Sequence[Grade]) -> Grades:
    passed, count = sum(row.passed for row in rows), len(rows)
    rate = passed / count if count else 0.0
    error = math.sqrt(rate * (1 - rate) / (count - 1)) if count > 1 else 0.0
    return Grades(
        passed=passed,
        of=count,
        rate=round(rate, 4),
        standard_error=round(error, 4),
        rows=tuple(rows),
    )


def said_fault(suite: Suite, task: Task, response: AgentResponse) -> str:
    """What is wrong with the agent's own account of the run."""
    expected, status, note = task.answer.expected, response.status.upper(), suite.note(task)
    if task.is_impossible and note.reference and status in REFUSALS:
        return ""  # which of them fits best is a matter of opinion
    if status != expected.status.upper():
        details = f" It said: {response.error_details[:500]}" if response.error_details else ""
        return f"The agent reported {response.status}, not {expected.status}.{details}"
    needs_nothing = task.kind == "mutate" and note.state and not note.state.changes
    if response.task_type != expected.task_type and not needs_nothing:
        return (
            f"The agent took it for a {response.task_type} task, "
            f"and it is a {expected.task_type} task."
        )
    return next(_answer_faults(task.answer, response), "") if task.kind == "retrieve" else ""


def traffic_fault(suite: Suite, task: Task, traffic: Sequence[Exchange]) -> str:
    state = suite.note(task).state
    if state and state.is_needed:
        return "No network log can show that this task was done: run it with `trodden eval`."
    if ungraded := [name for check in task.requests for name in check.ungraded]:
        return f"Its grader has {ungraded[0]}, which only webarena-verified can grade."
    if not (traffic := [exchange for exchange in traffic if origin(exchange.url)]):
        return "The network log is empty."
    site = site_of(suite, traffic)
    return place_fault(task, traffic, site) or next(_write_faults(suite, task, traffic, site), "")


def site_of(suite: Suite, traffic: Sequence[Exchange]) -> str:
    """A run may have been on another copy of the app."""
    origins = [found for exchange in traffic if (found := origin(exchange.url))]
    return origins[0] if origins and origin(suite.url) not in origins else origin(suite.url)


def _write_faults(
    suite: Suite, task: Task, traffic: Sequence[Exchange], site: str
) -> Iterator[str]:
    unexplained = {at for at, each in enumerate(traffic) if is_taken_write(suite, each, site)}
    note = suite.note(task)
    for number, check in enumerate(task.requests if task.kind != "navigate" else ()):
        label = f"{check.expected.http_method} {check.expected.urls[0]}"
        aimed = [at for at, each in enumerate(traffic) if is_aimed_at(check, each, site)]
        if check.should_not_exist:
            yield from (f"It sent {label}, which it should not have." for _ in aimed)
            continue
        taken = [at for at in aimed if was_accepted(check, traffic[at])]
        right = [at for at in taken if not fault_in(check, traffic[at])]
        if not right:
            yield (
                f"{label}: {fault_in(check, traffic[(taken or aimed)[-1]])}."
                if aimed
                else f"There is no request {label}."
            )
            return
        form = (*note.forms[number:], Form())[0]
        if name := also_changed(form, traffic[right[-1]]):
            yield f"{label} also changed {name}, which the task does not ask for."
        attempts = [at for at in aimed if is_attempt(check, form, traffic[at])]
        returned = [
            at
            for at in attempts
            if traffic[at].status == 200 and check.expected.response_status >= 300
        ]
        earlier = [at for at in attempts if at < right[-1] and note.overwrites]
        replaced = [at for at in earlier if not also_changed(form, traffic[at], excused=form.asked)]
        unexplained -= {*returned, *replaced, right[-1]}
    for at in sorted(unexplained):
        if not any(fits(request_of(traffic[at]), pattern, site) for pattern in note.companions):
            yield (
                "It made a write that the task does not ask for: "
                f"{traffic[at].method} {urlsplit(traffic[at].url).path}."
            )


def _answer_faults(check: AnswerCheck, response: AgentResponse) -> Iterator[str]:
    expected, given = check.expected, response.retrieved_data or []
    if any(isinstance(each, list | dict) for each in given):
        yield "The answer is nested: it must be a list of plain values."
    if any(is_pattern(text_of(each)) for each in given):
        yield "The answer is shaped as a pattern: it must be the value itself."
    left, schema = [*map(text_of, given)], check.results_schema.get("items", {})
    for wanted in expected.retrieved_data or ():
        found = [
            each
            for each in (left[:1] if check.ordered else left)
            if same_answer(wanted, each, schema)
        ]
        if not found:
            yield f"The answer {text_of(given)[:200]} lacks {text_of(wanted)}."
            return
        left.remove(found[0])
    if left:
        yield f"The answer has {left[0][:200]!r}, which was not asked for."


def place_fault(task: Task, traffic: Sequence[Exchange], site: str) -> str:
    """Of a task that is to end on a page."""
    last = next(
        (each for each in reversed(traffic) if each.document and each.method == "GET"), None
    )
    for check in task.requests if task.kind == "navigate" else ():
        if last is None or not is_aimed_at(check, last, site):
            return (
                f"The last page is {urlsplit(last.url).path if last else 'missing'}, "
                f"not {check.expected.urls[0]}."
            )
        if fault := fault_in(check, last.but(status=200) if last.status == 304 else last):
            return f"The last page is wrong: {fault}."
    return ""


def is_taken_write(suite: Suite, exchange: Exchange, site: str) -> bool:
    """Whether the site may have changed by it.

    A link that only opens a page, as "Delete?" does, changed nothing.
    """
    if (
        urlsplit(exchange.url).hostname != urlsplit(site).hostname
        or not 0 < exchange.status < 400
        or json_error(exchange.reply)
    ):
        return False
    if rule_naming(suite.writes, request_of(exchange)):
        return True
    request = request_of(exchange)
    opens_page = exchange.method == "GET" and exchange.document and exchange.status < 300
    return (
        SearchPolicy(Site(reads=suite.reads)).is_write(request)
        and not is_noise(request)
        and not opens_page
    )


def writes_in(suite: Suite, traffic: Sequence[Exchange]) -> list[Exchange]:
    site = site_of(suite, traffic)
    return [each for each in traffic if is_taken_write(suite, each, site)]
