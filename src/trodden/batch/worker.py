"""Runs one tasklet for row after row, directly or in a warm browser. The owner stores results."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Outcome
from trodden.core.protocols import Intends, Progress
from trodden.core.secrets import Secrets
from trodden.core.site import Site
from trodden.core.states import State
from trodden.core.tasklet import Tasklet
from trodden.core.timeouts import time_limit
from trodden.core.urls import is_app
from trodden.core.writes import Write
from trodden.desktop.instances import Instances
from trodden.direct.fast_path import FastPath
from trodden.direct.replayer import Attempt, Replayer, obstacle_in
from trodden.pool.interface import Tell
from trodden.runtime.approval import Approval
from trodden.runtime.errors import FlawError
from trodden.runtime.log import WriteLog
from trodden.scheduler.report import ENDINGS, Report

if TYPE_CHECKING:  # a batch that runs directly loads no browser
    from trodden.browser.contexts import Contexts, Guarded
    from trodden.runtime.execution import Execution


class Brief(NamedTuple):
    """What holds for every row."""

    tasklet: Tasklet
    site: Site  # with neither the start URL nor a storage state
    state: State | None
    timeout: float
    downloads: Path
    headed: bool = False
    cdp: str | None = None
    called: Mapping[str, Tasklet] = {}  # by the id that its calls give
    fast_paths: Mapping[str, FastPath] = {}  # by URL
    # As in `Settings`. Only a server sets them, for a pool in its own process.
    uploads: tuple[Path, ...] | None = None
    shut_out: Progress | None = None
    warm: Guarded | None = None


class Order(NamedTuple):
    url: str
    values: dict[str, str]
    commits: bool  # else it stops at the write
    is_alone: bool = True  # no other row runs on its site meanwhile
    # If set, only the check is run, with this as the result of `before`.
    settles: str | None = None
    state: State | None = None  # a sign-in that has been renewed since the brief


class Intent(NamedTuple):
    """A commit that is about to be made, and how a later call can tell whether it was."""

    write: Write
    before: str


class Reply(NamedTuple):
    outcome: Outcome
    played_out: bool  # it was not cut short, so a write that the outcome lacks was not sent
    # It failed over one of its own values, such as a missing record, which says nothing of other
    # rows.
    own_fault: bool
    flaw: str = ""  # how its save went wrong, although its check was true
    was_turned_away: bool = False  # the site answered its write by asking to sign in
    fast_path: FastPath | None = None  # if the row has taught it something


class RowWorker:
    def __init__(self, brief: Brief) -> None:
        self.brief, self._chromium = brief, brief.warm
        self._tasklet = brief.tasklet  # as earlier rows have healed and proved it
        self._replayers: dict[str, Replayer] = {}  # by URL

    async def work(self, order: Order, tell: Tell) -> Reply:
        """Tells the owner of each commit, and waits for it, before the commit's first action."""
        brief, secrets = self.brief, Secrets()
        log = WriteLog("", secrets, journal=None)
        report = Report(secrets, brief.timeout, log=log, tasklet=brief.tasklet.id)
        report.approving = "Nothing was sent."

        async def intends(write: Write) -> None:
            await tell(Intent(write, log.before))

        try:
            async with time_limit(brief.timeout):
                attempt = report.direct = await self._directly(order, report, intends)
                if not attempt.is_done:
                    report.direct = None
                    if settled := await self._in_browser(order, report, intends, attempt):
                        return settled
        except ENDINGS as ending:
            played_out = not isinstance(ending, SiteError | TimeoutError)
            names_value = any(value in str(ending) for value in order.values.values())
            own_fault = isinstance(ending, StepError) and names_value
            flaw = secrets.mask(str(ending)) if isinstance(ending, FlawError) else ""
            return Reply(report.of(ending), played_out, own_fault, flaw, log.was_turned_away)
        reply = Reply(report.of(None), played_out=True, own_fault=False)
        if report.session and (replayer := self._replayer(order)):
            await replayer.learn(report.session.taped, report.writes, attempt)
            return reply._replace(fast_path=replayer.path)
        return reply

    def _site_for(self, order: Order) -> Site:
        return self.brief.site.but(origins=(order.url, *self.brief.site.origins))

    def _replayer(self, order: Order) -> Replayer | None:
        brief, site = self.brief, self._site_for(order)
        if brief.cdp or order.settles is not None or obstacle_in(brief.tasklet, site, order.url):
            return None
        if order.url not in self._replayers:
            path = brief.fast_paths.get(order.url, FastPath())
            self._replayers[order.url] = Replayer(brief.tasklet, order.url, site, path)
        return self._replayers[order.url]

    async def _directly(self, order: Order, report: Report, intends: Intends) -> Attempt:
        brief, replayer = self.brief, self._replayer(order)
        may_be_signed_out = brief.site.sign_in and not brief.tasklet.writes
        if replayer is None or brief.headed or may_be_signed_out or not order.commits:
            return Attempt()
        assert report.log
        state, deadline = order.state or brief.state or {}, report.began + brief.timeout
        report.direct = Attempt()
        return await replayer.attempt(
            order.values, state, report.log, deadline, intends, order.is_alone
        )

    async def _in_browser(
        self, order: Order, report: Report, intends: Intends, attempt: Attempt
    ) -> Reply | None:
        """None where the row has been run, and is done."""
        from trodden.runtime.execution import Execution
        from trodden.runtime.session import Session

        brief, replayer = self.brief, self._replayer(order)
        assert report.log
        async with self._launcher(order) as contexts:
            session = report.session = Session(
                contexts,
                order.url,
                Approval.of(yes=order.commits),
                report.log,
                report.began + brief.timeout,
                find_tasklet=brief.called.get,
                intends=intends,
                is_alone=order.is_alone,
                wants_tape=lambda _: bool(order.commits and replayer and replayer.path.wants_tape),
                sent=attempt.sent,
            )
            execution = Execution(session, self._tasklet, order.values)
            if order.settles is not None:
                return await _settled(execution, order.settles)
            self._tasklet = await execution.perform()
            if session.live:
                saved = await session.live.driver.save_downloads(brief.downloads)
                report.downloads = tuple(map(str, saved))
        return None

    @asynccontextmanager
    async def _launcher(self, order: Order) -> AsyncIterator[Contexts | Instances]:
        from trodden.browser.contexts import Guarded, open_contexts

        brief, site = self.brief, self._site_for(order)
        if is_app(order.url):
            async with aclosing(Instances(site, site.app_at(order.url), brief.headed)) as instances:
                yield instances
            return
        self._chromium = self._chromium or Guarded(brief.headed, brief.cdp)
        async with open_contexts(site, self._chromium, order.state or brief.state) as contexts:
            contexts.uploads, contexts.shut_out = brief.uploads, brief.shut_out
            yield contexts

    async def aclose(self) -> None:
        for replayer in self._replayers.values():
            await replayer.aclose()
        if self._chromium and self.brief.warm is None:
            await self._chromium.aclose()


async def _settled(execution: Execution, before: str) -> Reply:
    from trodden.runtime.proof import why_false

    await execution.allow_rules()
    outcome = Outcome(status="done", message="An earlier call's write is there.")
    if not await execution.shows_change(before):
        found = execution.session.secrets.mask(why_false(execution))
        outcome = Outcome(status="unsure", message=f"Its write may have been sent, but {found}.")
    return Reply(outcome, played_out=True, own_fault=False)
