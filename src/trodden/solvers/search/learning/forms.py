"""The sub-agent for forms: a DQN over features of field and value.

It trains without the browser, on a copy of the page.
"""

from __future__ import annotations

from collections import deque
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trodden.core.actions import Action
from trodden.core.page import Snapshot
from trodden.core.trace import Step, Trace
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.learning.choices import MAX_CHOICES, Choice, choices_on
from trodden.solvers.search.learning.features import FEATURES, Features
from trodden.solvers.search.learning.world import Node, World
from trodden.solvers.search.reward.network import Network

FILLING = ("type", "select", "check")
_EPISODES = 20  # for each form
_GAMMA, _SCALE = 0.5, 10.0  # a value in its field is worth about the scale
_BATCH, _UPDATES = 64, 25


class _Transition(NamedTuple):
    row: NDArray[np.float32]
    reward: float
    following: NDArray[np.float32] | None  # a row for each choice that is then open


def simulated(page: Snapshot, choice: Choice) -> Step:
    """The step in which typing just sets a value."""
    field = choice.element
    assert field and (choice.kind == "type" or choice.kind == "select" or choice.kind == "check")
    options = tuple(each.but(selected=each.label == choice.value) for each in field.options)
    now = (
        field.but(checked=choice.value == "on")
        if choice.kind == "check"
        else field.but(value=choice.value, options=options)
    )
    after = _with(
        page, elements=tuple(now if each.ref == field.ref else each for each in page.elements)
    )
    return Step(
        action=Action(kind=choice.kind, target=describe(field), value=choice.value, sets=True),
        before=page,
        after=after,
    )


def _with(page: Snapshot, **changes: Any) -> Snapshot:
    """Unlike `but`, it leaves the page's cached indexes behind."""
    return Snapshot.model_construct(
        None, **{name: getattr(page, name) for name in Snapshot.model_fields} | changes
    )


class FormAgent:
    """One network serves every form, so what it learns on one field carries to the next."""

    def __init__(self) -> None:
        self._q = Network.new((len(FEATURES), 32, 1))
        self._memory = deque[_Transition](maxlen=1000)
        self._known: set[object] = set()

    async def fill(
        self, world: World, node: Node, form: str, random: Random, exploration: float
    ) -> Node:
        """Fills the form as the trained network says, and leaves the sending to the master."""
        page = _with(
            node.page,
            elements=tuple(each for each in node.page.elements if each.form == form),
            records=(),
            facts=(),
        )
        if (
            fields := tuple(each.caption for each in page.elements if each.is_field)
        ) not in self._known:
            self._known.add(fields)
            self.train(world, page, random)
        for choice in self.plan(world, page, random, exploration):
            field = next(
                (
                    each
                    for each in node.page.elements
                    if choice.element and each.path == choice.element.path
                ),
                None,
            )
            if field and not node.write:
                node = await world.step(node, choice._replace(element=field)) or node
        return node

    def train(self, world: World, page: Snapshot, random: Random) -> None:
        for number in range(_EPISODES):
            self.plan(world, page, random, exploration=1 - 0.9 * number / _EPISODES)
            self._learn(random)

    def plan(
        self, world: World, page: Snapshot, random: Random, exploration: float
    ) -> list[Choice]:
        """One episode on the copy, which joins the memory."""
        trace: Trace = ()
        taken, score = list[Choice](), sum(world.reward.terms(trace, page).values())
        choices, rows = self._open(world, page, trace, taken)
        while len(taken) < len(world.values) + 2:
            at = (
                random.randrange(len(choices))
                if random.random() < exploration
                else int(self._q(rows).argmax())
            )
            if choices[at].ends:
                self._memory.append(_Transition(rows[at], 0.0, None))
                break
            taken.append(choices[at])
            trace += (simulated(page, choices[at]),)
            page, before, row = trace[-1].after, score, rows[at]
            score = sum(world.reward.terms(trace, page).values())
            choices, rows = self._open(world, page, trace, taken)
            self._memory.append(_Transition(row, (score - before) / _SCALE, rows))
        return taken

    def _open(
        self, world: World, page: Snapshot, trace: Trace, taken: list[Choice]
    ) -> tuple[list[Choice], NDArray[np.float32]]:
        """A field is filled once."""
        filled = {each.element.ref for each in taken if each.element}
        offered = choices_on(page, world.sentence, world.values, (), MAX_CHOICES)
        choices = [
            *(
                each
                for each in offered
                if each.kind in FILLING and each.element and each.element.ref not in filled
            ),
            Choice("finish"),
        ]
        return choices, Features(page, world.sentence, world.values, trace).of(choices)

    def _learn(self, random: Random) -> None:
        """From the whole memory, towards the network as it was before this round."""
        rows = np.array([each.row for each in self._memory])
        ahead = [
            0 if each.following is None else self._q(each.following).max() for each in self._memory
        ]
        targets = (
            np.array([each.reward for each in self._memory])[:, None]
            + _GAMMA * np.array(ahead)[:, None]
        )
        for _ in range(_UPDATES):
            batch = random.sample(range(len(rows)), min(_BATCH, len(rows)))
            self._q.descend(rows[batch], self._q(rows[batch]) - targets[batch])
