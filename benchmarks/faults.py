"""Seeded faults at every stage of a run, judged by the server's own log.

python benchmarks/faults.py [RUNS [AT_ONCE [FIRST_SEED [STEP]]]]

The seeds go through the 11 kinds of fault in turn, so a STEP of 11 gives one kind.
"""

import os
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
os.environ["TRODDEN_EMBEDDINGS"] = "off"

from support.faults import Case, Trial, drawn


def tried(case):
    with TemporaryDirectory() as home, Trial(case, Path(home)) as trial:
        return trial, *trial.run()


@cache
def requests(task, mode):
    return tried(Case("none", task, mode, -1))[0].methods


def main(runs=550, at_once=3, first=0, step=1):
    seeds = range(first, first + runs * step, step)
    cases = [drawn(seed, requests) for seed in seeds]
    statuses, broken = defaultdict(Counter), Counter()
    with ThreadPoolExecutor(at_once) as threads:
        for seed, (trial, status, faults) in zip(seeds, threads.map(tried, cases), strict=True):
            statuses[trial.case.fault if trial.struck else "not reached"][status] += 1
            broken.update(faults)
            if faults:
                print(seed, trial.case, status, faults, flush=True)
    columns = sorted({status for counts in statuses.values() for status in counts})
    print(f"| Fault | {' | '.join(columns)} |")
    for fault, counts in statuses.items():
        print(f"| {fault} | {' | '.join(str(counts[status]) for status in columns)} |")
    print(f"{runs} runs; promises broken: {dict(broken) or 'none'}")
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
