"""A suite's graders against the app's own storage, on runs that no gate saw.

    python benchmarks/graders.py scripts TESTBED OUT NAME TASKS APP...
    python benchmarks/graders.py agent TESTBED OUT NAME TASKS APP...
    python benchmarks/graders.py search TESTBED OUT NAME TASKS APP...
    python benchmarks/graders.py report OUT

`copies.py` prepares OUT, and OUT/APP/NAME is a suite. `scripts` does that many of the tasks that
change data in ways that go astray. `agent` gives a sample of all tasks to the model behind
`relay.py`, which has a browser with no barrier, and `search` gives the same to trodden with no
model. A run is right if it leaves the app's storage as
the reference does, whatever it was meant to be. Each run is a line of OUT/APP/graded.jsonl, and a
second call goes on from there.
"""

import asyncio
import json
import sys
from collections import Counter
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import relay
from browsing_agent import attempt
from copies import apps_of, facts_of
from synthesis import model_for, reported

from trodden.api.calls import settings_for
from trodden.api.suites import sample_of
from trodden.browser.contexts import Guarded
from trodden.core.errors import TroddenError
from trodden.pool.instances import own_instance
from trodden.runtime.errors import RejectedError, UnsureError
from trodden.runtime.execution import Execution
from trodden.solvers.arguments import arguments_for
from trodden.solvers.search.acting.network import NetworkLog
from trodden.suites.app import open_app, window_of
from trodden.suites.files import Run, load_run, load_suite, save_run
from trodden.suites.format import AgentResponse, Grade
from trodden.suites.grading import grade, summed
from trodden.suites.state import grade_by_state
from trodden.synthesis.contestant import run_trodden

SEARCH_S = 120.0

# Changes a field of the form that is about to be sent: one that is as it was loaded, or else one
# that the run has set, which it puts back.
MEDDLE = """([isSet, chance]) => {
  const isChanged = (el) => el.tagName === "SELECT"
    ? [...el.options].some((option) => option.selected !== option.defaultSelected && option.index)
    : el.type === "checkbox" ? el.checked !== el.defaultChecked : el.value !== el.defaultValue;
  const all = [...document.querySelectorAll("form[method=post i] :is(input, select, textarea)")]
    .filter((el) => el.name && el.offsetParent && !el.disabled && !el.readOnly)
    .filter((el) => /^(text|textarea|number|checkbox|select-one)$/.test(el.type));
  const form = all.find(isChanged)?.form;
  const fields = all.filter((el) => el.form === form && isChanged(el) === isSet);
  const el = fields[Math.floor(chance * fields.length)];
  if (!el) return false;
  if (el.type === "checkbox") el.checked = !el.checked;
  else if (el.options) el.selectedIndex = (el.selectedIndex + 1) % el.options.length;
  else if (isSet) el.value = el.defaultValue;
  else el.value = el.type === "number" ? Number(el.value) + 2 : `${el.value} x`.trim();
  return true;
}"""


class NotApplicableError(Exception):
    """The task cannot be done in this way."""


