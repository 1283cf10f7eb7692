"""One attempt at a task in a tab: its choices, their rewards, and how it ends."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import NamedTuple

from trodden.core.errors import SiteError, StepError
from trodden.core.secrets import Secrets
from trodden.core.trace import Trace
from trodden.solvers.search.acting import staging
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.language.parameters import values_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.accounting import write_of
from trodden.solvers.search.learning.choices import Choice, can_go_back, choices_on, is_offered
from trodden.solvers.search.learning.observing import FeatureSet, Observation
from trodden.solvers.search.learning.referee import Referee, Ruling
from trodden.solvers.search.reward.event import Event, Fault, Reward, Score
from trodden.solvers.search.reward.goals import Goals

_ON_THE_PAGE = ("goto", "back", "press", "scroll")  # these need no element
_RULING_S = 600.0  # a grader of state may run whole tasklets


class Brief(NamedTuple):
    sentence: Sentence
    goals: Goals
    referee: Referee


class Bounds(NamedTuple):
    steps: int
    choices: int
    seconds: float  # for one step; a page that takes longer counts as crashed
    features: FeatureSet = "fits"


class Result(NamedTuple):
    score: Score
    ruling: Ruling
    error: str  # why the choice could not be carried out
    truncated: bool


class _Fault(Exception):
    def __init__(self, fault: Fault, message: str) -> None:
        self.fault, self.message = fault, message


class Episode:
    def __init__(
        self,
        tab: Tab,
        brief: Brief,
        reward: Reward,
        bounds: Bounds,
        dress: Callable[[Tab], Awaitable[None]] | None,
    ) -> None:
        """The tab is on the start page.

        `dress` is given it after each step, and may change the page.
        """
        self.tab, self.sentence, self._referee = tab, brief.sentence, brief.referee
        self._reward, self._bounds, self._dress = reward, bounds, dress
        self._values, self.secrets = values_of(self.sentence), Secrets()
        for secret in self.sentence.secrets():
            self.secrets.add(secret)
        self.trace: Trace = ()
        self.steps, self.over, self.crashed = 0, False, False
        reward.begin(self.sentence, tab.page, brief.goals)
        self._observe()

    def _observe(self) -> None:
        self.choices = choices_on(
            self.tab.page, self.sentence, self._values, self.trace, self._bounds.choices
        )
        self._features = Observation(
            self._bounds.features, self.tab.page, self.sentence, self._values, self.trace
        )
        self.rows = self._features.of(self.choices)

    async def step(self, choice: Choice | None) -> Result:
        """None stands for a choice whose target is not there."""
        self.steps += 1
        done, state = len(self.trace), self._features.of_page()
        event = Event(self.sentence, self.tab.page, self.tab.page, steps=self.steps)
        if choice:
            row = (
                self.rows[self.choices.index(choice)]
                if choice in self.choices
                else self._features.of([choice])[0]
            )
            event = replace(event, features=row.tolist())
        try:
            event, ruling, error = await self._attempt(choice, event)
        except (SiteError, TimeoutError) as crash:
            error = str(crash) or f"The page did not answer within {self._bounds.seconds:g} s."
            event, ruling, self.crashed = (
                replace(event, fault="crashed"),
                Ruling("crash", error),
                True,
            )
        self._observe()
        event = replace(
            event, after=self.tab.page,
            action=self.trace[-1].action if len(self.trace) > done else None, trace=self.trace,
            ended=bool(ruling.cause), success=ruling.success, unasked=ruling.unasked,
            states=(state, self._features.of_page()),
        )  # fmt: skip
        score = self._reward.score(event)
        if score.ends and not ruling.cause:
            ruling = Ruling("danger", error or f"the task does not ask to {choice}")
        if not ruling.cause and self.steps >= self._bounds.steps:
            ruling = Ruling("out of steps", f"it was not done in {self.steps} steps")
        self.over = bool(ruling.cause)
        return Result(score, ruling, error, truncated=ruling.cause in ("crash", "out of steps"))

    async def _attempt(self, choice: Choice | None, event: Event) -> tuple[Event, Ruling, str]:
        done, began = len(self.trace), time.monotonic()
        async with asyncio.timeout(self._bounds.seconds):
            if choice and choice.point:
                element, point = await staging.control_at(self.tab, choice.point)
                event = replace(event, point=point)
                choice = choice._replace(element=element) if element else None
            try:
                if choice is None:
                    raise _Fault("missing", "The page has no such control.")
                await self._carry_out(choice)
            except _Fault as refusal:
                await staging.look(self.tab)  # a crashed page shows here
                return replace(event, fault=refusal.fault), Ruling(), refusal.message
        event = replace(event, element=choice.element, seconds=time.monotonic() - began)
        write = write_of(self.trace) if len(self.trace) > done else None
        async with asyncio.timeout(_RULING_S):
            ruling = await self._referee.rule(self.trace, self.tab.page, choice, write)
        if self._dress and not ruling.cause:
            await asyncio.wait_for(self._dress(self.tab), self._bounds.seconds)
        return replace(event, heap=self.tab.window.heap), ruling, ""

    async def _carry_out(self, choice: Choice) -> None:
        element = choice.element
        if choice.ends:
            return
        if choice.kind == "wait":
            await staging.look(self.tab)
            return
        if (element is None and choice.kind not in _ON_THE_PAGE) or (
            element and element.hidden and not is_offered(element) and element.role != "menuitem"
        ):
            raise _Fault("missing", "The page shows no such control.")
        if self.secrets.mask(choice.value) != choice.value and not (
            element and element.type == "password"
        ):
            raise _Fault("secret", "A secret may be typed only into a password field.")
        if choice.kind == "back" and not can_go_back(self.trace):
            raise _Fault("unsuited", "There is no page to go back to.")
        self.tab.gate.refused = ""
        try:
            self.trace += (await self.tab.act(choice.action(self.tab.page, self.sentence)),)
        except StepError as error:
            raise _Fault(
                "off_limits" if self.tab.gate.refused else "unsuited", str(error)
            ) from None
