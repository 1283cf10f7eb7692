"""The tests that a task's graders must pass before it is kept."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from trodden.suites.files import Run
from trodden.suites.format import Note, Suite, Task
from trodden.suites.grading import grade
from trodden.synthesis.misses import Reference, near_misses, twin

GATES = {
    "run": "The tasklet failed with these values, or was not proved to have worked",
    "answer": "The answer is empty, too long, or no list of plain values",
    "duplicate": "The suite has this task, or its template has enough with this outcome",
    "sense": "No sentence could be made that also holds for another record",
    "own trace": "The grader refuses its own run",
    "replay": "A second run fails, or leaves another answer or other pages",
    "other tasks": "It passes another task's run, or that task passes this run",
    "twin": "It refuses the same run with new tokens and ids",
    "nothing": "It passes a run that does nothing",
    "visit": "It passes a run that only visits the page",
    "wrong value": "It passes a wrong value",
    "wrong record": "It passes a wrong record",
    "rejected": "It passes a submit that was rejected",
    "extra write": "It passes a run with an extra write",
}


class DiscardedError(Exception):
    def __init__(self, gate: str, reason: str = "") -> None:
        self.gate, self.reason = gate, reason


def failed_gates(
    suite: Suite,
    runs: Mapping[int, Run],
    task: Task,
    note: Note,
    reference: Reference,
    replay: Run | None,
) -> Iterator[str]:
    """Of the grader of answer and traffic. `runs` are the reference runs of tasks that differ."""
    suite = suite.but(notes=suite.notes | {task.task_id: note})

    def passes(run: Run, graded: Task = task) -> bool:
        return grade(suite, graded, *run).passed

    if not passes(reference.run):
        yield "own trace"
    if replay and not passes(replay):
        yield "replay"
    others = [other for other in suite.tasks if other.task_id in runs]
    if any(passes(runs[other.task_id]) or passes(reference.run, other) for other in others):
        yield "other tasks"
    if not passes(twin(reference)):
        yield "twin"
    yield from dict.fromkeys(gate for gate, run in near_misses(reference) if passes(run))
