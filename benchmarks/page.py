"""Times the web page of `trodden serve` on a full home, in a real browser.

python benchmarks/page.py [RUNS [TASKLETS]]

The home is filled with copies of one real run and its write, of which one in fifty waits.
"""

import os
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from batch.office_rows import LIMIT, stored
from playwright.sync_api import sync_playwright
from service.serving import command, service
from support.office import Office

from trodden.browser.chromium import find_chromium
from trodden.compiler.program import with_program
from trodden.store.database import Store
from trodden.store.jobs import Jobs
from trodden.store.journal import Journal
from trodden.store.library import Library
from trodden.store.plans import Plans

os.environ["TRODDEN_EMBEDDINGS"] = "off"
TIMES = 5


def fill(office, home, runs, tasklets):
    store, values = Store(home), {"name": "Elm Bakery", "credit_limit": "12"}
    jobs, plans, journal = Jobs(store), Plans(store), Journal(store)
    with service(home, office.url) as api:
        path = f"/api/tasklets/{stored(LIMIT, office, home)}/runs"
        run = api.rested(api.post(path, {"values": values}))
        waiting, (held,) = jobs.get(run["id"]), plans.waiting()
        assert api.approve(run)["status"] == "done"
    ended, (entry,) = jobs.get(run["id"]), journal.entries()
    program = with_program(LIMIT).but(url=office.url)
    copies = [
        program.but(id=f"tasklet-{n}", sentence=f"{program.sentence} in ledger {n}")
        for n in range(1, tasklets)
    ]
    Library(store).add(*copies)
    for number in range(1, runs):
        id, task = f"{number:016x}", f"Change the credit limit of Firm {number:05} to 12"
        job = ended
        if number % 50 == 0:
            plan = held.plan.but(id=id, arguments=values | {"name": f"Firm {number:05}"})
            plans.hold(held.but(plan=plan))
            job = waiting.but(plan_id=id)
        else:
            journal.begin(task, entry.write, entry.source.but(run=id))
        jobs.put(job.but(run=job.run.but(id=id, task=task)))


def actions(page):
    """For each: the view that it starts on, what is done, and the text that must then be there."""

    def follow(name):
        return lambda: page.get_by_role("link", name=name).first.click()

    def search(words):
        return lambda: page.get_by_role("searchbox").fill(words)

    def older():
        page.get_by_role("button", name="Show older").click()

    def choose():
        page.get_by_label("Show").select_option("waiting")

    return {
        "Open the runs": ("sites", follow("Runs"), "1 to 50"),
        "Show older runs": ("runs?offset=5000", older, "5,051 to 5,100"),
        "Find the oldest run": ("runs", search("firm 00001"), "Firm 00001"),
        "Show the runs that wait": ("runs?offset=50", choose, "1 to 50"),
        "Open a run": ("runs", follow("Change the credit limit"), "The change is made"),
        "Open the inbox": ("sites", follow("Inbox"), "1 to 50 of"),
        "Open the library": ("sites", follow("Library"), "1 to 50"),
        "Find a tasklet": ("library", search("ledger 777"), "tasklet-777"),
        "Open the tasklet of all the runs": (
            f"library?search={LIMIT.id}",
            follow("Change"),
            "Successes",
        ),
        "Open the log": ("sites", follow("Log"), "1 to 50"),
        "Find the oldest write": ("log", search("firm 00001"), "Firm 00001"),
    }


def measure(api):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.goto(f"{api.url}/#token={api.token}")
        for name, (start, act, text) in actions(page).items():
            seconds = []
            for _ in range(TIMES):
                page.goto("about:blank")
                page.goto(f"{api.url}/#/{start}")
                page.get_by_role("heading", level=1).wait_for()
                began = time.monotonic()
                act()
                page.wait_for_function("text => document.body.textContent.includes(text)", arg=text)
                seconds.append(time.monotonic() - began)
            print(f"{name:34} median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s")


def main(runs="10000", tasklets="1000"):
    with Office() as office, TemporaryDirectory() as scratch:
        home = Path(scratch)
        fill(office, home, int(runs), int(tasklets))
        with command(home, "--allow-origin", office.url) as (api, _):
            measure(api)
            print(f"runs: {api.get('/api/counts')}; load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
