"""A small neural network in numpy, and its file.

A learned judge, a form's DQN and a trained policy are each one.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import FiniteFloat, ValidationError

from trodden.core.errors import InputError, first_fault
from trodden.core.frozen import Frozen

MAX_FILE_BYTES = 20_000_000
Array = NDArray[np.float64]


class _File(Frozen):
    format: Literal[1]  # it also fixes the meaning of the inputs
    layers: list[tuple[list[list[FiniteFloat]], list[FiniteFloat]]]


class Network:
    """Layers of weights and biases, with tanh between them. It learns by Adam."""

    def __init__(self, layers: Sequence[tuple[ArrayLike, ArrayLike]]) -> None:
        self._parts: list[Array] = [
            np.array(part, dtype=np.float64) for layer in layers for part in layer
        ]
        self._moments = [(np.zeros_like(part), np.zeros_like(part)) for part in self._parts]
        self._updates = 0

    @classmethod
    def new(cls, sizes: Sequence[int], seed: int = 0) -> Network:
        random = np.random.default_rng(seed)
        return cls(
            [
                (random.normal(0, inputs**-0.5, (inputs, outputs)), np.zeros(outputs))
                for inputs, outputs in pairwise(sizes)
            ]
        )

    @property
    def layers(self) -> list[tuple[Array, Array]]:
        return list(zip(self._parts[::2], self._parts[1::2], strict=True))

    @property
    def inputs(self) -> int:
        return len(self._parts[0])

    def _forward(self, rows: ArrayLike) -> list[Array]:
        seen = [np.atleast_2d(np.asarray(rows, dtype=np.float64))]
        for weights, bias in self.layers[:-1]:
            seen.append(np.tanh(seen[-1] @ weights + bias))
        return [*seen, seen[-1] @ self._parts[-2] + self._parts[-1]]

    def __call__(self, rows: ArrayLike) -> Array:
        return self._forward(rows)[-1]

    def descend(self, rows: ArrayLike, errors: Array, rate: float = 0.01) -> None:
        """One step. `errors` is the loss's gradient at the outputs."""
        gradients, delta = list[Array](), errors / len(errors)
        for inputs, (weights, _) in reversed(
            list(zip(self._forward(rows), self.layers, strict=False))
        ):
            gradients[:0] = inputs.T @ delta, delta.sum(0)
            delta = delta @ weights.T * (1 - inputs**2)
        self._updates += 1
        for part, gradient, (mean, square) in zip(
            self._parts, gradients, self._moments, strict=True
        ):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            part -= (
                rate
                * mean
                / (1 - 0.9**self._updates)
                / (np.sqrt(square / (1 - 0.999**self._updates)) + 1e-8)
            )

    def dumps(self) -> str:
        return _File(
            format=1, layers=[(weights.tolist(), bias.tolist()) for weights, bias in self.layers]
        ).model_dump_json()

    @classmethod
    def load(cls, path: Path, *widths: int) -> Network:
        """One that gives a score for one of these numbers of inputs.

        The file holds numbers only, so a stranger's runs no code.
        """
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise InputError(
                    f"{path} is larger than {MAX_FILE_BYTES:,} bytes, the limit for a network."
                )
            network = cls(_File.model_validate_json(path.read_bytes()).layers)
            outputs = network(np.zeros(network.inputs)).shape if network.inputs in widths else ()
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}.") from None
        except ValidationError as error:
            raise InputError(
                f"{path} is not a network from `trodden train` ({first_fault(error)})."
            ) from None
        except (ValueError, IndexError):
            outputs = ()
        if outputs != (1, 1):
            raise InputError(
                f"{path} is not a network from `trodden train`: "
                f"its layers do not score {' or '.join(map(str, widths))} features."
            )
        return network
