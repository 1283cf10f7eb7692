"""What upper layers hand to lower ones."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol, TypeVar

from trodden.core.actions import Action
from trodden.core.frozen import Frozen
from trodden.core.outcome import Plan, Reply, Usage
from trodden.core.trace import Step
from trodden.core.writes import Request, Ruling, Write

Progress = Callable[[str], None]
Person = Callable[[Plan], Awaitable[bool] | bool]  # is shown a plan, and says whether to go on
Intends = Callable[[Write], Awaitable[None]]  # is told of a write before it is sent; it may raise
Tool = Callable[..., Awaitable[Reply]]  # a model is shown its name, signature and docstring
Shape = TypeVar("Shape", bound=Frozen)


async def unheeded(*_: object) -> None:
    """Stands in for a hook that nobody has set."""


class WritePolicy(Protocol):
    def rule_on(self, request: Request) -> Ruling:
        """Pass, hold or ignore."""


class Permit(Protocol):
    """Leave for writes to pass the barrier."""

    def rule_on(self, request: Request, ruling: Ruling) -> Ruling:
        """Has the last word over the policy's ruling. It logs a request before it says `send`.

        If it raises a `TroddenError`, the request stays held.
        """


class Witness(Protocol):
    """Is told of everything that one tab does."""

    def saw(self, step: Step) -> None: ...

    def failed(self, action: Action, link: str) -> None: ...


class LanguageModel(Protocol):
    """Each method raises `ModelError` where the model gives no usable reply."""

    name: str
    usage: Usage

    @property
    def sees(self) -> bool:
        """Whether it is shown screenshots."""

    async def ask(
        self, shape: type[Shape], instructions: str, prompt: str, image: bytes = b""
    ) -> Shape:
        """One question, which shares nothing with any other. No field may have a default."""

    async def converse(self, instructions: str, prompt: str, tools: Sequence[Tool]) -> str:
        """Lets it call tools until one of them raises. If it will only talk, returns its words."""
