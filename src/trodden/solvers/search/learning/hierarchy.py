"""The hierarchical learner: a master moves between pages by tabular Q-learning, and hands forms to
a sub-agent.
"""

from __future__ import annotations

from collections import defaultdict
from random import Random

from trodden.solvers.search.checks.policy import is_search_box
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.learning.forms import FILLING, FormAgent
from trodden.solvers.search.learning.strategies import MAX_STEPS
from trodden.solvers.search.learning.world import Key, Node, World

_RATE, _GAMMA = 0.7, 0.9
_DECAY, _LEAST = 0.9, 0.1  # of exploration, by the episode
_FAILURE = -5.0


def state_key(node: Node) -> int:
    """The actions that the page offers, and its content with its fields' values."""
    return hash(
        (
            *(each.key for each in node.choices),
            node.page.text,
            *(each.shown_value for each in node.page.elements),
        )
    )


def _with_forms_as_one(node: Node) -> dict[Key, Choice]:
    """A form, which may be a search box, a sign-in or a date picker, is one option however many
    fields it has.
    """
    options, forms = {}, set()
    for choice in node.moves:
        if choice.kind not in FILLING:
            options[choice.key] = choice
        elif choice.element and choice.element.form not in forms:
            forms.add(choice.element.form)
            options["form", choice.element.path] = choice
    return options


class Hierarchical:
    def __init__(self, form_agent: bool = True) -> None:
        """Without the form agent, the master fills each field itself."""
        self._q = defaultdict[tuple[int, Key], float](float)
        self._forms = FormAgent() if form_agent else None
        self._exploration = 0.3

    def _options(self, node: Node) -> dict[Key, Choice]:
        if self._forms:
            return _with_forms_as_one(node)
        return {choice.key: choice for choice in node.moves}

    async def episode(self, world: World, random: Random) -> Node:
        node, taken = world.root, list[tuple[Node, Key, Node]]()
        while (
            len(taken) < MAX_STEPS
            and len(node.trace) < 2 * MAX_STEPS
            and (options := self._options(node))
        ):
            state = state_key(node)
            keys = list(options)  # a tie goes to the most promising
            key = (
                random.choice(keys)
                if random.random() < self._exploration
                else max(keys, key=lambda each: self._q[state, each])
            )
            taken.append((node, key, node := await self._take(world, node, options[key], random)))
            self._update(*taken[-1])
            if len(taken) > 2 and all(
                after.score < before.score for before, _, after in taken[-3:]
            ):
                break
        # so that a late reward reaches the first page in one episode
        for transition in reversed(taken):
            self._update(*transition)
        self._exploration = max(self._exploration * _DECAY, _LEAST)
        return node

    async def _take(self, world: World, node: Node, choice: Choice, random: Random) -> Node:
        if not (self._forms and choice.element and choice.kind in FILLING):
            return await world.step(node, choice) or node
        filled = await self._forms.fill(
            world, node, choice.element.form, random, self._exploration / 3
        )
        box = filled.choice.element if filled is not node and filled.choice else None
        if box and is_search_box(node.page, box):
            enter = next(
                (
                    each
                    for each in filled.moves
                    if each.kind == "press" and each.element and each.element.path == box.path
                ),
                None,
            )
            return (enter and await world.step(filled, enter)) or filled
        return filled

    def _update(self, node: Node, key: Key, following: Node) -> None:
        """A run may stop at any page, so what follows is never worth less than nothing."""
        state = state_key(following)
        ahead = max((0.0, *(self._q[state, each] for each in self._options(following))))
        worth = _FAILURE if following is node else following.score - node.score + _GAMMA * ahead
        self._q[state_key(node), key] += _RATE * (worth - self._q[state_key(node), key])
