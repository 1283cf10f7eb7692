"""How many tasklets survive seeded redesigns of the tests' back office, judged by its data.

python benchmarks/healing.py [SEEDS]
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import tasks
from support.office import CHANGES, Look, Office

import trodden

TASKS = (tasks.CHANGE, tasks.CREATE, tasks.DELETE, tasks.TOGGLE, tasks.ASK, tasks.COUNT)
KINDS = {name: (name,) for name in CHANGES} | {"all": CHANGES}


def replayed(office, tasklet, look):
    """The outcome of a replay from a file, which learns nothing from the one before, and the data after it."""
    office.reset()
    office.look = look
    with TemporaryDirectory() as home:
        (path := Path(home) / "tasklet.json").write_text(tasklet.dumps())
        return trodden.replay(path, yes=True, home=home, timeout=60), office.facts()


def main(seeds):
    counts = Counter()
    with Office() as office:
        untouched = office.facts()
        for number, task in enumerate(TASKS):
            office.reset()
            office.look = Look()
            with TemporaryDirectory() as home:
                first = trodden.run(task, office.url, yes=True, home=home)
                tasklet, wanted = trodden.load_tasklet(first.tasklet, home=home), office.facts()
            for kind, changes in KINDS.items():
                for seed in range(number * seeds, (number + 1) * seeds):
                    outcome, facts = replayed(office, tasklet, Look(changes, seed))
                    right = facts == wanted and outcome.answer == first.answer
                    wrong = not right and (
                        outcome.status == "done" or facts not in (untouched, wanted)
                    )
                    verdict = (
                        "wrong"
                        if wrong
                        else "mended"
                        if right and outcome.status == "done"
                        else "stopped"
                    )
                    counts[kind, verdict] += 1
                    if verdict != "mended":
                        print(
                            f"{verdict}: {task} ({kind}, seed {seed}): {outcome.message}",
                            flush=True,
                        )
    for kind in KINDS:
        print(
            f"{kind:9}",
            *(f"{counts[kind, verdict]:3} {verdict}" for verdict in ("mended", "stopped", "wrong")),
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
