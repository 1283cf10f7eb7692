"""A suite's episodes in text, as the adapters for language models offer them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from trodden.gym.base import Info
from trodden.gym.suite import SuiteEnv
from trodden.gym.text import TextEnv
from trodden.gym.view import BUDGET
from trodden.text.task import MAX_LENGTH

ACTIONS = (
    'click [3], type [4] "Ada", select [5] "West", check [6] on, press [4] Enter, back,'
    " finish, answer 42, or impossible"
)
_ENDED = "The episode has ended."


class Rollout:
    """It takes whatever a model says, also after the end, and never shows what the grader wants."""

    def __init__(self, suite: str | Path, budget: int = BUDGET, **options: Any) -> None:
        """`options` are those of `trodden/Suite-v0`. Nothing starts before the first episode."""
        defaults: Any = {"reward": "sparse", "until_finish": True}
        self.env = SuiteEnv(suite, **defaults | options)
        self._text = TextEnv(self.env, budget)
        self.total, self.info = 0.0, Info()

    @property
    def is_over(self) -> bool:
        return "cause" in self.info

    def begin(self, task_id: int | None = None, seed: int | None = None) -> Any:
        options = None if task_id is None else {"task": task_id}
        observation, self.info = self._text.reset(seed=seed, options=options)
        self.total = 0.0
        return observation

    def act(self, action: str) -> tuple[Any, float]:
        """What the model sees next, and the step's reward."""
        if self.is_over:
            return _ENDED, 0.0
        observation, reward, _, _, self.info = self._text.step(str(action)[:MAX_LENGTH])
        self.total += float(reward)
        return _ENDED if self.is_over else observation, float(reward)

    def close(self) -> None:
        self._text.close()
