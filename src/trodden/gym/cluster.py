"""Environments on a Ray cluster, as one Gymnasium vector environment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate

from trodden.core.errors import InputError
from trodden.gym.base import BrowserEnv
from trodden.pool.joining import join


class _Hosted:
    """One environment, in its actor."""

    def __init__(self, make: Callable[[], gymnasium.Env[Any, Any]]) -> None:
        self._env = gymnasium.wrappers.Autoreset[Any, Any](make())

    def call(self, name: str, *arguments: Any, **named: Any) -> Any:
        found = self._env.get_wrapper_attr(name)
        return found(*arguments, **named) if callable(found) else found


class RayVectorEnv(VectorEnv[Any, Any, Any]):
    """Each environment takes a CPU of the cluster at `address`, and is reset at the step after its
    episode's last.

    A step is never repeated: if a worker is lost, the call raises `LostError`.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 - Gymnasium declares it

    def __init__(self, id: str, num_envs: int, address: str, **options: Any) -> None:
        if num_envs < 1:
            raise InputError("num_envs must be above 0.")
        make = partial(gymnasium.make, gymnasium.spec(id), **options)
        with make() as sample:  # no browser starts for it
            if num_envs > 1 and isinstance(sample.unwrapped, BrowserEnv):
                sample.unwrapped.check_side_by_side()
            self.single_observation_space, self.single_action_space = (
                sample.observation_space,
                sample.action_space,
            )
        self.num_envs = num_envs
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        join(address)
        from trodden.pool.actors import Actors

        self._actors = Actors(_Hosted, num_envs, make)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        seeds = [None if seed is None else seed + at for at in range(self.num_envs)]
        observations, infos = zip(
            *self._actors.each(
                lambda at, env: env.call.remote("reset", seed=seeds[at], options=options)
            ),
            strict=True,
        )
        return self._batched(observations), self._merged(infos)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        own = list(iterate(self.action_space, actions))
        observations, rewards, ended, cut, infos = zip(
            *self._actors.each(lambda at, env: env.call.remote("step", own[at])), strict=True
        )
        return (
            self._batched(observations),
            np.array(rewards, float),
            np.array(ended),
            np.array(cut),
            self._merged(infos),
        )

    def call(self, name: str, *arguments: Any, **named: Any) -> tuple[Any, ...]:
        """A method's result, or an attribute, from each environment."""
        return tuple(self._actors.each(lambda _, env: env.call.remote(name, *arguments, **named)))

    def close_extras(self, **options: Any) -> None:
        if hasattr(self, "_actors"):
            self._actors.close(lambda env: env.call.remote("close"))

    def _batched(self, observations: Sequence[Any]) -> Any:
        space = self.single_observation_space
        empty: Any = create_empty_array(space, self.num_envs)
        return concatenate(space, observations, empty)

    def _merged(self, infos: Sequence[dict[str, Any]]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for at, info in enumerate(infos):
            merged = self._add_info(merged, info, at)
        return merged
