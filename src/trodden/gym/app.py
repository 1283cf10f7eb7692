"""`trodden/App-v0`: a sentence and a desktop program, judged by what the program has saved."""

from __future__ import annotations

import asyncio
import weakref
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from trodden.api.calls import Options, settings_for, start_of
from trodden.api.library import load_tasklet
from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.core.template import placed
from trodden.gym.app_episode import AppEpisode, CheckOf, Judge
from trodden.solvers.arguments import arguments_for
from trodden.solvers.search.learning.choices import MAX_CHOICES
from trodden.solvers.search.learning.features import FEATURES
from trodden.store.database import Store
from trodden.text.task import checked_task

Info = dict[str, Any]
Result = TypeVar("Result")


class AppEnv(gymnasium.Env[Any, Any]):
    """It has the spaces of the other environments. An action may also be a tasklet's line of code,
    for which `info["page"]` has the page as a model reads it.
    """

    def __init__(
        self,
        task: str = "",
        url: str | None = None,
        *,
        tasklet: Tasklet | str | Path | None = None,
        values: Mapping[str, str] | None = None,
        success: Callable[[], bool] | None = None,
        max_steps: int = 20,
        max_choices: int = MAX_CHOICES,
        **options: Unpack[Options],
    ) -> None:
        """Either a `tasklet` gives the sentence and the check, or `success` judges a `task`."""
        self._judge: Judge
        if tasklet is not None and not (task or success):
            home = options.get("home")
            found = tasklet if isinstance(tasklet, Tasklet) else load_tasklet(tasklet, home=home)
            if not found.writes:
                raise InputError("The tasklet has no check, by which an episode could be judged.")
            self._judge = CheckOf(found, arguments_for(found, values or {}, changes_nothing=True))
            task = placed(found.sentence, self._judge.values)[0]
            url = start_of(url, options, found.url)
        elif task and success and tasklet is None:
            self._judge, url = success, start_of(url, options)
        else:
            raise InputError("trodden/App-v0 needs a task and success, or else a tasklet.")
        self._task, self._settings = checked_task(task), settings_for(url, options)
        self._settings.site.app_at(self._settings.url)
        if not self._settings.sandbox:
            raise InputError("A program has no write barrier, so this needs sandbox=True.")
        if min(max_steps, max_choices) < 1:
            raise InputError("max_steps and max_choices must be above 0.")
        self._store, self._most = Store(options.get("home")), (max_steps, max_choices)
        self.action_space = spaces.Discrete(max_choices)
        self.observation_space = spaces.Box(0, 1, (max_choices, len(FEATURES)), np.float32)
        self._episode: AppEpisode | None = None
        # A thread of its own, as the caller's may have a loop.
        self._thread, self._loop = ThreadPoolExecutor(1), asyncio.new_event_loop()
        weakref.finalize(self, self._loop.close)

    def _run(self, work: Coroutine[Any, Any, Result]) -> Result:
        return self._thread.submit(self._loop.run_until_complete, work).result()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self.close()
        self._episode = AppEpisode(
            self._store, self._settings, self._task, self._judge, *self._most
        )
        self._run(self._episode.begin())
        return self._observed(self._episode)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """The reward is 1 for finishing with the change saved, and else 0."""
        if (episode := self._episode) is None or episode.is_over:
            raise ResetNeeded("There is no episode: call reset().")
        if not (isinstance(action, str) or self.action_space.contains(action)):
            raise InputError(f"An action is a row's number or a line of code, and not {action!r}.")
        error = self._run(episode.step(action if isinstance(action, str) else int(action)))
        observation, info = self._observed(episode)
        info["error"], is_success = error, episode.cause == "success"
        if episode.cause:
            info |= {"is_success": is_success, "cause": episode.cause}
        truncated = episode.cause in ("crash", "out of steps")
        terminated = bool(episode.cause) and not truncated
        return observation, float(is_success), terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        return np.arange(self._most[1]) < (len(self._episode.choices) if self._episode else 0)

    def _observed(self, episode: AppEpisode) -> tuple[Any, Info]:
        features = np.pad(episode.rows, ((0, self._most[1] - len(episode.rows)), (0, 0)))
        mask = episode.secrets.mask
        return features, {
            "task": mask(self._task),
            "url": self._settings.url,
            "page": episode.text,
            "choices": tuple(mask(str(choice)) for choice in episode.choices),
            "action_mask": self.action_masks(),
        }

    def close(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            self._run(episode.aclose())
