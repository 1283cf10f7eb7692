"""Direct replay beside hand-written Playwright, as whole processes that take turns.

python benchmarks/direct_speed.py TESTBED batch [--app NAME] [--rounds N] [--rows N]
    48 edits: `trodden batch`, a Playwright loop, and on `admin` a bare HTTP loop.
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
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import testbed
from back_office import stored
from direct_edits import EDITS

from trodden.browser.chromium import find_chromium

COMMAND = Path(sys.executable).with_name("trodden")
BY_HAND = Path(__file__).with_name("direct_by_hand.py")
LEARNING_ROWS = 6
EXTREMES = ("1000", "9999")  # so that no later value is outside the range that it has seen


class Bench:
    def __init__(self, app, folder):
        self.app, self.folder, self.paths = app, folder, Counter()
        self.tasklet = stored(app, folder, "edit", EDITS[app.name].program, "Give {name} {value}")
        found = (re.fullmatch(EDITS[app.name].record, fact) for fact in sorted(app.facts()))
        self._names = [match[1] for match in found if match]
        self._random = random.Random(1)
        self.access = ["--storage-state", app.auth]
        self.own = [*self.access, "--yes", "--json", "--home", folder]

    def rows(self, count):
        names = self._random.sample(self._names, len(self._names)) * count
        values = self._random.sample(range(1001, 9999), count)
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

    def by_hand(self, rows, way=None):
        given = [way or self.app.name, self.app.url, self.app.auth, self.folder / "rows.json"]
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


def measure(bench, part, rounds, count):
    first = bench.rows(LEARNING_ROWS)
    bench.batch([*zip((name for name, _ in first), EXTREMES, strict=False), *first[2:]])
    if part == "batch":
        sides = {"trodden": bench.batch, "Playwright": bench.by_hand}
        if bench.app.name == "admin":
            sides["bare HTTP"] = lambda rows: bench.by_hand(rows, "http")
        bench.compare(sides, count, rounds)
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
    parser.add_argument("--rows", type=int, default=48)
    parser.add_argument("--app", choices=EDITS, default="admin")
    args = parser.parse_args()
    bed, apps = testbed.load(args.testbed)
    if args.app not in apps:
        apps = {app.name: app for app in bed.load_apps(Path(__file__).with_name("apps"))}
    with bed.chromium() as browser:
        apps[args.app].up(browser)
    try:
        with TemporaryDirectory() as home:
            measure(Bench(apps[args.app], Path(home)), args.part, args.rounds, args.rows)
    finally:
        apps[args.app].down()
