"""The tests that a grader must pass before its task is kept."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from trodden.suites.files import Run
from trodden.suites.format import Note, Suite, Task
from trodden.suites.grading import grade
from trodden.synthesis.misses import Reference, near_misses, twin

GATES = {
    "run": "The idea could not be carried out, or was not proved to have worked",
    "duplicate": "Its class had enough tasks",
    "own trace": "The grader refuses its own run",
    "replay": "A replay in a new context fails, or the grader refuses it",
    "other tasks": "It passes another task's run, or that task passes this run",
    "twin": "It refuses the same run with new tokens and ids, also after repair",
    "nothing": "It passes a run that does nothing",
    "visit": "It passes a run that only visits the page",
    "wrong value": "It passes a wrong value",
    "wrong record": "It passes a wrong record",
    "rejected": "It passes a submit that was rejected",
    "extra write": "It passes a run with an extra write",
    "screenshot": "The model does not see the intent met on the last page",
}


def failed_gates(
    suite: Suite, runs: Mapping[int, Run], task: Task, note: Note, reference: Reference, replay: Run
) -> Iterator[str]:
    """`runs` are the reference runs of the suite's tasks."""
    suite = suite.but(notes=suite.notes | {task.task_id: note})

    def passes(run: Run, graded: Task = task) -> bool:
        return grade(suite, graded, *run).passed

    if not passes(reference.run):
        yield "own trace"
    if not passes(replay):
        yield "replay"
    if any(passes(runs[each.task_id]) or passes(reference.run, each) for each in suite.tasks):
        yield "other tasks"
    if not passes(twin(reference)):
        yield "twin"
    yield from dict.fromkeys(gate for gate, run in near_misses(reference) if passes(run))