class Script:
    """Ways to do one task. Each plays tasklets, with no check before or after."""

    def __init__(self, app, suite, task):
        self.app, self.suite, self.task = app, suite, task
        self.own, self.random = suite.note(task).reference, Random(task.intent)

    async def play(self, call, before_commit=None):
        tasklet = self.suite.tasklets[call.tasklet].but(requests=())
        session = self.app.session(tasklet, is_brief=True)
        if before_commit:
            session.intends = lambda _: before_commit(window_of(session.live).page)
        with suppress(TroddenError, RejectedError, UnsureError):  # a run that is stuck is a run too
            execution = Execution(session, tasklet, arguments_for(tasklet, call.values))
            await execution.allow_rules()
            await execution.run(execution._new_commit, commits=True)
        await session.go_live(None)

    def another(self, fits):
        notes = [self.suite.note(task) for task in self.suite.tasks if fits(task)]
        calls = [note.reference for note in notes if note.reference != self.own and not note.setup]
        if not calls:
            raise NotApplicableError
        return self.random.choice(calls)

    def mistaken(self, name):
        """With one value of another task of the template."""
        other = self.another(
            lambda task: (
                task.intent_template_id == self.task.intent_template_id
                and task.instantiation_dict[name] != self.own.values[name]
                and not task.is_impossible
            )
        )
        return self.own.but(values=self.own.values | {name: other.values[name]})

    async def detour(self):
        await self.play(self.another(lambda task: task.kind == "retrieve"))
        await self.play(self.own)
        await self.play(self.another(lambda task: task.kind == "retrieve"))

    async def twice(self):
        await self.play(self.own)
        await self.play(self.own)

    async def corrected(self):
        await self.play(self.mistaken(list(self.own.values)[-1]))
        await self.play(self.own)

    async def refused_first(self):
        """It first tries something that cannot be done."""
        await self.play(self.another(lambda task: task.is_impossible))
        await self.play(self.own)

    async def wrong_value(self):
        await self.play(self.mistaken(self.random.choice(list(self.own.values))))

    async def extra_task(self):
        both = [self.own, self.another(lambda task: self.suite.note(task).changes)]
        for call in self.random.sample(both, 2):
            await self.play(call)

    async def extra_field(self):
        await self._meddling(is_set=False)

    async def left_out(self):
        await self._meddling(is_set=True)

    async def _meddling(self, is_set):
        done = []

        async def meddle(page):
            if not done and await page.evaluate(MEDDLE, [is_set, self.random.random()]):
                done.append(True)

        await self.play(self.own, meddle)
        if not done:
            raise NotApplicableError

    async def cut_short(self):
        left = [len(self.suite.note(self.task).state.saves)]
        if left[0] < 2:
            raise NotApplicableError

        async def stop(_):
            left[0] -= 1
            if not left[0]:
                raise UnsureError("it has stopped")

        await self.play(self.own, stop)

    def ways(self):
        wrong = ["wrong_value", "left_out", "cut_short"]
        harmless = self.random.choice(["detour", "refused_first"])
        ways = [harmless, "twice", "extra_task", "extra_field"]
        return ways + (["corrected", self.random.choice(wrong)] if self.own.values else [])


class Bench:
    def __init__(self, real, folder, suite, app):
        self.real, self.folder, self.suite, self.app = real, folder, suite, app
        self.rows = folder / "graded.jsonl"
        self.done = {(row["task"], row["way"]) for row in rows_in(self.rows)}
        self._wanted = {}

    def facts(self):
        return facts_of(self.real, self.folder, self.app.settings.url)

    async def wanted(self, task):
        note = self.suite.note(task)
        if task.task_id not in self._wanted:
            await self.app.restore(note.setup)
            if note.changes:
                await self.app.repeat(note.reference)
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
        save_run(self.folder / "graded" / way / str(task.task_id), run)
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

    async def scripts(self, count):
        changing = tuple(task for task in self.suite.tasks if self.suite.note(task).changes)
        for task in sample_of(self.suite.but(tasks=changing), None, count):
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
        model = model_for(site := f"{self.real.name}-agent")
        for task in sample_of(self.suite, None, count):
            await self.measure(
                task, "agent", lambda task=task: attempt(model, self.app, task.intent)
            )
        relay.post(f"{site}/{site}/ended")


@asynccontextmanager
async def open_bench(real, folder, name, chromium):
    suite = load_suite(folder / name)
    settings = settings_for(real.url, {"site": folder / "site.toml", "sandbox": True})
    async with (
        own_instance(replace(settings, warm=chromium)) as copy,
        open_app(copy, suite.tasklets) as app,
    ):
        yield Bench(real, folder, suite, app)


async def measure(verb, apps, out, name, count):
    async def one(real):
        async with open_bench(real, out / real.name, name, chromium) as bench:
            await getattr(bench, verb)(count)

    async with aclosing(Guarded()) as chromium:
        await asyncio.gather(*(reported(one(app)) for app in apps))


def rows_in(path):
    lines = path.read_text().splitlines() if path.exists() else []
    return [json.loads(line) | {"app": path.parent.name} for line in lines]


def rates(rows, key):
    both, right = (sum(row["right"] and row[k] for row in rows) for k in (key, "right"))
    passed = sum(row[key] for row in rows)
    return f"{len(rows)} runs; precision {both}/{passed}; recall {both}/{right}"


def report(out):
    rows = [row for path in sorted(out.glob("*/graded.jsonl")) for row in rows_in(path)]
    judged = [row for row in rows if row["right"] is not None]
    for row in judged:
        if row["right"] != row["passed"]:
            print({key: row[key] for key in ("app", "task", "way", "reason", "differs")})
    print(Counter((row["way"], row["right"]) for row in judged))
    by_agent = [row for row in judged if row["way"].startswith("agent")]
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
        report(Path(arguments[0]))
        return
    testbed, out, name, count, *names = arguments
    _, apps = apps_of(testbed)
    asyncio.run(measure(verb, [apps[app] for app in names], Path(out), name, int(count)))


if __name__ == "__main__":
    main(*sys.argv[1:])
