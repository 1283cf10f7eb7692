"""Direct replay beside hand-written Playwright, as whole processes that take turns.

python benchmarks/direct_speed.py TESTBED batch [--rounds N]
    48 edits on `admin`: `trodden batch`, a Playwright loop and a bare HTTP loop.
python benchmarks/direct_speed.py TESTBED single [--rounds N]
    One edit: a direct replay beside its exported script, and a replay in the browser
    beside the hand-written script.

The hand-written sides read each edit back, and the app's storage must have them all. The tasklet
has first done a batch of other values, from which it has learned.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

from back_office import OPEN, admin, stored

from trodden.browser.chromium import find_chromium

COMMAND = Path(sys.executable).with_name("trodden")
BY_HAND = Path(__file__).with_name("direct_by_hand.py")
ROWS, LEARNING_ROWS = 48, 12
EDIT = """
def run(page, name, value: Decimal):
    open_record(page, "customer", name)
    page.get_by_label("Credit limit").fill(str(value))
    save(page)

def check(page, name, value: Decimal):
    open_record(page, "customer", name)
    return holds(page.get_by_label("Credit limit"), value)
"""


class Bench:
    def __init__(self, app, folder):
        self.app, self.folder, self.paths = app, folder, Counter()
        self.tasklet = stored(app, folder, "edit", OPEN + EDIT, "Give {name} a limit of {value}")
        self._random = random.Random(1)
        self.access = ["--storage-state", app.auth]
        self.own = [*self.access, "--yes", "--json", "--home", folder]

    def rows(self, count):
        names = list(self.app.business.customers)
        self._random.shuffle(names)
        values = self._random.sample(range(1000, 10_000), count)
        return list(zip(names, map(str, values), strict=False))

    def timed(self, rows, command, variables=None):
        self.app.reset()
        (self.folder / "rows.json").write_text(json.dumps(rows))
        lines = (json.dumps({"name": name, "value": value}) for name, value in rows)
        (self.folder / "rows.jsonl").write_text("\n".join(lines))
        began = time.perf_counter()
        ended = subprocess.run(command, capture_output=True, env=os.environ | (variables or {}))
        seconds, facts = time.perf_counter() - began, self.app.facts()
        assert ended.returncode == 0, (ended.stdout[-1500:], ended.stderr[-1500:])
        for name, value in dict(rows).items():
            assert any(name in fact and value in fact for fact in facts), (name, value)
        if "--json" in command:
            said = json.loads(ended.stdout)
            self.paths.update(row["path"] for row in said.get("rows", [said]))
        return seconds

    def batch(self, rows):
        sheet = self.folder / "rows.jsonl"
        return self.timed(rows, [COMMAND, "batch", self.tasklet, sheet, "--afresh", *self.own])

    def by_hand(self, rows, way="browser"):
        given = [way, self.app.url, self.app.auth, self.folder / "rows.json"]
        return self.timed(rows, [sys.executable, BY_HAND, *given], {"CHROMIUM": find_chromium()})

    def replay(self, rows, variables=None):
        ((name, value),) = rows
        values = ["--set", f"name={name}", "--set", f"value={value}"]
        return self.timed(rows, [COMMAND, "replay", self.tasklet, *values, *self.own], variables)

    def exported(self, rows):
        ((name, value),) = rows
        script = self.folder / "exported.py"
        if not script.exists():
            subprocess.run([COMMAND, "export", self.tasklet, "-o", script], check=True)
        values = ["--name", name, "--value", value]
        return self.timed(rows, [sys.executable, script, *values, *self.access])

    def compare(self, sides, count, rounds):
        """Prints how many times as long as the first side each other one takes."""
        seconds, self.paths = {name: [] for name in sides}, Counter()
        for number in range(rounds):
            rows = self.rows(count)
            for name in list(sides)[:: -1 if number % 2 else 1]:
                seconds[name].append(sides[name](rows))
        (ours, own), *others = seconds.items()
        print(f"{ours} {median(own):.2f} s, by path {dict(self.paths)}")
        for name, taken in others:
            ratios = [round(theirs / mine, 2) for theirs, mine in zip(taken, own, strict=True)]
            print(f"  {name} {median(taken):.2f} s: {median(ratios):.2f} times, of {ratios}")
        print(f"  load {os.getloadavg()[0]:.1f}", flush=True)


def measure(bench, part, rounds):
    bench.batch(bench.rows(LEARNING_ROWS))
    if part == "batch":
        sides = {"trodden": bench.batch, "Playwright": bench.by_hand}
        sides["bare HTTP"] = lambda rows: bench.by_hand(rows, "http")
        bench.compare(sides, ROWS, rounds)
        return
    bench.compare({"direct": bench.replay, "exported": bench.exported}, 1, rounds)
    off = {"TRODDEN_DIRECT": "off"}
    sides = {"by hand": bench.by_hand, "browser": lambda rows: bench.replay(rows, off)}
    bench.compare(sides, 1, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("testbed")
    parser.add_argument("part", choices=["batch", "single"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with admin(args.testbed) as (app, home):
        measure(Bench(app, home), args.part, args.rounds)
