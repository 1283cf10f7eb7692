"""Behaviour cloning: stored steps are played in the environment, and the policy learns to choose as
they did.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from stable_baselines3 import DQN

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import Snapshot
from trodden.gym.base import BrowserEnv
from trodden.gym.training.models import Model, scorer_of
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.finding import search_boxes, searching
from trodden.solvers.search.language.matching import says
from trodden.solvers.search.language.values import same_value
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.reward.learned import learn_judge
from trodden.solvers.search.reward.network import Network
from trodden.solvers.search.reward.reference import link_to

EPISODES = 40
_ROUNDS = 150


class Example(NamedTuple):
    observation: NDArray[np.float32]
    row: int


def demonstrated(env: BrowserEnv, episodes: int, seed: int) -> list[Example]:
    """From the episodes whose stored steps still succeed. A task is played once."""
    examples, seen = list[Example](), set[str]()
    for number, options in enumerate(env.sample_of_tasks(episodes)):
        observation, info = env.reset(seed=seed + number, options=options)
        if info["task"] not in seen:
            seen.add(info["task"])
            examples += _played(env, observation)
    return examples


def _played(env: BrowserEnv, observation: NDArray[np.float32]) -> list[Example]:
    examples = []
    for action in _steps(env):
        row = action if isinstance(action, int) else _row_of(env, action)
        examples += [] if row is None else [Example(observation, row)]
        observation, _, ended, truncated, info = env.step(action if row is None else row)
        if ended or truncated:
            return examples if info["is_success"] else []
    return []


def _steps(env: BrowserEnv) -> Iterator[Action | int]:
    """Stored steps end on the last page: they do not say "finish", or which value is the answer."""
    if steps := env.demonstration():
        for step in steps:
            if step.kind == "goto" and (link := link_to(env.episode.tab.page, step.value)):
                step = Action(kind="click", target=describe(link))
            yield from _search_for(env.episode.tab.page, step)
            yield step
        yield from [row for row, choice in enumerate(env.episode.choices) if choice.ends][:1]


def _search_for(page: Snapshot, step: Action) -> Sequence[Action]:
    """Nor do they say how to bring up a record that the page does not list."""
    keys, boxes = step.target and (step.target.record or (step.target.says,)), search_boxes(page)
    try:
        Choice.of(page, step)
    except StepError:
        return searching(boxes[0], keys[0]) if keys and keys[0] and boxes else ()
    return ()


def _row_of(env: BrowserEnv, action: Action) -> int | None:
    try:
        wanted = Choice.of(env.episode.tab.page, action)
    except StepError:
        return None
    alike = (
        (row, each.value) for row, each in enumerate(env.episode.choices) if each[:2] == wanted[:2]
    )
    return next(
        (
            row
            for row, value in alike
            if same_value(value, wanted.value) or says(wanted.value, value)
        ),
        None,
    )


def clone(model: Model, examples: list[Example]) -> None:
    scorer = scorer_of(model)
    observations = torch.as_tensor(np.array([each.observation for each in examples]))
    rows, optimizer = (
        torch.tensor([each.row for each in examples]),
        torch.optim.Adam(scorer.parameters(), 0.01, weight_decay=1e-3),
    )
    for _ in range(_ROUNDS):
        optimizer.zero_grad()
        torch.autograd.backward(torch.nn.functional.cross_entropy(scorer(observations), rows))
        optimizer.step()
    if isinstance(model, DQN):
        model.q_net_target.load_state_dict(model.q_net.state_dict())


def judge_from(examples: list[Example]) -> Network | None:
    """The random actions are the other choices of the same pages. None where no page had any."""
    others = [
        row
        for each in examples
        for at, row in enumerate(each.observation)
        if row[0] and at != each.row
    ]
    return (
        learn_judge([each.observation[each.row] for each in examples], others) if others else None
    )
