"""Masked PPO and DQN, with one small network that scores every choice by its own row.

A row's place then means nothing.
"""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3 import DQN
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork
from torch import Tensor, nn

from trodden.solvers.search.reward.config import RewardConfig
from trodden.solvers.search.reward.network import Network

Algorithm = Literal["ppo", "dqn"]
Model = MaskablePPO | DQN
_HIDDEN = 64
_MASKED = -1e4


class Tuning(NamedTuple):
    rate: float  # of learning
    period: int  # steps between PPO's updates, or between those of DQN's target network
    reach: float  # PPO's λ, or DQN's discount as a share of the reward's own


TUNINGS: dict[Algorithm, Tuning] = {"ppo": Tuning(0.003, 64, 0.3), "dqn": Tuning(0.003, 100, 0.5)}


class Scorer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.out = nn.Linear(width, _HIDDEN), nn.Linear(_HIDDEN, 1)

    def forward(self, observations: Tensor) -> Tensor:
        rows = observations.reshape(len(observations), -1, self.hidden.in_features)
        offered = rows[..., 0] > 0
        scores = self.out(torch.tanh(self.hidden(rows[offered])))[..., 0]
        return torch.full(offered.shape, _MASKED).masked_scatter(offered, scores)

    def network(self) -> Network:
        """The same, with no need of torch."""
        return Network(
            [
                (layer.weight.detach().numpy().T, layer.bias.detach().numpy())
                for layer in (self.hidden, self.out)
            ]
        )


def _width(space: spaces.Space[Any]) -> int:
    assert space.shape
    return space.shape[-1]


class _ActorAndCritic(nn.Module):
    latent_dim_pi, latent_dim_vf = 1, _HIDDEN

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scorer, self._width = Scorer(width), width
        self.critic = nn.Sequential(nn.Linear(2 * width, _HIDDEN), nn.Tanh())

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        return self.scorer.forward(observations)

    def forward_critic(self, observations: Tensor) -> Tensor:
        rows = observations.reshape(len(observations), -1, self._width)
        latent: Tensor = self.critic(
            torch.cat([rows.sum(1) / rows[..., :1].sum(1).clamp(min=1), rows.amax(1)], dim=1)
        )
        return latent


class _PpoPolicy(MaskableActorCriticPolicy):
    def _build(self, lr_schedule: Schedule) -> None:
        heads: Any = _ActorAndCritic(_width(self.observation_space))
        self.mlp_extractor = heads
        self.action_net, self.value_net = nn.Identity(), nn.Linear(_HIDDEN, 1)
        self.optimizer = torch.optim.Adam(
            self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs
        )


class _DqnPolicy(DQNPolicy):
    def make_q_net(self) -> QNetwork:
        network = super().make_q_net()
        network.q_net = nn.Sequential(Scorer(_width(self.observation_space)))
        return network


class _MaskedDqn(DQN):
    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
    ) -> Any:
        """It explores among the choices that are offered."""
        if deterministic or np.random.rand() >= self.exploration_rate:
            return self.policy.predict(observation, state, episode_start, deterministic=True)
        return np.random.randint(observation[..., 0].sum(-1).astype(int)), state


def new_model(
    algorithm: Algorithm,
    envs: VecEnv,
    seed: int,
    config: RewardConfig,
    cloned: bool = False,
    tuning: Tuning | None = None,
) -> Model:
    """A browser step costs far more than an update, so both learn often.

    A `cloned` DQN explores less.
    """
    torch.set_num_threads(1)
    rate, period, reach = tuning or TUNINGS[algorithm]
    common: dict[str, Any] = {"seed": seed, "learning_rate": rate, "device": "cpu"}
    if algorithm == "ppo":
        steps = max(period // envs.num_envs, 2)
        return MaskablePPO(
            _PpoPolicy,
            envs,
            n_steps=steps,
            batch_size=steps * envs.num_envs,
            gamma=config.gamma,
            gae_lambda=reach,
            ent_coef=0.1,  # with less, it stops trying a step that only some tasks want
            **common,
        )
    return _MaskedDqn(
        _DqnPolicy,
        envs,
        buffer_size=10_000,
        learning_starts=0,
        train_freq=1,
        gamma=config.gamma * reach,
        target_update_interval=period,
        exploration_fraction=0.4,
        exploration_initial_eps=0.2 if cloned else 1.0,
        exploration_final_eps=0.02,
        **common,
    )


def scorer_of(model: Model) -> Scorer:
    """A DQN's first is the one that acts."""
    return next(module for module in model.policy.modules() if isinstance(module, Scorer))
