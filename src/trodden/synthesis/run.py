"""One call of `synth`: a new or resumed suite, under one time budget."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from pathlib import Path

from trodden.core.errors import InputError, SiteError
from trodden.core.files import write_file
from trodden.core.protocols import Author
from trodden.core.secrets import Secrets
from trodden.core.urls import origin, without_credentials
from trodden.runtime.errors import EXPIRED
from trodden.scheduler.exploring import open_tabs
from trodden.scheduler.settings import Settings
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.sitemap.explorer import Explorer
from trodden.solvers.search.sitemap.survey import Survey
from trodden.store.database import Store
from trodden.store.graph import Graph
from trodden.suites.files import NOTES, TASKS, load_suite, save_suite
from trodden.suites.format import Suite, Synthesis
from trodden.synthesis.collecting import Collector
from trodden.synthesis.making import Maker
from trodden.synthesis.report import REPORT, classes_in, report_of, summary_of

RATE, SANDBOX_RATE = 4.0, 100.0  # actions a second, while exploring
_CLOSING_S = 3.0  # kept back from the timeout, with the time of a reset


async def synthesise(
    store: Store,
    settings: Settings,
    folder: Path,
    count: int,
    per_class: int,
    seed: int | None,
    author: Author | None,
) -> Synthesis:
    began, suite = time.monotonic(), _resumed(folder, settings, seed)
    secrets, maker = Secrets(), None
    survey, ending = Survey(Graph(store, settings.url), secrets), "the site offers no more"
    if settings.sandbox and not settings.site.reset:
        settings.notify(
            "Without --reset, no task that changes data can be tested, so none is made."
        )
    try:
        async with (
            asyncio.timeout(settings.timeout) as budget,
            open_tabs(settings, survey) as session,
        ):
            collector, tab = Collector(session, settings, secrets), await session.open_tab()
            session.witnesses = lambda: (
                None
            )  # pages of a changed sandbox stay out of the site's map
            await collector.reset()
            kept_back = min(_CLOSING_S + collector.reset_s, settings.timeout / 4)
            budget.reschedule((budget.when() or 0) - kept_back)
            if asks_to_sign_in(page := await tab.arrive(settings.url)):
                raise SiteError(EXPIRED)
            if page.status >= 400:
                raise SiteError(
                    f"The site answered {page.status} at {without_credentials(settings.url)}."
                )
            if origin(page.url) != origin(settings.url):
                raise InputError(f"The URL leads on to {origin(page.url)}: give that as --url.")
            explorer = Explorer(
                tab, SANDBOX_RATE if settings.sandbox else RATE, lambda _: None, survey.save
            )
            await (maker := Maker(folder, suite, collector, explorer, author)).make(
                count, per_class
            )
    except TimeoutError:
        if maker is None:
            raise SiteError(
                f"The site did not load within the timeout of {settings.timeout:g} s."
            ) from None
        ending = "its time ended, and the same call goes on from here"
    finally:
        if maker:
            save_suite(folder, suite := maker.suite)
            write_file(folder / REPORT, report_of(suite), whole=True)
    return Synthesis(
        folder=str(folder),
        tasks=len(suite.tasks),
        kinds={**Counter[str](task.kind for task in suite.tasks)},
        classes=classes_in(suite),
        discards=suite.discards,
        message=summary_of(suite)
        + f"; {ending}" * (len(suite.tasks) < count)
        + f". See {folder / REPORT}.",
        seconds=round(time.monotonic() - began, 2),
    )


def _resumed(folder: Path, settings: Settings, seed: int | None) -> Suite:
    rules = {"reads": settings.site.reads, "writes": settings.site.writes}
    url = without_credentials(settings.url)
    if not (folder / TASKS).exists():
        return Suite(url=url, seed=seed or 0).but(**rules)
    suite = load_suite(folder)
    if not (folder / NOTES).exists() or suite.url != url:
        raise InputError(
            f"{folder} holds a suite for {suite.url or 'another site'}: give another --out."
        )
    if seed not in (None, suite.seed):
        raise InputError(
            f"{folder} holds a suite with the seed {suite.seed}: leave --seed out, or give"
            " another --out."
        )
    return suite.but(**rules)
