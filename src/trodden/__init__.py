"""Does a web task from one sentence, proves that it worked, and keeps a script that does it again.

The names in `__all__` are the public API. They load on first use, so that `trodden --help` starts no browser library.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trodden.api import forget, load_tasklet, login, replay, replay_async, run, run_async, tasklets, write_log
    from trodden.core.errors import InputError, TroddenError
    from trodden.core.outcome import Outcome, Plan
    from trodden.core.tasklet import Tasklet

__all__ = [
    "InputError", "Outcome", "Plan", "Tasklet", "TroddenError",
    "forget", "load_tasklet", "login", "replay", "replay_async", "run", "run_async", "tasklets", "write_log",
]  # fmt: skip

_HOMES = {
    "InputError": "core.errors",
    "TroddenError": "core.errors",
    "Outcome": "core.outcome",
    "Plan": "core.outcome",
    "Tasklet": "core.tasklet",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'trodden' has no attribute {name!r}")
    return getattr(import_module(f"trodden.{_HOMES.get(name, 'api')}"), name)
