"""Sub-goals from the steps of a reference run.

The steps fall into stages: the fields that are set on a page, and the step that leads on from it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from trodden.core.actions import START, Action
from trodden.core.errors import StepError
from trodden.core.page import Element, Snapshot
from trodden.core.trace import Step, Trace
from trodden.core.urls import address, route, shape
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.reward.goals import Goal
from trodden.solvers.search.reward.placing import holds

_SETTING, _MOVING = ("type", "select", "check"), ("click", "press", "upload", "drag")
Passed = tuple[frozenset[int], ...]  # for each stage that is behind, the numbers of its steps done


class _Stage(NamedTuple):
    settings: dict[int, Action]  # by their numbers among the steps
    number: int
    onward: Action | None  # the last stage may have none

    @property
    def numbers(self) -> frozenset[int]:
        return frozenset([*self.settings, self.number])

    @property
    def saves(self) -> bool:
        return any(step.sets for step in self.settings.values())


class ReferenceGoals:
    """A field counts only on the page that the earlier stages led to, so another record's form
    earns nothing. Leaving the way takes all back, and returning to it restores what was earned.
    """

    def __init__(self, steps: Sequence[Action], values: Collection[str] = ()) -> None:
        """`values` are the task's, by which a step is known to choose its record."""
        self._stages, self._values = list(_stages_of(steps)), values
        self.reference = len(steps) or None
        self._followed: Trace = ()
        self._passed: Passed = ()
        self._places: dict[object, Passed] = {}

    def on(self, page: Snapshot, trace: Trace = ()) -> list[Goal]:
        passed, goals = self._arrived(self._passed_by(trace), page), []
        for at, stage in enumerate(self._stages):
            done = passed[at] if at < len(passed) else frozenset()
            is_open = at == len(passed)
            for number, step in stage.settings.items():
                field = _shown(page, step) if is_open else None
                reached = _is_set(field, step) if field else number in done
                wanted = step.value if field else None
                goals.append(Goal(f"step {number}", reached, not step.sets, field, wanted))
            if stage.onward:
                target = _shown(page, stage.onward) if is_open else None
                goals.append(Goal(f"step {stage.number}", stage.number in done, True, target))
        return goals

    def _passed_by(self, trace: Trace) -> Passed:
        """An episode's trace only grows, so each step is looked at once."""
        known = len(self._followed)
        if not known or len(trace) < known or trace[known - 1] is not self._followed[-1]:
            known, self._passed, self._places = 0, (), {}
        for step in trace[known:]:
            self._passed = self._arrived(self._passed, step.before)
            self._places[_place(step.before)] = self._passed
            self._passed = self._moved_on(step) or self._strayed(step)
        self._followed = trace
        return self._passed

    def _arrived(self, passed: Passed, page: Snapshot) -> Passed:
        """A `goto` is passed on the page that it leads to, however that was reached."""
        for stage in self._stages[len(passed) :]:
            url = stage.onward.value if stage.onward and stage.onward.kind == "goto" else None
            if url is None or stage.saves or (url != START and route(url) != route(page.url)):
                break
            passed = (*passed, stage.numbers)
        return passed

    def _moved_on(self, step: Step) -> Passed | None:
        """A stage that only opens a list or searches it may be left out."""
        if step.action.kind in _SETTING or not _was_heeded(step):
            return None
        passed = self._passed
        for stage in self._stages[len(passed) :]:
            if stage.onward and _does(step, stage.onward):
                return (*passed, _done_in(stage, step.before))
            if stage.saves or self._chooses_record(stage):
                return None
            passed = (*passed, stage.numbers)
        return None

    def _strayed(self, step: Step) -> Passed:
        before, after = step.before.url, step.after.url
        if (known := self._places.get(_place(step.after))) is not None:
            return known
        coming = self._stages[len(self._passed) :][:1]
        seeks = any(map(self._chooses_record, coming)) and route(before)[0] == route(after)[0]
        return self._passed if seeks or address(before) == address(after) else ()

    def _chooses_record(self, stage: _Stage) -> bool:
        if stage.onward is None:
            return False
        if (target := stage.onward.target) is None:
            return "*" in shape(stage.onward.value)
        names_value = any(value.casefold() in target.name.casefold() for value in self._values)
        return bool(target.says or target.record) or names_value


class ReferenceFields:
    """The fields of a page that the steps set, however the page was reached."""

    def __init__(self, steps: Sequence[Action]) -> None:
        self._settings = [step for step in steps if step.kind in _SETTING and step.target]
        self.reference = len(steps)

    def on(self, page: Snapshot, trace: Trace = ()) -> list[Goal]:
        return [
            Goal(f"step {number}", _is_set(field, step), not step.sets, field, step.value)
            for number, step in enumerate(self._settings)
            if (field := _shown(page, step))
        ]


def link_to(page: Snapshot, url: str) -> Element | None:
    """By which a policy that types no address does what a `goto` did."""
    links = (link for link in page.elements if page.destination(link))
    return next((link for link in links if route(link.href) == route(url)), None)


def _stages_of(steps: Sequence[Action]) -> Iterator[_Stage]:
    settings: dict[int, Action] = {}
    for number, step in enumerate(steps):
        if step.target and step.kind in _SETTING:
            settings[number] = step
        elif (step.target and step.kind in _MOVING) or step.kind == "goto":
            yield _Stage(settings, number, step)
            settings = {}
    if settings:
        yield _Stage(settings, len(steps), None)


def _done_in(stage: _Stage, page: Snapshot) -> frozenset[int]:
    """Going on counts only with every field right."""
    right = frozenset(
        number
        for number, step in stage.settings.items()
        if (field := _shown(page, step)) and _is_set(field, step)
    )
    return stage.numbers if len(right) == len(stage.settings) else right


def _does(step: Step, wanted: Action) -> bool:
    """By the same control, by another link to the same page, or by sending the same form."""
    if wanted.kind == "goto":
        return route(step.after.url) == route(wanted.value)
    used, target = _shown(step.before, step.action), _shown(step.before, wanted)
    if used is None or target is None:
        return False
    if _sends(step.action, used) and _sends(wanted, target):
        by_enter = "press" in (step.action.kind, wanted.kind)
        return used is target or (by_enter and used.form == target.form)
    if destination := step.before.destination(target):
        return step.before.destination(used) == destination
    return used is target and step.action.kind == wanted.kind


def _sends(action: Action, element: Element) -> bool:
    return action.value == "Enter" if action.kind == "press" else element.submits


def _was_heeded(step: Step) -> bool:
    errors = {notice for notice in step.after.notices if notice.kind == "error"}
    return step.after.looks != step.before.looks and errors <= set(step.before.notices)


def _place(page: Snapshot) -> object:
    """The pages of a wizard may share one address."""
    fields = (field.caption for field in page.elements if field.is_field and not field.hidden)
    return address(page.url), tuple(fields)


def _is_set(field: Element, step: Action) -> bool:
    return holds(field, step.value) if step.edit == "replace" else step.value in field.value


def _shown(page: Snapshot, step: Action) -> Element | None:
    if step.kind == "goto":
        return link_to(page, step.value)
    try:
        return locate(page, step.target) if step.target else None
    except StepError:
        return None
