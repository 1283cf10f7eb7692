"""A suite's runs as JSON Lines: a row for each step, with its observation, action and reward."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from trodden.suites.format import Suite, Task
from trodden.suites.grading import grade_folder
from trodden.suites.steps import load_steps


def rows_of(suite: Suite, task: Task, runs: Path) -> Iterator[str]:
    """Every key has one type in all rows, as Arrow needs. Only the last step has a reward."""
    steps, note = load_steps(runs / str(task.task_id)), suite.note(task)
    if not steps:
        return
    passed = grade_folder(suite, task, runs).passed
    about = {
        "task_id": task.task_id,
        "template_id": task.intent_template_id,
        "split": suite.split(task),
        "skill": note.skill or "",
        "difficulty": note.difficulty or "",
        "intent": task.intent,
    }
    for number, step in enumerate(steps):
        done = number == len(steps) - 1
        result = {"reward": float(done and passed), "done": done}
        yield json.dumps(about | {"step": number} | step.model_dump() | result, ensure_ascii=False)
