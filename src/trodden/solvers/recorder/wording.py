"""Completes a recording's sentence, so that all that it leaves out is a parameter too."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core.actions import Action
from trodden.core.page import Element
from trodden.core.trace import Step
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.generalising import (
    is_menu_row,
    name_of,
    record_keys,
    unnamed_record,
    value_tokens,
)
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.sentence import Sentence

_LONGEST_VALUE = 500


def completed(task: str, steps: Sequence[Step], asks: bool) -> str:
    """The rows that only lead to a record which the sentence names stay as they are."""
    task = task.rstrip(". ") or _task_of(steps, asks)
    acts = [(step, locate(step.before, step.action.target)) for step in steps if step.action.target]
    named = [bool(record_keys(Sentence(task), step.before, control)) for step, control in acts]
    for place, (step, control) in enumerate(acts):
        row = unnamed_record(step.before, control)
        if row and not any(named[place:]) and not is_menu_row(step.before, row):
            if not record_keys(Sentence(task), step.before, control):  # it may have been added
                task = _with(task, f" for {_quoted(name_of(row))}")
        if _is_a_value(step.action) and not value_tokens(Sentence(task), control, step.action):
            task = _with(task, _phrase(control, step.action))
    return task


def _task_of(steps: Sequence[Step], asks: bool) -> str:
    if not any(step.sent for step in steps):
        return "Look up the value" if asks else "Open the page"
    last = steps[-1].action
    if last.kind == "drag":
        return "Move the card"
    return last.target.name if last.kind == "click" and last.target and last.target.name else "Save"


def _with(task: str, addition: str) -> str:
    return f"{task[:-1]}{addition}?" if task.endswith("?") else task + addition


def _is_a_value(action: Action) -> bool:
    is_one_line = "\n" not in action.value and 0 < len(action.value.strip()) < _LONGEST_VALUE
    return is_one_line and (action.kind == "upload" or (action.sets and action.kind != "check"))


def _phrase(control: Element, action: Action) -> str:
    is_bare = as_number(action.value) and not control.takes_a_secret
    value = action.value if is_bare else _quoted(action.value)
    return f", with {action.anchor or control.caption} {value}"


def _quoted(value: str) -> str:
    return f"“{value}”" if '"' in value else f'"{value}"'
