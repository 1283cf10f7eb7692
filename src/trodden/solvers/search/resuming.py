"""Searches on from a compiled tasklet: for what it does not do yet, or for a broken way."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from trodden.compiler.program import compiled
from trodden.core.outcome import Candidate, Plan, Tier
from trodden.core.tasklet import Tasklet
from trodden.core.template import rewrite, slot
from trodden.runtime.program import parse
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.job import Job
from trodden.solvers.search.parameters import as_spans
from trodden.solvers.search.solver import SearchSolver
from trodden.solvers.solver import NotSolvedError, Solution


@dataclass
class ResumingSolver:
    job: Job
    tasklet: Tasklet
    values: Mapping[str, str]
    plan: Plan | None = None
    failure: str = ""  # of its program; then the whole task is searched for again

    def __post_init__(self) -> None:
        self._sentence, self._stages = as_spans(self.tasklet, self.values)
        keeps = [stage.check for stage in self._stages] if self.failure else []
        self._search = SearchSolver(self.job, Goal(self._sentence), keeps=keeps)

    @property
    def tier(self) -> Tier:
        return "search" if self.failure or self._search.candidates else "library"

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self._search.candidates

    @property
    def outstanding(self) -> str:
        return self._search.outstanding

    async def solve(self) -> None:
        for parameter in self.tasklet.parameters:
            if parameter.type == "secret":
                self.job.staging.secrets.add(self.values[parameter.name])
        if not self.failure:
            await self._go_on()
            return
        try:
            await self._search.solve()
        except NotSolvedError as error:
            reason = f"{self.failure.rstrip('.')}; and {error.reason}"
            raise NotSolvedError(reason, error.plausible) from None

    async def _go_on(self) -> None:
        staging, done, outstanding = self.job.staging, self._search.stages, self.tasklet.outstanding
        staging.plan = self.plan
        for stage in self._stages:
            done.append(stage)
            await staging.perform(self._sentence, done, outstanding, None)
        if outstanding or done[-1].check.result == "asks":
            self._search.goal = Goal.after(self._sentence, done, outstanding)
            await self._search.solve()

    def learned(self) -> Solution:
        """Scripts name the old parameters, so it keeps them.

        Other parameters make another tasklet.
        """
        if not self.failure and not self.job.staging.session.log.writes:
            return Solution(self.tasklet, self.values)
        found, values = self._search.learned() or (self.tasklet, self.values)
        names = {
            new: old
            for new, text in values.items()
            for old in self.values
            if self.values[old] == text
        }
        if sorted(names.values()) != sorted(self.values) or names.keys() != values.keys():
            return Solution(found, values)

        def renamed(template: str) -> str:
            return rewrite(template, lambda name, style: slot(names[name], style))

        revised = self.tasklet.but(
            stages=tuple(stage.with_texts(renamed) for stage in found.stages),
            outstanding=found.outstanding,
            draft=found.draft,
            requests=found.requests,
            approved=found.approved,
        )
        return Solution(compiled(revised, parse(found.code).rules), self.values)
