"""Does a testbed task through the MCP step tools, by a fixed script, then asks for it again with other values.

python benchmarks/steps.py TESTBED [FAMILY...]
"""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support.assistant import assistant
from testbed import load


def searching(section, words):
    return [
        ("click", section),
        ("type", "Search", words),
        ("press", None, "Enter"),
        ("click", words),
    ]


SCRIPTS = {
    "admin/credit-limit": [
        *searching("Customers", "Apex Dental"),
        ("type", "Credit limit", "7500"),
        ("click", "Save"),
    ],
    "admin/unsubscribe": [
        *searching("Customers", "Blue Fern Cafe"),
        ("click", "Receives newsletter"),
        ("click", "Save"),
    ],
    "admin/delete-invoice": [
        *searching("Invoices", "INV-1013"),
        ("click", "Delete"),
        ("commit",),
        ("click", "Yes, I’m sure"),
    ],
    "shop/price": [
        ("type", "Search", "Blue Mug"),
        ("press", None, "Enter"),
        ("click", "Blue Mug"),
        ("answer", "£8.50"),
    ],
    "trac/show-milestone": [("click", "Roadmap"), ("click", "Milestone: 2.1")],
    "widgets/native-confirm": [
        ("click", "Suppliers"),
        ("type", "Search", "Marlow Paper"),
        ("press", None, "Enter"),
        ("click", "Marlow Paper > Delete"),
    ],
    "widgets/select2": [
        ("click", "Account managers"),
        ("select", "Customer", "Kestrel Dental"),
        ("select", "Account manager", "Priya Nair"),
        ("click", "Assign"),
    ],
}


async def measure(bed, app, family, script):
    cold, repeat = [
        task for task in app.tasks if task.family == family and task.kind != "impossible"
    ][:2]

    def passed(task, before, outcome):
        return (
            outcome["status"] == "done"
            and bed.judge(
                task, before, app.facts(), outcome["final_url"], outcome["answer"] or []
            ).achieved
        )

    with TemporaryDirectory() as home:
        if cold.kind == "mutate":
            async with assistant(Path(home) / "unapproved", "--storage-state", app.auth) as call:
                before, held = app.facts(), await call("run_task", task=cold.query, url=app.url)
                print(
                    f"  run_task without approval: {held['status']}, changed {len(before ^ app.facts())} facts"
                )
        async with assistant(home, "--yes", "--storage-state", app.auth) as call:
            before = app.facts()
            await call("open_page", url=app.url, task=cold.query)
            for action, *rest in (step for step in script if step[0] != "answer"):
                result = await (call("commit") if action == "commit" else call.act(action, *rest))
                assert not isinstance(result, str), result
            first = await call("finish", answer=[step[1] for step in script if step[0] == "answer"])
            assert not isinstance(first, str), first
            print(f"  by steps: passed {passed(cold, before, first)}")
            app.reset()
            before, again = app.facts(), await call("run_task", task=repeat.query, url=app.url)
            print(
                f"  again: passed {passed(repeat, before, again)}, by {again['tier']}, {again['model_calls']} model calls"
            )


def main(folder, *families):
    bed, apps = load(folder)
    for name in families or SCRIPTS:
        print(name, flush=True)
        app, family = apps[name.partition("/")[0]], name.partition("/")[2]
        with bed.chromium() as browser:
            app.up(browser)
        try:
            asyncio.run(measure(bed, app, family, SCRIPTS[name]))
        finally:
            app.down()


if __name__ == "__main__":
    main(*sys.argv[1:])
