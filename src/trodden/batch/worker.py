"""Plays one tasklet for row after row, in contexts that stay warm. It stores nothing: the batch's owner does."""

from __future__ import annotations

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from trodden.browser.contexts import Guarded, Session, open_session
from trodden.browser.storage import State
from trodden.core.errors import StepError
from trodden.core.outcome import Outcome
from trodden.core.secrets import Secrets
from trodden.core.site import Site
from trodden.core.stages import Stage
from trodden.core.tasklet import Tasklet
from trodden.core.trace import Step
from trodden.core.urls import address, shape
from trodden.core.writes import Write
from trodden.pool.interface import Tell
from trodden.scheduler.report import Report
from trodden.scheduler.run import ENDINGS
from trodden.solvers.performer import Approval, Performer
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.policy import DefaultPolicy, is_noise

ROWS_PER_CONTEXT = 50  # Playwright keeps each request until its context closes


class Brief(NamedTuple):
    """What holds for every row."""

    tasklet: Tasklet
    site: Site  # with neither the start URL nor a storage state
    state: State | None
    timeout: float
    downloads: Path
    headed: bool = False
    cdp: str | None = None


class Order(NamedTuple):
    url: str
    values: dict[str, str]
    commits: bool  # else it stops at the write


class Reply(NamedTuple):
    outcome: Outcome
    played_out: bool  # it was not cut short, so a write that the outcome lacks was not sent
    own_fault: bool  # it failed over one of its own values, such as a missing record, which says nothing of other rows


@dataclass
class _Lane:
    url: str
    session: Session
    tab: Tab
    stack: AsyncExitStack
    rows: int = 0


class _Unlogged:
    """The owner has logged each write before the worker goes on to it."""

    def begin(self, task: str, write: Write) -> int:
        return 0

    def settle(self, entry: int, write: Write) -> None:
        pass


@dataclass
class RowWorker:
    brief: Brief
    _idle: list[_Lane] = field(default_factory=list)
    _shortcuts: dict[str, tuple[str, int]] = field(
        default_factory=dict
    )  # by start URL: an address, and the steps that lead to it

    def __post_init__(self) -> None:
        self._chromium = Guarded(self.brief.headed, self.brief.cdp)

    async def work(self, order: Order, tell: Tell) -> Reply:
        """Tells the owner of each write, and waits for it, before the step that may send that write."""
        brief, lane, secrets, is_clean = self.brief, None, Secrets(), False
        for parameter in brief.tasklet.parameters:
            if parameter.type == "secret":
                secrets.add(order.values[parameter.name])
        report = Report(
            secrets, brief.timeout, tasklet=brief.tasklet.id, approving="nothing was sent"
        )
        try:
            async with asyncio.timeout(brief.timeout):
                lane = await self._lane(order.url)
                report.performer = Performer(
                    lane.session,
                    order.url,
                    "",
                    Approval(order.commits),
                    _Unlogged(),
                    secrets,
                    lambda _: None,
                    intends=tell,
                )
                await self._play(report.performer, lane.tab, order)
                report.downloads = tuple(map(str, await lane.tab.save_downloads(brief.downloads)))
        except ENDINGS as ending:
            played_out = isinstance(ending, StepError)
            return Reply(
                report.of(ending),
                played_out,
                played_out and any(each in str(ending) for each in order.values.values()),
            )
        else:
            is_clean = all(
                is_noise(request) for step in report.performer.trace for request in step.held
            )
            return Reply(report.of(None), played_out=True, own_fault=False)
        finally:
            if lane and is_clean and lane.rows < ROWS_PER_CONTEXT:
                self._idle.append(lane)
            elif (
                lane
            ):  # a page may have queued what was held or has failed, to send it during the next row
                await lane.stack.aclose()

    async def _play(self, performer: Performer, tab: Tab, order: Order) -> None:
        first, *later = self.brief.tasklet.stages
        start, skipped = self._shortcuts.get(order.url) or (order.url, 0)
        performer.tab = await performer.arrive(tab, start)
        for stage in (first.but(steps=first.steps[skipped:]), *later):
            check = await performer.perform(stage, order.values)
        if check.result == "asks":
            raise StepError(
                "The site now asks for a confirmation that the tasklet lacks: mend it with `trodden replay`."
            )
        if not skipped and (shortcut := _shortcut(first, performer.trace)):
            self._shortcuts[order.url] = shortcut

    async def _lane(self, url: str) -> _Lane:
        self._idle.sort(key=lambda lane: lane.url == url)
        lane = self._idle.pop() if self._idle else None
        if lane and (lane.url != url or not lane.session.is_alive):
            await lane.stack.aclose()
            lane = None
        if lane is None:
            site = self.brief.site.but(origins=(url, *self.brief.site.origins))
            async with AsyncExitStack() as stack:
                session = await stack.enter_async_context(
                    open_session(site, DefaultPolicy(site), self._chromium)
                )
                lane = _Lane(
                    url,
                    session,
                    await session.open_tab(self.brief.state, self.brief.tasklet.writes),
                    stack.pop_all(),
                )
        lane.rows += 1
        return lane

    async def aclose(self) -> None:
        for lane in self._idle:
            await lane.stack.aclose()
        await self._chromium.aclose()


def _shortcut(stage: Stage, trace: list[Step]) -> tuple[str, int] | None:
    """Where the first steps lead, as far as they follow links that are the same for every row and on every day."""
    found = None
    for count, (action, step) in enumerate(zip(stage.steps[:-1], trace, strict=False), 1):
        link = action.target
        is_fixed = (
            link
            and not (link.says or link.record)
            and link.href == shape(step.link)
            and not {"*", "?"} & set(link.href)
        )
        if (
            step.action != action
            or not is_fixed
            or not step.link
            or address(step.after.url) != address(step.link)
        ):
            break
        found = step.link, count
    return found
