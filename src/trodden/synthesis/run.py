"""One call of `synth`: a new or resumed suite, under one time budget."""

from __future__ import annotations

import asyncio
import math
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from trodden.browser import contexts
from trodden.core.errors import InputError, ModelError, SiteError
from trodden.core.files import write_file
from trodden.core.urls import origin, without_credentials
from trodden.pool.instances import Instances
from trodden.scheduler.library import open_library
from trodden.scheduler.settings import Settings
from trodden.store.database import Store
from trodden.store.notes import Notes
from trodden.suites.app import App, open_app
from trodden.suites.files import NOTES, TASKS, load_suite
from trodden.suites.format import Suite, Synthesis, Template
from trodden.synthesis.author import ModelAuthor
from trodden.synthesis.authoring import AuthorTools
from trodden.synthesis.builder import Builder
from trodden.synthesis.library import add_stored_tasklets
from trodden.synthesis.proposer import Proposer
from trodden.synthesis.report import REPORT, classes_in, report_of, summary_of

_CLOSING_S = 3.0  # kept back from the timeout, with the time of a reset


@dataclass(frozen=True)
class Order:
    """What a call asks for."""

    folder: Path
    count: int
    per_class: int
    seed: int | None = None
    library_url: str = ""  # the site whose stored tasklets are the only source of templates
    jobs: int = 1


@dataclass
class Synthesiser:
    store: Store
    order: Order
    builder: Builder
    apps: list[App]  # the first also makes the templates
    began: float = field(default_factory=time.monotonic)

    @property
    def wanted(self) -> int:
        """The number of templates that can give as many tasks as were asked for."""
        builder, per_class = self.builder, self.order.per_class
        open_ones = [template for template in builder.suite.templates if not template.is_spent]
        room = sum(max(0, per_class - len(builder.tasks_of(template))) for template in open_ones)
        missing = max(0, self.order.count - len(builder.suite.tasks) - room)
        return len(builder.suite.templates) + math.ceil(missing / per_class)

    def author_tools(self) -> AuthorTools:
        notes = Notes(self.store, self.builder.suite.url)
        return AuthorTools(self.builder, self.apps[0], notes, self.wanted)

    async def make(self) -> None:
        """Until the suite is full, or its source of templates has no more."""
        builder, app = self.builder, self.apps[0]
        if self.order.library_url:
            await add_stored_tasklets(builder, app, self.order.library_url)
            await self.fill()
            return
        async with aclosing(Proposer(builder, app)) as proposer:
            while not builder.is_full:
                wanted = self.wanted
                await (self._author() if app.settings.model else proposer.propose(wanted))
                await self.fill()
                if len(builder.suite.templates) < wanted:
                    return

    async def _author(self) -> None:
        settings = self.apps[0].settings
        assert settings.model
        try:
            await ModelAuthor(settings.model, self.author_tools()).write()
        except ModelError as error:
            if not self.builder.suite.templates:
                raise
            settings.notify(f"{error} Going on with the templates that there are.")

    async def fill(self) -> None:
        """Evenly at first, so that no template is left short for another's sake."""
        builder, order = self.builder, self.order
        even = math.ceil(order.count / max(1, len(builder.suite.templates)))
        for size in dict.fromkeys([min(even, order.per_class), order.per_class]):
            waiting = [template for template in builder.suite.templates if not template.is_spent]
            workers = [asyncio.ensure_future(self._fill(app, waiting, size)) for app in self.apps]
            try:
                await asyncio.gather(*workers)
            finally:
                for worker in workers:
                    worker.cancel()
                await asyncio.wait(workers)

    async def _fill(self, app: App, waiting: list[Template], size: int) -> None:
        while waiting:
            await self.builder.fill(app, waiting.pop(0), size)

    def result(self, ending: str = "the site offers no more") -> Synthesis:
        suite, folder = self.builder.suite, self.order.folder
        self.builder.update()
        write_file(folder / REPORT, report_of(suite), whole=True)
        short = "" if self.builder.is_full else f"; {ending}"
        return Synthesis(
            folder=str(folder),
            tasks=len(suite.tasks),
            kinds={**Counter[str](task.kind for task in suite.tasks)},
            skills={**Counter[str](note.skill for note in suite.notes.values() if note.skill)},
            classes=classes_in(suite),
            discards=suite.discards,
            message=f"{summary_of(suite)}{short}. See {folder / REPORT}.",
            seconds=round(time.monotonic() - self.began, 2),
        )


@asynccontextmanager
async def open_synthesiser(
    store: Store, settings: Settings, order: Order
) -> AsyncIterator[Synthesiser]:
    """However it ends, the app is left as it was reset."""
    suite = _resumed(order.folder, settings, order.seed)
    builder = Builder(order.folder, suite, open_library(store), order.count, order.per_class)
    if settings.sandbox and not settings.can_reset:
        settings.notify(
            "Without --reset, no task that changes data can be tested, so none is made."
        )
    async with AsyncExitStack() as stack:
        own = aclosing(contexts.Guarded(settings.headed, settings.cdp))
        settings = replace(settings, warm=settings.warm or await stack.enter_async_context(own))
        instances = await stack.enter_async_context(aclosing(Instances(settings)))
        apps = []
        for _ in range(order.jobs):
            copy = await stack.enter_async_context(instances.lease(writes=False))
            apps.append(await stack.enter_async_context(open_app(copy, builder.tasklets)))
        if not settings.has_instances:
            stack.push_async_callback(apps[0].restore)
        await _visit(apps[0])
        yield Synthesiser(store, order, builder, apps)


async def _visit(app: App) -> None:
    """Raises if the site cannot be used."""
    await app.restore()
    runner = await app.session().open()
    url = runner.driver.url
    await runner.close()
    if origin(url) != origin(app.settings.url):
        raise InputError(f"The URL leads on to {origin(url)}: give that as --url.")


async def synthesise(store: Store, settings: Settings, order: Order) -> Synthesis:
    synthesiser = None
    try:
        async with (
            asyncio.timeout(settings.timeout) as budget,
            open_synthesiser(store, settings, order) as synthesiser,
        ):
            reset_s = max(synthesiser.apps[0].resets, default=0)
            budget.reschedule(
                (budget.when() or 0) - min(_CLOSING_S + reset_s, settings.timeout / 4)
            )
            await synthesiser.make()
    except TimeoutError:
        if synthesiser is None:
            raise SiteError(
                f"The site did not load within the timeout of {settings.timeout:g} s."
            ) from None
        return synthesiser.result("its time ended, and the same call goes on from here")
    return synthesiser.result()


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
