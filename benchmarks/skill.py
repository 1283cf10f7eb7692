"""Scores a coding assistant that has only `trodden skill`, on a testbed app's new tasks.

python benchmarks/skill.py TESTBED APP FOLDER next      judges the last task, and prints the next
python benchmarks/skill.py TESTBED APP FOLDER run ...   stands for `trodden ...`

Each task has an empty home. It passes if the last status that trodden printed is "done", and the
app's own storage agrees.
"""

import argparse
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import testbed

COMMAND = [sys.executable, "-m", "trodden"]


def run(folder, state, words):
    variables = os.environ | {"TRODDEN_HOME": str(folder / f"home-{len(state['rows'])}")}
    ended = subprocess.run([*COMMAND, *words], env=variables, stdout=subprocess.PIPE, text=True)
    print(ended.stdout, end="")
    state["calls"] += 1
    for line in re.findall(r'(?m)^\{"status".*', ended.stdout):
        state["said"] = json.loads(line)
    return ended.returncode


def go_on(folder, state, source, name):
    bed, apps = testbed.load(source)
    app, every = apps[name], argparse.Namespace(family=None, stage=["cold"])
    cold = [task for _, task in runpy.run_path(f"{source}/testbed")["staged"](app, every)]
    if "before" in state:
        task, said, calls = cold[len(state["rows"])], state["said"], state["calls"]
        run(folder, state, ["session", "close"])
        shown = (said.get("final_url", ""), said.get("answer") or [])
        verdict = bed.judge(task, set(state.pop("before")), app.facts(), *shown)
        row = {"family": task.family, "calls": calls, "done": said.get("status") == "done"}
        state["rows"].append(row | {"achieved": verdict.achieved, "damage": verdict.damage})
        app.reset()
    elif not state["rows"]:
        with bed.chromium() as browser:
            app.up(browser)
    if len(state["rows"]) == len(cold):
        app.down()
        print("No task is left.")
        return
    state |= {"before": sorted(app.facts()), "said": {}, "calls": 0}
    print(f"Task: {cold[len(state['rows'])].query}\nURL: {app.url}\nSign-in: {app.auth}")


def main(source, name, folder, verb, *words):
    path = Path(folder) / "state.json"
    state = json.loads(path.read_text()) if path.exists() else {"rows": [], "calls": 0}
    status = (
        run(path.parent, state, words) if verb == "run" else go_on(path.parent, state, source, name)
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(state))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
