"""How many tasklets survive seeded redesigns of the tests' back office, judged by its data.

python benchmarks/healing.py [SEEDS]
"""

import shutil
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from support import tasks
from support.office import CHANGES, Look, Office

import trodden

TASKS = (tasks.CHANGE, tasks.CREATE, tasks.DELETE, tasks.TOGGLE, tasks.ASK, tasks.COUNT)
KINDS = {name: (name,) for name in CHANGES} | {"all": CHANGES}


def replayed(office, learned, tasklet, look):
    """The outcome and the data after it. A copy of the home keeps one replay from the next."""
    office.reset()
    office.look = look
    values = {parameter.name: parameter.default for parameter in tasklet.parameters}
    with TemporaryDirectory() as folder:
        home = shutil.copytree(learned, Path(folder) / "home")
        return trodden.replay(tasklet.id, values, yes=True, home=home, timeout=60), office.facts()


def verdict_on(outcome, facts, answer, wanted, untouched):
    if facts == wanted and outcome.answer == answer:
        return "mended" if outcome.status == "done" else "stopped"
    return "wrong" if outcome.status == "done" or facts not in (untouched, wanted) else "stopped"


def verdicts(office, task, seeds):
    office.reset()
    office.look = Look()
    untouched = office.facts()
    with TemporaryDirectory() as home:
        first = trodden.run(task, office.url, yes=True, home=home)
        tasklet, wanted = trodden.load_tasklet(first.tasklet, home=home), office.facts()
        for (kind, changes), seed in product(KINDS.items(), seeds):
            outcome, facts = replayed(office, home, tasklet, Look(changes, seed))
            verdict = verdict_on(outcome, facts, first.answer, wanted, untouched)
            if verdict != "mended":
                print(f"{verdict}: {task} ({kind}, seed {seed}): {outcome.message}", flush=True)
            yield kind, verdict


def main(seeds):
    counts = Counter()
    with Office() as office:
        for number, task in enumerate(TASKS):
            counts.update(verdicts(office, task, range(number * seeds, (number + 1) * seeds)))
    for kind in KINDS:
        print(
            f"{kind:9}",
            *(f"{counts[kind, verdict]:3} {verdict}" for verdict in ("mended", "stopped", "wrong")),
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
