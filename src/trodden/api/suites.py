"""The calls that make a benchmark suite, and that run an agent over one."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for
from trodden.core.errors import InputError
from trodden.llm.author import ModelAuthor
from trodden.llm.model import MAX_STEPS, MAX_TOKENS, NamedModel, model_named
from trodden.scheduler.settings import Settings
from trodden.store.database import Store
from trodden.suites.files import RUNS, folder_of, load_suite
from trodden.suites.format import Grades, Synthesis
from trodden.synthesis.evaluating import evaluate as evaluate_suite
from trodden.synthesis.run import synthesise

COUNT, PER_CLASS, SYNTH_S = 25, 2, 600.0
MAX_COUNT, MAX_JOBS = 5000, 64
_CALLS_A_TASK = 10


async def synth_async(
    url: str,
    out: str | Path,
    *,
    count: int = COUNT,
    per_class: int = PER_CLASS,
    seed: int | None = None,
    model: str | None = None,
    **options: Unpack[Options],
) -> Synthesis:
    """Makes a suite in the folder `out`, or adds to the one there until it has `count` tasks."""
    if not (0 < count <= MAX_COUNT and per_class > 0):
        raise InputError(f"--count must be from 1 to {MAX_COUNT}, and --per-class above 0.")
    defaults: Options = {"timeout": SYNTH_S}
    settings, calls = settings_for(url, defaults | options), _CALLS_A_TASK * count + MAX_STEPS
    name = model_named(model)
    named = NamedModel(name, calls, calls * MAX_TOKENS // MAX_STEPS) if name else None
    author = ModelAuthor(named, settings.notify) if named else None
    made = await synthesise(
        Store(options.get("home")), settings, Path(out), count, per_class, seed, author
    )
    return made.but(model_calls=named.usage.calls if named else 0)


async def evaluate_async(
    suite: str | Path,
    *,
    agent: str | None = None,
    runs: str | Path | None = None,
    url: str | None = None,
    model: str | None = None,
    jobs: int = 1,
    ray: str | None = None,
    **options: Unpack[Options],
) -> Grades:
    """Runs trodden, or the command `agent`, on every task.

    The timeout is for each. Only `home` lets tasks share a memory.
    """
    loaded, folder = load_suite(suite), folder_of(suite)
    if not (url := url or loaded.url):
        raise InputError("The suite does not say which site it is for: give --url.")
    settings, runs = settings_for(url, options), Path(runs or folder / "eval")
    if any(task.kind == "mutate" for task in loaded.tasks) and not (
        settings.sandbox and settings.site.reset
    ):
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
    return await evaluate_suite(
        loaded.but(url=url), settings, own, agent, Path(home) if home else None, runs, jobs, ray
    )


def _with_model(settings: Settings, model: str | None) -> Settings:
    """Each task has the model's whole budget."""
    return replace(settings, model=NamedModel(model, timeout=settings.timeout) if model else None)


synth, evaluate = blocking(synth_async), blocking(evaluate_async)
