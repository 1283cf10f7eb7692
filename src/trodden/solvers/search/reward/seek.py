"""Seek leads to the goal."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from trodden.core.page import Element, Snapshot
from trodden.solvers.search.language.records import titles
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.reward.config import SeekSizes
from trodden.solvers.search.reward.event import Event
from trodden.solvers.search.reward.goals import Goal
from trodden.solvers.search.reward.learned import Curiosity
from trodden.solvers.search.reward.progress import centre

Likeness = Callable[[str, str], float]
_REACH = 300  # pixels, over which nearness falls to 1/e


def worths(goals: Sequence[Goal], sizes: SeekSizes) -> dict[str, float]:
    """Of those that hold. Their sum is the potential."""
    return {goal.name: sizes.minor if goal.minor else sizes.subgoal for goal in goals if goal.holds}


def shaping(now: Mapping[str, float], following: Mapping[str, float], gamma: float) -> float:
    """Undoing a sub-goal takes its reward back."""
    return gamma * sum(following.values()) - sum(now.values())


def met_again(
    gained: Mapping[str, float], times: Mapping[str, int], gamma: float, decay: float
) -> float:
    """What is taken off the reward of sub-goals that have held before."""
    return -sum(gamma * worth * (1 - decay ** times.get(name, 0)) for name, worth in gained.items())


def nearness_in_space(pointer: Element | None, goals: Sequence[Goal]) -> float:
    """From 0 to 1: the targets that are done, and how near the pointer is to the next."""
    aimed = [goal for goal in goals if goal.target]
    following = next((goal.target for goal in aimed if not goal.holds), None)
    near = (
        math.exp(-math.dist(centre(pointer), centre(following)) / _REACH)
        if pointer and following
        else 0.0
    )
    return (sum(goal.holds for goal in aimed) + near) / (len(aimed) + 1)


def description(page: Snapshot) -> str:
    fields = [each for each in page.elements if each.is_field and not each.hidden][:20]
    return " ".join([*titles(page), *(f"{each.caption} {each.value[:80]}" for each in fields)])


def nearness_in_meaning(page: Snapshot, sentence: Sentence, likeness: Likeness) -> float:
    return min(max(likeness(sentence.text, description(page)), 0.0), 1.0)


def closer(now: float, best: float) -> float:
    """Nearness pays only for coming closer than before."""
    return max(now - best, 0.0)


class Seek:
    """Success counts as the nearest of all, so every run that succeeds is paid the same for
    nearness, whatever its way.
    """

    def __init__(self, sizes: SeekSizes, gamma: float, likeness: Likeness) -> None:
        self._sizes, self._gamma, self._likeness, self._curiosity = (
            sizes,
            gamma,
            likeness,
            Curiosity(),
        )

    def begin(self, sentence: Sentence, page: Snapshot, goals: Sequence[Goal]) -> None:
        self._times = Counter(worths(goals, self._sizes).keys())
        self._best = {
            "space": nearness_in_space(None, goals),
            "meaning": nearness_in_meaning(page, sentence, self._likeness),
        }

    def terms(
        self, event: Event, before: Sequence[Goal], after: Sequence[Goal]
    ) -> dict[str, float]:
        sizes, now = self._sizes, worths(before, self._sizes)
        # the page that follows a submit has no fields
        following = now if event.success else worths(after, sizes)
        gained = {name: worth for name, worth in following.items() if name not in now}
        terms = {
            "subgoals": shaping(now, following, self._gamma),
            "met_again": met_again(gained, self._times, self._gamma, sizes.decay),
            "completed": sizes.completed * event.success,
        }
        self._times.update(gained.keys())
        pointer = event.element if event.after.url == event.before.url else None
        nearness = {
            "space": nearness_in_space(pointer, after),
            "meaning": nearness_in_meaning(event.after, event.sentence, self._likeness),
        }
        for name, near in nearness.items():
            gain = closer(1.0 if event.success else near, self._best[name])
            self._best[name] += gain
            terms[name] = getattr(sizes, name) * gain
        curious = sizes.curiosity and len(event.features)
        terms["curiosity"] = (
            sizes.curiosity
            * self._curiosity.surprise(event.states[0], event.features, event.states[1])
            if curious
            else 0.0
        )
        return terms
