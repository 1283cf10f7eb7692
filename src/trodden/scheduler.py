"""One run from start to end: the order of the tiers, the time budget, and what is stored and reported."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from trodden.browser.session import open_session
from trodden.checks.policy import DefaultPolicy
from trodden.core.errors import SiteError, StepError
from trodden.core.outcome import Outcome, Status, Tier
from trodden.core.protocols import Approver, Progress
from trodden.core.secrets import Secrets
from trodden.core.site import Site
from trodden.core.tasklet import Tasklet
from trodden.core.writes import Write
from trodden.language.binding import bind
from trodden.language.embeddings import load_meaning
from trodden.language.sentence import Sentence
from trodden.language.values import render
from trodden.memory.journal import Journal
from trodden.memory.library import Library
from trodden.memory.store import Store
from trodden.solvers.compiling import as_spans
from trodden.solvers.performer import Approval, HeldError, Performer, UnprovedError
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.solver import NotFound, SearchSolver

if TYPE_CHECKING:
    from trodden.core.tasklet import Stage


@dataclass(frozen=True)
class Settings:
    url: str
    site: Site
    timeout: float
    yes: bool = False
    approve: Approver | None = None
    sandbox: bool = False
    headed: bool = False
    cdp: str | None = None
    progress: Progress = lambda _: None
    notify: Progress = lambda _: None


class Run:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._library, self._settings = store, Library(store), settings
        self._began = time.monotonic()
        self._secrets = Secrets()
        self._tier: Tier | None = None
        self._tasklet: Tasklet | None = None
        self._values: Mapping[str, str] = {}
        self._search: SearchSolver | None = None
        self._performer: Performer | None = None
        self._downloads: list[str] = []

    async def task(self, text: str, tier: Tier | None, pick: int | None) -> Outcome:
        sentence = Sentence(text)
        for secret in sentence.secrets():
            self._secrets.add(secret)
        stored = [] if tier == "search" or pick else self._library.for_site(self._settings.url)
        known = [(each, values) for each in stored if not each.outstanding and (values := bind(sentence, each)) is not None]
        if tier == "library" and not known:
            return self._outcome("failed", "No stored tasklet fits this sentence: run it without --tier to search.")

        async def work(performer: Performer) -> None:
            for tasklet, values in known[:2]:
                try:
                    return await self._replay(performer, tasklet, values)
                except StepError:
                    if performer.writes or tier == "library":
                        raise
                    await performer.start_over()
            self._tasklet = None
            return await self._find(performer, Goal(sentence), [], pick)

        return await self._run(sentence, work, None)

    async def replay(self, tasklet: Tasklet, values: Mapping[str, str], shown: Write | None) -> Outcome:
        sentence = Sentence(render(tasklet.sentence, values))
        return await self._run(sentence, lambda performer: self._replay(performer, tasklet, values), shown)

    async def _replay(self, performer: Performer, tasklet: Tasklet, values: Mapping[str, str]) -> None:
        self._tier, self._tasklet, self._values = "library", tasklet, values
        for parameter in tasklet.parameters:
            if parameter.type == "secret":
                self._secrets.add(values[parameter.name])
        performer.progress(f"Replaying {tasklet.id}")
        if tasklet.writes:
            await self._reset()
        for stage in tasklet.stages:
            check = await performer.perform(stage, values, tasklet.outstanding)
        if tasklet.outstanding or check.result == "asks":  # its first write was never made, so what follows was not seen
            sentence, stages = as_spans(tasklet, values)
            stages[-1] = stages[-1].but(check=stages[-1].check.but(result=check.result))
            await self._find(performer, Goal.after(sentence, stages, tasklet.outstanding), stages, None)

    async def _find(self, performer: Performer, goal: Goal, stages: list[Stage], pick: int | None) -> None:
        settings = self._settings
        meaning = asyncio.ensure_future(asyncio.to_thread(load_meaning, settings.notify))
        self._tier = "search"
        deadline = self._began + settings.timeout
        self._search = SearchSolver(performer, goal.sentence, meaning, deadline, pick, settings.sandbox, self._reset, stages)
        await self._search.solve(goal)

    async def _reset(self) -> None:
        if self._settings.sandbox and (command := self._settings.site.reset):
            process = await asyncio.create_subprocess_shell(command, stdout=asyncio.subprocess.DEVNULL)
            if await process.wait():
                raise SiteError(f"The reset command ended with status {process.returncode}.")

    async def _run(self, sentence: Sentence, work: Callable[[Performer], Awaitable[None]], shown: Write | None) -> Outcome:
        settings = self._settings
        approval = Approval(settings.yes or settings.sandbox, shown if settings.yes else None, settings.approve)
        try:
            async with (
                asyncio.timeout(settings.timeout),
                open_session(settings.site, DefaultPolicy(settings.site), settings.headed, settings.cdp) as session,
            ):
                performer = self._performer = Performer(
                    session, settings.url, sentence.text, approval, Journal(self._store), self._secrets,
                    lambda text: settings.progress(self._secrets.mask(text)), bool(sentence.having("interface.signin")),
                )  # fmt: skip
                await work(performer)
                if performer.tab:
                    self._downloads = [str(path) for path in await performer.tab.save_downloads(self._store.home / "downloads")]
        except HeldError as held:
            return self._held(held)
        except UnprovedError as unproved:
            if unproved.verdict.state == "rejected":
                return self._stopped("failed", f"The site rejected the change: {unproved.verdict.reason}.")
            return self._outcome(
                "unsure", f"The write was sent, but {unproved.verdict.reason}: look at the site before you try again."
            )
        except NotFound as missing:
            return self._stopped("unsure" if missing.plausible else "failed", f"The task was not done: {missing.reason}.")
        except (SiteError, StepError) as error:
            return self._stopped("failed", str(error))
        except TimeoutError:
            return self._stopped("failed", f"The run was stopped at its timeout of {settings.timeout:g} s: raise --timeout.")
        return self._done()

    def _keep(self) -> Tasklet:
        """Stores what the search found, in place of the unfinished tasklet that it went on from."""
        if self._search:
            found = self._search.tasklet()
            self._tasklet = found.but(id=self._tasklet.id) if self._tasklet else found
            self._values = {each.name: each.default for each in found.parameters if each.default is not None}
            self._library.add(self._tasklet)
        assert self._tasklet
        return self._tasklet

    def _done(self) -> Outcome:
        assert self._performer
        self._library.note_success(self._keep().id)
        performer = self._performer
        if performer.answer is not None:
            return self._outcome("done", f"The answer is {', '.join(performer.answer)}.")
        if performer.writes:
            return self._outcome("done", f"Done and confirmed: {_in_words(performer.writes)}.")
        return self._outcome("done", f"Saved {', '.join(self._downloads)}." if self._downloads else "The page is open.")

    def _held(self, held: HeldError) -> Outcome:
        tasklet = self._keep()
        if self._made():
            return self._outcome(
                "partial", f"Made: {_in_words(self._made())}; not approved: {_in_words([held.write])}.", held.write
            )
        plain = {name: value for name, value in self._values.items() if value not in self._secrets}
        self._library.hold_plan(tasklet.id, plain, held.write)
        why = (
            "The record has changed since the plan was shown"
            if held.drifted
            else "Not approved"
            if held.declined
            else "A write waits"
        )
        return self._outcome(
            "needs_approval",
            f"{why} ({_in_words([held.write])}): `trodden replay {tasklet.id} --yes` carries it out.",
            held.write,
        )

    def _made(self) -> list[Write]:
        return [
            write
            for write in (self._performer.writes if self._performer else [])
            if write.state == "confirmed" and (write.changes or write.method != "GET")
        ]

    def _stopped(self, status: Status, message: str) -> Outcome:
        if self._performer and any(write.state == "sent" for write in self._performer.writes):
            return self._outcome(
                "unsure",
                f"{message.rstrip('.')}; a write was sent and its fate is unknown, so look at the site before you try again.",
            )
        if made := self._made():
            left = self._search and self._search.outstanding and self._search.sentence.said(self._search.outstanding)
            return self._outcome(
                "partial", f"Made: {_in_words(made)}; not made: {f'{left!r}' if left else 'the rest'} ({message.rstrip('.')})."
            )
        return self._outcome(status, message)

    def _outcome(self, status: Status, message: str, held: Write | None = None) -> Outcome:
        outcome = Outcome(status=status, message=message, tier=self._tier, tasklet=self._tasklet and self._tasklet.id)
        if performer := self._performer:
            outcome = outcome.but(
                answer=tuple(performer.answer) if performer.answer is not None and status == "done" else None,
                final_url=performer.tab.page.url if performer.tab else None,
                steps=tuple(str(step.action) for step in performer.trace),
                writes=(*performer.writes, *filter(None, [held])),
                candidates=self._search.candidates if self._search else (),
                downloads=tuple(self._downloads),
                pages_loaded=performer.session.pages_loaded,
            )
        return self._secrets.mask_all(outcome.but(seconds=round(time.monotonic() - self._began, 2)))


def _in_words(writes: list[Write]) -> str:
    def change(write: Write) -> str:
        parts = [
            f"{each.old} removed" if each.new is None else f"{each.field}: {f'{each.old} → ' if each.old else ''}{each.new}"
            for each in write.changes
        ]
        subject = f" for {write.record}" if write.record and all(each.new is not None for each in write.changes) else ""
        return " ".join(((", ".join(parts) or f"{write.method} {write.url}") + subject).split())

    return "; ".join(change(write) for write in writes if write.changes or write is writes[-1] or write.method != "GET")
