"""One copy of an app, on which a suite's tasklets are run and whose state is read."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

from trodden.browser.contexts import Contexts
from trodden.browser.screenshot import screenshot_of
from trodden.browser.window import Window
from trodden.core.errors import InputError, SiteError, StepError
from trodden.core.network import Traffic
from trodden.core.page import Snapshot
from trodden.core.rules import Rules
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.core.timeouts import time_limit
from trodden.core.urls import origin
from trodden.runtime import proof
from trodden.runtime.act import Act
from trodden.runtime.approval import Approval
from trodden.runtime.blocks import Commit
from trodden.runtime.browser_driver import BrowserDriver
from trodden.runtime.errors import MissingRecordError, RejectedError, UnsureError
from trodden.runtime.execution import Execution
from trodden.runtime.failures import doubtful, held_note
from trodden.runtime.log import WriteLog
from trodden.runtime.program import parse
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.scheduler.settings import Settings
from trodden.solvers.arguments import arguments_for
from trodden.solvers.search.acting.network import NetworkLog
from trodden.suites.brief import BriefSession
from trodden.suites.format import Call, StateCheck, Values
from trodden.suites.pages import PageState, state_of
from trodden.suites.paths import path_of, paths_of
from trodden.suites.steps import acts_of
from trodden.suites.volatile import note_secrets

RUN_S = 240.0  # of one tasklet
_TRIES = 3  # of what has worked before, and so fails only by mishap, as on a busy machine
_FAILURES = (StepError, UnsureError, RejectedError, InputError)


@dataclass
class Recording:
    """One run of a tasklet."""

    tasklet: Tasklet  # as the run has proved it
    values: Values
    error: Exception | None = None  # why it is not proved done
    value: Any = None  # that `run` returned
    skipped: str = ""  # the reason that it gave to `skip`
    before: str = "None"
    commits: Sequence[Commit] = ()  # that sent something
    saves: Sequence[tuple[str, str]] = ()
    saves_late: bool = False
    acts: Sequence[Act] = ()
    last: Snapshot = field(default_factory=lambda: Snapshot(url=""))
    checked: Sequence[Snapshot] = ()  # the pages that its check saw before the change
    traffic: Traffic = ()
    screenshot: bytes = b""

    @property
    def pages(self) -> list[Snapshot]:
        return [*(act.page for act in self.acts), self.last]


class App:
    """It knows what has been done since its last reset, so that no reset is made in vain."""

    def __init__(self, settings: Settings, contexts: Contexts) -> None:
        self.settings, self.contexts, self.secrets = settings, contexts, Secrets()
        self.tasklets: Mapping[str, Tasklet] = {}  # by the ids that calls give
        self.resets: list[float] = []  # the seconds that each took
        self.landed: list[str] = []  # the pages that the saves of the last `repeat` led to
        self._done: tuple[Call, ...] | None = None  # None where that is not known
        self._setup: tuple[Call, ...] = ()  # that was last asked for
        self._starts: dict[str, Snapshot] = {}  # by URL and setup
        self._logs: dict[Window, NetworkLog] = {}
        note_secrets(contexts.sign_in, self.secrets)

    @property
    def is_disposable(self) -> bool:
        return self.settings.can_reset

    def spoil(self) -> None:
        """Somebody may have changed its data, or what it remembers of a visitor."""
        self._done = None

    async def restore(self, setup: Sequence[Call] = ()) -> None:
        """Resets it, and then makes these calls, such as those that a task builds on."""
        if self._done == tuple(setup):
            return
        for tries_left in reversed(range(_TRIES)):
            await self._reset()
            try:
                for call in setup:
                    await self.repeat(call)
            except SiteError:
                if not tries_left:
                    raise
            else:
                self._done = self._setup = tuple(setup)
                return

    async def _reset(self) -> None:
        self._done, self.landed, began = None, [], time.monotonic()
        resetting = asyncio.ensure_future(self.settings.reset())
        try:
            await asyncio.shield(resetting)
        finally:
            await resetting  # a reset that has begun is never cut short
        self.resets.append(time.monotonic() - began)

    def session(self, tasklet: Tasklet | None = None, is_brief: bool = False) -> Session:
        """Its writes are in no journal, as the app is disposable. Elsewhere none is approved."""
        url = self.settings.url
        session = (BriefSession if is_brief else Session)(
            self.contexts,
            origin(url) + path_of(tasklet.url) if tasklet else url,
            Approval.of(sandbox=self.is_disposable),
            WriteLog(tasklet.sentence if tasklet else "", Secrets(), journal=None),
            time.monotonic() + RUN_S,
            find_tasklet=self.tasklets.get,
        )
        if tasklet:
            session.policy.rules |= tasklet.approved
        if isinstance(session, BriefSession):
            session.start = self._starts.get(self._start_key(session))
        return session

    def _start_key(self, session: Session) -> str:
        return f"{session.url} {self._setup}"

    async def record(self, tasklet: Tasklet, values: Values, is_brief: bool = False) -> Recording:
        """Runs it with the runtime's whole proof; if `is_brief`, with its check alone.

        A failure is part of the recording.
        """
        if tasklet.writes and not self.is_disposable:
            raise InputError("A task that changes data needs --sandbox and --reset.")
        recording, session = Recording(tasklet, values), self.session(tasklet, is_brief)
        try:
            execution = Execution(session, tasklet, arguments_for(tasklet, values))
        except InputError as error:  # a value does not fit its parameter
            return Recording(tasklet, values, error)
        self.contexts.opened = self._watch
        try:
            async with self._using(session):
                try:
                    async with _in_time(session):
                        if is_brief:
                            await _perform_briefly(execution)
                        else:
                            recording.tasklet = await execution.perform()
                except _FAILURES as error:
                    recording.error = error
                except SiteError as error:
                    if not session.log.writes:
                        raise
                    recording.error = error  # its change has locked the user out, until a reset
                await self._collect(recording, execution)
        finally:
            self.contexts.opened, self._logs = self.settings.opened, {}
        return recording

    def _watch(self, window: Window) -> None:
        self._logs[window] = NetworkLog()
        self._logs[window].watch(window)

    async def _collect(self, recording: Recording, execution: Execution) -> None:
        session = execution.session
        recording.commits = [commit for commit in execution.commits if commit.requests]
        recording.before, recording.checked = repr(execution.before), execution.pages_before
        recording.saves, recording.saves_late = session.saves, execution.has_waited
        if (runner := session.live) is None:
            return
        window = window_of(runner)
        recording.value, recording.skipped = session.value, runner.skipped
        recording.acts = acts_of(runner)
        recording.traffic = await self._logs[window].exchanges()
        note_secrets(await window.storage(), self.secrets)
        with suppress(RuntimeError):  # the page has closed
            recording.last = await runner.driver.look()
        recording.screenshot = await screenshot_of(window, self.secrets)
        if recording.acts:
            recording.acts = [self._on_start_page(recording.acts[0], session), *recording.acts[1:]]

    def _on_start_page(self, first: Act, session: Session) -> Act:
        """A run that has skipped the start page gets it from one that has not."""
        key = self._start_key(session)
        if origin(first.page.url):
            self._starts.setdefault(key, first.page)
            return first
        return replace(first, page=self._starts.get(key, Snapshot(url=session.url)))

    async def repeat(self, call: Call) -> None:
        """Does again what has been proved before. It is read back only to wait for a late save."""
        tasklet = self.tasklets[call.tasklet]
        async with self._using(self.session(tasklet, is_brief=True)) as session:
            execution = Execution(session, tasklet, arguments_for(tasklet, call.values))
            try:
                async with _in_time(session):
                    await (
                        _perform_briefly(execution) if call.saves_late else execution.carry_out()
                    )
            except _FAILURES as error:
                raise SiteError(f"The suite's tasklet {tasklet.id} has failed: {error}") from None
            self.landed = paths_of(ended for _, ended in session.saves)

    async def why_missing(
        self, tasklet: Tasklet, values: Values, state: StateCheck, saves_late: bool = False
    ) -> str:
        """Why the tasklet's check is not true; empty if it is.

        A check that breaks off has not said no, and is tried again.
        """
        async with self._using(self.session(tasklet, is_brief=True)) as session:
            execution = Execution(session, tasklet, arguments_for(tasklet, values))
            site = origin(session.url)
            session.saves = [(site + began, site + ended) for began, ended in state.saves]
            patience = proof.QUEUED_PATIENCE_S if saves_late else 0
            try:
                async with _in_time(session):
                    await execution.allow_rules()
                    is_there = await execution.shows_change(state.before, patience)
                    if not is_there and proof.is_broken(execution):
                        is_there = await execution.shows_change(state.before)
            except _FAILURES as error:
                return f"the check failed ({error})"
            return "" if is_there else proof.why_false(execution)

    async def read(self, paths: Iterable[str]) -> dict[str, PageState]:
        return {path: state_of(page) for path, page in (await self.look_at(paths)).items()}

    async def look_at(self, paths: Iterable[str]) -> dict[str, Snapshot]:
        """Behind the barrier. What cannot be opened at a second try is left out."""
        pages: dict[str, Snapshot] = {}
        async with self._using(self.session()) as session:
            session.policy.rules |= self._rules()
            for path in paths:
                for _ in range(2):
                    with suppress(RuntimeError, SiteError):
                        pages[path] = await self._look_at(session, origin(session.url) + path)
                        break
        return pages

    async def _look_at(self, session: Session, url: str) -> Snapshot:
        if session.live is None or "#" in url:  # only a new document loads a route afresh
            await session.go_live(await session.open(url=url))
        else:
            await session.live.driver.arrive(url)
        assert session.live
        return await session.live.driver.look()

    def _rules(self) -> Rules:
        rules = Rules()
        for tasklet in self.tasklets.values():
            rules |= parse(tasklet.code).rules
        return rules

    @asynccontextmanager
    async def _using(self, session: Session) -> AsyncIterator[Session]:
        try:
            yield session
        finally:
            if session.log.writes:
                self.spoil()
            await session.go_live(None)


async def _perform_briefly(execution: Execution) -> None:
    """The check is given `before` as a suite stores it. With no commits, nothing is compared."""
    try:
        if not await execution.carry_out():
            return
    except MissingRecordError:
        if execution.session.live is None:  # `before` has missed it, so nothing is recorded yet
            await execution.rehearse()
        raise
    commits = execution.commits
    execution.before = await proof.value_of_literal(repr(execution.before))
    try:
        execution.commits = [] if execution.has_sent else commits
        await execution.prove()
    finally:
        execution.commits = commits


def window_of(runner: Runner) -> Window:
    assert isinstance(runner.driver, BrowserDriver)
    return runner.driver.window


@asynccontextmanager
async def _in_time(session: Session) -> AsyncIterator[None]:
    """A loop that never ends may be waiting for a page that is held."""
    try:
        async with time_limit(RUN_S):
            yield
    except TimeoutError:
        held = doubtful(session.live.driver.gate.held) if session.live else []
        raise StepError(f"It was stopped after {RUN_S:g} s.{held_note(held)}") from None


@asynccontextmanager
async def open_app(settings: Settings, tasklets: Mapping[str, Tasklet]) -> AsyncIterator[App]:
    async with settings.contexts() as contexts:
        app = App(settings, contexts)
        app.tasklets = tasklets
        yield app
