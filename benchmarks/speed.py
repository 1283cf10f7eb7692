"""trodden beside its peers. The two sides of each ratio take turns, and the server checks every
write.

python benchmarks/speed.py [PART...] [--peer PYTHON]

The parts are help, process, warm, peer, scale and records. PYTHON is that of an environment with
browser-use.
"""

import argparse
import os
import subprocess
import sys
import time
import tracemalloc
from contextlib import AsyncExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median, stdev
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
os.environ["TRODDEN_EMBEDDINGS"] = "off"

from playwright.async_api import async_playwright
from support.office import Office
from support.server import in_loop
from support.tasks import ASK, CHANGE, CREATE, DELETE

import trodden
from trodden.api.calls import settings_for
from trodden.browser.chromium import find_chromium, runs_as_root
from trodden.browser.contexts import Guarded, open_contexts
from trodden.core.site import Site
from trodden.scheduler.run import Run
from trodden.solvers.search.acting.tab import Tabs
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.store.database import Store

TASK = "Change the credit limit of Aspen Foods to $7,500"
VALUES = {"name": "Aspen Foods", "credit_limit": "7500"}
FLAGS = ("--name", "Aspen Foods", "--credit-limit", "7500")
SETTINGS = ("--set", "name=Aspen Foods", "--set", "credit_limit=7500")
COMMAND = Path(sys.executable).with_name("trodden")


