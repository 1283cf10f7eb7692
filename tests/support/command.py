"""Runs the `trodden` command as a process."""

import json
import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "trodden"]


def trodden(*arguments, variables=None, **options):
    options["env"] = options.get("env", os.environ) | (variables or {})
    options = {"stdin": subprocess.DEVNULL} | options if "input" not in options else options
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )


def as_json(*arguments):
    """The exit status, and the one object on standard output."""
    ended = trodden(*arguments, "--json")
    assert "Traceback" not in ended.stderr
    return ended.returncode, json.loads(ended.stdout)
