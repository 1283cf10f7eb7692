"""How the share of tasks done trades against the share of `done` that is true, from the rows of
`testbed score --out`.

python benchmarks/calibration.py ROWS.json...

A run's lead is its best candidate's score less the next one's. Each line keeps the runs with at
least that lead.
"""

import json
import sys
from pathlib import Path

MARGINS = (0, 0.05, 0.1, 0.2, 0.4, 0.8)


def lead(row):
    best, following, *_ = (*(each["score"] for each in row["said"]["candidates"]), 0, 0)
    return max(best - following, 0)


def main(*paths):
    rows = [
        row
        for path in paths
        for row in json.loads(Path(path).read_text())["rows"]
        if row["stage"] in ("cold", "impossible")
    ]
    possible = sum(row["stage"] == "cold" for row in rows)
    done = [row for row in rows if row["said"]["status"] == "done"]
    print("| Least lead | Tasks done | `done` that is true |\n|---|---|---|")
    for margin in MARGINS:
        kept = [row for row in done if lead(row) >= margin]
        true = sum(not row["false_done"] for row in kept)
        print(f"| {margin} | {true} of {possible} | {true} of {len(kept)} |")
    stopped = [
        row
        for row in rows
        if row not in done and row["said"].get("candidates") and not row["said"]["writes"]
    ]
    misses = sum(row["stage"] == "impossible" for row in stopped)
    print(
        f"{len(stopped)} runs stopped with a candidate in doubt. {misses} of them were near"
        " misses, where any act is wrong."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
