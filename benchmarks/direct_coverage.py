"""Which of a testbed's tasklets get a fast path, and whether it gives the right result.

python benchmarks/direct_coverage.py TESTBED FOLDER APP... [--cmd COMMAND]

A family's tasklet is the testbed's own program if there is one, and else what search finds. It runs
in the browser for the `cold` and the `repeat` task. If it then has a fast path, the `repeat` task
and the `reworded` one, whose values are new, run again, and the app's storage judges them.
FOLDER keeps each family's home, so that a second call need not search.
"""

import argparse
import json
import runpy
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import testbed

import trodden
from trodden.scheduler.direct import fast_path_in_words
from trodden.store.database import Store


def first_run(app, family, tasks, home, attempt, args):
    """Returns whether the `cold` task has passed."""
    program = args.testbed / "tasklets" / app.name / f"{family}.py"
    if home.exists():
        with closing(sqlite3.connect(home / "trodden.db")) as db, db:
            db.execute("DELETE FROM fast_paths")
    elif program.exists():
        trodden.import_library(program, home=home)
    elif (args.testbed / "tasklets" / app.name).exists():
        return False
    else:
        return attempt(tasks["cold"], home, [])["passed"]
    return attempt(tasks["cold"], home)["passed"]


def measure(app, scoring, args):
    def attempt(task, home, extra=("--tier", "library")):
        options = argparse.Namespace(cmd=args.cmd, timeout=120, no_approval=False, extra=extra)
        return scoring["attempt"](app, task, str(home), options)

    families = {}
    for stage, task in scoring["staged"](app, argparse.Namespace(family=args.family, stage=None)):
        families.setdefault(task.family, {})[stage] = task
    for family, tasks in families.items():
        if "repeat" not in tasks or f"{app.name}/{family}" in args.skip:
            continue
        home, row = args.folder / app.name / family, {"app": app.name, "family": family}
        home.parent.mkdir(parents=True, exist_ok=True)
        if not first_run(app, family, tasks, home, attempt, args):
            shutil.rmtree(home, ignore_errors=True)
            yield row | {"said": "It has no tasklet."}
            continue
        row["browser"] = attempt(tasks["repeat"], home, [])["passed"]
        row["said"] = fast_path_in_words(Store(home), trodden.tasklets(home=home)[0])
        stages = [stage for stage in ("repeat", "reworded") if stage in tasks]
        for stage in stages if "no fast path" not in row["said"] else ():
            ran = attempt(tasks[stage], home)
            row[stage] = [ran["said"].get("path"), ran["passed"], ran["false_done"], ran["damage"]]
        yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("testbed", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("apps", nargs="+")
    parser.add_argument("--cmd", default=f"{sys.executable} -m trodden")
    parser.add_argument("--family", action="append")
    parser.add_argument("--skip", nargs="*", default=[], metavar="APP/FAMILY")
    args = parser.parse_args()
    bed, apps = testbed.load(args.testbed)
    scoring = runpy.run_path(str(args.testbed / "testbed"))
    for name in args.apps:
        with bed.chromium() as browser:
            (app := apps[name]).up(browser)
        try:
            for row in measure(app, scoring, args):
                print(json.dumps(row, ensure_ascii=False), flush=True)
        finally:
            app.down()