def timed(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(title, ours, theirs, rounds):
    """Each side returns its seconds. A first round warms the caches, and is left out."""
    pairs = [(ours(), theirs()) for _ in range(rounds + 1)][1:]
    ratios, sides = (
        [one / other for one, other in pairs],
        [1000 * median(side) for side in zip(*pairs, strict=True)],
    )
    print(
        f"{title}: {sides[0]:.0f} ms to {sides[1]:.0f} ms, ratio {median(ratios):.3f} ±"
        f" {stdev(ratios) / rounds**0.5:.3f}"
    )


def process(*argv):
    return lambda: subprocess.run(argv, check=True, capture_output=True, stdin=subprocess.DEVNULL)


def writing(office, work):
    def seconds():
        office.reset()
        taken = timed(work)
        assert (len(office.writes), office.customer("Aspen Foods")["credit_limit"]) == (1, "7500")
        return taken

    return seconds


@contextmanager
def learned():
    with Office() as office, TemporaryDirectory() as home:
        yield office, home, trodden.run(TASK, office.url, home=home, yes=True).tasklet


async def launched(stack):
    playwright = await stack.enter_async_context(async_playwright())
    browser = await playwright.chromium.launch(
        executable_path=find_chromium(), chromium_sandbox=not runs_as_root()
    )
    return await stack.enter_async_context(browser)


async def by_hand(url, browser=None):
    """The plain Playwright script for the task."""
    async with AsyncExitStack() as stack:
        page = await (browser or await launched(stack)).new_page()
        await page.goto(url)
        await page.get_by_role("link", name="Customers").click()
        await page.get_by_role("link", name="Aspen Foods").click()
        await page.get_by_label("Credit limit").fill("7500")
        await page.get_by_role("button", name="Save").click()
        await page.get_by_text("Saved.").wait_for()
        await page.close()


def part_help(_):
    ours, theirs = process(COMMAND, "--help"), process(sys.executable, "-c", "import typer")
    compare("--help to importing typer", lambda: timed(ours), lambda: timed(theirs), 20)


def part_process(_):
    with learned() as (office, home, tasklet):
        (script := Path(home) / "exported.py").write_text(trodden.export_script(tasklet, home=home))
        ours, theirs = (
            process(COMMAND, "replay", tasklet, *SETTINGS, "--yes", "--home", home),
            process(sys.executable, script, *FLAGS),
        )
        compare("replay to its exported script", writing(office, ours), writing(office, theirs), 12)


def part_warm(_):
    with learned() as (office, home, tasklet):
        ours = writing(office, lambda: trodden.replay(tasklet, VALUES, yes=True, home=home))
        compare(
            "warm replay to a script, each launching",
            ours,
            writing(office, lambda: in_loop(by_hand(office.url))),
            12,
        )
        stack, found = AsyncExitStack(), trodden.load_tasklet(tasklet, home=home)
        browser, settings = (
            in_loop(launched(stack)),
            replace(settings_for(office.url, {"yes": True}), warm=Guarded()),
        )
        stack.push_async_callback(settings.warm.aclose)
        ours = writing(
            office, lambda: in_loop(Run(Store(home), settings).replay(found, VALUES, None, True))
        )
        compare(
            "the same, each keeping its browser",
            ours,
            writing(office, lambda: in_loop(by_hand(office.url, browser))),
            12,
        )
        in_loop(stack.aclose())


def table(controls):
    """Small enough for the window, as browser-use leaves out what is far from it."""
    cells = (
        "<td><a href=/{0}>Item {0}</a><td><input aria-label='Count {0}' size=3><td><input"
        " type=checkbox><td><button>Edit</button>"
    )
    rows = "".join(f"<tr>{cells.format(n)}" for n in range(controls // 4))
    style = "*{font-size:3px;padding:0;margin:0;border:0;height:auto}input{height:3px}"
    return f"<style>{style}</style><table>{rows}</table>"


@contextmanager
def windows_on(office, *sizes):
    stack, site = AsyncExitStack(), Site(origins=(office.url,))
    stack.push_async_callback((chromium := Guarded()).aclose)
    contexts = in_loop(stack.enter_async_context(open_contexts(site, chromium)))
    tabs = [in_loop(Tabs(contexts, SearchPolicy(site)).open_tab()) for _ in sizes]
    for tab, size in zip(tabs, sizes, strict=True):
        office.pages[f"/table{size}"] = table(size)
        assert len(in_loop(tab.arrive(f"{office.url}/table{size}")).elements) == size
    yield [tab.window for tab in tabs]
    in_loop(stack.aclose())


def snapshot_of(window):
    return lambda: timed(lambda: in_loop(window.snapshot()))


def part_peer(python):
    argv = [python, Path(__file__).with_name("peer_browser_use.py"), find_chromium()]
    with (
        subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
        learned() as known,
    ):
        office, home, tasklet = known

        def asked(line):
            print(line, file=peer.stdin, flush=True)
            return next(
                float(reply.split()[1]) for reply in peer.stdout if reply.startswith("seconds")
            )

        asked(f"record {office.url}")
        ours = writing(office, lambda: trodden.replay(tasklet, VALUES, yes=True, home=home))
        compare(
            "rerun_history to replay", writing(office, lambda: asked("replay default")), ours, 3
        )
        compare(
            "the same with its pauses off", writing(office, lambda: asked("replay brisk")), ours, 5
        )
        with windows_on(office, 1000) as (window,):
            compare(
                "its page summary to a snapshot",
                lambda: asked(f"snapshot {office.url}/table1000"),
                snapshot_of(window),
                12,
            )


def part_scale(_):
    def memory(window):
        """Python's peak, and what the page's heap grows by with no collection in between."""
        session = in_loop(window.context.new_cdp_session(window.page))
        in_loop(session.send("HeapProfiler.collectGarbage"))
        before = in_loop(session.send("Runtime.getHeapUsage"))["usedSize"]
        tracemalloc.start()
        in_loop(window.snapshot())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return (peak + in_loop(session.send("Runtime.getHeapUsage"))["usedSize"] - before) / 1e6

    with Office() as office, windows_on(office, 10_000, 1000) as (large, small):
        compare("snapshot of 10,000 controls to 1,000", snapshot_of(large), snapshot_of(small), 10)
        sizes = memory(large), memory(small)
        print(
            f"its memory: {sizes[0]:.1f} MB to {sizes[1]:.1f} MB, ratio {sizes[0] / sizes[1]:.2f}"
        )


def part_records(_):
    def pages(task, count):
        with Office(count) as office, TemporaryDirectory() as home:
            outcome = trodden.run(task, office.url, home=home, yes=True)
            assert outcome.status == "done", outcome.message
            return outcome.pages_loaded

    for task in (ASK, CHANGE, CREATE, DELETE, "What is the phone number of Firm 0050?"):
        print(
            f"pages loaded among 1,000 records and among 100: {pages(task, 1000)} to"
            f" {pages(task, 100)}, for: {task}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["help", "process", "warm", "peer", "scale", "records"]
    )
    parser.add_argument("--peer")
    given = parser.parse_args()
    for part in given.parts:
        if part != "peer" or given.peer:
            globals()[f"part_{part}"](given.peer)
