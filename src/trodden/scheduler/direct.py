"""Offers a stored tasklet's run to its fast path, and keeps what a run in the browser teaches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, field

from trodden.core.errors import InputError
from trodden.core.outcome import Candidate, Tier
from trodden.core.site import Site
from trodden.core.states import read_state
from trodden.core.tape import TapedRun
from trodden.core.tasklet import Tasklet
from trodden.core.writes import Write
from trodden.direct.fast_path import FastPath
from trodden.direct.replayer import Attempt, Replayer, fast_path_of, obstacle_in
from trodden.runtime.log import WriteLog, run_key
from trodden.runtime.program import parse
from trodden.scheduler.settings import Settings
from trodden.solvers.solver import Solution
from trodden.store.database import Store
from trodden.store.fast_paths import FastPaths
from trodden.store.plans import SiteRules


@dataclass
class DirectFinder:
    solution: Solution
    tier: Tier = "library"
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""

    def learned(self) -> Solution:
        return self.solution


@dataclass
class DirectTier:
    store: Store
    settings: Settings
    attempt: Attempt = field(default_factory=Attempt)
    _replayers: dict[str, Replayer] = field(default_factory=dict)  # by program

    def may_take(self, tasklet: Tasklet) -> bool:
        """A plan needs the page. A sign-in that has expired may leave a page that looks right."""
        settings = self.settings
        needs_the_browser = settings.headed or (settings.sandbox and settings.site.reset)
        if needs_the_browser or not self._may_learn(tasklet):
            return False
        if settings.site.sign_in and not tasklet.writes:
            return False
        known = tasklet.approved | SiteRules(self.store, settings.url).all()
        needs_approval = tasklet.writes or parse(tasklet.code).rules - known
        return settings.yes or settings.sandbox or not needs_approval

    async def run(
        self, tasklet: Tasklet, values: Mapping[str, str], log: WriteLog, deadline: float
    ) -> Attempt:
        settings = self.settings
        key = run_key(tasklet, settings.url, values, log.secrets)
        state = read_state(path) if (path := settings.site.saved_state) else {}
        if log.source:
            log.source = log.source.but(rules=parse(tasklet.code).rules)
        async with aclosing(self._replayer(tasklet)) as replayer, log.turn(key):
            if not log.unsettled(key):
                self.attempt = await replayer.attempt(
                    values, state, log, deadline, settings.intends
                )
        if self.attempt.is_done:
            self._save(replayer)
        return self.attempt

    def wants_tape(self, tasklet: Tasklet) -> bool:
        return self._may_learn(tasklet) and self._replayer(tasklet).path.wants_tape

    async def learn(
        self, tasklet: Tasklet, taped: TapedRun | None, writes: Sequence[Write]
    ) -> None:
        if self._may_learn(tasklet):
            await (replayer := self._replayer(tasklet)).learn(taped, writes, self.attempt)
            self._save(replayer)

    def _may_learn(self, tasklet: Tasklet) -> bool:
        settings = self.settings
        return not (
            tasklet.is_one_off or settings.cdp or obstacle_in(tasklet, settings.site, settings.url)
        )

    def _replayer(self, tasklet: Tasklet) -> Replayer:
        if tasklet.code not in self._replayers:
            url = self.settings.url
            path = fast_path_of(FastPaths(self.store).get(tasklet, url))
            self._replayers[tasklet.code] = Replayer(tasklet, url, self.settings.site, path)
        return self._replayers[tasklet.code]

    def _save(self, replayer: Replayer) -> None:
        save_fast_paths(self.store, replayer.tasklet, {replayer.url: replayer.path})


def save_fast_paths(store: Store, tasklet: Tasklet, by_url: Mapping[str, FastPath]) -> None:
    with suppress(InputError):  # a cache must not hide what became of a write
        for url, path in by_url.items():
            FastPaths(store).put(tasklet, url, path.model_dump_json(exclude_defaults=True))


def fast_path_in_words(store: Store, tasklet: Tasklet) -> str:
    path = fast_path_of(FastPaths(store).get(tasklet, tasklet.url))
    if obstacle := obstacle_in(tasklet, Site(), tasklet.url) or path.obstacle:
        return f"It has no fast path, as {obstacle}."
    return "It has a fast path, and replays with no browser."
