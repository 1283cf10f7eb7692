"""The two terms that learn: curiosity, and the judge of style."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from trodden.solvers.search.reward.network import Array, Network

_HIDDEN = 32


class Curiosity:
    """The error of a model that predicts the next state's features.

    It fades where the agent has been often.
    """

    def __init__(self) -> None:
        self._model: Network | None = None

    def surprise(
        self, state: Sequence[float], action: Sequence[float], following: Sequence[float]
    ) -> float:
        """From 0 to 1. The model learns from each call."""
        inputs = [*state, *action]
        self._model = self._model or Network.new((len(inputs), _HIDDEN, len(following)))
        errors = self._model(inputs) - np.asarray(following)
        self._model.descend(inputs, errors)
        return min(float(np.mean(errors**2)), 1.0)


def likelihood(judge: Network, actions: ArrayLike) -> Array:
    """That each action was demonstrated, and is not a random one."""
    return np.asarray((1 + np.tanh(judge(actions) / 2)) / 2)


def learn_judge(demonstrated: ArrayLike, others: ArrayLike, rounds: int = 300) -> Network:
    """Each is a row of features an action. The two sides count the same, however many each has."""
    good, bad = np.asarray(demonstrated), np.asarray(others)
    rows, labels = (
        np.vstack([good, bad]),
        np.vstack([np.ones((len(good), 1)), np.zeros((len(bad), 1))]),
    )
    weights = len(rows) / np.where(labels, len(good), len(bad))
    judge = Network.new((rows.shape[1], _HIDDEN, 1))
    for _ in range(rounds):
        judge.descend(rows, (likelihood(judge, rows) - labels) * weights)
    return judge
