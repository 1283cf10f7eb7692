"""Search's strategies on the first task of every family of some apps. See rl_methods.md.

python benchmarks/rl_strategies.py ROWS.jsonl [TESTBED APP...]

Adds a row for each run that the file lacks, and prints the table of all its rows.
"""

import asyncio
import json
import math
import sys
import zlib
from collections import defaultdict
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from intervals import paired_difference, share
from testbed import load

from trodden.api.calls import settings_for
from trodden.browser.contexts import Guarded
from trodden.core.errors import StepError
from trodden.solvers.search.acting.tab import Tabs
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.accounting import Accountant
from trodden.solvers.search.learning.hierarchy import Hierarchical
from trodden.solvers.search.learning.solver import STRATEGIES, Exploration, Method, chosen
from trodden.solvers.search.learning.world import World
from trodden.solvers.search.reward.goals import SentenceGoals
from trodden.solvers.solver import NotSolvedError

BUDGET, TOP = 60, 5
CONTROL = "ordered"
METHODS = STRATEGIES | {"hierarchical, no form agent": partial(Hierarchical, form_agent=False)}


class Bench:
    """The runs of one task. They share what the browser showed for a step, and the verdicts."""

    def __init__(self, bed, app, task, settings):
        self.bed, self.app, self.task, self.settings = bed, app, task, settings
        self.facts, self.steps, self.verdicts = app.facts(), {}, {}

    async def tab(self, contexts):
        tab = await Tabs(contexts, SearchPolicy(self.settings.site)).open_tab()
        await tab.arrive(self.app.url)
        return tab

    async def strategy(self, method):
        in_browser = World.act

        async def act(world, node, choice):
            key = *node.keys, choice.key
            if key in self.steps:
                return self.steps[key]
            return self.steps.setdefault(key, await in_browser(world, node, choice))

        sentence = Sentence(self.task.query)
        accountant = Accountant(sentence, SentenceGoals(sentence), self.app.url)
        async with self.settings.contexts() as contexts:
            search = Exploration(await self.tab(contexts), accountant, method)
            with patch.object(World, "act", act):
                ranked = await search.run(math.inf, lambda _: None)
        damaged = self.restored() != self.facts
        rank = None
        for place, run in enumerate(ranked[:TOP], 1):
            if await self.is_right(run):
                rank = place
                break
        acted = would_finish(ranked)
        return {"rank": rank, "acted": acted, "steps": search.world.tried, "damaged": damaged}

    async def is_right(self, run):
        key = *run.node.keys, run.answer
        if key not in self.verdicts:
            if run.node.write and self.task.kind == "mutate":
                await self.carry_out(run)
            self.verdicts[key] = self.verdict(run.node.page.url, run.answer).achieved
        return self.verdicts[key]

    async def carry_out(self, run):
        """With the barrier open, so that the app's own storage gives the verdict."""
        async with self.settings.contexts() as contexts:
            tab = await self.tab(contexts)
            tab.gate.disposable = True
            with suppress(StepError):
                for step in run.node.trace:
                    await tab.act(step.action)

    def verdict(self, url, answer):
        return self.bed.judge(self.task, self.facts, self.restored(), url, answer)

    def restored(self):
        """The app's data as it was found."""
        if (facts := self.app.facts()) != self.facts:
            self.app.reset()
        return facts


def would_finish(ranked):
    """Whether the solver would act on the best run, and take it for the whole task."""
    try:
        account = chosen(ranked).account
    except NotSolvedError:
        return False
    return not (account.outstanding or account.stage.check.result in ("asks", "advances"))


async def measure(bed, app, path):
    known = {row["task"] for row in rows_in(path)}
    firsts = {task.family: task for task in reversed(app.tasks) if task.kind != "impossible"}
    options = {"storage_state": app.auth}
    async with aclosing(Guarded()) as chromium:
        settings = replace(settings_for(app.url, options), warm=chromium)
        for family, task in firsts.items():
            if (name := f"{app.name}/{family}") in known:
                continue
            bench, seed = Bench(bed, app, task, settings), zlib.crc32(name.encode())
            results = {
                method: await bench.strategy(Method(make, steps=BUDGET, seed=seed))
                for method, make in METHODS.items()
            }
            with path.open("a") as file:
                for method, result in results.items():
                    row = {"task": name, "kind": task.kind, "method": method} | result
                    print(json.dumps(row), file=file)


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def table(rows):
    methods = defaultdict(list)
    for row in rows:
        methods[row["method"]].append(row)
    control = [row["rank"] == 1 for row in methods[CONTROL]]
    print(f"{len(control)} tasks; {sum(row['damaged'] for row in rows)} runs changed something\n")
    print("| Method | Top-1 | Beside the control | Top-5 | Acted on: right, wrong | Median steps |")
    print("|---|---|---|---|---|---|")
    for name, own in methods.items():
        first = [row["rank"] == 1 for row in own]
        acted = [row["rank"] == 1 for row in own if row["acted"]]
        steps = [row["steps"] for row in own if row["rank"] == 1]
        cells = [
            name,
            share(first),
            "" if name == CONTROL else paired_difference(first, control),
            share([row["rank"] is not None for row in own]),
            f"{acted.count(True)}, {acted.count(False)}",
            f"{median(steps):g}" if steps else "",
        ]
        print(f"| {' | '.join(cells)} |")


def main(path, folder=None, *names):
    bed, apps = load(folder) if folder else (None, {})
    for app in map(apps.get, names):
        with bed.chromium() as browser:
            app.up(browser)
        try:
            asyncio.run(measure(bed, app, Path(path)))
        finally:
            app.down()
    table(rows_in(Path(path)))


if __name__ == "__main__":
    main(*sys.argv[1:])
