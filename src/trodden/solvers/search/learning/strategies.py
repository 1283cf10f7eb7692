"""Ways to spend episodes: in the written order of promise, at random, by hill climbing, by tree
search, and by a trained policy.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from typing import Protocol

import numpy as np

from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.observing import Observation, kind_for
from trodden.solvers.search.learning.world import Node, World
from trodden.solvers.search.reward.network import Network

MAX_STEPS = 10  # of an episode
_NEIGHBOURS = 4
_EXPLORATION = 0.7


class Strategy(Protocol):
    async def episode(self, world: World, random: Random) -> Node:
        """Where it ended."""


async def roll_out(world: World, node: Node, random: Random) -> Node:
    while len(node.trace) < MAX_STEPS and node.moves:
        node = await world.step(node, random.choice(node.moves)) or node
    return node


class Ordered:
    """Follows the written order of promise, and never looks at a reward.

    Each episode begins with the untried step that departs least from that order.
    """

    async def episode(self, world: World, random: Random) -> Node:
        untried = [
            (departure + rank, len(node.trace), node, choice)
            for node, departure in _departures(world.root, 0)
            for rank, choice in enumerate(_new_moves(node))
            if choice.key not in node.children
        ]
        if not untried:
            return world.root
        _, _, node, choice = min(untried, key=lambda each: each[:2])
        node = await world.step(node, choice) or node
        while moves := _new_moves(node):
            node = await world.step(node, moves[0]) or node
        return node


def _new_moves(node: Node) -> list[Choice]:
    """Those that do nothing a second time: no element is used twice, and no value."""
    if len(node.trace) >= MAX_STEPS:
        return []
    taken = [each.choice for each in node.path if each.choice]
    targets = {(choice.kind, *choice.key[2:]) for choice in taken}
    values = {choice.source for choice in taken if choice.source}
    return [
        choice
        for choice in node.moves
        if (choice.kind, *choice.key[2:]) not in targets and choice.source not in values
    ]


def _departures(node: Node, departure: int) -> Iterator[tuple[Node, int]]:
    """Each run from here, with the sum of its steps' ranks."""
    yield node, departure
    for rank, choice in enumerate(_new_moves(node)):
        if child := node.children.get(choice.key):
            yield from _departures(child, departure + rank)


class RandomWalk:
    async def episode(self, world: World, random: Random) -> Node:
        return await roll_out(world, world.root, random)


class HillClimbing:
    """Tries a few new neighbours at each step, and moves to the best that it knows.

    A path taken before loses a little.
    """

    def __init__(self) -> None:
        self._taken = Counter[Node]()

    async def episode(self, world: World, random: Random) -> Node:
        node = world.root
        while len(node.trace) < MAX_STEPS:
            untried = [each for each in node.moves if each.key not in node.children]
            for choice in untried[:_NEIGHBOURS]:
                if (child := await world.step(node, choice)) and child.gain > 0:
                    break
            best = max(
                filter(None, node.children.values()),
                key=lambda each: each.score - self._taken[each],
                default=None,
            )
            # a way on often costs one step before it pays
            if best is None or (best.gain < 0 and node.gain < 0):
                break
            self._taken[node := best] += 1
        return node


class TreeSearch:
    """Monte Carlo tree search by UCT. A run is worth its best score, as it may stop there."""

    def __init__(self) -> None:
        self._visits, self._totals, self._top = (
            Counter[Node](),
            defaultdict[Node, float](float),
            1.0,
        )

    async def episode(self, world: World, random: Random) -> Node:
        node = world.root
        while len(node.trace) < MAX_STEPS and node.moves and self._visits[node]:
            known = [
                child
                for each in node.moves
                if (child := node.children.get(each.key)) and self._visits[child]
            ]
            fresh = [each for each in node.moves if node.children.get(each.key) not in known]
            # a page has too many choices to try each before any twice
            if fresh and len(known) <= math.sqrt(self._visits[node]):
                node = await world.step(node, fresh[0]) or node
            else:
                node = max(known, key=self._bound)
        end = await roll_out(world, node, random)
        worth = max((each.score for each in end.path), default=end.score)
        self._top = max(self._top, worth)
        for each in (world.root, *node.path):
            self._visits[each] += 1
            self._totals[each] += worth
        return end

    def _bound(self, node: Node) -> float:
        assert node.parent
        visits = self._visits[node]
        return self._totals[node] / visits / self._top + _EXPLORATION * math.sqrt(
            math.log(self._visits[node.parent]) / visits
        )


class Trained:
    """The first episode takes the policy's best choice at each step, and later ones sample."""

    def __init__(self, policy: Network) -> None:
        self._policy, self._episodes = policy, 0

    async def episode(self, world: World, random: Random) -> Node:
        node, self._episodes = world.root, self._episodes + 1
        while len(node.trace) < 2 * MAX_STEPS and node.moves:
            choice = self._chosen(world, node, random)
            if choice.ends:
                break
            node = await world.step(node, choice) or node
        return node

    def _chosen(self, world: World, node: Node, random: Random) -> Choice:
        choices = [*node.moves, *(each for each in node.choices if each.ends)]
        kind = kind_for(self._policy)
        seen = Observation(kind, node.page, world.sentence, world.values, node.trace)
        scores = self._policy(seen.of(choices))[:, 0]
        return (
            choices[int(scores.argmax())]
            if self._episodes == 1
            else random.choices(choices, np.exp(scores - scores.max()).tolist())[0]
        )
