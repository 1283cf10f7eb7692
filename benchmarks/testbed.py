"""Loads a testbed: a folder with `bed.py` and `apps/`, whose apps have tasks, reference scripts and
a judge.
"""

import importlib.util
import sys
from pathlib import Path


def load(folder):
    """Its `bed` module, and its apps by name."""
    spec = importlib.util.spec_from_file_location("bed", Path(folder) / "bed.py")
    sys.modules["bed"] = bed = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(bed)
    return bed, {app.name: app for app in bed.load_apps(Path(folder) / "apps")}
