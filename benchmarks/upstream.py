"""The real `webarena-verified` package on synthesised suites. Run it in an environment that has
that package alone.

    python benchmarks/upstream.py OUT NAME

It grades the reference runs of each suite OUT/APP/NAME, and then the runs that graders.py has made.
"""

import json
import logging
import sys
from collections import Counter
from pathlib import Path

from webarena_verified.api.internal.data_reader import WebArenaVerifiedDataReader
from webarena_verified.api.internal.evaluator import WebArenaVerifiedEvaluator
from webarena_verified.types.config import WebArenaVerifiedConfig
from webarena_verified.types.data import TaskSubset


def grader_of(suite, run):
    """For the copy of the app that the run was on. The public class wants exactly 812 tasks."""
    ids = [int(run.name)]
    first = json.loads((run / "network.har").read_text())["log"]["entries"][0]["request"]["url"]
    sites = {"__HOMEPAGE__": {"urls": ["/".join(first.split("/")[:3])]}}
    config = WebArenaVerifiedConfig(test_data_file=suite / "tasks.json", environments=sites)
    reader = WebArenaVerifiedDataReader(
        config, subset=TaskSubset(task_ids=ids, checksum=TaskSubset.compute_checksum(ids))
    )
    return WebArenaVerifiedEvaluator(config=config, reader=reader)


def passes(suite, run):
    result = grader_of(suite, run).evaluate_task(
        task_id=int(run.name),
        agent_response=run / "agent_response.json",
        network_trace=run / "network.har",
    )
    return result.score == 1


def main(out, name):
    logging.disable()
    verdicts = Counter()
    for suite in sorted(path.parent for path in Path(out).glob(f"*/{name}/tasks.json")):
        ids = [task["task_id"] for task in json.loads((suite / "tasks.json").read_text())]
        failed = [task for task in ids if not passes(suite, suite / "runs" / str(task))]
        print(f"{suite}: {len(ids) - len(failed)} of {len(ids)} reference runs pass", *failed)
        graded = suite / "graded.jsonl"
        for row in map(json.loads, graded.read_text().splitlines() if graded.exists() else ()):
            if row["right"] is not None:
                run = suite / "graded" / row["way"] / str(row["task"])
                verdicts[row["right"], passes(suite, run)] += 1
    both = verdicts[True, True]
    print(
        f"precision {both}/{both + verdicts[False, True]};"
        f" recall {both}/{both + verdicts[True, False]}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
