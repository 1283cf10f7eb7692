"""A suite as one HTML page: the gates' counts, each task with its screenshot, and what is
covered.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from html import escape
from importlib.resources import files
from string import Template

from trodden.core.urls import origin
from trodden.suites.files import RUNS, SCREENSHOT
from trodden.suites.format import Suite, Task
from trodden.synthesis.functions import covered_in
from trodden.synthesis.gates import GATES

REPORT = "report.html"


def summary_of(suite: Suite) -> str:
    kinds = Counter(task.kind for task in suite.tasks).most_common()
    listed = ", ".join(f"{count} {kind}" for kind, count in kinds)
    counted = f"{len(suite.tasks)} tasks ({listed}) from {classes_in(suite)} templates"
    return f"{counted if suite.tasks else 'No tasks'}; {sum(suite.discards.values())} discarded"


def classes_in(suite: Suite) -> int:
    return len({task.intent_template_id for task in suite.tasks})


def report_of(suite: Suite) -> str:
    covered, areas = covered_in(suite), defaultdict[str, list[tuple[str, ...]]](list)
    for function in sorted({*suite.seen, *covered} - {()}):
        areas[function[0]].append(function)
    rows = (
        (
            area,
            f"{len(covered & {*seen})} of {len(seen)}",
            "; ".join(" ".join(each[1:]) for each in seen if each not in covered),
        )
        for area, seen in areas.items()
    )
    return Template(files(__package__).joinpath(REPORT).read_text("utf-8")).substitute(
        url=escape(origin(suite.url)),
        summary=escape(
            f"{summary_of(suite)}. They cover {len(covered)} of the {len({*suite.seen, *covered})} "
            "functions seen."
        ),
        gates="".join(
            _row(gate, str(suite.discards.get(gate, 0)), why) for gate, why in GATES.items()
        ),
        tasks="".join(_card(suite, task) for task in suite.tasks),
        areas="".join(_row(*row) for row in rows),
    )


def _row(*cells: str) -> str:
    return "<tr>" + "".join(f"<td>{escape(cell[:400])}" for cell in cells)


def _card(suite: Suite, task: Task) -> str:
    note, picture = suite.note(task), f"{RUNS}/{task.task_id}/{SCREENSHOT}"
    about = [f"template {task.intent_template_id}", note.skill, note.difficulty, suite.split(task)]
    about += ["builds on an earlier task"] if note.setup else []
    about += ["graded by state alone"] if note.state and note.state.is_needed else []
    steps = "".join(f"<li>{escape(str(step))}" for step in note.steps)
    checks = "\n".join(each.model_dump_json(indent=1, exclude_none=True) for each in task.eval)
    return (
        f'<article><a href="{picture}"><img src="{picture}" alt="The last page of task '
        f'{task.task_id}" loading="lazy"></a><div>'
        f"<h3>{task.task_id}. {escape(task.intent)}</h3>"
        f'<p class="quiet">{escape(" · ".join(filter(None, about)))}</p>'
        f"<details><summary>Steps</summary><ol>{steps}</ol></details>"
        f"<details><summary>Grader</summary><pre>{escape(checks)}</pre></details></div></article>"
    )
