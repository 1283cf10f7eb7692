"""Keeps Seek and Judge in balance during training: normalising, the weights' schedule and the
curriculum.
"""

from __future__ import annotations

import math

from trodden.core.frozen import Frozen
from trodden.solvers.search.reward.config import Curriculum, RewardConfig

_CLIP = 10.0


class Running(Frozen):
    """A running mean and deviation, by Welford's method."""

    count: int = 0
    mean: float = 0
    squares: float = 0

    def having_seen(self, amount: float) -> Running:
        mean = self.mean + (amount - self.mean) / (self.count + 1)
        return Running(
            count=self.count + 1,
            mean=mean,
            squares=self.squares + (amount - self.mean) * (amount - mean),
        )

    def normalised(self, amount: float) -> float:
        deviation = math.sqrt(self.squares / self.count) if self.count else 0
        return (
            max(-_CLIP, min((amount - self.mean) / deviation, _CLIP)) if deviation > 1e-9 else 0.0
        )


class Experience(Frozen):
    """What a reward carries from one episode to the next, and a checkpoint keeps."""

    steps: int = 0
    seek: Running = Running()
    judge: Running = Running()
    level: int = 0
    outcomes: tuple[bool, ...] = ()  # since the level was reached

    def after_episode(self, success: bool, curriculum: Curriculum) -> Experience:
        """A level is never lost."""
        outcomes = (*self.outcomes, success)[-curriculum.window :]
        if self.level < len(curriculum.thresholds) and len(outcomes) == curriculum.window:
            if sum(outcomes) / len(outcomes) >= curriculum.thresholds[self.level]:
                return self.but(level=self.level + 1, outcomes=())
        return self.but(outcomes=outcomes)


def weights(config: RewardConfig, steps: int) -> tuple[float, float]:
    """α and β after so many steps."""
    if (schedule := config.schedule) is None:
        return config.alpha, config.beta
    share = min(steps / schedule.steps, 1.0)
    alpha, beta = (
        start + share * (end - start)
        for start, end in zip(schedule.start, schedule.end, strict=True)
    )
    return alpha, beta
