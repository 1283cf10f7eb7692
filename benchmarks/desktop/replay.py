"""Gives each task that passed under `drive.py` its two other sentences, with no model.

python benchmarks/desktop/replay.py FOLDER
"""

import json
import statistics
import sys
from pathlib import Path

from tasks import PRACTICE, SCORED

import trodden


def replayed(task, number, folder):
    program, files = task.program, folder / "replayed"
    program.reset(files)
    before = program.facts(files)
    outcome = trodden.run(
        task.sentence(number),
        app=program.command(files),
        tier="library",
        yes=True,
        timeout=300,
        home=folder / task.name,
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
    folder, rows = Path(folder).resolve(), []
    passed = [
        row["task"] for row in json.loads((folder / "rows.json").read_text()) if row["passed"]
    ]
    for task in (task for task in SCORED + PRACTICE if task.name in passed):
        for number in (1, 2):
            rows.append(replayed(task, number, folder))
            print(json.dumps(rows[-1], ensure_ascii=False), flush=True)
    right, false = (sum(row[key] for row in rows) for key in ("passed", "false_done"))
    seconds = statistics.median(row["seconds"] for row in rows)
    print(f"{right} of {len(rows)} passed; {false} false `done`; median {seconds:.1f} s.")


if __name__ == "__main__":
    main(*sys.argv[1:])
