"""A suite's graders against the app's own storage, on runs that no gate saw.

    python benchmarks/graders.py WHO TESTBED OUT NAME TASKS APP...
    python benchmarks/graders.py report OUT NAME

`copies.py` prepares OUT, and OUT/APP/NAME is a suite. WHO does that many of its tasks:

    scripts    those that change data, each in several of the ways in `astray.py`
    agent      the model behind `relay.py`, which has a browser with no barrier
    unusual    that model, on tasks that change data, told to avoid the obvious way
    careless   that model, on tasks that change data, told to make one slip
    search     trodden with no model

A run is right if it leaves the app's storage as the reference does, whatever it was meant to be.
Each is a line of OUT/APP/NAME/graded.jsonl, and a second call goes on from there.
"""

import asyncio
import json
import sys
from collections import Counter
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import relay
from astray import NotApplicableError, Script
from browsing_agent import CAREFUL, CARELESS, UNUSUAL, attempt
from copies import apps_of, facts_of
from synthesis import model_for, reported

from trodden.api.calls import settings_for
from trodden.api.suites import sample_of
from trodden.browser.contexts import Guarded
from trodden.pool.instances import own_instance
from trodden.solvers.search.acting.network import NetworkLog
from trodden.suites.app import open_app
from trodden.suites.files import Run, load_run, load_suite, save_run
from trodden.suites.format import AgentResponse, Grade
from trodden.suites.grading import grade, summed
from trodden.suites.state import grade_by_state
from trodden.synthesis.contestant import run_trodden

SEARCH_S = 120.0


class Bench:
    def __init__(self, real, folder, name, suite, app):
        self.real, self.folder, self.suite, self.app = real, folder, suite, app
        self.own = folder / name
        self.rows = self.own / "graded.jsonl"
        self.done = {(row["task"], row["way"]) for row in rows_in(self.rows)}
        self._wanted = {}

    def facts(self):
        return facts_of(self.real, self.folder, self.app.settings.url)

    async def wanted(self, task):
        note = self.suite.note(task)
        if task.task_id not in self._wanted:
            await self.app.restore((*note.setup, note.reference) if note.changes else note.setup)
            self._wanted[task.task_id] = self.facts()
        return self._wanted[task.task_id]

    async def measure(self, task, way, work):
        """`work` does the task, and may return the agent's response, or its whole run."""
        if (task.task_id, way) in self.done:
            return
        app, log = self.app, NetworkLog()
        app.spoil()
        await app.restore(self.suite.note(task).setup)
        app.spoil()
        app.contexts.opened = log.watch
        try:
            done = await work() or AgentResponse(task_type="mutate")
        except NotApplicableError:
            return
        finally:
            app.contexts.opened = lambda _: None
        run = done if isinstance(done, Run) else Run(done, await log.exchanges())
        response, facts = run.response, self.facts()
        save_run(self.own / "graded" / way / str(task.task_id), run)
        graded = await grade_by_state(app, self.suite, task, run)
        is_judged = task.kind == "mutate" and not task.is_impossible
        is_judged &= response.status == "SUCCESS"
        differs = sorted(facts ^ await self.wanted(task)) if is_judged else []
        row = {"task": task.task_id, "way": way, "passed": graded.passed, "reason": graded.reason}
        row |= {"by traffic": grade(self.suite, task, *run).passed, "differs": differs[:6]}
        row["right"] = not differs if is_judged else None
        row |= {"skill": self.suite.note(task).skill, "said": response.model_dump()}
        with self.rows.open("a") as file:
            print(json.dumps(row, ensure_ascii=False), file=file)

    def changing(self, count, seed=0):
        tasks = tuple(task for task in self.suite.tasks if self.suite.note(task).changes)
        return sample_of(self.suite.but(tasks=tasks, seed=seed), None, count)

    async def scripts(self, count):
        for task in self.changing(count):
            script = Script(self.app, self.suite, task)
            for way in script.ways():
                script.random.seed(f"{task.intent} {way}")
                await self.measure(task, way, getattr(script, way))

    async def search(self, count):
        async def work(task):
            settings = replace(self.app.settings, restore=None, timeout=SEARCH_S)
            with TemporaryDirectory() as folder:
                await run_trodden(task.intent, settings, Path(folder), Path(folder))
                return load_run(Path(folder))

        for task in sample_of(self.suite, None, count):
            await self.measure(task, "search", partial(work, task))

    async def agent(self, count):
        await self._by_model("agent", sample_of(self.suite, None, count), CAREFUL)

    async def unusual(self, count):
        await self._by_model("unusual", self.changing(count, seed=1), UNUSUAL)

    async def careless(self, count):
        await self._by_model("careless", self.changing(count, seed=2), CARELESS)

    async def _by_model(self, way, tasks, manner):
        model = model_for(site := f"{self.real.name}-{self.own.name}-{way}")
        for task in tasks:
            await self.measure(task, way, partial(attempt, model, self.app, task.intent, manner))
        relay.post(f"{site}/{site}/ended")


@asynccontextmanager
async def open_bench(real, folder, name, chromium):
    suite = load_suite(folder / name)
    settings = settings_for(real.url, {"site": folder / "site.toml", "sandbox": True})
    async with (
        own_instance(replace(settings, warm=chromium)) as copy,
        open_app(copy, suite.tasklets) as app,
    ):
        yield Bench(real, folder, name, suite, app)


async def measure(verb, apps, out, name, count):
    async def one(real):
        async with open_bench(real, out / real.name, name, chromium) as bench:
            await getattr(bench, verb)(count)

    async with aclosing(Guarded()) as chromium:
        await asyncio.gather(*(reported(one(app)) for app in apps))


def rows_in(path):
    lines = path.read_text().splitlines() if path.exists() else []
    return [json.loads(line) | {"app": path.parent.parent.name} for line in lines]


def rates(rows, key):
    both, right = (sum(row["right"] and row[k] for row in rows) for k in (key, "right"))
    passed = sum(row[key] for row in rows)
    return f"{len(rows)} runs; precision {both}/{passed}; recall {both}/{right}"


def report(out, name):
    rows = [row for path in sorted(out.glob(f"*/{name}/graded.jsonl")) for row in rows_in(path)]
    judged = [row for row in rows if row["right"] is not None]
    for row in judged:
        if row["right"] != row["passed"]:
            print({key: row[key] for key in ("app", "task", "way", "reason", "differs")})
    print(Counter((row["way"], row["right"]) for row in judged))
    by_agent = [row for row in judged if row["way"] in ("agent", "unusual", "careless")]
    print("By state:", rates(judged, "passed"), "| of the agent:", rates(by_agent, "passed"))
    print(
        "By traffic:", rates(judged, "by traffic"), "| of the agent:", rates(by_agent, "by traffic")
    )
    for way in ("agent", "search"):
        scored = [row for row in rows if row["way"] == way]
        grades = summed([Grade(task_id=row["task"], passed=row["passed"]) for row in scored])
        print(f"{way}: {grades.passed} of {grades.of}, ± {grades.standard_error:.1%}")


def main(verb, *arguments):
    if verb == "report":
        report(Path(arguments[0]), arguments[1])
        return
    testbed, out, name, count, *names = arguments
    _, apps = apps_of(testbed)
    asyncio.run(measure(verb, [apps[app] for app in names], Path(out), name, int(count)))


if __name__ == "__main__":
    main(*sys.argv[1:])
