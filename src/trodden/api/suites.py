"""The calls that make a benchmark suite, and that run an agent over one."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import zip_longest
from pathlib import Path
from random import Random
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for
from trodden.core.errors import InputError
from trodden.core.urls import checked_url
from trodden.llm.model import NamedModel, model_named
from trodden.scheduler.settings import Settings
from trodden.store.database import Store
from trodden.suites.files import RUNS, folder_of, load_suite
from trodden.suites.format import Grades, Split, Suite, Synthesis, Task
from trodden.synthesis.evaluating import Contest
from trodden.synthesis.evaluating import evaluate as evaluate_suite
from trodden.synthesis.run import Order, synthesise

COUNT, PER_CLASS = 25, 2
SYNTH_S, SYNTH_WITH_MODEL_S = 600.0, 3600.0
MAX_COUNT, MAX_JOBS = 5000, 64
_CALLS_A_TEMPLATE, _TOKENS_A_CALL = 15, 60_000


async def synth_async(
    url: str,
    out: str | Path,
    *,
    count: int = COUNT,
    per_class: int = PER_CLASS,
    seed: int | None = None,
    model: str | None = None,
    from_library: bool = False,
    learned_on: str | None = None,
    jobs: int = 1,
    **options: Unpack[Options],
) -> Synthesis:
    """Makes a suite in the folder `out`, or adds to the one there until it has `count` tasks."""
    name = model_named(model)
    defaults: Options = {"timeout": SYNTH_WITH_MODEL_S if name else SYNTH_S}
    settings = settings_for(url, defaults | options)
    if learned_on and not from_library:
        raise InputError("--learned-on goes with --from-library.")
    library_url = checked_url(learned_on or url) if from_library else ""
    order = checked(Order(Path(out), count, per_class, seed, library_url, jobs), settings)
    calls = _CALLS_A_TEMPLATE * (count // per_class + 2)
    named = name and NamedModel(name, calls, calls * _TOKENS_A_CALL, timeout=settings.timeout)
    made = await synthesise(
        Store(options.get("home")), replace(settings, model=named or None), order
    )
    return made.but(model_calls=named.usage.calls if named else 0)


def checked(order: Order, settings: Settings) -> Order:
    if not (0 < order.count <= MAX_COUNT and order.per_class > 0):
        raise InputError(f"--count must be from 1 to {MAX_COUNT}, and --per-class above 0.")
    if not 0 < order.jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}.")
    if order.jobs > 1 and not settings.has_instances:
        raise InputError("--jobs needs --sandbox, and a site file with an [instance].")
    return order


async def evaluate_async(
    suite: str | Path,
    *,
    agent: str | None = None,
    runs: str | Path | None = None,
    url: str | None = None,
    model: str | None = None,
    jobs: int = 1,
    ray: str | None = None,
    split: Split | None = None,
    sample: int | None = None,
    **options: Unpack[Options],
) -> Grades:
    """Runs trodden, or the command `agent`, on every task of the split, or on a sample of them.

    The timeout is for each. Only `home` lets tasks share a memory.
    """
    loaded, folder = load_suite(suite), folder_of(suite)
    if not (url := url or loaded.url):
        raise InputError("The suite does not say which site it is for: give --url.")
    settings, runs = settings_for(url, options), Path(runs or folder / "eval")
    tasks = sample_of(loaded, split, sample)
    changes = any(task.kind == "mutate" or loaded.note(task).setup for task in tasks)
    if changes and not settings.can_reset:
        raise InputError("The suite has tasks that change data: give --sandbox and --reset.")
    if runs.resolve() == (folder / RUNS).resolve():
        raise InputError(f"{runs} holds the suite's reference runs: give another --runs.")
    if not 0 < jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}.")
    if (home := options.get("home")) and ray:
        raise InputError("--home is a folder of this machine, so it cannot be used with --ray.")
    portable = Settings(
        url,
        settings.site,
        settings.timeout,
        sandbox=settings.sandbox,
        headed=settings.headed,
        cdp=settings.cdp,
    )
    own = partial(_with_model, portable, model_named(model))
    contest = Contest(own, agent, Path(home) if home else None, jobs, ray)
    return await evaluate_suite(loaded.but(url=url), tasks, settings, contest, runs)


def sample_of(suite: Suite, split: Split | None, size: int | None) -> list[Task]:
    """The same for every agent. No template has a second task in it before each has a first."""
    tasks = suite.tasks_in(split)
    if size is None:
        return tasks
    if size < 1:
        raise InputError("--sample must be above 0.")
    groups: dict[int, list[Task]] = {}
    for task in Random(suite.seed).sample(tasks, len(tasks)):
        groups.setdefault(task.intent_template_id, []).append(task)
    in_turn = [task for turn in zip_longest(*groups.values()) for task in turn if task]
    return sorted(in_turn[:size], key=lambda task: task.task_id)


def _with_model(settings: Settings, model: str | None) -> Settings:
    """Each task has the model's whole budget."""
    return replace(settings, model=NamedModel(model, timeout=settings.timeout) if model else None)


synth, evaluate = blocking(synth_async), blocking(evaluate_async)
