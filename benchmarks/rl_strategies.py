"""The four strategies, the default search, and the progress reward with each term removed, on a testbed's new tasks.

python benchmarks/rl_strategies.py ROWS.jsonl [TESTBED APP/FAMILY...]

Adds a row for each run to the file, and prints the table of all its rows. The budget is of steps tried in the browser, so
that the machine's load does not count; the default search fails where it takes more. Trials change nothing, so on one task
a step that one strategy has tried is remembered for the others, and still counts against each. Commits are always real.
"""

import asyncio
import json
import os
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from testbed import load

from trodden.api.calls import settings_for
from trodden.browser.tab import Tab
from trodden.gym.training.records import rate_of
from trodden.memory.store import Store
from trodden.reward.progress import ProgressWeights
from trodden.scheduler.run import Run
from trodden.solvers.learning.solver import STRATEGIES, Method
from trodden.solvers.learning.world import World

BUDGET, SEED, TIMEOUT = 80, int(os.environ.get("SEED", 0)), 600
METHODS = {"search": None} | {name: Method(make, steps=BUDGET, seed=SEED) for name, make in STRATEGIES.items()}
METHODS |= {
    f"hierarchical, no {term}": METHODS["hierarchical"]._replace(weights=ProgressWeights(**{term: 0}))
    for term in ("far", "backward", "steps", "task_sim", "par_sim")
}


def attempt(app, task, method, remembered):
    """The outcome, and the steps that were tried."""
    tried, in_world, in_tab = [], World.act, Tab._act

    async def world_act(world, node, choice):
        tried.append(key := (world.root.page.url, *node.keys, choice.key))
        if key not in remembered:
            remembered[key] = await in_world(world, node, choice)
        return remembered[key]

    async def tab_act(tab, action, *rest, **named):
        tried.append(action)
        return await in_tab(tab, action, *rest, **named)

    settings = settings_for(app.url, {"yes": True, "storage_state": app.auth, "timeout": TIMEOUT})
    with TemporaryDirectory() as home, patch.object(*(World, "act", world_act) if method else (Tab, "_act", tab_act)):
        return asyncio.run(Run(Store(home), settings).task(task.query, "search", None, method)), len(tried)


def measure(bed, app, task):
    remembered = {}
    for name, method in METHODS.items():
        before = app.facts()
        outcome, steps = attempt(app, task, method, remembered)
        verdict = bed.judge(task, before, after := app.facts(), outcome.final_url or "", outcome.answer or [])
        done, in_budget = outcome.status == "done", bool(method) or steps <= BUDGET
        yield {
            "task": f"{app.name}/{task.family}", "method": name, "seed": SEED, "passed": done and verdict.achieved and in_budget,
            "false_done": done and not verdict.achieved, "damaged": bool(verdict.damage), "steps": steps,
            "message": outcome.message,
        }  # fmt: skip
        if after != before:
            app.reset()


def table(rows):
    methods = defaultdict(list)
    for row in rows:
        methods[row["method"]].append(row)
    print("| Method | Passed | Rate | False `done` | Damaged | Median steps of a pass |\n|---|---|---|---|---|---|")
    for name, own in methods.items():
        (rate, error), steps = rate_of([row["passed"] for row in own]), [row["steps"] for row in own if row["passed"]]
        wrong = " | ".join(str(sum(row[key] for row in own)) for key in ("false_done", "damaged"))
        print(f"| {name} | {len(steps)} of {len(own)} | {rate:.0%} ± {error:.0%} | {wrong} | {median(steps) if steps else ''} |")


def main(path, folder=None, *names):
    bed, apps = load(folder) if folder else (None, {})
    for name in names:
        app, family = apps[name.partition("/")[0]], name.partition("/")[2]
        with bed.chromium() as browser:
            app.up(browser)
        try:
            rows = list(
                measure(bed, app, next(each for each in app.tasks if each.family == family and each.kind != "impossible"))
            )
        finally:
            app.down()
        with Path(path).open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    table(map(json.loads, Path(path).read_text().splitlines()))


if __name__ == "__main__":
    main(*sys.argv[1:])
