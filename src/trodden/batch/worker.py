"""Runs one tasklet for row after row, in a warm browser. The batch's owner stores the results."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from trodden.browser.contexts import Guarded, open_contexts
from trodden.browser.storage import State
from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Outcome
from trodden.core.protocols import Progress
from trodden.core.secrets import Secrets
from trodden.core.site import Site
from trodden.core.tasklet import Tasklet
from trodden.core.timeouts import time_limit
from trodden.core.writes import Write
from trodden.pool.interface import Tell
from trodden.runtime.approval import Approval
from trodden.runtime.errors import FlawError
from trodden.runtime.execution import Execution
from trodden.runtime.log import WriteLog
from trodden.runtime.proof import why_false
from trodden.runtime.session import Session
from trodden.scheduler.report import ENDINGS, Report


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


class RowWorker:
    def __init__(self, brief: Brief) -> None:
        self.brief, self._chromium = brief, brief.warm or Guarded(brief.headed, brief.cdp)
        self._tasklet = brief.tasklet  # as earlier rows have healed and proved it

    async def work(self, order: Order, tell: Tell) -> Reply:
        """Tells the owner of each commit, and waits for it, before the commit's first action."""
        brief, secrets = self.brief, Secrets()
        report = Report(
            secrets, brief.timeout, tasklet=brief.tasklet.id, approving="Nothing was sent."
        )
        site = brief.site.but(origins=(order.url, *brief.site.origins))
        log = WriteLog("", secrets, journal=None)
        try:
            async with (
                time_limit(brief.timeout),
                open_contexts(site, self._chromium, order.state or brief.state) as contexts,
            ):
                contexts.uploads, contexts.shut_out = brief.uploads, brief.shut_out
                session = report.session = Session(
                    contexts,
                    order.url,
                    Approval.of(yes=order.commits),
                    log,
                    report.began + brief.timeout,
                    find_tasklet=brief.called.get,
                    intends=lambda write: tell(Intent(write, log.before)),
                    is_alone=order.is_alone,
                )
                execution = Execution(session, self._tasklet, order.values)
                if order.settles is not None:
                    return await _settled(execution, order.settles)
                self._tasklet = await execution.perform()
                if session.live:
                    saved = await session.live.driver.window.save_downloads(brief.downloads)
                    report.downloads = tuple(map(str, saved))
        except ENDINGS as ending:
            played_out = not isinstance(ending, SiteError | TimeoutError)
            names_value = any(value in str(ending) for value in order.values.values())
            own_fault = isinstance(ending, StepError) and names_value
            flaw = secrets.mask(str(ending)) if isinstance(ending, FlawError) else ""
            return Reply(report.of(ending), played_out, own_fault, flaw, log.was_turned_away)
        return Reply(report.of(None), played_out=True, own_fault=False)

    async def aclose(self) -> None:
        if self.brief.warm is None:
            await self._chromium.aclose()


async def _settled(execution: Execution, before: str) -> Reply:
    await execution.allow_rules()
    outcome = Outcome(status="done", message="An earlier call's write is there.")
    if not await execution.shows_change(before):
        found = execution.session.secrets.mask(why_false(execution))
        outcome = Outcome(status="unsure", message=f"Its write may have been sent, but {found}.")
    return Reply(outcome, played_out=True, own_fault=False)
