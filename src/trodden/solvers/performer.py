"""Carries stages out in a fresh context: plays the steps, gets approval, lets the one write through, and proves it."""

from __future__ import annotations

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from trodden.browser.contexts import Session
from trodden.browser.storage import State
from trodden.core.actions import START, Action
from trodden.core.errors import InputError, SiteError, StepError
from trodden.core.outcome import Plan
from trodden.core.page import Snapshot
from trodden.core.protocols import Approver, Progress
from trodden.core.secrets import Secrets
from trodden.core.stages import Check, Stage
from trodden.core.trace import Step
from trodden.core.urls import origin
from trodden.core.writes import Change, Request, Write
from trodden.solvers.rereading import look_again
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.acting.playing import bring_up, gather, play
from trodden.solvers.search.acting.tab import Tab, foresee
from trodden.solvers.search.checks.pages import asks_to_sign_in, is_missing
from trodden.solvers.search.checks.policy import is_noise
from trodden.solvers.search.checks.proof import Verdict, judge, only_asks
from trodden.solvers.search.checks.requests import carries, fits, subject_of
from trodden.solvers.search.language.matching import pieces, says
from trodden.solvers.search.language.records import is_about, titles
from trodden.solvers.search.language.values import render, same_value
from trodden.solvers.search.language.vocabulary import is_just

EXPIRED = "The sign-in has expired or is missing: run `trodden login URL` and pass its file as --storage-state."
_HELD_AT_LOAD = " Or the page needs {} {}, which was held: if that changes no data, name it under `reads` in a --site file."


class HeldError(Exception):
    """A write was found, and is not approved."""

    def __init__(self, write: Write, drifted: bool = False, declined: bool = False) -> None:
        self.write, self.drifted, self.declined = write, drifted, declined


