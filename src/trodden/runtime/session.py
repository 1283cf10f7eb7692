"""The only way to touch a site or a program: fresh drivers, approval, and the log."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from trodden.browser.contexts import Contexts
from trodden.browser.policy import BarrierPolicy
from trodden.core.apps import ONLY_SITES
from trodden.core.errors import InputError, SiteError
from trodden.core.outcome import Plan
from trodden.core.protocols import Intends, LanguageModel, Progress, unheeded
from trodden.core.rules import Rules
from trodden.core.secrets import Secrets, StandIns
from trodden.core.states import State
from trodden.core.tape import TapedRun
from trodden.core.tasklet import Tasklet
from trodden.core.timeouts import clock_stopped
from trodden.core.urls import address, origin
from trodden.core.writes import Request, Write
from trodden.desktop.instances import Instances
from trodden.runtime.approval import Approval
from trodden.runtime.browser_driver import BrowserDriver
from trodden.runtime.errors import EXPIRED
from trodden.runtime.log import SentWrite, WriteLog
from trodden.runtime.runner import Runner, Step
from trodden.runtime.taping import Taper
from trodden.store.plans import SiteRules

UNREAD = ("Font", "Media")  # the kinds of request that reading back does without


@dataclass
class Session:
    launcher: Contexts | Instances
    url: str
    approval: Approval
    log: WriteLog
    deadline: float  # by the monotonic clock
    progress: Progress = lambda _: None
    site_rules: SiteRules | None = None
    model: LanguageModel | None = None
    find_tasklet: Callable[[str], Tasklet | None] = lambda _: None
    reset: Callable[[], Awaitable[None]] = unheeded  # restores a sandbox before the first commit
    is_restorable: bool = False  # there is a command by which it does
    intends: Intends = unheeded
    stepped: Callable[[Runner], Awaitable[None]] = unheeded
    learned_url: str = ""  # of the tasklet that runs, whose site `url` stands in for
    expects_sign_in: bool = False  # the run is there to sign in
    files: Sequence[str] = ()  # the values that may name a file to upload, beside the task
    is_alone: bool = True  # no other run of ours changes the site's records meanwhile
    is_patient: bool = False  # the time that an approval takes does not count
    stand_ins: StandIns = field(default_factory=StandIns)  # all that code has of the secrets
    wants_tape: Callable[[Tasklet], bool] = lambda _: False
    sent: SentWrite | None = None  # by a direct replay, so that only the check is left

    # What the run has come to.
    taped: TapedRun | None = None  # the last run of a program
    live: Runner | None = None  # the window in which `run` last ran
    value: Any = None  # what it returned
    remark: str = ""  # why no write was needed
    saves: list[tuple[str, str]] = field(default_factory=list)  # where each commit began and ended

    def __post_init__(self) -> None:
        self.begin_run(may_skip_start=False)
        self.policy = BarrierPolicy(self.launcher.site)
        if isinstance(self.launcher, Instances):
            self.launcher.time_left = lambda: self.time_left
        if self.site_rules:
            self.policy.rules |= self.site_rules.all()

    @property
    def has_barrier(self) -> bool:
        return isinstance(self.launcher, Contexts)

    def begin_run(self, may_skip_start: bool) -> None:
        """A function that begins by going to another URL may have no need of the start page."""
        self._may_skip_start = may_skip_start
        self._started: State | None = None  # as the start page has left it

    @property
    def contexts(self) -> Contexts:
        if isinstance(self.launcher, Instances):
            raise InputError(ONLY_SITES)
        return self.launcher

    @property
    def place(self) -> str:
        """Where its writes go. One program may be started on many files."""
        if isinstance(self.launcher, Instances):
            return self.launcher.app.model_dump_json()
        return self.url

    @property
    def secrets(self) -> Secrets:
        return self.log.secrets

    @property
    def signs_in(self) -> bool:
        """Whether a form for a password may be what the task is about."""
        return self.expects_sign_in or any(self.secrets)

    @property
    def steps(self) -> list[Step]:
        return self.live.steps if self.live else []

    @property
    def time_left(self) -> float:
        return self.deadline - time.monotonic()

    def start_of(self, called: Tasklet) -> str:
        """A tasklet that was learned on this run's site follows the run to another copy of it."""
        if origin(called.url) != origin(self.learned_url):
            return called.url
        here = urlsplit(self.url)
        return urlsplit(called.url)._replace(scheme=here.scheme, netloc=here.netloc).geturl()

    def for_a_model(self, text: str) -> str:
        return self.secrets.mask(self.stand_ins.hide(text))

    async def open(
        self, commits: bool = False, state: State | None = None, url: str = "", tapes: bool = False
    ) -> Runner:
        """A fresh context, at the start URL unless another is given; or a new instance."""
        if isinstance(self.launcher, Instances):
            from trodden.runtime.desktop_driver import DesktopDriver

            instance = await self.launcher.start()
            return Runner(self, DesktopDriver(self.launcher, instance, self.stand_ins))
        runner = await self._blank(commits, state, tapes)
        runner.awaits_start = False
        if url:
            await runner.driver.arrive(url)
        else:
            await self.arrive(runner)
        return runner

    async def _blank(
        self,
        commits: bool,
        state: State | None,
        tapes: bool = False,
        kind: type[BrowserDriver] = BrowserDriver,
    ) -> Runner:
        """It loads the start page when its code first needs that."""
        window = await self.contexts.open(self.policy, state, commits)
        driver = kind(window, self._names_file, self.stand_ins)
        runner = Runner(self, driver, awaits_start=True)
        if tapes:
            runner.taper = Taper(driver)
            await runner.taper.start()
        return runner

    async def arrive(self, runner: Runner) -> None:
        """At the start URL."""
        await runner.driver.arrive(self.url)
        page = await runner.driver.look()
        if not self.signs_in and runner.driver.is_signed_out(page):
            raise SiteError(EXPIRED)
        if page.status >= 400:
            raise SiteError(f"The site answered {page.status} at {self.url}.")

    def replaces_start(self, url: str) -> bool:
        """Whether a function that begins by going there can do without the start page."""
        return urlsplit(url).path != urlsplit(self.url).path

    async def open_for_function(
        self, commits: bool = False, tapes: bool = False, cookies: Sequence[Any] | None = None
    ) -> Runner:
        """Only the first must load the start page. The others begin with what that has stored."""
        own = {} if cookies is None else {"cookies": cookies}
        if self._started is not None:
            return await self._blank(commits, self._started | own)
        state = self.contexts.sign_in | own if own else None
        runner = await self.open(commits, state, tapes=tapes)
        if self._may_skip_start and not own and list(runner.driver.statuses) == [200]:
            self._started = await runner.driver.storage()
        return runner

    async def open_reader(self, tapes: bool = False) -> Runner:
        """For reading back: it has the run's cookies, and nothing that the run's pages stored."""
        has_written = self.live is not None and self.log.writes and self.has_barrier
        cookies = await self.live.driver.cookies() if self.live and has_written else None
        runner = await self.open_for_function(tapes=tapes, cookies=cookies)
        runner.driver.gate.unneeded = UNREAD
        return runner

    async def go_live(self, runner: Runner | None) -> None:
        """The run goes on in this window."""
        old, self.live = self.live, runner
        if old and old is not runner:
            await old.close()

    async def allow(self, rules: Rules, doubts: Sequence[str] = ()) -> bool:
        """Gets proposed rules approved. Returns whether they hold for this tasklet alone."""
        new = rules.checked() - self.policy.rules
        if not new:
            return False
        method, _, path = (*new.reads, *new.ignored)[0].partition(" ")
        plan = Plan(
            steps=new.in_words(),
            write=Write(method=method, url=path),
            doubts=tuple(doubts),
            url=self.url,
            reads=(*new.reads, *new.ignored),
            ignored=new.ignored,
        )
        by_person = await self.obtain_approval(plan)
        if by_person and self.site_rules:
            self.site_rules.add(new)
        self.policy.rules |= new
        return not by_person

    async def obtain_approval(self, plan: Plan) -> bool:
        """Returns only if the plan is approved, and says whether that was by a person."""
        left = self.time_left
        with clock_stopped() if self.is_patient else nullcontext():
            try:
                return await self.approval.obtain(self.log.task, self.secrets.mask_all(plan))
            finally:
                self.deadline = time.monotonic() + left if self.is_patient else self.deadline

    async def approve_reached(self, runner: Runner, write: Write, doubts: Sequence[str]) -> None:
        """Of an action that no plan could show. It is about to be done, in a commit."""
        if not self.approval.waives_plan(doubts):
            steps = (*(step.text for step in runner.steps), str(runner.acts[-1]))
            plan = Plan(
                steps=steps,
                write=write,
                doubts=tuple(doubts),
                url=self.url,
                typed=tuple(runner.typed),
            )
            await self.obtain_approval(plan)

    def note_save(self, began: str, ended: str, requests: Sequence[Request]) -> None:
        """A page that a write itself answered with is never loaded again: that could repeat it."""
        is_the_write = any(address(request.url) == address(ended) for request in requests)
        self.saves.append((began, began if is_the_write else ended))

    async def announce(self, write: Write) -> None:
        self.progress(self.secrets.mask(f"Committing: {write.record or write.url}"))
        await self.intends(self.secrets.mask_all(write))

    def _names_file(self, name: str) -> bool:
        in_folder = bool(self.contexts.uploads)  # the gate keeps it inside the user's folder
        return in_folder or name in self.files or name in self.log.task.replace('"', " ").split()
