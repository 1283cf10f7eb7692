"""The search tier: finds each stage behind the barrier, and has the runtime carry it out."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from rapidfuzz import fuzz, process

from trodden.core.actions import START, Action
from trodden.core.errors import InputError, StepError
from trodden.core.outcome import Candidate, Tier
from trodden.core.stages import Check, Stage
from trodden.core.template import escaped, slots
from trodden.core.urls import address, needs_credentials
from trodden.solvers.search.acting.playing import play
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.pages import confirmation_button
from trodden.solvers.search.checks.requests import pattern_of, still_checks
from trodden.solvers.search.claims import claimed
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.job import MAX_STAGES, Job
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.values import render
from trodden.solvers.search.scout import Scout
from trodden.solvers.search.searcher import Ranked, Searcher
from trodden.solvers.search.spans import SpanValues
from trodden.solvers.search.visit import Visit
from trodden.solvers.solver import NotSolvedError, Solution

_RESERVE = 0.2  # of the time left, for the commit and its proof
_NEXT = (
    "An assistant (`trodden mcp`) or a model (--model) can do what search cannot, or you can show"
    " the task once with `trodden record`"
)


@dataclass
class SearchSolver:
    job: Job
    goal: Goal
    pick: int | None = None
    stages: list[Stage] = field(default_factory=list)
    keeps: Sequence[Check] = ()  # the checks of a tasklet that is being mended
    share: float = 1.0  # of the time left
    candidates: tuple[Candidate, ...] = ()
    tier: Tier = "search"
    _left: Tokens = frozenset()
    _idle: Tokens = frozenset()

    @property
    def outstanding(self) -> str:
        return self.goal.sentence.said(self._left)

    def learned(self) -> Solution | None:
        if not self.stages:  # it has only proposed reads
            return None
        return self.job.staging.learned(
            self.goal.sentence, self.stages, self._idle, self.outstanding
        )

    async def solve(self) -> None:
        if ambiguity := self.goal.sentence.ambiguity:
            raise NotSolvedError(ambiguity[0].lower() + ambiguity[1:-1], plausible=True)
        try:
            await self._solve()
        except NotSolvedError:
            if self.stages or not await self.job.staging.ask_for_reads():
                raise
            self.job.recall.drop_all()
            await self._solve()

    async def _solve(self) -> None:
        goal, values = self.goal, SpanValues(self.goal.sentence)
        ahead: list[Ranked] = []  # the later changes, where they could be found beforehand
        while len(self.stages) < MAX_STAGES:
            is_found = bool(ahead)
            found = ahead.pop(0) if ahead else await self._find(goal)
            stage = self._stage(found, values)
            if is_found and not any(step.kind == "goto" for step in stage.steps[:1]):
                stage = stage.but(steps=(Action(kind="goto", value=START), *stage.steps))
            self._left = _left_by(found, goal)
            self._idle |= found.account.left
            if not self.stages:
                ahead = await self._look_ahead(goal, stage, values)
            self._refuse_a_part(stage, bool(ahead))
            self.stages.append(stage)
            await self._carry_out(found)
            self.job.recall.drop_all()
            asks = self.stages[-1].check.result == "asks"
            if not self._left and not asks:
                return
            goal = Goal.after(goal.sentence, self.stages, self.outstanding)
            ahead = [] if asks else ahead
        raise NotSolvedError(
            f"the task has more than {MAX_STAGES} stages, which is the limit", plausible=True
        )

    async def _carry_out(self, found: Ranked) -> None:
        """If the clicks do not lead where their links did, the stage begins at its URL."""
        trial, visit, staging = found.trial, found.reading.visit, self.job.staging
        assert trial
        only_opens = not (trial.request or trial.actions) and trial.answer is None
        perform = partial(
            staging.perform,
            self.goal.sentence,
            self.stages,
            self.outstanding,
            trial.request,
            trial.answer,
            visit.page.url if only_opens else "",
        )
        staging.forms.append(visit.page)
        sent = len(staging.session.log.writes)
        try:
            return await perform()
        except StepError:
            is_reachable = visit.steps != visit.since and not needs_credentials(visit.anchor)
            if len(staging.session.log.writes) > sent or self.keeps or not is_reachable:
                raise
            if trial.request and any(map(_names_a_record, visit.steps)):
                raise  # the URL is one record's, and the tasklet must find any
        await staging.start_over()
        steps = (Action(kind="goto", value=escaped(visit.anchor)), *visit.since, *trial.actions)
        stage = self.stages[-1].but(steps=steps)
        if any(map(_names_a_record, visit.steps)):  # so the tasklet is for this sentence alone
            values = SpanValues(self.goal.sentence)
            stage = stage.but(check=stage.check.but(shows=()))
            stage = stage.with_texts(lambda text: escaped(render(text, values)))
        self.stages[-1] = stage
        return await perform()

    def _stage(self, found: Ranked, values: SpanValues) -> Stage:
        assert found.trial
        stage = Stage(
            steps=found.reading.visit.steps + found.trial.actions, check=found.reading.check
        )
        if request := found.trial.request:
            pattern = pattern_of(
                request, self.job.staging.site, [values[name] for name in stage.slots()]
            )
            stage = stage.but(check=stage.check.but(request=pattern))
        if self.keeps and not any(still_checks(old, stage.check) for old in self.keeps):
            raise NotSolvedError(
                "the site has changed, and the way that was found does not meet the tasklet's"
                " check",
                plausible=True,
            )
        return stage

    async def _look_ahead(self, goal: Goal, first: Stage, values: SpanValues) -> list[Ranked]:
        """Changes that do not build on each other are all found before any is made.

        Returns nothing if one of them can be found only after an earlier one is made.
        """
        stages, left, ahead = [first], self._left, list[Ranked]()
        while left and len(stages) < MAX_STAGES:
            is_apart = goal.is_repeated or stages[-1].check.result in ("edits", "removes")
            goal = Goal.after(goal.sentence, stages, goal.sentence.said(left))
            if not is_apart or goal.continues or goal.refers_back:
                return []
            ahead.append(await self._find(goal))
            stages.append(self._stage(ahead[-1], values))
            left = _left_by(ahead[-1], goal)
        return ahead

    def _refuse_a_part(self, stage: Stage, is_rest_found: bool) -> None:
        """Only a person may have a change made while the rest of the task may not be found."""
        is_a_step = stage.check.result in ("asks", "advances")
        is_unasked = self.job.staging.session.approval.waives_plan() and not self.job.sandbox
        is_first = not any(done.check.result not in ("asks", "advances") for done in self.stages)
        if (
            self._left
            and is_unasked
            and is_first
            and not (is_a_step or is_rest_found or self.keeps)
        ):
            raise NotSolvedError(
                f'"{self.outstanding}" can be looked for only after a first change is made, and'
                " might not be found. Without --yes, you can approve that first change",
                plausible=True,
            )

    async def _find(self, goal: Goal) -> Ranked:
        job, staging = self.job, self.job.staging
        meaning = job.meaning
        tab = await staging.fork()
        try:
            tab.gate.disposable = job.sandbox and not self.stages
            scout = Scout(tab, goal, job.recall)
            starts = await self._starts(scout, tab, goal)
            searcher = Searcher(
                scout, goal, tab.gate.origins, await meaning, staging.progress, job.advice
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
                raise _not_found(goal, searcher, shortlist)
            self._note_secrets(best)
            return best
        finally:
            await tab.close()

    async def _starts(self, scout: Scout, tab: Tab, goal: Goal) -> list[Visit]:
        staging = self.job.staging
        if goal.confirming and not confirmation_button(tab.page):
            return [await self._asked_again(scout, tab)]
        starts = [scout.start(tab.page)]
        if self.stages and not goal.confirming and address(tab.page.url) != address(staging.site):
            await tab.act(goto := Action(kind="goto", value=staging.url))
            starts.append(replace(scout.start(tab.page, (goto.but(value=START),)), depth=1))
        return starts

    async def _asked_again(self, scout: Scout, tab: Tab) -> Visit:
        """The question came in a dialog, which no address loads.

        The request that fetched it has been seen to change nothing.
        """
        staging = self.job.staging
        tab.gate.known_reads.update(staging.questions)
        here = [step for step in staging.session.steps if step.page.url == tab.page.url]
        last = [SpanValues(self.goal.sentence).fill(step) for step in self.stages[-1].steps]
        clicks = last[-min(len(here), 3) :] if here else []
        clicks = [step for step in clicks if step.kind == "click"]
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
            raise NotSolvedError(
                f"candidate {self.pick} cannot be done: {picked.trial and picked.trial.failure}",
                plausible=False,
            )
        self._note_secrets(picked)
        return picked

    def _note_secrets(self, ranked: Ranked) -> None:
        passwords = {
            each.path for each in ranked.reading.visit.page.elements if each.takes_a_secret
        }
        for action in ranked.reading.actions:
            if action.kind == "type" and action.target and action.target.path in passwords:
                self.job.staging.secrets.add(render(action.value, SpanValues(self.goal.sentence)))


def _left_by(found: Ranked, goal: Goal) -> Tokens:
    return found.reading.outstanding & (goal.sentence.hard | goal.sentence.soft)


def _names_a_record(step: Action) -> bool:
    texts = (step.value, step.target.says, *step.target.record) if step.target else ()
    return any(map(slots, texts))


def _not_found(goal: Goal, searcher: Searcher, shortlist: list[Ranked]) -> NotSolvedError:
    sentence = goal.sentence
    if shortlist and not shortlist[0].account.doubts:
        return NotSolvedError(
            "two readings fit equally well; choose one with --pick N", plausible=True
        )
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
            if near and not searcher.limit:
                return NotSolvedError(
                    f'no record is called "{literal.value}"; the nearest are'
                    f" {', '.join(map(repr, near))}",
                    plausible=False,
                )
    if searcher.met_sign_in and (best is None or best.account.score < 0.5):
        return NotSolvedError(
            "part of the site asks to sign in, so the sign-in may have expired: run `trodden"
            " login URL`",
            plausible=False,
        )
    stop = " in the time that it had" if searcher.ran_out_of_time else ""
    limit = f"; {searcher.limit}" if searcher.limit else ""
    if best is None:
        return NotSolvedError(f"search found no page for it{stop}{limit}. {_NEXT}", plausible=False)
    return NotSolvedError(
        f"search found no sure way{stop}{limit}. In its best candidate, {best.account.doubts[0]}."
        f" If a candidate is right, choose with --pick N. {_NEXT}",
        best.account.score > 0.5,
    )
