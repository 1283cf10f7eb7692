"""Makes suites on copies of the apps in `benchmarks/apps`. `copies.py` prepares OUT.

    python benchmarks/synthesis.py author TESTBED OUT NAME APP...
    python benchmarks/synthesis.py fill TESTBED OUT NAME JOBS SIZE APP...

`author` has the model behind `relay.py` make each app's templates, all apps in one browser. The
suite is OUT/APP/NAME; under the name `unguided` the model is not told what is not yet covered.
`fill` brings each template to SIZE tasks with no model, and prints the rate. A SIZE of 12,6 stops
those that change data at 6.
"""

import asyncio
import json
import os
import sys
import time
import traceback
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path

import relay
from copies import apps_of

from trodden.api.calls import settings_for
from trodden.browser.contexts import Guarded
from trodden.llm.model import NamedModel
from trodden.store.database import Store
from trodden.synthesis.author import ModelAuthor
from trodden.synthesis.run import Order, open_synthesiser

TEMPLATES, PER_CLASS = int(os.environ.get("TEMPLATES", 16)), 20


def opened(app, folder, name, jobs=1, **changes):
    def progress(text):
        print(time.strftime("%T"), app.name, text[:400], flush=True)

    options = {"site": folder / "site.toml", "sandbox": True}
    settings = settings_for(app.url, options | {"progress": progress, "notify": progress})
    order = Order(folder / name, TEMPLATES * PER_CLASS, PER_CLASS, jobs=jobs)
    return open_synthesiser(Store(folder / f"{name}-home"), replace(settings, **changes), order)


def model_for(site):
    """Its provider reads the address when the model is first used."""
    os.environ["OPENAI_BASE_URL"] = f"{relay.URL}/{site}/{site}/v1"
    os.environ["OPENAI_API_KEY"] = "none"
    model = NamedModel("openai-chat:relay", 1000, 10**9, timeout=36_000)
    assert model.sees
    return model


async def author(app, folder, name, chromium):
    site = f"{app.name}-{name}"
    model, began = model_for(site), time.monotonic()
    async with opened(app, folder, name, model=model, warm=chromium) as synthesiser:
        tools = replace(synthesiser.author_tools(), wanted=TEMPLATES, is_guided=name != "unguided")
        await ModelAuthor(model, tools).write()
        print(synthesiser.result().message, model.usage, f"{time.monotonic() - began:.0f} s")
    relay.post(f"{site}/{site}/ended")


async def reported(work):
    """One app's failure must not end the others."""
    try:
        await work
    except Exception:  # noqa: BLE001
        traceback.print_exc()


async def author_all(apps, out, name):
    async with aclosing(Guarded()) as chromium:
        runs = (author(app, out / app.name, name, chromium) for app in apps)
        await asyncio.gather(*map(reported, runs))


async def fill(app, folder, name, jobs, sizes):
    async with opened(app, folder, name, jobs) as synthesiser:
        builder, waiting = synthesiser.builder, list(synthesiser.builder.suite.templates)
        had, began = len(builder.suite.tasks), time.monotonic()

        async def work(copy):
            while waiting:
                template = waiting.pop(0)
                writes = builder.tasklets[template.tasklet].writes
                await builder.fill(copy, template, sizes[-1 if writes else 0])

        await asyncio.gather(*map(work, synthesiser.apps))
        made, seconds = synthesiser.result(), time.monotonic() - began
    resets = [took for copy in synthesiser.apps for took in copy.resets]
    row = {"app": app.name, "made": made.tasks - had, "seconds": round(seconds)}
    row |= {"an hour": round(3600 * row["made"] / seconds), "reset_s": round(sum(resets), 1)}
    print(json.dumps(row | {"load": os.getloadavg()[0]}), made.message, flush=True)


def main(verb, testbed, out, name, *rest):
    _, apps = apps_of(testbed)
    if verb == "author":
        asyncio.run(author_all([apps[app] for app in rest], Path(out), name))
    else:
        jobs, sizes = int(rest[0]), [int(size) for size in rest[1].split(",")]
        for app in rest[2:]:
            asyncio.run(fill(apps[app], Path(out) / app, name, jobs, sizes))


if __name__ == "__main__":
    main(*sys.argv[1:])
