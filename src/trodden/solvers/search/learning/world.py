"""The site as a tree of runs, behind the barrier.

Each step is taken in the browser once, and then remembered.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from trodden.core.errors import StepError
from trodden.core.page import Snapshot
from trodden.core.trace import Step, Trace
from trodden.core.writes import Request
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.language.parameters import values_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.accounting import write_of
from trodden.solvers.search.learning.choices import Choice, by_promise, choices_on
from trodden.solvers.search.reward.progress import Act, Progress

Key = tuple[str, ...]
_ALL = 10_000  # a form's sub-agent is not held to the width


class Spent(Exception):
    """The search has used its time, or its steps."""


@dataclass(eq=False)
class Node:
    """A run, known by its last step."""

    page: Snapshot
    score: float
    choices: list[Choice]  # the most promising first
    trace: Trace = ()
    parent: Node | None = None
    choice: Choice | None = None  # that led here
    write: Request | None = None  # held, and the run's end
    children: dict[Key, Node | None] = field(default_factory=dict)  # None where the step failed

    @property
    def path(self) -> list[Node]:
        """From the first step to this one."""
        return [*self.parent.path, self] if self.parent else []

    @property
    def keys(self) -> list[Key]:
        return [node.choice.key for node in self.path if node.choice]

    @property
    def gain(self) -> float:
        return self.score - self.parent.score if self.parent else 0.0

    @property
    def moves(self) -> list[Choice]:
        """What may follow in the browser, but for what is known to fail.

        Going back is only a shorter run.
        """
        usable = (
            each
            for each in self.choices
            if not each.ends and each.kind != "back" and self.children.get(each.key, self)
        )
        return [] if self.write else list(usable)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in filter(None, self.children.values()):
            yield from child.walk()


class World:
    def __init__(self, tab: Tab, sentence: Sentence, reward: Progress, width: int) -> None:
        """`width` is the most choices that a page offers."""
        self._tab, self.sentence, self.reward, self._width = tab, sentence, reward, width
        # `budget` is of steps that are new
        self.deadline, self.budget, self.tried = (math.inf, math.inf, 0)
        self.values = values_of(sentence)
        self.root = self._node((), tab.page)
        self._at: list[Key] | None = []  # the run at whose end the tab is

    def _node(self, trace: Trace, page: Snapshot) -> Node:
        choices = by_promise(
            page, self.sentence, choices_on(page, self.sentence, self.values, trace, self._width)
        )
        return Node(page, sum(self.reward.terms(trace, page).values()), choices, trace)

    async def step(self, node: Node, choice: Choice) -> Node | None:
        if choice.key not in node.children:
            if time.monotonic() > self.deadline or self.tried >= self.budget:
                raise Spent
            self.tried += 1
            node.children[choice.key] = await self._try(node, choice)
        return node.children[choice.key]

    async def follow(self, keys: Iterable[Key]) -> Node | None:
        """The run with these steps, if it replays."""
        node: Node | None = self.root
        for key in keys:
            offered = (
                choices_on(node.page, self.sentence, self.values, node.trace, _ALL)
                if node and not node.write
                else []
            )
            choice = next((each for each in offered if each.key == key), None)
            node = await self.step(node, choice) if node and choice else None
        return node

    async def _try(self, node: Node, choice: Choice) -> Node | None:
        if (step := await self.act(node, choice)) is None:
            return None
        child = self._node((*node.trace, step), step.after)
        child.parent, child.choice, child.write = node, choice, write_of(child.trace)
        return child

    async def act(self, node: Node, choice: Choice) -> Step | None:
        """In the browser. None where it fails."""
        here, self._at = self._at == node.keys, None
        try:
            action = choice.action(node.page, self.sentence)
            if not here:
                await self._return_to(node)
            step = await self._tab.act(action)
        except StepError:
            return None
        self._at = [*node.keys, choice.key]
        return step

    async def _return_to(self, node: Node) -> None:
        """By the address of the last page that a link or a GET form loaded."""
        acts = [Act.of(step) for step in node.trace]
        loads = [
            at
            for at, act in enumerate(acts)
            if act.leaves and (act.step.link or (act.element and act.element.method == "GET"))
        ]
        url = node.trace[loads[-1]].after.url if loads else self.root.page.url
        await self._tab.revisit(
            url, [step.action for step in node.trace[loads[-1] + 1 if loads else 0 :]]
        )
