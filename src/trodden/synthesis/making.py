"""Explores and tries ideas in turn, until the suite is full or the site has no more.

It is saved after every try.
"""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from trodden.core.errors import StepError
from trodden.core.files import write_file
from trodden.core.protocols import Author
from trodden.solvers.search.sitemap.explorer import Explorer, Place, Way
from trodden.suites.files import RUNS, SCREENSHOT, load_run, save_run, save_suite
from trodden.suites.format import Suite
from trodden.synthesis.collecting import Collector
from trodden.synthesis.coverage import Coverage, family_of
from trodden.synthesis.drafting import Discarded, Draft
from trodden.synthesis.ideas import Idea, ideas_at
from trodden.synthesis.whereabouts import heading

# The schedule counts pages, not seconds, so that a seed gives the same suite on any machine.
_FIRST_PAGES, _PAGES_A_TRY, _PAGES_IF_SHORT = 30, 1, 6
# off the cost of a way that the model likes, or that starts where the last task ended
_FAVOUR = -1.5
_STEER = "Find the parts of this web app in which people do their everyday work"


class Maker:
    def __init__(
        self,
        folder: Path,
        suite: Suite,
        collector: Collector,
        explorer: Explorer,
        author: Author | None,
    ) -> None:
        self.suite, self._folder, self._collector, self._explorer, self._author = (
            suite,
            folder,
            collector,
            explorer,
            author,
        )
        self._runs = {
            task.task_id: load_run(folder / RUNS / str(task.task_id)) for task in suite.tasks
        }
        self._ideas: dict[tuple[str, ...], Idea] = {}
        self._operations: set[object] = set()
        # pages and families whose ways have shown no new operation
        self._barren: Counter[object] = Counter()
        self._liked: set[Way] = set()
        self._steered: set[str] = set()
        self._ended: Place | None = None
        settings = collector.settings
        self._changes = settings.sandbox and bool(settings.site.reset)

    def _progress(self, text: str) -> None:
        self._collector.settings.progress(self._collector.secrets.mask(text))

    async def make(self, count: int, per_class: int) -> None:
        self._explorer.offer(start := Place(self._explorer.tab.page))
        await self._note(start)
        pages = _FIRST_PAGES
        while len(self.suite.tasks) < count:
            coverage = Coverage(self.suite, per_class)
            await self._explore(pages, coverage)
            kinds = [kind for kind in coverage.kinds() if self._changes or kind != "mutate"]
            ranked = [coverage.ranked(self._ideas.values(), kind, self._ended) for kind in kinds]
            if (
                self._explorer.waiting
                and pages != _PAGES_IF_SHORT
                and not any(map(coverage.is_fresh, ranked[0][:1]))
            ):
                pages = _PAGES_IF_SHORT
            elif idea := next((each[0] for each in ranked if each), None):
                pages = _PAGES_A_TRY
                await self._try(idea, coverage)
            elif not self._explorer.waiting:
                return

    async def _explore(self, pages: int, coverage: Coverage) -> None:
        def weight(way: Way) -> float:
            return coverage.weight(way, self._barren) + _FAVOUR * (
                way in self._liked or way.origin is self._ended
            )

        self._explorer.weight = weight
        for _ in range(pages):
            if not self._explorer.waiting:
                return
            way, known = self._explorer.cheapest(), len(self._operations)
            if place := await self._explorer.take(way):
                await self._note(place)
            if len(self._operations) == known:
                self._barren.update([way.origin, family_of(way)])

    async def _note(self, place: Place) -> None:
        self._collector.examples.learn(place.page)
        for idea in ideas_at(place, self._changes):
            self._ideas.setdefault(idea.key, idea)
            if idea.verb != "open":
                self._operations.add((place.way and family_of(place.way), idea.function[1]))
        ways, area = (
            [each for each in self._explorer.waiting if each.origin is place][:40],
            place.way.area if place.way else "",
        )
        if self._author and len(ways) > 3 and area not in self._steered:
            self._steered.add(area)
            mask = self._collector.secrets.mask
            question = (
                "Which few of these controls lead there? They are on the page "
                f"{mask(heading(place.page))!r}."
            )
            picks = await self._author.pick(
                _STEER, question, [mask(each.control.caption)[:100] for each in ways]
            )
            self._liked.update(ways[at] for at in picks[:5])

    async def _try(self, idea: Idea, coverage: Coverage) -> None:
        seen = sorted({*self.suite.seen, *(each.function for each in self._ideas.values())})
        try:
            await self._keep(idea, coverage)
        except Discarded as discard:
            self._progress(f"Discarded ({discard.gate}): {' '.join(idea.key)}: {discard.reason}")
            self.suite = self.suite.but(
                discards=dict(Counter(self.suite.discards) + Counter([discard.gate]))
            )
        self.suite = self.suite.but(tried=(*self.suite.tried, idea.key), seen=tuple(seen))
        save_suite(self._folder, self.suite)

    async def _keep(self, idea: Idea, coverage: Coverage) -> None:
        suite, collector = self.suite, self._collector
        first, second = await collector.collect(idea, f"{suite.seed} {idea.key}")
        try:
            task, note, run = await Draft(suite, idea, first, second, collector.secrets).tested(
                self._runs, self._author
            )
        except StepError as error:
            raise Discarded("own trace", str(error)) from None
        if coverage.is_full(note.task_class) or any(
            each.intent == task.intent for each in suite.tasks
        ):
            raise Discarded("duplicate", task.intent)
        if (
            self._author
            and await self._author.confirms(task.intent, first.answer, collector.screenshot)
            is False
        ):
            raise Discarded("screenshot", task.intent)
        save_run(folder := self._folder / RUNS / str(task.task_id), run)
        if collector.screenshot:
            write_file(folder / SCREENSHOT, collector.screenshot, whole=True)
        self._runs[task.task_id], self._ended = run, idea.place
        self.suite = suite.but(tasks=(*suite.tasks, task), notes=suite.notes | {task.task_id: note})
        self._progress(f"Task {task.task_id}: {task.intent}")