class UnprovedError(Exception):
    """A write was sent, and was rejected or cannot be shown to have worked."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


@dataclass
class Approval:
    granted: bool = False  # for whatever the sentence accounts for
    shown: Write | None = None  # if set, only for this record and these values
    ask: Approver | None = None
    doubts: tuple[str, ...] = ()  # to be shown with the plan


class WriteLog(Protocol):
    def begin(self, task: str, write: Write) -> int: ...

    def settle(self, entry: int, write: Write) -> None: ...


async def _unwatched(_: object) -> None:
    pass


@dataclass
class _Permit:
    covers: Callable[[Request], bool]
    journal: Callable[[Request], object]


@dataclass
class Performer:
    session: Session
    url: str
    task: str
    approval: Approval
    journal: WriteLog
    secrets: Secrets
    progress: Progress
    expects_sign_in: bool = False  # the task is to sign in
    intends: Callable[[Write], Awaitable[None]] = (
        _unwatched  # before the step that may send it; if it raises, that is not done
    )
    stepped: Callable[[Tab], Awaitable[None]] = (
        _unwatched  # after each step of a stage, which is then the last of `trace`
    )
    tab: Tab | None = None
    trace: list[Step] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    answer: list[str] | None = None
    _done: list[Stage] = field(default_factory=list)
    _entries: list[int] = field(default_factory=list)  # in the journal, one for each write
    _asking: list[Step] = field(
        default_factory=list
    )  # the last stage, if it only opened a question
    _site: str = ""
    _start: str = ""  # the address at which the present stage began, and its place in the trace
    _begin: int = 0

    @property
    def site(self) -> str:
        """Where the start URL leads."""
        return self._site or self.url

    async def _open_at(self, url: str, state: State | None = None, commits: bool = True) -> Tab:
        return await self.arrive(await self.session.open_tab(state, commits), url)

    async def arrive(self, tab: Tab, url: str) -> Tab:
        page = await tab.arrive(url)
        self._site = self._site or page.url
        if asks_to_sign_in(page) and not self.expects_sign_in:
            held = next((each for each in tab.gate.held if not is_noise(each)), None)
            raise SiteError(
                EXPIRED + (_HELD_AT_LOAD.format(held.method, _without_tokens(held)) if held else "")
            )
        if page.status >= 400 and url == self.url:
            raise SiteError(f"The site answered {page.status} at {url}.")
        return tab

    async def fork(self, outlined: bool = False) -> Tab:
        """Another context, where the last stage ended; at the start URL before there is one."""
        url, state = (
            (self.tab.page.url, await self.tab.storage())
            if self.tab and self._done
            else (self.url, None)
        )
        tab = await self.session.open_tab(state)
        tab.window.outlined = outlined
        return await self.arrive(tab, url)

    async def start_over(self) -> None:
        """Drops what a stage that sent nothing has done."""
        tab, self.tab = self.tab, None
        del self.trace[self._begin :]
        if tab and self._done:
            self.tab = await self._open_at(self._start, await tab.storage())
        if tab:
            await tab.close()

    async def perform(
        self,
        stage: Stage,
        values: Mapping[str, str],
        outstanding: str = "",
        rehearsed: Request | None = None,
    ) -> Check:
        """Returns the check that held. `rehearsed` is the request that a trial of these very values made."""
        stage = self.filled(stage, values)
        tab = self.tab = self.tab or await self._open_for(stage)
        if stage.check.request is None:
            await self._read(tab, stage)
            return stage.check
        begin, state = (
            self._begin,
            await tab.storage() if self._done and self.approval.ask else None,
        )
        while True:
            write, trace = await self._prepare(tab, stage, begin)
            drifted = self.approval.shown is not None and _effect(self.approval.shown) != _effect(
                write
            )
            if not drifted and (self.approval.granted or self.approval.shown):
                break
            await self._ask(tab, stage, write, trace, outstanding, drifted)
            await tab.close()
            del self.trace[begin:]
            tab = self.tab = await (
                self._open_at(self._start, state) if self._done else self._open_for(stage)
            )
        self.approval.shown = None
        return await self._commit(tab, stage, write, trace, rehearsed)

    async def _open_for(self, stage: Stage) -> Tab:
        """A stage that begins at an address of the site has no need of the start page."""
        goes = any(
            step.kind == "goto" and origin(step.value) == origin(self.site)
            for step in stage.steps[:1]
        )
        commits = stage.check.request is not None
        return await (
            self.session.open_tab(commits=commits)
            if goes
            else self._open_at(self.url, commits=commits)
        )

    def filled(self, stage: Stage, values: Mapping[str, str]) -> Stage:
        stage = stage.with_texts(lambda template: render(template, values))
        return stage.but(
            steps=tuple(
                each.but(value=self.url) if (each.kind, each.value) == ("goto", START) else each
                for each in stage.steps
            )
        )

    async def _play(self, tab: Tab, actions: Sequence[Action]) -> None:
        for action in actions:
            await play(tab, [action], self.trace)
            await self.stepped(tab)

    async def _read(self, tab: Tab, stage: Stage) -> None:
        await self._play(tab, stage.steps)
        self.check_page(tab.page, stage.check)
        if stage.check.answer:
            self.answer = await gather(tab, stage.check.answer, self.trace)
        if stage.check.downloads and not tab.download_count:
            raise StepError("Nothing was downloaded.")

    def check_page(self, page: Snapshot, check: Check) -> None:
        if asks_to_sign_in(page) and not self.expects_sign_in:
            raise SiteError(EXPIRED)
        if is_missing(page) and not check.request:
            raise StepError(f"The page {page.url} is missing.")
        if not is_about(page, check.shows):
            raise StepError(f'The page "{page.title}" is not about {", ".join(check.shows)}.')

    async def _prepare(self, tab: Tab, stage: Stage, begin: int) -> tuple[Write, list[Step]]:
        """Plays all but the last step. Returns the write that the last will make, and the steps with the last foreseen."""
        assert stage.check.request
        await self._play(tab, stage.steps[:-1])
        element = await bring_up(tab, stage.steps[-1], self.trace)
        self.check_page(tab.page, stage.check)
        trace = [*self.trace[begin:], foresee(tab.page, stage.steps[-1], element)]
        return self._write_of(stage, trace), trace

    def _write_of(self, stage: Stage, trace: Sequence[Step]) -> Write:
        page, pattern = trace[-1].before, stage.check.request
        assert pattern
        jumped = max(
            (at for at, step in enumerate(trace) if step.action.kind in ("goto", "back")), default=0
        )
        rows = [step.record for step in trace[jumped:] if step.record]
        record = (
            rows[-1] if rows and not stage.check.shows else _title_with(page, stage.check.shows)
        )
        record = (self._asking and self.writes[-1].record) or record
        record = record or (
            " ".join(" ".join(titles(page)[:1]).split()) if stage.check.result == "edits" else ""
        )
        changes = [
            step.change
            for step in trace
            if step.change and not same_value(step.change.old or "", step.change.new or "")
        ]
        taken = [
            step.action.target.says
            for step in trace[-2:-1]
            if step.action.target and step.action.target.says
        ]
        if stage.check.result == "removes" and taken and _saves(trace[-1].action):
            changes.append(Change(field="item", old=taken[0], new=None))
        elif stage.check.result in ("removes", "asks"):
            changes.append(
                Change(field="record", old=record or " ".join(titles(page)[:1]), new=None)
            )
        elif not any(step.change for step in trace) and (pressed := trace[-1].action.target):
            changes.append(Change(field="action", old=None, new=locate(page, pressed).caption))
        url = (pattern.origin or origin(self.site)) + pattern.path
        return self.secrets.mask_all(
            Write(method=pattern.method, url=url, record=record, changes=tuple(changes))
        )

    def _covers(
        self, stage: Stage, trace: list[Step], rehearsed: Request | None
    ) -> Callable[[Request], bool]:
        pattern = stage.check.request
        assert pattern

        def covers(request: Request) -> bool:
            same_record = rehearsed is None or subject_of(request) == subject_of(rehearsed)
            return (
                fits(request, pattern, self.site)
                and same_record
                and all(carries(request, step.carried) for step in trace if step.carried)
            )

        return covers

    async def _ask(
        self,
        tab: Tab,
        stage: Stage,
        write: Write,
        trace: list[Step],
        outstanding: str,
        drifted: bool,
    ) -> None:
        """Shows that the last step makes the write, with the barrier shut. Returns only if the user approves it."""
        step = await tab.act(stage.steps[-1], expect_write=True)
        held = next(filter(self._covers(stage, trace, None), step.held), None)
        if held is None:
            raise StepError("The page did not make the request that was expected.")
        self.trace.append(step)
        await self.stepped(tab)
        write = self.secrets.mask_all(write.but(url=_without_tokens(held)))
        if self.approval.ask is None:
            raise HeldError(write, drifted)
        steps = tuple(str(each.action) for each in trace)
        plan = Plan(steps=steps, write=write, outstanding=outstanding, doubts=self.approval.doubts)
        reply = self.approval.ask(self.secrets.mask_all(plan))
        if not (await reply if inspect.isawaitable(reply) else reply):
            raise HeldError(write, declined=True)
        self.approval.shown = write

    def log_sending(self, write: Write, request: Request) -> int:
        """Journals a write that is about to leave, and returns its place in `writes`."""
        sent = self.secrets.mask_all(write.but(url=_without_tokens(request), state="sent"))
        self._entries.append(self.journal.begin(self.secrets.mask(self.task), sent))
        self.writes.append(sent)
        return len(self.writes) - 1

    async def _commit(
        self, tab: Tab, stage: Stage, write: Write, trace: list[Step], rehearsed: Request | None
    ) -> Check:
        at = len(self.writes)
        self.progress(f"Committing: {stage.steps[-1]}")
        await self.intends(write)
        try:
            step = await tab.act(
                stage.steps[-1],
                _Permit(self._covers(stage, trace, rehearsed), partial(self.log_sending, write)),
            )
        except StepError as error:
            if len(self.writes) > at:
                raise UnprovedError(Verdict("sent", str(error).rstrip("."))) from None
            raise
        self.trace.append(step)
        if not step.sent:
            raise StepError(
                "The page did not make the request that was approved, so nothing was sent."
            )
        await self.stepped(tab)
        return await self._prove(tab, stage, at)

    async def adopt(
        self, stage: Stage, values: Mapping[str, str], trace: Sequence[Step], at: int
    ) -> Check:
        """Proves a stage that a person has done, whose write is `writes[at]`."""
        assert self.tab
        stage = self.filled(stage, values)
        self.trace += trace
        self.writes[at] = self._write_of(stage, trace).but(url=self.writes[at].url, state="sent")
        return await self._prove(self.tab, stage, at)

    async def _prove(self, tab: Tab, stage: Stage, at: int) -> Check:
        check = stage.check.but(result="asks") if only_asks(self.trace[-1]) else stage.check
        verdict = judge(tuple(self.trace[self._begin :]), check)
        if verdict.look_again:
            self.progress("Reading the record again")
            trace = self._asking or self.trace[self._begin :]
            verdict = await look_again(self.session, tab, trace, stage.check, verdict)
        changes = () if check.result == "asks" else self.writes[at].changes
        self.writes[at] = self.writes[at].but(state=verdict.state, changes=changes)
        with suppress(
            InputError
        ):  # the log keeps it as `sent`; a full disk must not hide what became of it
            self.journal.settle(self._entries[at], self.writes[at])
        if verdict.state != "confirmed":
            raise UnprovedError(verdict)
        self._done.append(stage.but(check=check))
        self._asking = self.trace[self._begin :] * (check.result == "asks")
        self._start, self._begin = tab.page.url, len(self.trace)
        return check


def _saves(action: Action) -> bool:
    return action.target is not None and is_just(action.target.name, "interface.save")


def _title_with(page: Snapshot, keys: tuple[str, ...]) -> str:
    """The record as the page itself names it."""
    named = (
        part for title in titles(page) for part in pieces(title) if keys and says(keys[0], part)
    )
    return " ".join(min(named, key=len, default="").split())


def _effect(write: Write) -> object:
    return write.record, write.changes


def _without_tokens(request: Request) -> str:
    """A query may hold a session's token, so it is not shown or logged."""
    return request.url.partition("?")[0]
