"""Maps a site, changing nothing."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from trodden.core.errors import InputError, SiteError
from trodden.core.graph import Exploration
from trodden.core.secrets import Secrets
from trodden.core.timeouts import time_limit
from trodden.runtime.errors import EXPIRED
from trodden.scheduler.settings import Settings
from trodden.scheduler.sign_in import SignInKeeper
from trodden.solvers.search.acting.tab import Tabs
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.solvers.search.sitemap.abstraction import map_of
from trodden.solvers.search.sitemap.explorer import Explorer
from trodden.solvers.search.sitemap.survey import Survey
from trodden.store.database import Store
from trodden.store.graph import Graph
from trodden.store.plans import SiteRules

_CLOSING_S = 2.0  # kept back from the timeout, to close the browser and count


@asynccontextmanager
async def open_tabs(settings: Settings, survey: Survey) -> AsyncIterator[Tabs]:
    """However it ends, what its tabs saw joins the site's graph."""
    try:
        async with settings.contexts() as contexts:
            policy = SearchPolicy(settings.site, approves_reads=settings.sandbox)
            yield Tabs(contexts, policy, survey.trail)
    finally:
        with suppress(InputError):
            survey.save()


async def explore(store: Store, settings: Settings, pages: int, rate: float) -> Exploration:
    began, graph = time.monotonic(), Graph(store, settings.url)
    survey, complete, started = Survey(graph, Secrets()), False, False
    try:
        budget = max(settings.timeout - _CLOSING_S, settings.timeout / 2)
        async with time_limit(budget), open_tabs(settings, survey) as tabs:
            if settings.site.sign_in:
                await SignInKeeper(store, settings.site, settings.progress).renew(tabs.contexts)
            tabs.policy.rules |= SiteRules(store, settings.url).all()
            tab = await tabs.open_tab()
            if asks_to_sign_in(page := await tab.arrive(settings.url)):
                raise SiteError(EXPIRED)
            if page.status >= 400:
                raise SiteError(f"The site answered {page.status} at {settings.url}.")
            started = True
            explorer = Explorer(tab, rate, settings.progress, survey.save, graph)
            complete = await explorer.explore(pages)
    except TimeoutError:
        if not started:
            raise SiteError(
                f"The site did not load within the timeout of {settings.timeout:g} s."
            ) from None
    found = map_of(graph)
    ending = "its budget ended, and the same call goes on from here"
    return Exploration(
        states=len(found.states),
        actions=len(found.actions),
        pages_loaded=tabs.contexts.pages_loaded,
        complete=complete,
        message=f"The map of {found.origin} has {len(found.states)} states and {len(found.actions)}"
        f" actions; {'nothing new is left to try' if complete else ending}.",
        seconds=round(time.monotonic() - began, 2),
    )
