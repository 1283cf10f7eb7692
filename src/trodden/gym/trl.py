"""A suite as the `environment_factory` of TRL's `GRPOTrainer`."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Any, Self

from huggingface_hub import constants

from trodden.core.extras import missing_extra
from trodden.gym.rollout import ACTIONS, Rollout

try:
    from datasets import Dataset
except ImportError as error:
    raise missing_extra("trodden.gym.trl", "trl", error) from None

constants.HF_HUB_DISABLE_TELEMETRY = True  # TRL would report each trainer that is made

_PROMPT = f"Do the task in the browser. Call act once for each step, with one of: {ACTIONS}.\n\n"


class WebTask:
    """TRL takes each public method for a tool, but for `reset` and `get_reward`."""

    def __init__(self, rollout: Rollout) -> None:
        self.rollout = rollout
        self._in_turn = asyncio.Lock()  # TRL starts all the calls of one reply at once

    def reset(self, task_id: int | None = None, **row: object) -> str:
        return str(self.rollout.begin(task_id))

    async def act(self, action: str) -> str:
        """Takes one step in the browser, and returns the page.

        Args:
            action: A verb, a control's [number] and a value.
        """
        async with self._in_turn:
            observation, _ = await asyncio.to_thread(self.rollout.act, action)
        return str(observation)

    def get_reward(self) -> float:
        """A model that stops calling has finished."""
        self.rollout.act("finish")
        return self.rollout.total

    @property
    def is_success(self) -> bool:
        """For a reward function, which is called once the model has stopped."""
        self.rollout.act("finish")
        return bool(self.rollout.info["is_success"])


class EnvironmentFactory:
    """Each rollout gets a browser and, where the site file has `[instance]`, a copy of the app."""

    def __init__(self, suite: str | Path, **options: Any) -> None:
        """`options` are those of `trodden/Suite-v0`, and the `budget` of `TextEnv`."""
        self._suite, self._options = suite, options
        sample = Rollout(suite, **options)
        sample.env.check_side_by_side()
        self._task_ids = [task.task_id for task in sample.env.tasks]
        self._made: list[Rollout] = []

    def __call__(self) -> WebTask:
        self._made.append(Rollout(self._suite, **self._options))
        return WebTask(self._made[-1])

    def dataset(self, prompt: str = _PROMPT) -> Any:
        """A row for each task. TRL adds the task and its first page to the prompt."""
        messages = [{"role": "user", "content": prompt}]
        return Dataset.from_list([{"prompt": messages, "task_id": id} for id in self._task_ids])

    def close(self) -> None:
        while self._made:
            self._made.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
