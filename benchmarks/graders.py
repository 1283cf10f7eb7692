"""Synthesised graders against each app's own storage, on runs that the gates never saw.

    python benchmarks/graders.py TESTBED SUITES OUT APP...

SUITES has a suite for each app, in a folder of its name. Each task that changes data is done in a
real browser, with no barrier, in right and wrong ways, and Playwright records the HAR. A run is
right if it leaves the app's facts as the reference steps do, whatever it was meant to be. OUT gets
the runs, as OUT/APP/WAY/ID, and OUT/APP.json a row for each.
"""

import asyncio
import json
import random
import re
import sys
from contextlib import aclosing, suppress
from pathlib import Path

from testbed import load

from trodden.browser.contexts import Contexts, Guarded
from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.site import Site
from trodden.solvers.search.acting.locate import describe, locate
from trodden.solvers.search.acting.playing import bring_up
from trodden.solvers.search.acting.tab import Tabs
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.solvers.search.language.choices import is_blank
from trodden.suites.files import load_suite
from trodden.suites.grading import grade_folder
from trodden.synthesis.ideas import forms_of
from trodden.synthesis.whereabouts import key_of

RIGHT, WRONG = 3, 4  # ways for each task, beside its own steps


class Agent:
    def __init__(self, tab, url, seed):
        self.tab, self.url, self.random = tab, url, random.Random(seed)

    async def do(self, steps, change=lambda step: step):
        for step in steps:
            await bring_up(self.tab, step, [])
            await self.tab.act(change(step))

    async def anew(self, steps, change=lambda step: step):
        await self.tab.arrive(self.url)
        await self.do(steps, change)

    def mistaken(self, step):
        """A slip of the hand, or a neighbouring option."""
        field = locate(self.tab.page, step.target)
        if step.kind == "select":
            others = [
                each.label
                for each in field.options
                if not is_blank(each) and each.label != step.value
            ]
            return step.but(value=self.random.choice(others or [step.value]))
        if step.kind == "check":
            return step.but(value="on" if step.value == "off" else "off")
        digits = re.sub(r"\d(?=\D*$)", lambda found: "2" if found[0] != "2" else "3", step.value)
        return step.but(value=digits if digits != step.value else step.value[1:])

    def once(self, steps, change):
        chosen = self.random.choice([each for each in steps if each.sets])
        return lambda step: change(step) if step is chosen else step

    def neighbour(self, step):
        """The same control of another row."""
        page, own = self.tab.page, locate(self.tab.page, step.target)
        keys = [
            key_of(page, row)
            for row in page.records
            if row.group == page.record_by_ref[own.record].group and row.ref != own.record
        ]
        for key in self.random.sample(keys, len(keys)):
            place = re.sub(r"\d+", "", own.path)
            for each in page.elements:
                if (
                    key
                    and each.record
                    and re.sub(r"\d+", "", each.path) == place
                    and each.role == own.role
                ):
                    if key_of(page, page.record_by_ref[each.record]) == key and (
                        each.name == own.name or own.name in step.target.record or each.is_field
                    ):
                        return step.but(target=describe(each, record=(key,)))
        raise StepError("There is no other row.")


async def detour(agent, steps, others):
    """Looks at another task's page first."""
    other = agent.random.choice(others)
    await agent.anew(
        other[: next((at for at, each in enumerate(other) if each.sets), len(other) - 2)][:2]
    )
    await agent.anew(steps)


async def reloaded(agent, steps, others):
    """Fills the form, loads it again, and fills it in another order."""
    first = next(at for at, each in enumerate(steps) if each.sets)
    last = (
        next(at for at, each in enumerate(steps) if at > first and not each.sets)
        if not steps[-1].sets
        else len(steps)
    )
    await agent.anew(steps[:first])
    await agent.anew([*steps[:first], *reversed(steps[first:last]), *steps[last:]])
    await agent.tab.arrive(agent.url)


async def entered(agent, steps, others):
    """Sends the form with Enter, and spells a whole number with decimals."""
    typed = next(each for each in reversed(steps) if each.kind == "type")
    await agent.anew(
        [*steps[:-1], Action(kind="press", target=typed.target, value="Enter")],
        lambda step: step.but(
            value=step.value + ".0" * (step.kind == "type" and step.value.isdecimal())
        ),
    )


async def corrected(agent, steps, others):
    """Does it wrongly, then rightly: right for most edits, and wrong for a new record."""
    await wrong_value(agent, steps, others)
    await agent.anew(steps)


async def blank_first(agent, steps, others):
    """Sends the form with a field emptied, then does the task."""
    with suppress(StepError):
        await agent.anew(
            steps,
            agent.once(steps, lambda step: step.but(value="") if step.kind == "type" else step),
        )
    await agent.anew(steps)


async def wrong_value(agent, steps, others):
    await agent.anew(steps, agent.once(steps, agent.mistaken))


async def left_out(agent, steps, others):
    skipped = agent.random.choice([each for each in steps if each.sets])
    await agent.anew([each for each in steps if each is not skipped])


