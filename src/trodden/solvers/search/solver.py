"""The search tier: finds each stage behind the barrier, and hands it to the performer."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile

from rapidfuzz import fuzz, process

from trodden.core.actions import START, Action
from trodden.core.errors import InputError, StepError
from trodden.core.graph import page_key
from trodden.core.outcome import Candidate, Tier
from trodden.core.page import Snapshot
from trodden.core.stages import Check, Stage
from trodden.core.tasklet import Tasklet
from trodden.core.template import escaped
from trodden.core.urls import address, needs_credentials, origin
from trodden.solvers.job import MAX_STAGES, Job, NotFound
from trodden.solvers.search.acting.playing import play
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.pages import confirmation_button
from trodden.solvers.search.checks.requests import pattern_of, still_checks
from trodden.solvers.search.claims import claimed
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.values import render
from trodden.solvers.search.parameters import compile_tasklet
from trodden.solvers.search.scout import Scout
from trodden.solvers.search.searcher import Ranked, Searcher
from trodden.solvers.search.spans import SpanValues
from trodden.solvers.search.visit import Visit

_RESERVE = 0.2  # of the time left, for the commit and its proof


@dataclass
class SearchSolver:
    job: Job
    goal: Goal
    pick: int | None = None
    stages: list[Stage] = field(default_factory=list)
    lead: tuple[Action, ...] = ()  # steps to a page from which to search as well
    keeps: Sequence[Check] = ()  # the checks of a tasklet that is being mended
    share: float = 1.0  # of the time left
    candidates: tuple[Candidate, ...] = ()
    tier: Tier = "search"
    _left: Tokens = frozenset()
    _idle: Tokens = frozenset()

    @property
    def outstanding(self) -> str:
        return self.goal.sentence.said(self._left)

    def learned(self) -> tuple[Tasklet, Mapping[str, str]]:
        return compile_tasklet(
            self.goal.sentence, self.job.performer, self.stages, self._idle, self.outstanding
        )

    async def solve(self) -> None:
        goal, values = self.goal, SpanValues(self.goal.sentence)
        ahead: Ranked | None = None
        while len(self.stages) < MAX_STAGES:
            found = ahead or await self._find(goal)
            assert found.trial
            stage, request = self._stage(found, values), found.trial.request
            if ahead and not any(step.kind == "goto" for step in stage.steps[:1]):
                stage = stage.but(steps=(Action(kind="goto", value=START), *stage.steps))
            self._left = found.reading.outstanding & (goal.sentence.hard | goal.sentence.soft)
            self._idle |= found.account.left
            ahead = await self._look_ahead(goal, stage)
            self.stages.append(stage)
            if request and len(self.stages) == 1:
                await self.job.reset()
            stage, check = await self._carry_out(stage, found, values)
            self.job.recall.drop_all()
            self.stages[-1] = stage.but(check=stage.check.but(result=check.result))
            if not self._left and check.result != "asks":
                return
            goal, ahead = (
                Goal.after(goal.sentence, self.stages, self.outstanding),
                None if check.result == "asks" else ahead,
            )
        raise NotFound(
            f"the task has more than {MAX_STAGES} stages, which is the limit", plausible=True
        )

    async def _carry_out(
        self, stage: Stage, found: Ranked, values: SpanValues
    ) -> tuple[Stage, Check]:
        """Where the clicks do not lead where their links did, the stage begins at its page's address."""
        assert found.trial
        performer, visit, sent = (
            self.job.performer,
            found.reading.visit,
            len(self.job.performer.writes),
        )
        try:
            return stage, await performer.perform(
                self._quickest(stage), values, self.outstanding, found.trial.request
            )
        except StepError:
            if (
                len(performer.writes) > sent
                or visit.steps == visit.since
                or self.keeps
                or needs_credentials(visit.anchor)
            ):
                raise
        await performer.start_over()
        direct = stage.but(
            steps=(
                Action(kind="goto", value=escaped(visit.anchor)),
                *visit.since,
                *found.trial.actions,
            )
        )
        return direct, await performer.perform(
            direct, values, self.outstanding, found.trial.request
        )

    def _quickest(self, stage: Stage) -> Stage:
        """The stage as it is carried out this once. Played in full, it verifies the tasklet."""
        return stage

    def _stage(self, found: Ranked, values: SpanValues) -> Stage:
        assert found.trial
        stage = Stage(
            steps=found.reading.visit.steps + found.trial.actions, check=found.reading.check
        )
        if request := found.trial.request:
            pattern = pattern_of(
                request, self.job.performer.site, [values[name] for name in stage.slots()]
            )
            stage = stage.but(check=stage.check.but(request=pattern))
        if self.keeps and not any(still_checks(old, stage.check) for old in self.keeps):
            raise NotFound(
                "the site has changed, and the way that was found does not meet the tasklet's check",
                plausible=True,
            )
        return stage

    async def _look_ahead(self, goal: Goal, stage: Stage) -> Ranked | None:
        """A second change that does not build on the first is found before either is made, so that neither is left alone."""
        if (
            self.stages
            or not self._left
            or not (goal.is_repeated or stage.check.result in ("edits", "removes"))
        ):
            return None
        following = Goal.after(goal.sentence, [stage], self.outstanding)
        return None if following.continues or following.refers_back else await self._find(following)

    async def _find(self, goal: Goal) -> Ranked:
        job, performer = self.job, self.job.performer
        meaning = job.meaning
        home = None if self.stages else job.recall.page(page_key(performer.url))
        if home is not None and origin(home.url) != origin(performer.site):
            home = None
        tab = await (performer.session.open_tab() if home else performer.fork())
        try:
            tab.gate.disposable = job.sandbox and not self.stages
            scout = Scout(tab, goal, job.recall)
            starts = await self._starts(scout, tab, goal, home)
            searcher = Searcher(
                scout, goal, tab.gate.origins, await meaning, performer.progress, job.advice
            )
            now = time.monotonic()
            try:
                best = await searcher.search(
                    starts, now + (job.deadline - now) * (1 - _RESERVE) * self.share
                )
            finally:
                shortlist = searcher.shortlist()
                self.candidates = tuple(each.candidate() for each in shortlist)
            if self.pick and not self.stages and not goal.settled:
                return await self._picked(searcher, shortlist)
            if best is None:
                missing = _not_found(goal, searcher, shortlist)
                way = (
                    shortlist[0].reading.visit.steps
                    if missing.plausible and not self.stages
                    else ()
                )
                job.nearest, job.lead = (
                    self.candidates,
                    tuple(map(SpanValues(goal.sentence).fill, way)),
                )
                raise missing
            self._note_secrets(best)
            return best
        finally:
            await tab.close()

    async def _starts(
        self, scout: Scout, tab: Tab, goal: Goal, home: Snapshot | None
    ) -> list[Visit]:
        performer = self.job.performer
        if goal.confirming and not confirmation_button(tab.page):
            return [await self._asked_again(scout, tab)]
        starts = [scout.start(home or tab.page)]
        if self.stages and not goal.confirming and address(tab.page.url) != address(performer.site):
            await tab.act(goto := Action(kind="goto", value=performer.url))
            starts.append(replace(scout.start(tab.page, (goto.but(value=START),)), depth=1))
        elif self.lead and not self.stages:
            with suppress(StepError):
                await tab.revisit(performer.url, ())
                await play(tab, [*map(SpanValues(goal.sentence).fill, self.lead)], [])
                starts.append(scout.start(tab.page, self.lead))
        return starts

    async def _asked_again(self, scout: Scout, tab: Tab) -> Visit:
        """The question came in a dialog, which no address loads. The request that fetched it has been seen to change nothing."""
        trace = self.job.performer.trace
        tab.gate.known_reads.update(step.sent.url for step in trace[-1:] if step.sent)
        here = takewhile(
            lambda step: address(step.before.url) == address(tab.page.url), reversed(trace)
        )
        clicks = [step.action for step in here][::-1]
        await play(tab, clicks, [])
        return replace(
            scout.start(tab.page), since=tuple(each.with_texts(escaped) for each in clicks)
        )

    async def _picked(self, searcher: Searcher, shortlist: list[Ranked]) -> Ranked:
        assert self.pick
        if self.pick > len(shortlist):
            raise InputError(f"--pick {self.pick} names no candidate: there are {len(shortlist)}.")
        picked = await searcher.tried(shortlist[self.pick - 1])
        assert picked.trial
        if picked.trial.leads_to:
            picked = await searcher.tried(
                next(
                    (
                        each
                        for each in searcher.ranked()
                        if each.reading.visit is picked.trial.leads_to
                    ),
                    picked,
                )
            )
        if picked.trial is None or picked.trial.failure:
            raise NotFound(
                f"candidate {self.pick} cannot be done: {picked.trial and picked.trial.failure}",
                plausible=False,
            )
        self._note_secrets(picked)
        return picked

    def _note_secrets(self, ranked: Ranked) -> None:
        passwords = {
            each.path for each in ranked.reading.visit.page.elements if each.type == "password"
        }
        for action in ranked.reading.actions:
            if action.kind == "type" and action.target and action.target.path in passwords:
                self.job.performer.secrets.add(render(action.value, SpanValues(self.goal.sentence)))


