"""Finds each stage by a strategy's episodes, behind the barrier.

Its best run then meets the same approval and proof as any.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

from trodden.core.errors import InputError
from trodden.core.outcome import Candidate, Tier
from trodden.core.stages import Stage
from trodden.core.urls import address
from trodden.runtime.kinds import subject_of
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.job import MAX_STAGES, Job
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.learning.accounting import Accountant, Strict
from trodden.solvers.search.learning.choices import MAX_CHOICES
from trodden.solvers.search.learning.hierarchy import Hierarchical
from trodden.solvers.search.learning.observing import load_policy
from trodden.solvers.search.learning.polishing import pruned, submitted, template
from trodden.solvers.search.learning.strategies import (
    HillClimbing,
    Ordered,
    RandomWalk,
    Strategy,
    Trained,
    TreeSearch,
)
from trodden.solvers.search.learning.world import Node, Spent, World
from trodden.solvers.search.reward.goals import SentenceGoals
from trodden.solvers.search.reward.progress import Progress, ProgressWeights
from trodden.solvers.solver import NotSolvedError, Solution

STRATEGIES: dict[str, Callable[[], Strategy]] = {
    "ordered": Ordered,
    "random": RandomWalk,
    "hill-climbing": HillClimbing,
    "mcts": TreeSearch,
    "hierarchical": Hierarchical,
}
POLICY = "policy.json"
_EPISODES = 100
_PATIENCE = 2  # episodes in which a rival may still turn up
_BEST = 3  # runs that are polished, and candidates that are shown
# shares of the time left; the rest is for the commit and its proof
_SEARCHING, _POLISHING = (0.7, 0.8)
_MARGIN = 1.0


class Method(NamedTuple):
    """A strategy, and the reward that it follows."""

    make: Callable[[], Strategy]
    weights: ProgressWeights = ProgressWeights()
    width: int = 12  # choices on a page
    steps: int = 1000  # the most that are tried in the browser, for each stage
    seed: int = 0

    @classmethod
    def named(cls, name: str) -> Method:
        """One of the strategies, or the folder or file of a trained policy."""
        if name in STRATEGIES:
            return cls(STRATEGIES[name])
        if not (path := Path(name)).exists():
            raise InputError(
                f"The strategy is search, {', '.join(STRATEGIES)} or a trained policy's folder; "
                f"there is no {name}."
            )
        policy = load_policy(path / POLICY if path.is_dir() else path)
        return cls(lambda: Trained(policy), width=MAX_CHOICES)

    def solver(self, job: Job, sentence: Sentence, share: float) -> LearningSolver:
        return LearningSolver(job, sentence, method=self, share=share)


class Found(NamedTuple):
    node: Node
    account: Strict
    answer: tuple[str, ...]

    @property
    def effect(self) -> object:
        write = self.node.write
        return (
            (subject_of(write), self.account.placed)
            if write
            else self.answer or address(self.node.page.url)
        )


@dataclass
class LearningSolver:
    job: Job
    sentence: Sentence
    method: Method = field(default_factory=lambda: Method(Hierarchical))
    share: float = 1.0  # of the time left
    tier: Tier = "search"
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""
    _stages: list[Stage] = field(default_factory=list)
    _placed: Tokens = frozenset()

    def learned(self) -> Solution:
        return self.job.staging.learned(self.sentence, self._stages, frozenset(), self.outstanding)

    async def solve(self) -> None:
        while len(self._stages) < MAX_STAGES:
            tab = await self.job.staging.fork()
            try:
                best = await self._best(tab)
            finally:
                await tab.close()
            account = best.account
            self._stages.append(account.stage)
            self._placed, self.outstanding = account.placed, self.sentence.said(account.outstanding)
            await self.job.staging.perform(
                self.sentence, self._stages, self.outstanding, account.request, best.answer or None
            )
            goes_on = self.outstanding or self._stages[-1].check.result in ("asks", "advances")
            if not account.request or not goes_on:
                return
        raise NotSolvedError(
            f"the task has more than {MAX_STAGES} stages, which is the limit", plausible=True
        )

    async def _best(self, tab: Tab) -> Found:
        staging = self.job.staging
        accountant = Accountant(
            self.sentence,
            SentenceGoals(self.sentence),
            staging.site,
            tuple(self._stages),
            self._placed,
        )
        search = Exploration(tab, accountant, self.method)
        seconds = (self.job.deadline - time.monotonic()) * self.share
        ranked = await search.run(seconds, staging.progress)
        self.candidates = tuple(_candidate(run, search.world.reward) for run in ranked[:_BEST])
        return chosen(ranked)


def chosen(ranked: Sequence[Found]) -> Found:
    """The best run, if it may be acted on."""
    if not ranked:
        raise NotSolvedError(
            "no episode came to an end that the task could mean; try the default search",
            plausible=False,
        )
    best, *others = ranked
    if doubts := best.account.doubts:
        raise NotSolvedError(
            f"in the best run, {doubts[0]}; try the default search", plausible=True
        )
    if any(not run.account.doubts and run.node.score > best.node.score - _MARGIN for run in others):
        raise NotSolvedError("two runs fit equally well; try the default search", plausible=True)
    return best


def _candidate(run: Found, reward: Progress) -> Candidate:
    said = ", ".join(
        str(step.action) for step in run.node.trace
    ) + f"; the answer is {', '.join(run.answer)}" * bool(run.answer)
    parts = {
        name: round(amount, 2)
        for name, amount in reward.terms(run.node.trace, run.node.page).items()
        if amount
    }
    return Candidate(
        reading=said or "stay on the start page",
        score=round(run.node.score, 2),
        parts=parts,
        doubts=run.account.doubts,
    )


class Exploration:
    """The runs of one stage, and what the sentence makes of each."""

    def __init__(self, tab: Tab, accountant: Accountant, method: Method) -> None:
        reward = Progress(method.weights)
        reward.begin(accountant.sentence, tab.page, accountant.goals)
        self.world = World(tab, accountant.sentence, reward, method.width)
        self._accountant, self._method = accountant, method
        self._runs: dict[Node, Found | None] = {}
        self._peaks: list[Node] = []  # each episode's best beginning

    async def run(self, seconds: float, progress: Callable[[str], None]) -> list[Found]:
        """The runs that it found, the best first."""
        world, method, began = self.world, self._method, time.monotonic()
        with suppress(Spent):
            world.deadline = began + _SEARCHING * seconds
            world.budget = method.steps * _SEARCHING / _POLISHING
            await self._explore(method.make(), Random(method.seed), progress)
        with suppress(Spent):
            world.deadline, world.budget = began + _POLISHING * seconds, method.steps
            await self._combine()
        return self._ranked()

    async def _explore(
        self, strategy: Strategy, random: Random, progress: Callable[[str], None]
    ) -> None:
        patience = _PATIENCE
        for number in range(1, _EPISODES + 1):
            end = await strategy.episode(self.world, random)
            peak = max([self.world.root, *end.path], key=lambda node: node.score)
            if peak not in self._peaks:
                self._peaks.append(peak)
                if sum(each.score > peak.score for each in self._peaks) < _BEST:
                    await self._polish(peak)
            progress(
                f"Episode {number}: the best score is {max(each.score for each in self._peaks):.1f}"
            )
            patience -= any(not run.account.doubts for run in self._ranked()[:1])
            if patience < 0:
                return

    async def _combine(self) -> None:
        """For a search that ran out of time or episodes with nothing sure."""
        if any(not run.account.doubts for run in self._ranked()[:1]):
            return
        await self._polish(max(self.world.root.walk(), key=lambda node: node.score))
        if merged := await template(
            self.world, sorted(self._peaks, key=lambda node: -node.score)[: 3 * _BEST]
        ):
            await self._polish(merged)

    async def _polish(self, run: Node) -> None:
        run = await pruned(self.world, run)
        if self.world.sentence.intent == "change":
            await submitted(self.world, run)

    def _ranked(self) -> list[Found]:
        """The best for each effect, those without doubts first, and none with a negative score."""
        self._runs |= {
            node: self._run(node) for node in self.world.root.walk() if node not in self._runs
        }
        best: dict[object, Found] = {}
        for run in sorted(
            filter(None, self._runs.values()),
            key=lambda run: (bool(run.account.doubts), -run.node.score),
        ):
            best.setdefault(run.effect, run)
        return list(best.values())

    def _run(self, node: Node) -> Found | None:
        intent = self.world.sentence.intent
        if node.score < 0 or bool(node.write) != (intent == "change"):
            return None
        answers = (
            [(each.value,) for each in node.choices if each.kind == "answer"][:2]
            if intent == "ask"
            else [()]
        )
        accounts = (
            (self._accountant.of(node.trace, node.page, node.write, answer), answer)
            for answer in answers
        )
        runs = [Found(node, account, answer) for account, answer in accounts if account]
        return min(runs, key=lambda run: bool(run.account.doubts), default=None)
