"""The gates that a tasklet passes on the live app, once, before it becomes a template."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from trodden.core.tasklet import Tasklet
from trodden.runtime.results import answer_of
from trodden.suites.app import App, Recording
from trodden.suites.format import Call, StateCheck, Suite, Values
from trodden.suites.page_comparison import PageComparison
from trodden.suites.pages import TEXT, PageState, difference, links_on, logs_in
from trodden.suites.paths import paths_of
from trodden.synthesis.gates import DiscardedError
from trodden.synthesis.graders import differing_fields, sendings_in
from trodden.synthesis.skills import kind_of
from trodden.synthesis.sources import Drawer
from trodden.synthesis.tasks import allows_brief_runs, state_check_of, vouch_for

_DRAWS, _NEW_PAGES = 3, 2


@dataclass
class Trial:
    """Each method raises `DiscardedError`."""

    app: App
    suite: Suite
    setup: tuple[Call, ...]
    first: Recording
    replay: Recording | None = None
    other: Recording | None = None  # with other values
    volatile: tuple[str, ...] = ()
    logs: set[str] = field(default_factory=set)
    new_pages: tuple[str, ...] = ()
    _state: StateCheck = field(default_factory=StateCheck)
    _after: Mapping[str, PageState] = field(default_factory=dict)

    @classmethod
    async def begin(
        cls, app: App, suite: Suite, tasklet: Tasklet, values: Values, setup: Sequence[Call] = ()
    ) -> Trial:
        """Runs it twice. A draft's check is also tested with wrong values."""
        app.spoil()
        await app.restore(setup)
        first = await app.record(tasklet, values)
        vouch_for(first)
        if tasklet.writes and not first.commits:
            raise DiscardedError("nothing", "The first example must be one that changes something.")
        trial = cls(app, suite, tuple(setup), first)
        await (trial._replay_change() if tasklet.writes else trial._replay_reading())
        return trial

    @property
    def tasklet(self) -> Tasklet:
        return self.first.tasklet

    @property
    def saves_late(self) -> bool:
        return any(run and run.saves_late for run in (self.first, self.replay, self.other))

    @property
    def is_brief(self) -> bool:
        return allows_brief_runs(kind_of(self.first))

    async def _again(self) -> Recording:
        self.replay = await self.app.record(self.tasklet, self.first.values, self.is_brief)
        if self.replay.error:
            raise DiscardedError("replay", str(self.replay.error))
        return self.replay

    async def _replay_reading(self) -> None:
        answers = [answer_of(run.value) for run in (self.first, await self._again())]
        if answers[0] != answers[1]:
            raise DiscardedError("replay", f"It answered {answers[0]}, and then {answers[1]}.")

    async def _replay_change(self) -> None:
        """The grader of state must see the change, and nothing that differs between two runs."""
        self._state = state_check_of(self.suite, self.first)
        self._after = await self.app.read(self._state.pages)
        await self.app.restore(self.setup)
        before = await self.app.read(self._after)
        if len(self.first.commits) == 1:
            self.logs = logs_in((before[path], self._after[path]) for path in before)
        if not self._differs(before):
            raise DiscardedError(
                "nothing",
                f"The pages {', '.join(before)} look the same before and after. Let check end on a"
                " page that shows the change.",
            )
        replay = await self._again()
        self.volatile = differing_fields(sendings_in(self.first, ()), sendings_in(replay, ()))
        landed = paths_of(ended for _, ended in replay.saves)
        comparison = await PageComparison.of(self.app, self._after, landed, self._logs)
        if fault := await comparison.fault(writes={}):
            raise DiscardedError("replay", f"After a second run with the same values: {fault}")
        await self._find_new_pages(before)

    async def _find_new_pages(self, before: Mapping[str, PageState]) -> None:
        """A new record's own page shows more of it than its row. Opening it must change nothing."""
        old = set(links_on(before, self._logs))
        in_rows = dict.fromkeys(links_on(self._after, [*self._logs, TEXT]))
        if not (links := [link for link in in_rows if link not in old and link not in self._after]):
            return
        shown = await self.app.read(self._after)
        opened = await self.app.read(links[:_NEW_PAGES])
        if not await (await PageComparison.of(self.app, shown, (), self._logs)).fault(writes={}):
            self.new_pages = tuple(path for path, page in opened.items() if page.is_there)

    @property
    def _logs(self) -> list[str]:
        return [*self.suite.logs, *self.logs]

    def _differs(self, pages: Mapping[str, PageState]) -> bool:
        return any(difference(pages[path], self._after[path], self._logs) for path in pages)

    async def _first_is_missing(self) -> str:
        return await self.app.why_missing(self.tasklet, self.first.values, self._state)

    async def try_other(self, values: Values) -> None:
        """It must work for other values, and that run must not pass for the first."""
        await self.app.restore(self.setup)
        other = await self.app.record(self.tasklet, values, self.is_brief)
        vouch_for(other)
        if other.commits and not await self._first_is_missing():
            if not self._differs(await self.app.read(self._after)):
                raise DiscardedError(
                    "other tasks", "The first example's check is also true after this one's run."
                )
        self.other = other

    async def try_drawn(self, drawer: Drawer) -> bool:
        """Whether values could be found with which it passes `try_other`."""
        await drawer.look_around(self.app, self.first, self.setup)
        tried = [self.first.values]
        for _ in range(_DRAWS):
            if (values := drawer.draw()) not in tried:
                tried.append(values)
                with suppress(DiscardedError):
                    await self.try_other(values)
                    return True
                drawer.failed()
        return False