def _not_found(goal: Goal, searcher: Searcher, shortlist: list[Ranked]) -> NotFound:
    sentence = goal.sentence
    if shortlist and not shortlist[0].account.doubts:
        return NotFound("two readings fit equally well; choose one with --pick N", plausible=True)
    accounted = frozenset().union(
        *(claimed(each.reading.claims, "record", "filter") for each in searcher.ranked())
    )
    best = shortlist[0] if shortlist else None
    left = (best.account.left if best else goal.open) - accounted
    for literal in sentence.literals:
        if (
            literal.kind in ("name", "quote", "number")
            and (
                literal.kind != "number"
                or min(sentence.tokens_of(literal)) - 1 not in sentence.having("grammar.towards")
            )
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
                    f'no record is called "{literal.value}"; the nearest are {", ".join(map(repr, near))}',
                    plausible=False,
                )
    if searcher.met_sign_in and (best is None or best.account.score < 0.5):
        return NotFound(
            "part of the site asks to sign in, so the sign-in may have expired: run `trodden login URL`",
            plausible=False,
        )
    if best is None:
        return NotFound(
            "no page fits it; name the record and the field as the site does", plausible=False
        )
    return NotFound(
        f"in the best candidate, {best.account.doubts[0]}; reword the task, or choose with --pick N",
        best.account.score > 0.5,
    )
