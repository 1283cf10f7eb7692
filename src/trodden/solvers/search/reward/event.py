"""What one step of an episode came to, which is all that a reward is told."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from trodden.core.actions import Action
from trodden.core.page import Element, Snapshot
from trodden.core.trace import Trace
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.reward.goals import Goals

Fault = Literal["", "missing", "unsuited", "off_limits", "secret", "crashed"]


@dataclass(frozen=True)
class Event:
    sentence: Sentence
    before: Snapshot
    after: Snapshot
    action: Action | None = None  # None where it did nothing in the browser
    element: Element | None = None
    fault: Fault = ""
    trace: Trace = ()  # with this step, if it was done
    steps: int = 1  # with this one, and with those that failed
    ended: bool = False
    success: bool = False
    unasked: bool = False  # it made, or tried, a write that the task does not account for
    heap: int = 0  # the page's, in bytes
    seconds: float = 0
    point: tuple[float, float] | None = None  # in the document, if the policy aimed at one
    features: Sequence[float] = ()  # of the action
    # the pages' features, before and after
    states: tuple[Sequence[float], Sequence[float]] = ((), ())


@dataclass(frozen=True)
class Score:
    total: float
    parts: dict[str, float]  # each term, before the weights
    ends: bool = False


class Reward(Protocol):
    def begin(self, sentence: Sentence, page: Snapshot, goals: Goals) -> None:
        """An episode starts on this page."""

    def score(self, event: Event) -> Score: ...


class Sparse:
    """1 for success, and nothing else."""

    def begin(self, sentence: Sentence, page: Snapshot, goals: Goals) -> None:
        """It keeps nothing."""

    def score(self, event: Event) -> Score:
        return Score(float(event.success), {"success": float(event.success)})
