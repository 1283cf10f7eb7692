"""Grades runs against a suite, with no browser."""

from __future__ import annotations

from pathlib import Path

from trodden.core.errors import InputError
from trodden.suites.files import load_suite
from trodden.suites.format import Grades
from trodden.suites.grading import grade_folder, summed


def grade(suite: str | Path, runs: str | Path) -> Grades:
    """`runs` has a folder for each task, named by its id.

    One that is missing or broken fails that task alone.
    """
    loaded = load_suite(suite)
    if not Path(runs).is_dir():
        raise InputError(f"There is no folder of runs at {runs}.")
    return summed([grade_folder(loaded, task, Path(runs)) for task in loaded.tasks])
