"""The kinds of observation that a small policy can be given."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from trodden.core.page import Snapshot
from trodden.core.trace import Trace
from trodden.solvers.search.language.parameters import Value
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning import words
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.features import FEATURES, Features
from trodden.solvers.search.reward.network import Network

FeatureSet = Literal["fits", "words", "both"]
WIDTHS: dict[FeatureSet, int] = {
    "fits": len(FEATURES),
    "words": words.WIDTH,
    "both": len(FEATURES) + words.WIDTH,
}


class Observation:
    def __init__(
        self,
        kind: FeatureSet,
        page: Snapshot,
        sentence: Sentence,
        values: Sequence[Value],
        trace: Trace,
    ) -> None:
        self._parts: list[Features | words.Words] = []
        if kind != "words":
            self._parts.append(Features(page, sentence, values, trace))
        if kind != "fits":
            self._parts.append(words.Words(page, sentence, values, trace))

    def of_page(self) -> list[float]:
        return [number for part in self._parts for number in part.of_page()]

    def of(self, choices: Sequence[Choice]) -> words.Row:
        """A row for each, which begins with a 1."""
        return np.hstack([part.of(choices) for part in self._parts])


def load_policy(path: Path) -> Network:
    return Network.load(path, *WIDTHS.values())


def kind_for(policy: Network) -> FeatureSet:
    return next(kind for kind, width in WIDTHS.items() if width == policy.inputs)
