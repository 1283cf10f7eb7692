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
from trodden.suites.files import load_run
from trodden.suites.format import AgentResponse, AnswerCheck, Form, Grade, Grades, Suite, Task
from trodden.suites.requests import (
    also_changed,
    fault_in,
    is_aimed_at,
    is_attempt,
    request_of,
    was_accepted,
)


def grade(suite: Suite, task: Task, response: AgentResponse, traffic: Sequence[Exchange]) -> Grade:
    reason = next(_faults(suite, task, response, traffic), "")
    return Grade(task_id=task.task_id, passed=not reason, reason=reason)


def grade_folder(suite: Suite, task: Task, runs: Path) -> Grade:
    """A run that is missing or broken fails, with the cause."""
    try:
        return grade(suite, task, *load_run(runs / str(task.task_id)))
    except InputError as error:
        return Grade(task_id=task.task_id, passed=False, reason=str(error))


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


def _faults(
    suite: Suite, task: Task, response: AgentResponse, traffic: Sequence[Exchange]
) -> Iterator[str]:
    yield from _answer_faults(task.answer, response)
    if not (traffic := [each for each in traffic if origin(each.url)]):
        yield "The network log is empty."
        return
    site = origin(suite.url)
    # another copy of the app
    site = site if any(origin(each.url) == site for each in traffic) else origin(traffic[0].url)
    if task.kind == "navigate":
        yield from _place_faults(task, traffic, site)
    unexplained = {at for at, each in enumerate(traffic) if _is_taken_write(suite, each, site)}
    note = suite.note(task)
    for number, check in enumerate(task.requests if task.kind != "navigate" else ()):
        label = f"{check.expected.http_method} {check.expected.url}"
        aimed = [at for at, each in enumerate(traffic) if is_aimed_at(check, each, site)]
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
    if response.status.upper() != expected.status.upper():
        yield f"The agent reported {response.status}, not {expected.status}."
    if response.task_type != expected.task_type:
        yield (
            f"The agent took it for a {response.task_type} task, "
            f"and it is a {expected.task_type} task."
        )
    if expected.task_type != "retrieve":
        return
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


def _place_faults(task: Task, traffic: Sequence[Exchange], site: str) -> Iterator[str]:
    last = next(
        (each for each in reversed(traffic) if each.document and each.method == "GET"), None
    )
    for check in task.requests:
        if last is None or not is_aimed_at(check, last, site):
            yield (
                f"The last page is {urlsplit(last.url).path if last else 'missing'}, "
                f"not {check.expected.url}."
            )
        elif fault := fault_in(check, last.but(status=200) if last.status == 304 else last):
            yield f"The last page is wrong: {fault}."


def _is_taken_write(suite: Suite, exchange: Exchange, site: str) -> bool:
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
    return [each for each in traffic if _is_taken_write(suite, each, origin(suite.url))]
