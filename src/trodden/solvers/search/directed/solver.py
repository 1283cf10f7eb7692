"""Follows the directions behind the barrier, and has the runtime carry out each stage."""

from __future__ import annotations

from dataclasses import dataclass, field

from trodden.core.errors import StepError
from trodden.core.outcome import Candidate, Tier
from trodden.core.stages import Stage
from trodden.core.trace import Trace
from trodden.core.writes import Request
from trodden.solvers.search.checks.requests import task_write
from trodden.solvers.search.directed.following import Follower
from trodden.solvers.search.generalising import generalised, stage_of
from trodden.solvers.search.job import MAX_STAGES, Job
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.accounting import write_of
from trodden.solvers.solver import NotSolvedError, Solution


@dataclass
class DirectedSolver:
    job: Job
    sentence: Sentence
    tier: Tier = "search"
    candidates: tuple[Candidate, ...] = ()
    outstanding: str = ""
    _stages: list[Stage] = field(default_factory=list)

    def learned(self) -> Solution:
        return self.job.staging.learned(self.sentence, self._stages, frozenset(), self.outstanding)

    async def solve(self) -> None:
        follower = Follower(self.sentence)
        if unheeded := self.sentence.having("grammar.condition", "grammar.forbid"):
            raise NotSolvedError(
                f'directions cannot heed "{self.sentence.said(unheeded)}"', plausible=True
            )
        while len(self._stages) < MAX_STAGES:
            trace, request = await self._rehearse(follower)
            self.candidates = (
                (
                    Candidate(
                        reading=", ".join(str(step.action) for step in trace),
                        score=0,
                        doubts=tuple(follower.doubts),
                    ),
                )
                if trace
                else self.candidates
            )
            if follower.doubts:
                raise NotSolvedError(
                    f"in following the directions, {follower.doubts[0]}", plausible=True
                )
            if request is None and any(step.action.sets for step in trace):
                raise NotSolvedError(
                    "the directions fill a form and send nothing; add the step that saves it",
                    plausible=True,
                )
            if (
                request is None
                and self._stages
                and not trace
                and self._stages[-1].check.result == "asks"
            ):
                raise NotSolvedError(
                    "the site asks to confirm, and the directions do not; add that step",
                    plausible=True,
                )
            if (
                request is None
                and trace
                and trace[-1].action.kind == "click"
                and trace[-1].after.looks == trace[-1].before.looks
            ):
                raise NotSolvedError(
                    f"nothing came of the last step, to {trace[-1].action}", plausible=True
                )
            if trace:
                later = follower.directions[follower.done :]
                await self._perform(
                    trace, request, self.sentence.text[later[0].start :] if later else ""
                )
            if request is None:
                return
        raise NotSolvedError(
            f"the task has more than {MAX_STAGES} stages, which is the limit", plausible=True
        )

    async def _rehearse(self, follower: Follower) -> tuple[Trace, Request | None]:
        """Up to the next write, or to the end."""
        staging, trace = self.job.staging, Trace()
        tab = await staging.fork()
        try:
            while move := follower.next(tab.page):
                if move.choice.element and move.choice.element.type == "password":
                    staging.secrets.add(move.choice.value)
                action = move.choice.action(tab.page, self.sentence)
                staging.progress(f"Trying: {action}")
                sends = (
                    action.kind in ("click", "press")
                    and move.directed
                    and any(step.action.sets for step in trace)
                )
                trace += (await tab.act(action, expect_write=sends),)
                if move.directed and (request := write_of(trace)):
                    return trace, request
            return trace, None
        finally:
            await tab.close()

    async def _perform(self, trace: Trace, request: Request | None, outstanding: str) -> None:
        staging, last = self.job.staging, trace[-1].before
        if request and not task_write(
            [request],
            [step.carried for step in trace if step.carried and step.before.url == last.url],
        ):
            raise StepError("The request that the directions lead to does not carry their values.")
        stage = stage_of(self.sentence, trace, request, staging.site)
        assert stage  # only an answer can be missing
        steps = tuple(
            generalised(self.sentence, step, request is not None and step.before.url == last.url)
            for step in trace
        )
        # Every step that was asked for, also one that looks like a detour.
        self._stages.append(stage.but(steps=steps))
        self.outstanding = outstanding
        await staging.perform(self.sentence, self._stages, outstanding, request)
