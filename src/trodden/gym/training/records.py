"""What a training run keeps in its folder, and what it reports."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from trodden.core.frozen import Frozen
from trodden.solvers.search.reward.balance import Experience

STATE, JUDGE, REPORT, PAGE, REPLAYS = (
    "state.json",
    "judge.json",
    "report.json",
    "report.html",
    "replays",
)


class Ended(Frozen):
    """One episode of training."""

    step: int
    reward: float
    success: bool


class Trial(Frozen):
    alpha: float
    beta: float
    success: float  # over the second half of its episodes


class State(Frozen):
    """A checkpoint. It has no sentence, as one may hold a secret."""

    format: Literal[1] = 1
    algorithm: Literal["ppo", "dqn"]
    steps: int = 0
    saved: bool = False  # there are weights, in `model-STEPS.zip`
    cloned: int = 0  # demonstrated steps
    experience: Experience = Experience()
    trials: tuple[Trial, ...] = ()
    episodes: tuple[Ended, ...] = ()


class Failure(Frozen):
    cause: str
    count: int
    example: str
    replay: str = ""  # a file in the folder


class Tested(Frozen):
    layout: str
    episodes: int
    success: float
    standard_error: float
    failures: tuple[Failure, ...]
    replay: str = ""  # of a success


class Trained(Frozen):
    """The object that `train --json` prints."""

    format: Literal[1] = 1
    algorithm: str
    steps: int
    episodes: int
    cloned: int
    trials: tuple[Trial, ...]
    tests: tuple[Tested, ...]
    policy: str
    report: str


def rate_of(outcomes: Sequence[bool]) -> tuple[float, float]:
    """With its standard error."""
    rate = sum(outcomes) / len(outcomes) if outcomes else 0.0
    return rate, math.sqrt(rate * (1 - rate) / max(len(outcomes) - 1, 1))
