"""The calls that do a task."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack, get_args

from pydantic import BaseModel

from trodden.api.calls import Options, blocking, settings_for, start_of, timeout_for, with_access
from trodden.api.library import is_id, load_tasklet
from trodden.api.rows import Delivery
from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.outcome import Outcome, Tier
from trodden.core.rules import Rules
from trodden.core.secrets import MASK
from trodden.llm.model import MAX_STEPS, MAX_TOKENS, SETTING, TIMEOUT_S, NamedModel, model_named
from trodden.scheduler.library import open_library
from trodden.scheduler.plans import replay_of
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings
from trodden.solvers.arguments import arguments_for
from trodden.store.database import Store
from trodden.store.plans import Plans, SiteRules
from trodden.text.task import checked_task


async def run_async(
    task: str,
    url: str | None = None,
    *,
    tier: Tier | None = None,
    model: str | None = None,
    pick: int | None = None,
    max_steps: int = MAX_STEPS,
    max_tokens: int = MAX_TOKENS,
    text_only: bool = False,
    strategy: str | Path = "search",
    output: str | Path | None = None,
    schema: type[BaseModel] | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Does the task. Raises `InputError` for a bad call; every other end is an `Outcome`."""
    task, model = checked_task(task), model_named(model)
    settings = _with_model(start_of(url, options), options, model, max_steps, max_tokens, text_only)
    if tier not in (None, *get_args(Tier)):
        raise InputError(f"The tiers are {', '.join(get_args(Tier))}; there is no {tier}.")
    if tier == "agent" and not model:
        raise InputError(f"The agent tier needs a model: give --model, or set {SETTING}.")
    if pick is not None and pick < 1:
        raise InputError("--pick counts from 1.")
    method = None
    if strategy != "search":
        from trodden.solvers.search.learning.solver import Method

        method = Method.named(str(strategy))
        if pick or tier not in (None, "search"):
            raise InputError(
                "--strategy replaces the search, so it goes with no --pick and no other --tier."
            )
    deliver = Delivery(output, schema)
    run = Run(Store(options.get("home")), replace(settings, columns=deliver.columns))
    return deliver(await run.task(task, tier, pick, method))


def _with_model(
    url: str,
    options: Options,
    name: str | None,
    max_steps: int = MAX_STEPS,
    max_tokens: int = MAX_TOKENS,
    text_only: bool = False,
) -> Settings:
    if min(max_steps, max_tokens) < 1:
        raise InputError("--max-steps and --max-tokens must be above 0.")
    if name is None:
        return settings_for(url, options)
    defaults: Options = {"timeout": TIMEOUT_S}
    settings = settings_for(url, defaults | options)
    model = NamedModel(name, max_steps, max_tokens, text_only, settings.timeout)
    return replace(settings, model=model)


async def replay_async(
    tasklet: str | Path,
    values: Mapping[str, str] | None = None,
    *,
    url: str | None = None,
    model: str | None = None,
    ask_secret: Callable[[str], str] | None = None,
    output: str | Path | None = None,
    schema: type[BaseModel] | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Does a stored tasklet, or one in a file, again. With no values, those of its waiting plan.

    A model repairs a stored one that has broken, and answers what a tasklet asks.
    """
    store, model = Store(options.get("home")), model_named(model)
    found, deliver = load_tasklet(tasklet, home=store.home), Delivery(output, schema)
    url = start_of(url, options) if options.get("app") else url
    if not is_id(tasklet):
        arguments = arguments_for(found, values or {}, ask_secret)
        run = Run(store, _with_model(url or found.url, options, model))
        return deliver(await run.replay(found, arguments, None, stored=False))
    url, arguments, waiting = replay_of(store, found, url, values or {}, ask_secret)
    if waiting is None:
        run = Run(store, _with_model(url, options, model))
        return deliver(await run.replay(found, arguments, None, stored=True))
    run = Run(store, settings_for(url, with_access(options, waiting.access)))
    return deliver(await run.carry_out(waiting.plan.id, found, arguments))


async def approve_async(
    plan: str, *, ask_secret: Callable[[str], str] | None = None, **options: Unpack[Options]
) -> Outcome:
    """Carries out a plan that waits, on its own site and with its own values."""
    store = Store(options.get("home"))
    waiting = Plans(store).get(plan)
    defaults: Options = {"timeout": timeout_for(1 + len(waiting.plan.further))}
    options = with_access(defaults | options, waiting.access)
    if waiting.tasklet is None:
        approve_reads(store, plan)
        if MASK in waiting.task:
            raise InputError("The reads are approved. Give the task again, as it holds a secret.")
        return await run_async(waiting.task, waiting.plan.url, **options)
    found = waiting.file or with_program(open_library(store).latest(waiting.tasklet))
    arguments = arguments_for(found, waiting.plan.arguments, ask_secret)
    url = waiting.plan.url or found.url
    if waiting.plan.reads:
        run = Run(store, settings_for(url, options))
        approve_reads(store, plan)
        return await run.replay(found, arguments, None, stored=waiting.file is None)
    run = Run(store, settings_for(url, options | {"yes": True}))
    return await run.carry_out(plan, found, arguments)


def approve_reads(store: Store, id: str) -> None:
    """They hold for the site. A write that the task then comes to has a plan of its own."""
    plan = Plans(store).claim(id).plan
    reads = tuple(rule for rule in plan.reads if rule not in plan.ignored)
    SiteRules(store, plan.url).add(Rules(reads=reads, ignored=plan.ignored))


run, replay = blocking(run_async), blocking(replay_async)
approve = blocking(approve_async)
