"""The graders of a suite's questions, against answers that a model has worked out from storage.

    python benchmarks/answers.py ask TESTBED OUT NAME TO APP...
    python benchmarks/answers.py report OUT NAME TO APP...

`ask` writes TO/APP/questions.json, and beside it the app's storage as each question finds it. A
model that sees nothing else writes TO/APP/answers.json: for each task's id a list of values, or
null where there is no answer. `report` grades each as a right run, and makes wrong runs from them.
"""

import asyncio
import json
import shutil
import sys
from collections import Counter
from pathlib import Path

from copies import apps_of, storage_of
from graders import open_bench

from trodden.suites.files import load_suite
from trodden.suites.format import AgentResponse
from trodden.suites.grading import said_fault


def questions_of(suite):
    return [task for task in suite.tasks if task.kind == "retrieve"]


async def ask(real, folder, name, to):
    async with open_bench(real, folder, name, None) as bench:
        suite, setups, rows = bench.suite, [], []
        for task in questions_of(suite):
            if (setup := suite.note(task).setup) not in setups:
                await bench.app.restore(setup)
                own = storage_of(folder, bench.app.settings.url)
                code = shutil.ignore_patterns("www", "html", "detectors")
                shutil.copytree(own, to / f"storage-{len(setups)}", ignore=code)
                setups.append(setup)
            storage = f"storage-{setups.index(setup)}"
            rows.append({"id": task.task_id, "question": task.intent, "storage": storage})
    (to / "questions.json").write_text(json.dumps(rows, indent=1, ensure_ascii=False))


def wrong_answers(right, others, is_ranking):
    """Of the kinds that agents give. None is the right one in other words."""
    own = {str(value).casefold() for value in right or ()}
    unlike = [other for other in others if other and {str(v).casefold() for v in other} != own]
    extra = [value for other in unlike for value in other if str(value).casefold() not in own]
    if unlike:
        yield "another task's", unlike[0]
    if right:
        yield "none", None
    if right and extra:
        yield "one too many", [*right, extra[0]]
    if len(own) > 1:
        yield "one too few", right[:-1]
    if len(own) > 1 and is_ranking and right != right[::-1]:
        yield "reversed", right[::-1]


def fault_of(suite, task, answer):
    status = "SUCCESS" if answer is not None else "NOT_FOUND_ERROR"
    response = AgentResponse(task_type="retrieve", status=status, retrieved_data=answer)
    return said_fault(suite, task, response)


def report(suite, answers, counts):
    tasks = questions_of(suite)
    for task in tasks:
        right, template = answers[str(task.task_id)], suite.template(task)
        fault = fault_of(suite, task, right)
        counts["right", not fault] += 1
        if fault:
            print(f"Refused: task {task.task_id}, {task.intent} {fault}")
        others = [
            answers[str(other.task_id)] for other in tasks if suite.template(other) == template
        ]
        for kind, wrong in wrong_answers(right, others, template.skill == "ranking"):
            counts["wrong", passed := not fault_of(suite, task, wrong)] += 1
            if passed:
                print(f"Passed: task {task.task_id}, {task.intent} {kind}: {wrong}")


def main(verb, *arguments):
    if verb == "ask":
        testbed, out, name, to, *names = arguments
        _, apps = apps_of(testbed)
        for app in names:
            asyncio.run(ask(apps[app], Path(out, app), name, Path(to, app)))
        return
    (out, name, to, *names), counts = arguments, Counter()
    for app in names:
        answers = json.loads(Path(to, app, "answers.json").read_text())
        report(load_suite(Path(out, app, name)), answers, counts)
    both = counts["right", True]
    print(f"{counts.total()} answers; precision {both}/{both + counts['wrong', True]};", end=" ")
    print(f"recall {both}/{both + counts['right', False]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
