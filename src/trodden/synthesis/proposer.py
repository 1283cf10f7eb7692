"""Makes templates with no model: explores, and tries the least covered of what it finds."""

from __future__ import annotations

import asyncio
from collections import Counter

from trodden.core.errors import StepError
from trodden.core.trace import Step
from trodden.solvers.search.acting.tab import Tabs
from trodden.solvers.search.checks.policy import SearchPolicy
from trodden.solvers.search.sitemap.explorer import Explorer, Place, Way
from trodden.suites.app import App
from trodden.suites.volatile import note_secrets
from trodden.synthesis.builder import Builder
from trodden.synthesis.changing import Changer
from trodden.synthesis.compiling import tasklet_for
from trodden.synthesis.coverage import Coverage, family_of
from trodden.synthesis.episode import Episode
from trodden.synthesis.gates import DiscardedError
from trodden.synthesis.ideas import Idea, ideas_at
from trodden.synthesis.questions import table_questions
from trodden.synthesis.trial import Trial
from trodden.synthesis.values import Examples
from trodden.synthesis.whereabouts import steps_to

RATE, SANDBOX_RATE = 4.0, 100.0  # actions a second, while exploring
# The schedule counts pages, not seconds, so that a seed gives the same suite on any machine.
_FIRST_PAGES, _PAGES_A_TRY, _PAGES_IF_SHORT = 30, 1, 6
_FAVOUR = -1.5  # off the cost of a way that starts where the last task ended
_TRIES = 3  # of one form, each with what the one before was told
_EPISODE_S = 45.0


class Proposer:
    def __init__(self, builder: Builder, app: App) -> None:
        self._builder, self._app = builder, app
        policy = SearchPolicy(app.settings.site, approves_reads=app.settings.sandbox)
        self._tabs, self._examples = Tabs(app.contexts, policy), Examples()
        self._explorer: Explorer | None = None
        self._ideas: dict[tuple[str, ...], Idea] = {}
        self._operations: set[object] = set()
        # pages and families whose ways have shown no new operation
        self._barren: Counter[object] = Counter()
        self._ended: Place | None = None

    async def propose(self, wanted: int) -> None:
        """Until the suite has this many templates, or the site has no more."""
        builder, pages = self._builder, _PAGES_A_TRY if self._explorer else _FIRST_PAGES
        while len(builder.suite.templates) < wanted and not builder.is_full:
            coverage = Coverage(builder.suite)
            explorer = await self._explore(pages, coverage)
            kinds = [
                kind for kind in coverage.kinds() if self._app.is_disposable or kind != "mutate"
            ]
            ranked = [coverage.ranked(self._ideas.values(), kind, self._ended) for kind in kinds]
            is_short = not any(map(coverage.is_fresh, ranked[0][:1]))
            if explorer.waiting and is_short and pages != _PAGES_IF_SHORT:
                pages = _PAGES_IF_SHORT
            elif idea := next((ideas[0] for ideas in ranked if ideas), None):
                pages = _PAGES_A_TRY
                await self._try(idea)
            elif not explorer.waiting:
                return

    async def aclose(self) -> None:
        if self._explorer:
            await self._explorer.tab.close()

    async def _explore(self, pages: int, coverage: Coverage) -> Explorer:
        def weight(way: Way) -> float:
            return coverage.weight(way, self._barren) + _FAVOUR * (way.origin is self._ended)

        await self._app.restore()
        explorer = self._explorer = self._explorer or await self._begin()
        explorer.weight = weight
        for _ in range(pages):
            if not explorer.waiting:
                break
            way, known = explorer.cheapest(), len(self._operations)
            if place := await explorer.take(way):
                self._note(place)
            if len(self._operations) == known:
                self._barren.update([way.origin, family_of(way)])
        return explorer

    async def _begin(self) -> Explorer:
        settings, tab = self._app.settings, await self._tabs.open_tab()
        start = Place(await tab.arrive(settings.url))
        rate = SANDBOX_RATE if settings.sandbox else RATE
        explorer = Explorer(tab, rate, lambda _: None, lambda: None)
        explorer.offer(start)
        self._note(start)
        return explorer

    def _note(self, place: Place) -> None:
        self._examples.learn(place.page)
        for idea in (*ideas_at(place, self._app.is_disposable), *table_questions(place)):
            self._ideas.setdefault(idea.key, idea)
            if idea.verb != "open":
                self._operations.add((place.way and family_of(place.way), idea.function[1]))

    async def _try(self, idea: Idea) -> None:
        builder = self._builder
        try:
            await self._keep(idea)
            self._ended = idea.place
        except DiscardedError as discard:
            builder.note_discard(self._app, " ".join(idea.key), discard)
        seen = {*builder.suite.seen, *(known.function for known in self._ideas.values())}
        builder.update(tried=(*builder.suite.tried, idea.key), seen=tuple(sorted(seen)))

    async def _keep(self, idea: Idea) -> None:
        """A sentence is sensible only if it also holds for another record, or another value."""
        builder, app = self._builder, self._app
        try:
            trace = await self._steps_of(idea)
            write = next((step.sent for step in reversed(trace) if step.sent), None)
            rules = self._tabs.policy.proposed(write)
            tasklet, values = tasklet_for(idea, trace, builder.suite.url, rules, app.secrets)
        except (StepError, TimeoutError) as error:
            raise DiscardedError("run", str(error) or "It took too long.") from None
        trial = await Trial.begin(app, builder.suite, tasklet, values)
        if values and not await trial.try_drawn(builder.drawer_for(tasklet, (), idea.key)):
            raise DiscardedError("sense", "It works for no other values.")
        builder.keep(trial, trial.tasklet, idea.skill, [idea.function])

    async def _steps_of(self, idea: Idea) -> list[Step]:
        changer = Changer(idea, self._examples, f"{self._builder.suite.seed} {idea.key}")
        for _ in range(_TRIES):
            await self._app.restore()
            episode = Episode(await self._tabs.open_tab())
            try:
                async with asyncio.timeout(_EPISODE_S):
                    await episode.go(self._app.settings.url, steps_to(idea.place))
                    if idea.kind != "mutate":
                        return episode.trace
                    self._app.spoil()
                    verdict = await changer.attempt(episode)
                    note_secrets(await episode.tab.storage(), self._app.secrets)
            finally:
                await episode.tab.close()
            if verdict.state != "rejected":
                return episode.trace
            if not changer.learn(episode.trace[-1]):
                break
        raise StepError(verdict.reason or "The page made no write.")
