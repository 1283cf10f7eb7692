"""What upper layers hand to lower ones."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from trodden.core.actions import Action
from trodden.core.decision import Decision
from trodden.core.outcome import Plan
from trodden.core.page import Element, Snapshot
from trodden.core.trace import Step
from trodden.core.writes import Gesture, Request

Progress = Callable[[str], None]
Approver = Callable[[Plan], Awaitable[bool] | bool]


class WritePolicy(Protocol):
    def gesture(self, page: Snapshot, element: Element) -> Gesture:
        """What working this control suggests about the requests that follow."""

    def is_write(self, request: Request) -> bool:
        """Whether the request may change data."""


class Permit(Protocol):
    """Leave for one write to pass the barrier."""

    def covers(self, request: Request, /) -> bool: ...

    def journal(self, request: Request, /) -> object:
        """Called before the request is sent. If it raises, the request stays held."""


class Witness(Protocol):
    """Is told of everything that one tab does."""

    def saw(self, step: Step) -> None: ...

    def failed(self, action: Action, link: str) -> None: ...


class Adviser(Protocol):
    """A language model. Each question raises `ModelError` where it gives no usable reply."""

    name: str
    calls: int
    tokens: int

    @property
    def sees(self) -> bool:
        """Whether it is shown screenshots."""

    async def decide(self, instructions: str, situation: str, screenshot: bytes) -> Decision: ...

    async def choose(self, question: str, options: Sequence[str]) -> int | None:
        """The option's place, or None for none of them."""

    async def describe(self, facts: str) -> str: ...


class Author(Protocol):
    """A language model that helps to make benchmark tasks. Where it gives no usable reply, each question has a default."""

    async def pick(self, task: str, question: str, options: Sequence[str]) -> list[int]:
        """The places of the options that fit; by default none."""

    async def reword(self, template: str, example: str) -> str:
        """By default the template as it is."""

    async def confirms(
        self, intent: str, answer: Sequence[str] | None, screenshot: bytes
    ) -> bool | None:
        """Whether the page shows the intent met. None if it cannot look."""
