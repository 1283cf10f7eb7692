"""The calls that open a browser."""

from __future__ import annotations

import asyncio
import math
import os
import shlex
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import Unpack, get_args

from trodden.api.calls import Options, blocking, settings_for, wait
from trodden.api.library import is_id, load_tasklet, tasklets
from trodden.browser import storage
from trodden.browser.contexts import sign_in
from trodden.core.errors import InputError, SiteError
from trodden.core.graph import Exploration
from trodden.core.outcome import Checked, Observation, Outcome, Plan, Tier
from trodden.core.site import Site
from trodden.core.tasklet import Tasklet
from trodden.core.urls import checked_url
from trodden.llm.adviser import MAX_STEPS, MAX_TOKENS, SETTING, ModelAdviser
from trodden.scheduler import checking
from trodden.scheduler.run import Run
from trodden.scheduler.steering import Steered
from trodden.solvers.agent.view import BUDGET, MIN_BUDGET
from trodden.solvers.arguments import arguments_for, read_value
from trodden.store.database import Store
from trodden.store.plans import Plans
from trodden.text.task import checked_task

PAGES, RATE = 200, 4.0  # of an exploration: its budget, and actions a second
RECORDING_S = 900.0
_STAND_IN = "Check-Only-1"  # typed in place of a secret by `check`, which sends nothing


async def run_async(
    task: str,
    url: str,
    *,
    tier: Tier | None = None,
    model: str | None = None,
    pick: int | None = None,
    max_steps: int = MAX_STEPS,
    max_tokens: int = MAX_TOKENS,
    text_only: bool = False,
    strategy: str | Path = "search",
    **options: Unpack[Options],
) -> Outcome:
    """Does the task. Raises `InputError` for a bad call; every other end is an `Outcome`."""
    task, settings = checked_task(task), settings_for(url, options)
    if tier not in (None, *get_args(Tier)):
        raise InputError(f"The tiers are {', '.join(get_args(Tier))}; there is no {tier}.")
    if min(max_steps, max_tokens) < 1:
        raise InputError("--max-steps and --max-tokens must be above 0.")
    if model := model or os.environ.get(SETTING):
        settings = replace(settings, adviser=ModelAdviser(model, max_steps, max_tokens, text_only))
    elif tier == "agent":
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
    return await Run(Store(options.get("home")), settings).task(task, tier, pick, method)


async def replay_async(
    tasklet: str | Path,
    values: Mapping[str, str] | None = None,
    *,
    url: str | None = None,
    ask_secret: Callable[[str], str] | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Does a stored tasklet, or one in a file, again. With no values, those of its waiting plan."""
    store = Store(options.get("home"))
    found = load_tasklet(tasklet, home=store.home)
    plan = _waiting_plan(store, found, url, values) if is_id(tasklet) else None
    settings = settings_for(url or (plan and plan.url) or found.url, options)
    arguments = arguments_for(
        found, {**(plan.arguments if plan else {}), **(values or {})}, ask_secret
    )
    if not (settings.yes or settings.sandbox):
        plan = None  # it is made again, and asked for
    elif plan and Plans(store).claim(plan.id) is None:
        raise InputError("Another process has carried that plan out.")
    return await Run(store, settings).replay(found, arguments, plan, is_id(tasklet))


def _waiting_plan(
    store: Store, tasklet: Tasklet, url: str | None, values: Mapping[str, str] | None
) -> Plan | None:
    """The one plan that the call can mean."""
    given = {
        parameter.name: read_value(parameter, str(values[parameter.name]))
        for parameter in tasklet.parameters
        if values and parameter.name in values and parameter.type != "secret"
    }
    plans = [
        plan
        for plan in Plans(store).waiting(tasklet.id)
        if given in ({}, plan.arguments) and (not url or plan.url in ("", checked_url(url)))
    ]
    if len(plans) > 1:
        commands = [
            shlex.join(
                ["trodden", "replay", tasklet.id, "--yes", "--url", plan.url or tasklet.url]
                + [f"--set={name}={text}" for name, text in plan.arguments.items()]
            )
            for plan in plans[:10]
        ]
        raise InputError(
            "\n".join([f"{len(plans)} plans wait. Name one by its values:", *commands])
        )
    return plans[0] if plans else None


async def record_async(
    url: str,
    task: str = "",
    *,
    finished: Callable[[], Awaitable[object]] | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Opens a window, and makes a tasklet of what is done there until it is closed or `finished`
    returns. Its writes are real.
    """
    task = task and checked_task(task)
    defaults: Options = {"timeout": RECORDING_S}
    run = Run(Store(options.get("home")), settings_for(url, defaults | options | {"headed": True}))
    return await run.record(task, finished or asyncio.Event().wait)


async def explore_async(
    url: str, *, pages: int = PAGES, rate: float = RATE, **options: Unpack[Options]
) -> Exploration:
    """Adds to the site's map, changing nothing.

    Raises `TroddenError` if the site cannot be used.
    """
    if pages < 1 or not (rate > 0 and math.isfinite(rate)):
        raise InputError("--pages and --rate must be above 0.")
    settings = settings_for(url, options)
    from trodden.scheduler import exploring

    return await exploring.explore(Store(options.get("home")), settings, pages, rate)


async def check_async(
    names: Sequence[str | Path] = (),
    values: Mapping[str, str] | None = None,
    *,
    url: str | None = None,
    **options: Unpack[Options],
) -> list[Checked]:
    """Plays these tasklets, or all the stored ones, up to their first write.

    The timeout is for each.
    """
    store, values = Store(options.get("home")), values or {}
    chosen = [load_tasklet(name, home=store.home) for name in names] or tasklets(home=store.home)
    if unknown := values.keys() - {each.name for tasklet in chosen for each in tasklet.parameters}:
        raise InputError(f"No tasklet has a parameter {min(unknown)!r}.")
    results = []
    for tasklet in chosen:
        own = {each.name: values[each.name] for each in tasklet.parameters if each.name in values}
        results.append(
            await checking.check(
                store,
                settings_for(url or tasklet.url, options),
                tasklet,
                arguments_for(tasklet, own, lambda _: _STAND_IN, changes_nothing=True),
            )
        )
    return results


async def observe_async(
    url: str, task: str = "", *, budget: int | None = BUDGET, **options: Unpack[Options]
) -> Observation:
    """The page as a model would see it for this task, in at most `budget` characters."""
    from trodden.solvers.search.language.sentence import Sentence

    if budget is not None and budget < MIN_BUDGET:
        raise InputError(f"--budget must be at least {MIN_BUDGET}.")
    async with aclosing(
        Steered(Store(options.get("home")), settings_for(url, options), task and checked_task(task))
    ) as steered:
        for secret in Sentence(task).secrets():
            steered.secrets.add(secret)
        if problem := await steered.open():
            raise SiteError(problem)
        return await steered.observe("", budget, screenshot=True)


run, replay, record = blocking(run_async), blocking(replay_async), blocking(record_async)
explore, check, observe = blocking(explore_async), blocking(check_async), blocking(observe_async)


def login(
    url: str,
    storage_state: str | Path,
    finished: Callable[[], object],
    *,
    cdp: str | None = None,
    site: str | Path | None = None,
) -> None:
    """Opens a window at the URL and, when `finished` returns, saves its cookies and storage."""
    settings = (Site.load(Path(site)) if site else Site()).but(origins=(checked_url(url),))
    storage.write_state(
        Path(storage_state), wait(sign_in(settings, lambda: asyncio.to_thread(finished), cdp))
    )
