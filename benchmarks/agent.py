"""Scores the built-in agent on a testbed app, through the relay, which must be serving.

python benchmarks/agent.py TESTBED APP FOLDER STAGE... [--cmd COMMAND] [--every N]

alone     each new task, with an empty memory. The stages below use the tasklets that it leaves.
again     repeats, rewordings and impossible tasks, with all of the app's tasklets in the library
explore   makes the map, and has the model describe it
map       each new task, with the map
library   each new task, with the map, and the tasklets and notes of the app's other tasks

FOLDER keeps the memories, and the rows of each stage as JSON.
"""

import argparse
import json
import os
import runpy
import shlex
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path

import relay
import testbed

from trodden.store.database import Store
from trodden.store.library import Library
from trodden.store.notes import Notes

MODEL = ["--model", "openai:relay"]
TIMEOUT_S = 3600  # a run may wait long for a responder


@contextmanager
def relayed(site):
    run = uuid.uuid4().hex
    os.environ.update(OPENAI_BASE_URL=f"{relay.URL}/{site}/{run}/v1", OPENAI_API_KEY="none")
    try:
        yield
    finally:
        relay.post(f"{site}/{run}/ended")


class Bench:
    def __init__(self, app, scoring, args):
        self.app, self.scoring, self.args = app, scoring, args
        self.folder = args.folder / app.name
        self.tasks = scoring["staged"](app, argparse.Namespace(family=args.family, stage=None))
        self.cold = [task for stage, task in self.tasks if stage == "cold"]

    def alone(self):
        for task in self.cold:
            yield "cold", task, self.home(f"alone/{task.family}")

    def again(self):
        home = self.with_library(self.home("again"), but="")
        yield from ((stage, task, home) for stage, task in self.tasks if stage != "cold")

    def explore(self):
        site = ["--url", self.app.url, "--storage-state", self.app.auth, "--timeout", "90"]
        command = [*shlex.split(self.args.cmd), "explore", *site, *MODEL]
        with relayed(self.app.name):
            subprocess.run([*command, "--home", self.home("explored")], check=True)
        self.app.reset()
        return ()

    def map(self):
        for task in self.cold[:: self.args.every]:
            yield "cold", task, self.home(f"map/{task.family}", like="explored")

    def library(self):
        for task in self.cold[:: self.args.every]:
            home = self.home(f"library/{task.family}", like="explored")
            yield "cold", task, self.with_library(home, but=task.family)

    def home(self, name, like=None):
        shutil.rmtree(self.folder / name, ignore_errors=True)
        if like:
            shutil.copytree(self.folder / like, self.folder / name)
        return self.folder / name

    def with_library(self, home, but):
        for learned in sorted((self.folder / "alone").iterdir()):
            if learned.name != but:
                Library(Store(home)).add(*Library(Store(learned)).all())
                for note in Notes(Store(learned), self.app.url).all():
                    Notes(Store(home), self.app.url).add(note)
        return home

    def score(self, name):
        how = argparse.Namespace(
            cmd=self.args.cmd, timeout=TIMEOUT_S, no_approval=False, extra=MODEL
        )
        rows = []
        for stage, task, home in getattr(self, name)():
            row = {"family": task.family, "stage": stage, "query": task.query}
            with relayed(self.app.name):
                rows.append(row | self.scoring["attempt"](self.app, task, str(home), how))
            said = rows[-1]["said"]
            print(
                name,
                task.family,
                stage,
                rows[-1]["passed"],
                said["status"],
                said.get("model_calls"),
            )
            report = {"summary": self.scoring["summarise"](rows), "rows": rows}
            (self.args.folder / f"{name}-{self.app.name}.json").write_text(json.dumps(report))


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("testbed", type=Path)
    parser.add_argument("app")
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "stages", nargs="+", choices=["alone", "again", "explore", "map", "library"]
    )
    parser.add_argument("--cmd", default="trodden")
    parser.add_argument("--family", action="append")
    parser.add_argument("--every", type=int, default=1, help="every Nth task, for map and library")
    args = parser.parse_args()
    bed, apps = testbed.load(args.testbed)
    app, scoring = apps[args.app], runpy.run_path(str(args.testbed / "testbed"))
    args.folder.mkdir(parents=True, exist_ok=True)
    relay.post(f"{app.name}/-/opened")
    try:
        with bed.chromium() as browser:
            app.up(browser)
        for stage in args.stages:
            Bench(app, scoring, args).score(stage)
    finally:
        relay.post(f"{app.name}/-/closed")
        app.down()


if __name__ == "__main__":
    main()
