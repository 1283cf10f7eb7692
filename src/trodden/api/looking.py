"""The calls that look at a site, and change nothing."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Unpack

from trodden.api.calls import Options, blocking, settings_for, start_of
from trodden.api.describing import describe_map
from trodden.api.library import load_tasklet, tasklets
from trodden.core.errors import InputError, SiteError
from trodden.core.graph import Exploration
from trodden.core.outcome import Checked, Observation
from trodden.core.urls import is_app
from trodden.scheduler import checking
from trodden.scheduler.steering import Steered
from trodden.solvers.agent.view import BUDGET, MIN_BUDGET
from trodden.solvers.arguments import rehearsal_arguments
from trodden.store.database import Store
from trodden.text.task import checked_task

PAGES, RATE = 200, 4.0  # of an exploration: its budget, and actions a second
_NOT_REHEARSED = "A desktop program has no write barrier, so nothing can be rehearsed in it."


async def explore_async(
    url: str,
    *,
    pages: int = PAGES,
    rate: float = RATE,
    model: str | None = None,
    **options: Unpack[Options],
) -> Exploration:
    """Adds to the site's map, changing nothing. A model then describes it.

    Raises `TroddenError` if the site cannot be used.
    """
    if pages < 1 or not (rate > 0 and math.isfinite(rate)):
        raise InputError("--pages and --rate must be above 0.")
    settings = settings_for(url, options)
    from trodden.scheduler import exploring

    store = Store(options.get("home"))
    found = await exploring.explore(store, settings, pages, rate)
    if model:
        await describe_map(store, settings.url, model, settings.notify)
    return found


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
        if is_app(url or tasklet.url):
            results.append(Checked(tasklet=tasklet.id, state="skipped", message=_NOT_REHEARSED))
            continue
        own = {each.name: values[each.name] for each in tasklet.parameters if each.name in values}
        results.append(
            await checking.check(
                store,
                settings_for(url or tasklet.url, options),
                tasklet,
                rehearsal_arguments(tasklet, own),
            )
        )
    return results


async def observe_async(
    url: str | None = None,
    task: str = "",
    *,
    budget: int | None = BUDGET,
    **options: Unpack[Options],
) -> Observation:
    """The page as a model would see it for this task, in at most `budget` characters."""
    from trodden.solvers.search.language.sentence import Sentence

    if budget is not None and budget < MIN_BUDGET:
        raise InputError(f"--budget must be at least {MIN_BUDGET}.")
    settings = settings_for(start_of(url, options), options)
    async with aclosing(
        Steered(Store(options.get("home")), settings, task and checked_task(task))
    ) as steered:
        for secret in Sentence(task).secrets():
            steered.secrets.add(secret)
        if problem := await steered.open():
            raise SiteError(problem)
        seen = await steered.tools.observe(screenshot=True, budget=budget or sys.maxsize)
        return Observation(url=seen.url, text=seen.page, screenshot=seen.picture)


explore, check, observe = blocking(explore_async), blocking(check_async), blocking(observe_async)
