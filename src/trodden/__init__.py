"""Does a web task from one sentence, proves that it worked, and keeps a script that does it again.

The names in `__all__` are the public API. They load on first use, so that `trodden --help` starts
no browser library.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trodden.api.batch import run_batch, run_batch_async
    from trodden.api.editing import edit, edit_async
    from trodden.api.exporting import export_script
    from trodden.api.grading import export_dataset, grade
    from trodden.api.library import (
        discard,
        export_library,
        forget,
        forget_map,
        import_library,
        load_tasklet,
        pin,
        plans,
        rename,
        site_maps,
        tasklets,
        use_library,
        write_log,
    )
    from trodden.api.looking import (
        check,
        check_async,
        explore,
        explore_async,
        observe,
        observe_async,
    )
    from trodden.api.multi_site import run_each, run_each_async
    from trodden.api.recording import record, record_async
    from trodden.api.run import approve, approve_async, replay, replay_async, run, run_async
    from trodden.api.sign_in import login, sign_in, sign_in_async
    from trodden.api.suites import evaluate, evaluate_async, synth, synth_async
    from trodden.api.undo import undo, undo_async
    from trodden.core.errors import InputError, TroddenError
    from trodden.core.graph import Exploration, SiteMap
    from trodden.core.outcome import (
        BatchOutcome,
        Checked,
        Observation,
        Outcome,
        Outcomes,
        Plan,
        Preview,
        RowResult,
    )
    from trodden.core.tasklet import Tasklet
    from trodden.store.plans import WaitingPlan
    from trodden.suites.format import Grades, Synthesis

__all__ = [
    "BatchOutcome",
    "Checked",
    "Exploration",
    "Grades",
    "InputError",
    "Observation",
    "Outcome",
    "Outcomes",
    "Plan",
    "Preview",
    "RowResult",
    "SiteMap",
    "Synthesis",
    "Tasklet",
    "TroddenError",
    "WaitingPlan",
    "approve",
    "approve_async",
    "check",
    "check_async",
    "discard",
    "edit",
    "edit_async",
    "evaluate",
    "evaluate_async",
    "explore",
    "explore_async",
    "export_dataset",
    "export_library",
    "export_script",
    "forget",
    "forget_map",
    "grade",
    "import_library",
    "load_tasklet",
    "login",
    "observe",
    "observe_async",
    "pin",
    "plans",
    "record",
    "record_async",
    "rename",
    "replay",
    "replay_async",
    "run",
    "run_async",
    "run_batch",
    "run_batch_async",
    "run_each",
    "run_each_async",
    "sign_in",
    "sign_in_async",
    "site_maps",
    "synth",
    "synth_async",
    "tasklets",
    "undo",
    "undo_async",
    "use_library",
    "write_log",
]

_HOMES = (  # the lightest first
    "core.errors",
    "core.outcome",
    "core.tasklet",
    "core.graph",
    "suites.format",
    "api.library",
    "api.run",
    "api.batch",
    "api.grading",
    "api.recording",
    "api.looking",
    "api.editing",
    "api.undo",
    "api.sign_in",
    "api.exporting",
    "api.multi_site",
    "api.suites",
)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'trodden' has no attribute {name!r}")
    modules = (import_module(f"trodden.{home}") for home in _HOMES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
