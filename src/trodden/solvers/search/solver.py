"""The search tier: finds each stage behind the barrier, and hands it to the performer."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz, process

from trodden.checks.requests import pattern_of
from trodden.core.actions import START, Action
from trodden.core.errors import InputError
from trodden.core.outcome import Candidate
from trodden.core.tasklet import Stage, Tasklet
from trodden.core.urls import address
from trodden.language.embeddings import Meaning
from trodden.language.sentence import Sentence, Tokens
from trodden.language.values import render
from trodden.solvers.compiling import compile_tasklet
from trodden.solvers.performer import Performer
from trodden.solvers.search.claims import claimed
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.scout import Scout
from trodden.solvers.search.searcher import Ranked, Searcher
from trodden.solvers.spans import SpanValues

MAX_STAGES = 12
_RESERVE = 0.2  # of the time left, for the commit and its proof


class NotFound(Exception):
    """No reading is sure enough to act on."""

    def __init__(self, reason: str, plausible: bool) -> None:
        self.reason, self.plausible = reason, plausible


@dataclass
class SearchSolver:
    performer: Performer
    sentence: Sentence
    meaning: asyncio.Future[Meaning]
    deadline: float
    pick: int | None = None
    sandbox: bool = False
    before_commit: Callable[[], Awaitable[None]] | None = None
    stages: list[Stage] = field(default_factory=list)
    candidates: tuple[Candidate, ...] = ()
    outstanding: Tokens = frozenset()
    _idle: Tokens = frozenset()

    def tasklet(self) -> Tasklet:
        """What has been found so far."""
        words = self.sentence.said(self.outstanding)
        return compile_tasklet(self.sentence, self.performer.url, self.stages, self.performer.secrets, self._idle, words)

    async def solve(self, goal: Goal) -> None:
        sentence, values = self.sentence, SpanValues(self.sentence)
        while len(self.stages) < MAX_STAGES:
            found = await self._find(goal)
            assert found.trial
            reading, request = found.reading, found.trial.request
            steps = reading.visit.steps + found.trial.actions
            stage = Stage(steps=steps, check=reading.check)
            if request:
                pattern = pattern_of(request, self.performer.site, [values[name] for name in stage.slots()])
                stage = stage.but(check=reading.check.but(request=pattern))
            self.stages.append(stage)
            self.outstanding = reading.outstanding & (sentence.hard | sentence.soft)
            self._idle |= found.account.left
            if request and self.before_commit and len(self.stages) == 1:
                await self.before_commit()
            words = sentence.said(self.outstanding)
            check = await self.performer.perform(stage, values, words, request)
            self.stages[-1] = stage.but(check=stage.check.but(result=check.result))
            if not self.outstanding and check.result != "asks":
                return
            goal = Goal.after(sentence, self.stages, words)
        raise NotFound(f"the task has more than {MAX_STAGES} stages, which is the limit", plausible=True)

    async def _find(self, goal: Goal) -> Ranked:
        performer = self.performer
        tab = await performer.fork()
        try:
            tab.gate.disposable = self.sandbox and not self.stages
            scout = Scout(tab, goal, performer.secrets)
            starts = [scout.start()]
            if self.stages and not goal.confirming and address(tab.page.url) != address(performer.site):
                await tab.act(home := Action(kind="goto", value=performer.url))
                starts.append(replace(scout.start((home.but(value=START),)), depth=1))
            searcher = Searcher(scout, goal, tab.gate.origins, await self.meaning, performer.progress)
            now = time.monotonic()
            try:
                best = await searcher.search(starts, self.deadline - max(_RESERVE * (self.deadline - now), 0))
            finally:
                shortlist = searcher.shortlist()
                self.candidates = tuple(each.candidate() for each in shortlist)
            if self.pick and not self.stages:
                return await self._picked(searcher, shortlist)
            if best is None:
                raise _not_found(goal, searcher, shortlist)
            self._note_secrets(best)
            return best
        finally:
            await tab.close()

    async def _picked(self, searcher: Searcher, shortlist: list[Ranked]) -> Ranked:
        assert self.pick
        if self.pick > len(shortlist):
            raise InputError(f"--pick {self.pick} names no candidate: there are {len(shortlist)}.")
        picked = await searcher.tried(shortlist[self.pick - 1])
        assert picked.trial
        if picked.trial.leads_to:
            picked = await searcher.tried(
                next((each for each in searcher.ranked() if each.reading.visit is picked.trial.leads_to), picked)
            )
        if picked.trial is None or picked.trial.failure:
            raise NotFound(f"candidate {self.pick} cannot be done: {picked.trial and picked.trial.failure}", plausible=False)
        self._note_secrets(picked)
        return picked

    def _note_secrets(self, ranked: Ranked) -> None:
        passwords = {each.path for each in ranked.reading.visit.page.elements if each.type == "password"}
        for action in ranked.reading.actions:
            if action.kind == "type" and action.target and action.target.path in passwords:
                self.performer.secrets.add(render(action.value, SpanValues(self.sentence)))


def _not_found(goal: Goal, searcher: Searcher, shortlist: list[Ranked]) -> NotFound:
    sentence = goal.sentence
    if shortlist and not shortlist[0].account.doubts:
        return NotFound("two readings fit equally well; choose one with --pick N", plausible=True)
    accounted = frozenset().union(*(claimed(each.reading.claims, "record", "filter") for each in searcher.ranked()))
    best = shortlist[0] if shortlist else None
    left = (best.account.left if best else goal.open) - accounted
    for literal in sentence.literals:
        if (
            literal.kind in ("name", "quote", "number")
            and sentence.tokens_of(literal) & left
            and literal.value not in searcher.names
        ):
            near = [
                name
                for name, _, _ in process.extract(
                    literal.value, list(searcher.names), scorer=fuzz.ratio, limit=3, score_cutoff=60
                )
            ]
            if near:
                return NotFound(
                    f'no record is called "{literal.value}"; the nearest are {", ".join(map(repr, near))}', plausible=False
                )
    if searcher.met_sign_in and (best is None or best.account.score < 0.5):
        return NotFound(
            "part of the site asks to sign in, so the sign-in may have expired: run `trodden login URL`", plausible=False
        )
    if best is None:
        return NotFound("no page fits it; name the record and the field as the site does", plausible=False)
    return NotFound(
        f"in the best candidate, {best.account.doubts[0]}; reword the task, or choose with --pick N", best.account.score > 0.5
    )
