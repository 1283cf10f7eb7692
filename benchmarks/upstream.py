"""The real `webarena-verified` package on synthesised suites. Run it in an environment that has
that package alone.

    python benchmarks/upstream.py SUITES [OUT]

It grades each suite's reference runs and, with the OUT of graders.py, lists where it and trodden
disagree.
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


def grader_of(suite):
    """The public class wants exactly 812 tasks."""
    ids = [task["task_id"] for task in json.loads((suite / "tasks.json").read_text())]
    config = WebArenaVerifiedConfig(
        **json.loads((suite / "config.json").read_text()) | {"test_data_file": suite / "tasks.json"}
    )
    reader = WebArenaVerifiedDataReader(
        config, subset=TaskSubset(task_ids=ids, checksum=TaskSubset.compute_checksum(ids))
    )
    evaluator = WebArenaVerifiedEvaluator(config=config, reader=reader)

    def passes(runs, task):
        run = runs / str(task)
        return (
            evaluator.evaluate_task(
                task_id=task,
                agent_response=run / "agent_response.json",
                network_trace=run / "network.har",
            ).score
            == 1
        )

    return ids, passes


def main(suites, out=None):
    logging.disable()
    for suite in sorted(path.parent for path in Path(suites).glob("*/tasks.json")):
        ids, passes = grader_of(suite)
        failed = [task for task in ids if not passes(suite / "runs", task)]
        print(f"{suite.name}: {len(ids) - len(failed)} of {len(ids)} reference runs pass", *failed)
        rows = (
            json.loads(path.read_text())
            if out and (path := Path(out) / f"{suite.name}.json").exists()
            else []
        )
        differing = [
            row
            for row in rows
            if passes(Path(out) / suite.name / row["way"], row["task"]) != row["passed"]
        ]
        for (way, right, ours), count in Counter(
            (row["way"], row["right"], row["passed"]) for row in differing
        ).items():
            tasks = [
                row["task"]
                for row in differing
                if (row["way"], row["right"], row["passed"]) == (way, right, ours)
            ]
            print(
                f"  {count} {'right' if right else 'wrong'} runs ({way}) that it"
                f" {'fails' if ours else 'passes'}: tasks {tasks}"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
