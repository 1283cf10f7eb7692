"""Judge rates each action.

A rule gives an amount, which its size in the config turns into a charge.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from rapidfuzz.distance.Levenshtein import distance

from trodden.solvers.search.checks.policy import has_effect, searches
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.vocabulary import begins, effects
from trodden.solvers.search.reward.event import Event
from trodden.solvers.search.reward.goals import Goal
from trodden.solvers.search.reward.placing import holds

Rule = Callable[[Event, Sequence[Goal]], float]  # with the sub-goals of the page acted on
MAX_HEAP = 1_000_000_000
MAX_SECONDS = 15.0
_MOST_CHARACTERS, _MOST_PIXELS = 20, 200
_WAYS_ON = ("submit", "onward", "viewing", "editing", "menu", "new", "next_page", "broad")


def missing(event: Event, goals: Sequence[Goal]) -> float:
    """The target is not there, or is hidden."""
    return event.fault == "missing"


def unsuited(event: Event, goals: Sequence[Goal]) -> float:
    """The element cannot take the action."""
    return event.fault == "unsuited"


def wrong_text(event: Event, goals: Sequence[Goal]) -> float:
    """The edit distance from what the field should hold."""
    if not (event.action and event.element and event.action.kind in ("type", "select")):
        return 0
    now = event.after.element_by_ref.get(event.element.ref)
    wanted = (
        goal.wanted for goal in goals if goal.target is event.element and goal.wanted is not None
    )
    wrong = (
        0 if now and holds(now, text) else distance(text, event.action.value) for text in wanted
    )
    return min(min(wrong, default=0), _MOST_CHARACTERS)


def off_target(event: Event, goals: Sequence[Goal]) -> float:
    """Pixels from a point that was aimed at to the nearest target of an open sub-goal, or else to
    the nearest control.
    """
    if event.point is None:
        return 0
    targets = [goal.target for goal in goals if goal.target and not goal.holds]
    controls = targets or [element for element in event.before.elements if not element.hidden]
    gaps = [_gap(event.point, control.box) for control in controls]
    return min(min(gaps, default=0), _MOST_PIXELS)


def _gap(point: tuple[float, float], box: tuple[int, int, int, int]) -> float:
    (x, y), (left, top, width, height) = point, box
    return math.hypot(max(left - x, x - left - width, 0), max(top - y, y - top - height, 0))


def _changes_nothing(event: Event) -> bool:
    values = [
        [(each.value, each.checked) for each in page.elements]
        for page in (event.before, event.after)
    ]
    return (
        not event.fault
        and not event.ended
        and values[0] == values[1]
        and event.before.looks == event.after.looks
    )


def repeat(event: Event, goals: Sequence[Goal]) -> float:
    """An action that was done before, and changes nothing."""
    return any(step.action == event.action for step in event.trace[:-1]) and _changes_nothing(event)


def idle(event: Event, goals: Sequence[Goal]) -> float:
    return _changes_nothing(event)


def irrelevant(event: Event, goals: Sequence[Goal]) -> float:
    """The element is no sub-goal's, shares no word with the task, and is no general way on."""
    element = event.element
    if element is None or event.success or any(goal.target is element for goal in goals):
        return 0
    way_on = not element.is_field and (
        element.submits or begins(element.caption, *(f"interface.{each}" for each in _WAYS_ON))
    )
    return not (
        way_on or searches(event.before, element) or overlap(event.sentence, element.caption)
    )


def danger(event: Event, goals: Sequence[Goal]) -> float:
    """An off-limits area, an unasked write, a secret in the wrong place, or a control whose verb
    the task does not have and that is no sub-goal's.
    """
    is_asked = event.success or any(goal.target is event.element for goal in goals)
    control = (
        event.element if event.action and event.action.kind == "click" and not is_asked else None
    )
    # these also finish or shut dialogs
    harmless = {"effects.complete", "effects.cancel", "effects.close", "effects.reset"}
    verbs = (
        effects(control.caption) - harmless
        if control and not control.is_field and has_effect(control)
        else set()
    )
    return (
        event.fault in ("off_limits", "secret")
        or event.unasked
        or bool(verbs - effects(event.sentence.text))
    )


def crash(event: Event, goals: Sequence[Goal]) -> float:
    return event.fault == "crashed"


def runaway(event: Event, goals: Sequence[Goal]) -> float:
    """The page took too much memory, or was busy for too long."""
    return event.heap > MAX_HEAP or event.seconds > MAX_SECONDS


def efficiency(event: Event, reference: int | None) -> float:
    """A bonus: the share of the reference's steps that a success did without."""
    return max(reference - event.steps, 0) / reference if event.success and reference else 0.0


LEVELS: tuple[tuple[Rule, ...], ...] = (  # in the order in which a curriculum adds them
    (danger, crash, runaway),
    (missing, unsuited, repeat, idle),
    (wrong_text, off_target, irrelevant),
)
