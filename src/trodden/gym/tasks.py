"""Which of a suite's tasks an environment offers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from trodden.core.errors import InputError
from trodden.suites.files import load_suite
from trodden.suites.format import Split, Suite, Task

HoldOut = Literal["templates", "tasks"]
_ONE_IN = 4


def changes_app(suite: Suite, task: Task) -> bool:
    return task.kind == "mutate" or bool(suite.note(task).setup)


def task_numbered(suite: Suite, number: int, sandbox: bool) -> Task:
    task = next((task for task in suite.tasks if task.task_id == number), None)
    if task is None:
        raise InputError(f"The suite has no task {number!r}.")
    if changes_app(suite, task) and not sandbox:
        raise InputError(
            f"Task {number} changes data, and is graded on what the server took: give sandbox=True."
        )
    return task


def offered(suite: Suite, numbers: Sequence[int], split: Split | None, sandbox: bool) -> list[Task]:
    """Those that are named, or else all that can be done."""
    in_split = suite.tasks_in(split)
    named = [task_numbered(suite, number, sandbox) for number in numbers]
    wanted = [task for task in named if task in in_split] if named else in_split
    if not wanted:
        raise InputError(f"The suite has no such task in the split {split}.")
    if not (tasks := [task for task in wanted if sandbox or not changes_app(suite, task)]):
        raise InputError(
            "The suite has no task that can be done outside a sandbox: give sandbox=True."
        )
    return tasks


def held_out(folder: str | Path, by: HoldOut, sandbox: bool) -> tuple[list[int], list[int]]:
    """The ids to train on and to test on: the suite's splits, or every fourth task of a template.

    Tasks that cannot be done are in neither, as the small policy has no choice that says so.
    """
    suite, seen = load_suite(folder), Counter[int]()
    training, testing = list[int](), list[int]()
    for task in offered(suite, (), None, sandbox):
        if task.is_impossible:
            continue
        seen[task.intent_template_id] += 1
        is_fourth = seen[task.intent_template_id] % _ONE_IN == 0
        is_held = suite.split(task) == "test" if by == "templates" else is_fourth
        (testing if is_held else training).append(task.task_id)
    if not (training and testing):
        raise InputError(f"The suite has too few {by} to hold some out: make more with synth.")
    return training, testing
