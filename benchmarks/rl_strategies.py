"""The four strategies, the default search, and the progress reward with each term removed, on a
testbed's new tasks.

python benchmarks/rl_strategies.py ROWS.jsonl [TESTBED APP/FAMILY...]

Adds a row for each run to the file, and prints the table of all its rows. The budget is of steps
tried in the browser, so that the machine's load does not count; the default search fails where it
takes more. Trials change nothing, so on one task a step that one strategy has tried is remembered
for the others, and still counts against each. So is the verdict on a run that two of them choose.
"""

import asyncio
import json
import os
import sys
from collections import defaultdict
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from testbed import load

from trodden.api.calls import settings_for
from trodden.browser.contexts import Guarded
from trodden.gym.training.records import rate_of
from trodden.scheduler.run import Run
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.learning.solver import STRATEGIES, LearningSolver, Method
from trodden.solvers.search.learning.world import World
from trodden.solvers.search.reward.progress import ProgressWeights
from trodden.store.database import Store

BUDGET, SEED, TIMEOUT = 60, int(os.environ.get("SEED", 0)), 600
METHODS = {"search": None} | {
    name: Method(make, steps=BUDGET, seed=SEED) for name, make in STRATEGIES.items()
}
METHODS |= {
    f"hierarchical, no {term}": METHODS["hierarchical"]._replace(
        weights=ProgressWeights(**{term: 0})
    )
    for term in ("far", "backward", "steps", "task_sim", "par_sim")
}


class Judged(Exception):
    """This very run has been carried out and judged already."""


class Bench:
    """The runs of one task."""

    def __init__(self, bed, app, task, chromium):
        self.bed, self.app, self.task = bed, app, task
        self.settings = replace(
            settings_for(app.url, {"yes": True, "storage_state": app.auth, "timeout": TIMEOUT}),
            warm=chromium,
        )
        self.steps, self.verdicts = {}, {}

    async def row(self, method):
        tried, chosen, in_world, in_tab, best = [], [], World.act, Tab._act, LearningSolver._best

        async def world_act(world, node, choice):
            tried.append(key := (world.root.page.url, *node.keys, choice.key))
            if key not in self.steps:
                self.steps[key] = await in_world(world, node, choice)
            return self.steps[key]

        async def tab_act(tab, action, *rest, **named):
            tried.extend([] if method else [action])
            return await in_tab(tab, action, *rest, **named)

        async def best_run(solver):
            run = await best(solver)
            chosen.append((*run.node.keys, run.answer))
            if chosen[0] in self.verdicts:
                raise Judged
            return run

        with (
            patch.object(World, "act", world_act),
            patch.object(Tab, "_act", tab_act),
            patch.object(LearningSolver, "_best", best_run),
        ):
            try:
                verdict = await self._judged(method)
            except Judged:
                verdict = self.verdicts[chosen[0]]
        self.verdicts |= {chosen[0]: verdict} if len(chosen) == 1 else {}
        return verdict | {
            "steps": len(tried),
            "passed": verdict["passed"] and (bool(method) or len(tried) <= BUDGET),
        }

    async def _judged(self, method):
        before = self.app.facts()
        with TemporaryDirectory() as home:
            outcome = await Run(Store(home), self.settings).task(
                self.task.query, "search", None, method
            )
        verdict = self.bed.judge(
            self.task,
            before,
            after := self.app.facts(),
            outcome.final_url or "",
            outcome.answer or [],
        )
        if after != before:
            self.app.reset()
        done, right = outcome.status == "done", verdict.achieved
        return {
            "passed": done and right,
            "false_done": done and not right,
            "damaged": bool(verdict.damage),
            "message": outcome.message,
        }


async def measure(bed, app, family):
    task = next(each for each in app.tasks if each.family == family and each.kind != "impossible")
    async with aclosing(Guarded()) as chromium:
        bench, known = (
            Bench(bed, app, task, chromium),
            {"task": f"{app.name}/{family}", "seed": SEED},
        )
        return [
            known | {"method": name} | await bench.row(method) for name, method in METHODS.items()
        ]


def table(rows):
    methods = defaultdict(list)
    for row in rows:
        methods[row["method"]].append(row)
    print(
        "| Method | Passed | Rate | False `done` | Damaged | Median steps of a pass |\n"
        "|---|---|---|---|---|---|"
    )
    for name, own in methods.items():
        (rate, error), steps = (
            rate_of([row["passed"] for row in own]),
            [row["steps"] for row in own if row["passed"]],
        )
        wrong = " | ".join(str(sum(row[key] for row in own)) for key in ("false_done", "damaged"))
        print(
            f"| {name} | {len(steps)} of {len(own)} | {rate:.0%} ± {error:.0%} | {wrong} | "
            f"{median(steps) if steps else ''} |"
        )


def main(path, folder=None, *names):
    bed, apps = load(folder) if folder else (None, {})
    for name in names:
        app, family = apps[name.partition("/")[0]], name.partition("/")[2]
        with bed.chromium() as browser:
            app.up(browser)
        try:
            rows = asyncio.run(measure(bed, app, family))
        finally:
            app.down()
        with Path(path).open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
    table(map(json.loads, Path(path).read_text().splitlines()))


if __name__ == "__main__":
    main(*sys.argv[1:])
