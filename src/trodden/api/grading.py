"""Grades runs against a suite, and exports their steps, with no browser."""

from __future__ import annotations

from pathlib import Path

from trodden.core.errors import InputError
from trodden.core.files import write_file
from trodden.suites.dataset import rows_of
from trodden.suites.files import RUNS, folder_of, load_suite
from trodden.suites.format import Grades, Split
from trodden.suites.grading import grade_folder, summed


def grade(suite: str | Path, runs: str | Path, *, split: Split | None = None) -> Grades:
    """`runs` has a folder for each task, named by its id.

    One that is missing or broken fails that task alone.
    """
    loaded = load_suite(suite)
    if not Path(runs).is_dir():
        raise InputError(f"There is no folder of runs at {runs}.")
    tasks = loaded.tasks_in(split)
    return summed([grade_folder(loaded, task, Path(runs)) for task in tasks])


def export_dataset(
    suite: str | Path,
    output: str | Path,
    *,
    runs: str | Path | None = None,
    split: Split | None = None,
) -> int:
    """Writes each step of the reference runs, or of those in `runs`, as a line of JSON.

    Returns the number of steps. A run that kept none is left out.
    """
    loaded, folder = load_suite(suite), Path(runs or folder_of(suite) / RUNS)
    rows = [row for task in loaded.tasks_in(split) for row in rows_of(loaded, task, folder)]
    if not rows:
        raise InputError(
            f"No run in {folder} has kept its steps. Those of `synth`, and of `eval` without"
            " --agent, do."
        )
    write_file(Path(output), "".join(f"{row}\n" for row in rows))
    return len(rows)
