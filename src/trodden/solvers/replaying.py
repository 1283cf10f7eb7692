"""The library tier: plays a stored tasklet, and heals it where the site has changed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from trodden.core.errors import StepError
from trodden.core.outcome import Candidate, Tier
from trodden.core.stages import Check, Stage
from trodden.core.tasklet import Tasklet
from trodden.core.template import rewrite, slot
from trodden.solvers.job import Job, NotFound
from trodden.solvers.mending import Rehearsal
from trodden.solvers.search.acting.choice_input import NoOptionError
from trodden.solvers.search.acting.locate import NoRecordError
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.parameters import as_spans
from trodden.solvers.search.solver import SearchSolver


@dataclass
class LibrarySolver:
    job: Job
    tasklet: Tasklet
    values: Mapping[str, str]
    wording: str = ""  # a new one, to be remembered if it works
    searches: bool = True  # for another way, where its steps cannot be mended
    _search: SearchSolver | None = None
    _proved: Tasklet | None = None

    @property
    def tier(self) -> Tier:
        return "search" if self._search else "library"

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return self._search.candidates if self._search else ()

    @property
    def outstanding(self) -> str:
        return self._search.outstanding if self._search else ""

    def learned(self) -> tuple[Tasklet, Mapping[str, str]]:
        """A repair is kept only once its check has passed."""
        waiting = (
            self._search
            and not self._search.keeps
            and not self._proved
            and self._as_revision(*self._search.learned())
        )
        return waiting or self._proved or self.tasklet, self.values

    async def solve(self) -> None:
        tasklet, performer = self.tasklet, self.job.performer
        for parameter in tasklet.parameters:
            if parameter.type == "secret":
                performer.secrets.add(self.values[parameter.name])
        performer.progress(f"Replaying {tasklet.id}")
        if tasklet.writes:
            await self.job.reset()
        done: list[Stage] = []
        for stage in tasklet.stages:
            try:
                check = await performer.perform(stage, self.values, tasklet.outstanding)
            except (NoRecordError, NoOptionError):
                raise
            except StepError as error:
                if (healed := await self._heal(stage, done, error)) is None:
                    break
                stage, check = healed
            done.append(stage)
        else:
            if (
                tasklet.outstanding or check.result == "asks"
            ):  # its first write was never made, so what follows was not seen
                done[-1] = stage.but(check=stage.check.but(result=check.result))
                sentence, stages = as_spans(tasklet.but(stages=tuple(done)), self.values)
                self._search = SearchSolver(
                    self.job, Goal.after(sentence, stages, tasklet.outstanding), stages=stages
                )
                await self._search.solve()
        proved = (
            self._as_revision(*self._search.learned())
            if self._search
            else tasklet.but(stages=tuple(done))
        )
        known = (
            not self.wording
            or self.wording in (proved.sentence, *proved.wordings)
            or proved.id != tasklet.id
        )
        self._proved = proved if known else proved.but(wordings=(*proved.wordings, self.wording))

    async def _heal(
        self, stage: Stage, done: list[Stage], error: StepError
    ) -> tuple[Stage, Check] | None:
        """The mended stage, done. None where a search has done the whole task in its place."""
        performer = self.job.performer
        performer.progress(f"Mending: {error}")
        await performer.start_over()
        rehearsal = Rehearsal(performer, stage, self.values)
        try:
            mended = await rehearsal.mended()
        except (NoRecordError, NoOptionError):
            raise
        except StepError:
            if done or not self.searches:
                raise error from None
        else:
            return mended, await performer.perform(mended, self.values, self.tasklet.outstanding)
        way = tuple(step for step in rehearsal.steps if not step.sets)
        sentence, (lead,) = as_spans(
            self.tasklet.but(stages=(Stage(steps=way, check=Check()),)), self.values
        )
        keeps = [each.check for each in self.tasklet.stages]
        self._search = SearchSolver(
            self.job,
            Goal(sentence),
            lead=lead.steps[: len(stage.steps) - 1],
            keeps=keeps,
            share=0.6,
        )
        try:
            await self._search.solve()
        except NotFound as missing:
            raise NotFound(
                f"{str(error).rstrip('.')}, and {missing.reason}", missing.plausible
            ) from None
        return None

    def _as_revision(self, found: Tasklet, values: Mapping[str, str]) -> Tasklet:
        """Scripts name the old parameters, so it keeps them. A way that has other parameters is another tasklet."""
        names = {
            new: old
            for new, value in values.items()
            for old in self.values
            if self.values[old] == value
        }
        if sorted(names.values()) != sorted(self.values) or names.keys() != values.keys():
            self.values = values
            return found

        def renamed(template: str) -> str:
            return rewrite(template, lambda name, style: slot(names[name], style))

        return self.tasklet.but(
            stages=tuple(stage.with_texts(renamed) for stage in found.stages),
            outstanding=found.outstanding,
        )
