"""Measures `trodden serve`, started on loopback against the tests' back office.

python benchmarks/serving.py clients [COUNT]      many clients at once, against a queue of 20
python benchmarks/serving.py schema [PROGRAM]     schemathesis on the OpenAPI document
"""

import os
import random
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from batch.office_rows import INVOICE, LIMIT, USER, posted, stored
from service.serving import command, sheet
from support.office import Office

import trodden

os.environ["TRODDEN_EMBEDDINGS"] = "off"


def clients(api, office, home, count="50"):
    """Each sends its run twice with one key, reads the lists and follows the run.

    Every other run needs approval.
    """
    path, codes, seconds, together = (
        f"/api/tasklets/{stored(INVOICE, office, home)}/runs",
        Counter(),
        [],
        threading.Barrier(int(count)),
    )

    def call(*arguments, **headers):
        while True:
            began = time.monotonic()
            status, found = api.call(*arguments, **headers)
            codes[status] += 1
            seconds.append(time.monotonic() - began)
            if status != 429:
                return found
            time.sleep(random.uniform(2.5, 7.5))  # about its Retry-After

    def client(number):
        together.wait()
        body = {
            "values": {"number": (name := f"C-{number}"), "amount": "5", "day": "2031-03-04"},
            "yes": number % 2 == 0,
        }
        run, again = (call("POST", path, body, Idempotency_Key=name) for _ in range(2))
        assert run["id"] == again["id"]
        for listing in ("/api/runs", "/api/tasklets", "/api/log", "/metrics"):
            call("GET", listing)
        if plan := api.rested(run)["plan"]:
            api.events(call("POST", f"/api/runs/{run['id']}/approve", {"plan": plan["id"]}))
        return call("GET", f"/api/runs/{run['id']}")

    began = time.monotonic()
    with ThreadPoolExecutor(int(count)) as threads:
        runs = list(threads.map(client, range(int(count))))
    print(
        f"{len(runs)} runs accepted, {len(api.get('/api/runs?limit=1000'))} listed:"
        f" {Counter(run['status'] for run in runs)}"
    )
    print(
        f"responses by status: {dict(codes)}; times that the site received an invoice:"
        f" {Counter(posted(office).values())}"
    )
    for message in {run["outcome"]["message"] for run in runs if run["status"] != "done"}:
        print(message)
    slow = statistics.quantiles(seconds, n=100)
    print(
        f"median {slow[49]:.2f} s, 99th {slow[98]:.2f} s; {time.monotonic() - began:.0f} s in"
        f" all; load {os.getloadavg()[0]:.1f}"
    )


def schema(api, office, home, program="schemathesis"):
    """A run that is done, one that waits, a batch and a plan from elsewhere are there first.

    Their ids, the site's URL and a sheet are mixed into what it generates. It removes a spare
    tasklet, so that the others last.
    """
    stored(INVOICE, office, home)
    path = f"/api/tasklets/{stored(LIMIT, office, home)}"
    rows = sheet("name,credit_limit\nIvy Clinic,5\n")
    runs = [
        api.post(f"{path}/runs", {"values": {"name": name, "credit_limit": "5"}, "yes": yes})
        for name, yes in (("Elm Bakery", True), ("Dune Travel", False))
    ]
    runs.append(api.post(f"{path}/batches", rows))
    ids = [api.rested(run)["id"] for run in runs]
    held = trodden.replay(LIMIT.id, {"name": "Kelp Marine", "credit_limit": "5"}, home=home)
    (home / "schemathesis.toml").write_text(
        f"""[dictionaries]
        urls.values = ["{office.url}"]
        runs.values = {ids}
        plans.values = ["{held.plan}"]
        names.values = ["{rows["name"]}"]
        sheets.values = ["{rows["content"]}"]
        tasklets.values = ["{LIMIT.id}", "{INVOICE.id}"]
        [parameters]
        "body.url" = {{ dictionary = "urls", probability = 0.5 }}
        "body.name" = {{ dictionary = "names", probability = 0.7 }}
        "body.content" = {{ dictionary = "sheets", probability = 0.5 }}
        "path.plan" = {{ dictionary = "plans", probability = 0.3 }}
        "path.run" = {{ dictionary = "runs", probability = 0.3 }}
        "path.tasklet" = {{ dictionary = "tasklets", probability = 0.5 }}
        [[operations]]
        include-name = "DELETE /api/tasklets/{{tasklet}}"
        parameters = {{ "path.tasklet" = "{stored(USER, office, home)}" }}
        """
    )
    options = [
        "--checks",
        "all",
        "--max-examples",
        "50",
        "--seed",
        "1",
        "--request-timeout",
        "300",
        "--no-color",
    ]
    call = [
        program,
        "run",
        f"{api.url}/openapi.json",
        "--header",
        f"Authorization: Bearer {api.token}",
        *options,
    ]
    status = subprocess.run(call, cwd=home).returncode
    runs = Counter(each["status"] or each["state"] for each in api.get("/api/runs?limit=1000"))
    print(f"exit status {status}; runs that it made: {dict(runs)}")


if __name__ == "__main__":
    measure, limits = {
        "clients": (clients, ("--queue", "20", "--workers", "4")),
        "schema": (schema, ("--queue", "4", "--timeout", "30")),
    }[sys.argv[1]]
    with (
        Office() as app,
        TemporaryDirectory() as scratch,
        command(scratch, "--allow-origin", app.url, *limits) as (client, _),
    ):
        measure(client, app, Path(scratch), *sys.argv[2:])