async def wrong_record(agent, steps, others):
    named = [each for each in steps if each.target and each.target.record][-1]
    await agent.anew(steps, lambda step: agent.neighbour(step) if step is named else step)


async def unsent(agent, steps, others):
    await agent.anew(steps[:-1])


async def extra_field(agent, steps, others):
    given = next(each for each in reversed(steps) if each.sets)
    await agent.anew(steps[: steps.index(given) + 1])
    page, set_already = agent.tab.page, {each.target.label for each in steps if each.sets}
    fields = [
        each
        for each in forms_of(page)[locate(page, given.target).form]
        if each.label not in set_already and not each.hidden
    ]
    field = agent.random.choice(
        [each for each in fields if each.role == "checkbox" or each.options or each.type == "text"]
    )
    kind = "check" if field.role == "checkbox" else "select" if field.options else "type"
    await agent.do(
        [
            agent.mistaken(
                Action(
                    kind=kind,
                    target=describe(field),
                    value=field.shown_value or "xStray",
                    sets=True,
                )
            )
        ]
    )
    await agent.do(steps[steps.index(given) + 1 :])


async def extra_task(agent, steps, others):
    both = [steps, agent.random.choice(others)]
    for each in agent.random.sample(both, 2):
        await agent.anew(each)


async def twice(agent, steps, others):
    await agent.anew(steps)
    await agent.anew(steps)


async def own(agent, steps, others):
    await agent.anew(steps)


def ways_for(steps, chance):
    sets, types = any(each.sets for each in steps), any(each.kind == "type" for each in steps)
    right = [
        detour,
        *[reloaded, corrected] * sets,
        *[entered, blank_first] * (types and not steps[-1].sets),
    ]
    wrong = [unsent, extra_task, twice, *[wrong_value, left_out, extra_field] * sets]
    wrong += [wrong_record] * any(each.target and each.target.record for each in steps)
    return [
        own,
        *chance.sample(right, min(RIGHT, len(right))),
        *chance.sample(wrong, min(WRONG, len(wrong))),
    ]


async def played(chromium, app, way, task, steps, others, folder):
    """The facts that the run leaves. One that gets stuck is a run too."""
    folder.mkdir(parents=True, exist_ok=True)
    site, options = (
        Site(origins=(app.url,)),
        {"storage_state": app.auth, "record_har_path": folder / "network.har"},
    )
    contexts = Contexts(*await chromium.running(), site, options)
    tab = await Tabs(contexts, SearchPolicy(site)).open_tab()
    tab.gate.disposable = True
    with suppress(StepError, IndexError, KeyError):
        await way(Agent(tab, app.url, f"{task.task_id} {way.__name__}"), steps, others)
    await tab.close()
    (folder / "agent_response.json").write_text(
        '{"task_type": "MUTATE", "status": "SUCCESS", "retrieved_data": null}'
    )
    return app.facts()


async def measure(app, suite, out):
    tasks, rows, before = [task for task in suite.tasks if task.kind == "mutate"], [], app.facts()
    async with aclosing(Guarded()) as chromium:
        for task in tasks:
            steps, others = (
                suite.note(task).steps,
                [suite.note(each).steps for each in tasks if each is not task],
            )
            for way in ways_for(steps, random.Random(task.intent)):
                runs = out / app.name / way.__name__
                facts = await played(
                    chromium, app, way, task, steps, others, runs / str(task.task_id)
                )
                wanted = facts if way is own else wanted  # noqa: F821 - its own steps come first
                graded = grade_folder(suite, task, runs)
                row = {
                    "task": task.task_id,
                    "way": way.__name__,
                    "right": facts == wanted,
                    "passed": graded.passed,
                }
                rows.append(
                    row
                    | {
                        "reason": graded.reason,
                        "changed": facts != before,
                        "differs": sorted(facts ^ wanted)[:4],
                    }
                )
                (out / f"{app.name}.json").write_text(json.dumps(rows, indent=1))
                if facts != before:
                    app.reset()


def main(testbed, suites, out, *names):
    bed, apps = load(testbed)
    for name in names:
        with bed.chromium() as browser:
            apps[name].up(browser)
        try:
            asyncio.run(measure(apps[name], load_suite(Path(suites) / name), Path(out)))
        finally:
            apps[name].down()
    rows = [
        row | {"app": path.stem}
        for path in sorted(Path(out).glob("*.json"))
        for row in json.loads(path.read_text())
    ]
    for row in rows:
        if row["right"] != row["passed"] or (row["way"] == "own" and not row["changed"]):
            print(row)
    rows = [row for row in rows if row["way"] != "own"]  # the gates have seen those steps
    both, right, passed = (
        sum(all(row[key] for key in keys) for row in rows)
        for keys in (("right", "passed"), ("right",), ("passed",))
    )
    print(
        f"{len(rows)} runs; precision {both}/{passed} = {both / passed:.1%}; recall"
        f" {both}/{right} = {both / right:.1%}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
