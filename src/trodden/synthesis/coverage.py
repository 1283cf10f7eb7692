"""The site's functions that the suite covers.

With no model, they decide where to explore and which idea is next.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from random import Random

from trodden.solvers.search.language.vocabulary import has
from trodden.solvers.search.sitemap.explorer import Place, Way
from trodden.suites.format import Kind, Suite
from trodden.synthesis.ideas import Idea

SHARES: dict[Kind, float] = {"mutate": 0.52, "retrieve": 0.38, "navigate": 0.1}
WEIGHTS = {
    "operation": 1.5,  # for each template that has it already
    "area": 0.5,
    "verb": 0.5,  # the same operation in any area
    "failed": 2.0,  # tries of its operation
    "depth": 0.1,
    "further": -0.5,  # it lies where the last task ended
    "barren page": 0.5,  # ways from the same page that showed no new operation
    "barren family": 0.6,  # and ways to pages beside its own
    "promising": -1.2,
    "prose": 0.5,
}
_GIVE_UP = 2  # failures of one function; an operation gets one more


class Coverage:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        kept = [function for template in suite.templates for function in template.covers]
        kept += [note.function for note in suite.notes.values() if note.function]
        self._kept, self._tried = _by_prefix(kept), _by_prefix(each[:3] for each in suite.tried)
        self._verbs = Counter(operation for function in kept for operation in function[1:2])
        self._done = set(suite.tried)

    def weight(self, way: Way, barren: Counter[object]) -> float:
        """Against an area that has tasks, and ways like those that were `barren`; for ways to forms
        and hubs.
        """
        features = {
            "area": self._kept[way.area,],
            "barren page": math.sqrt(barren[way.origin]),
            "barren family": barren[family_of(way)],
            "promising": has(
                way.control.caption, "interface.editing", "interface.new", "interface.broad"
            ),
            "prose": way.control.in_prose,
        }
        return sum(WEIGHTS[name] * value for name, value in features.items())

    def ranked(self, ideas: Iterable[Idea], kind: Kind, ended: Place | None) -> list[Idea]:
        """Those worth a try, the least covered first.

        What lies where the last task `ended` comes a little sooner.
        """

        def cost(idea: Idea) -> float:
            function = idea.function
            features = {
                "operation": self._kept[function[:2]],
                "area": self._kept[function[:1]],
                "verb": self._verbs[function[1]] * (idea.verb == "press"),
                "failed": self._failed(function[:2]),
                "depth": idea.place.depth,
                "further": idea.place is ended,
            }
            return (
                sum(WEIGHTS[name] * value for name, value in features.items())
                + Random(f"{self._suite.seed} {idea.key}").random()
            )

        return sorted(
            (each for each in ideas if each.kind == kind and self._is_open(each)), key=cost
        )

    def kinds(self) -> list[Kind]:
        """The one that is furthest below its share first."""
        counts = Counter(task.kind for task in self._suite.tasks)
        return sorted(SHARES, key=lambda kind: (counts[kind] + 0.5) / SHARES[kind])

    def is_fresh(self, idea: Idea) -> bool:
        return not self._kept[idea.function] and not self._failed(idea.function[:2])

    def _failed(self, prefix: tuple[str, ...]) -> int:
        return self._tried[prefix] - self._kept[prefix]

    def _is_open(self, idea: Idea) -> bool:
        function = idea.function
        hopeless = (
            self._failed(function) >= _GIVE_UP
            or self._failed(function[:2]) > _GIVE_UP + self._kept[function[:2]]
        )
        return idea.key not in self._done and not self._kept[function] and not hopeless


def family_of(way: Way) -> str:
    """What `/wiki/One` and `/wiki/Two` have in common.

    The buttons of one template are a family too.
    """
    if not way.origin.page.destination(way.control):
        caption = way.control.caption
        return f"{way.area} {caption * has(caption, 'interface.editing', 'interface.new')} buttons"
    path, _, view = way.area.partition(" ")
    return f"{path.rstrip('/').rpartition('/')[0] or path} {view}"


def _by_prefix(functions: Iterable[tuple[str, ...]]) -> Counter[tuple[str, ...]]:
    return Counter(function[:size] for function in functions for size in (1, 2, 3))
