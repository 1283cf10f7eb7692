"""Whether a run does what the sentence says.

A learner knows no language, so it is held to more than a model is.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from trodden.core.actions import START, Action
from trodden.core.page import Snapshot
from trodden.core.stages import Stage
from trodden.core.trace import Step, Trace
from trodden.core.urls import address
from trodden.core.writes import Request
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.checks.policy import is_noise
from trodden.solvers.search.checks.requests import task_write
from trodden.solvers.search.generalising import shortened, stage_of
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.values import same_value
from trodden.solvers.search.learning.account import Account
from trodden.solvers.search.reward.goals import Goals

# of a change's words. In a question or a view, any one may be a condition: "gold customers"
_LEFT_OVER = 0.5


def write_of(trace: Trace) -> Request | None:
    """The write that the last step made or tried.

    What a page sends by itself, as it loads or is typed in, is none.
    """
    step = trace[-1]
    if step.sent:
        return step.sent
    arrived = address(step.after.url) != address(step.before.url)
    held = [
        each
        for each in step.held
        if not is_noise(each) and (each.kind == "Document" or not arrived)
    ]
    carried = (
        [
            each.carried
            for each in shortened(trace)
            if each.carried and each.before.url == step.before.url
        ]
        if held
        else []
    )
    own = task_write(held, carried)
    return own if step.action.kind in ("type", "select", "check") else own or next(iter(held), None)


def _without_returns(trace: Trace) -> list[Step]:
    """Without each link that was gone back from at once.

    The browser then restores what had been typed.
    """
    kept: list[Step] = []
    for step in trace:
        kept = kept[:-1] if step.action.kind == "back" and kept and kept[-1].link else [*kept, step]
    return kept


@dataclass
class Strict(Account):
    goals: Goals

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*super().doubts, *self._about_words(), *self._about_goals()]))

    def _about_words(self) -> Iterator[str]:
        sentence, lookup = self.sentence, self.stage.check.answer
        plain = sentence.soft - sentence.background
        left = plain - self.placed - self.outstanding
        if sentence.weight(left) > _LEFT_OVER * bool(self.request) * sentence.weight(
            plain | sentence.hard
        ):
            yield f'nothing accounts for "{sentence.said(left)}"'
        if (
            lookup
            and lookup.kind == "value"
            and overlap(sentence, lookup.label, plain | sentence.verbs).fit < 0.5
        ):
            yield f'the task does not ask for "{lookup.label}"'
        yield from (
            f"the date may be {each.value} or {each.other}"
            for each in sentence.literals
            if each.other
        )

    def _about_goals(self) -> Iterator[str]:
        last = self.trace[-1]
        if self.request is None:
            unsent = [
                step
                for step in self.trace
                if step.action.kind in ("type", "select", "check")
                and step.after.looks == last.after.looks
            ]
            yield from (
                f"nothing came of the step to {step.action}"
                for step in unsent
                if step.before.looks == step.after.looks
            )
            return
        if not task_write(
            [self.request],
            [
                step.carried
                for step in self.trace
                if step.carried and step.before.url == last.before.url
            ],
        ):
            yield "the request does not carry the values"
        fields = [
            goal
            for goal in self.goals.on(last.after if last.action.sets else last.before)
            if goal.wanted is not None
        ]
        yield from (
            f'"{goal.target.caption}" is not as the task asks'
            for goal in fields
            if goal.target and not goal.holds
        )
        for step in (step for step in self.trace if step.before.url == last.before.url):
            if (
                step.action.target
                and step.change
                and not same_value(step.change.old or "", step.change.new or "")
            ):
                field = locate(step.before, step.action.target)
                if not any(goal.target and goal.target.path == field.path for goal in fields):
                    yield f'the task does not speak of "{field.caption}"'


@dataclass(frozen=True)
class Accountant:
    sentence: Sentence
    goals: Goals
    site: str
    earlier: tuple[Stage, ...] = ()
    settled: Tokens = frozenset()

    def of(
        self, trace: Trace, page: Snapshot, request: Request | None, answer: Sequence[str] = ()
    ) -> Strict | None:
        """None where the answer cannot be read off the page."""
        kept = shortened(_without_returns(trace)) or [
            Step(action=Action(kind="goto", value=START), before=page, after=page)
        ]
        stage = stage_of(self.sentence, kept, request, self.site, answer)
        return (
            Strict(self.sentence, self.earlier, self.settled, stage, kept, request, self.goals)
            if stage
            else None
        )
