"""Gives each task that passed under `drive.py` its two other sentences, with no model.

python benchmarks/desktop/replay.py FOLDER

Each run has a copy of the library as the assistant left it. The results go to FOLDER/replays.jsonl,
and the same call goes on from there.
"""

import json
import shutil
import statistics
import sys
from pathlib import Path

from tasks import PRACTICE, SCORED

import trodden


def replayed(task, number, folder):
    program, files = task.program, folder / "replayed"
    program.reset(files)
    before = program.facts(files)
    shutil.rmtree(home := folder / "replayed-home", ignore_errors=True)
    shutil.copytree(folder / task.name, home)
    outcome = trodden.run(
        task.sentence(number),
        app=program.command(files),
        tier="library",
        yes=True,
        timeout=300,
        home=home,
    )
    is_done = outcome.status == "done"
    is_achieved = task.is_achieved(number, before, program.facts(files), outcome.answer)
    return {
        "sentence": task.sentence(number),
        "passed": is_done and is_achieved,
        "false_done": is_done and not is_achieved,
        "seconds": outcome.seconds,
        "message": outcome.message,
    }


def main(folder):
    (results := (folder := Path(folder).resolve()) / "replays.jsonl").touch()
    rows = [json.loads(line) for line in results.read_text().splitlines()]
    learned = json.loads((folder / "rows.json").read_text())
    passed = [row["task"] for row in learned if row["passed"]]
    for task in (task for task in SCORED + PRACTICE if task.name in passed):
        for number in (1, 2):
            if all(row["sentence"] != task.sentence(number) for row in rows):
                rows.append(replayed(task, number, folder))
                with results.open("a") as lines:
                    print(json.dumps(rows[-1], ensure_ascii=False), file=lines)
    right, false = (sum(row[key] for row in rows) for key in ("passed", "false_done"))
    seconds = statistics.median(row["seconds"] for row in rows)
    print(f"{right} of {len(rows)} passed; {false} false `done`; median {seconds:.1f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
