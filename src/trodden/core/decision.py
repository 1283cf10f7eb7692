"""What a model replies at each step of a task."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from trodden.core.actions import Kind
from trodden.core.frozen import Frozen


class Decision(Frozen):
    """One step towards the task."""

    sees: Annotated[str, Field(description="What the page shows that matters, in one sentence.")]
    reasoning: Annotated[str, Field(description="Why this step, in one sentence.")]
    target: Annotated[
        int | None, Field(description="The control's number; null where the action has none.")
    ] = None
    action: Literal[Kind, "find", "commit", "none", "give_up"]
    value: Annotated[
        str, Field(description="The text, option, on or off, key, address or pixels.")
    ] = ""
    complete: Annotated[
        bool, Field(description="True if nothing is left to do after this action.")
    ] = False
    answer: Annotated[
        tuple[str, ...],
        Field(description="For a question: the values alone, as the page writes them."),
    ] = ()
    plan: Annotated[str, Field(description="The steps that will remain, in one sentence.")] = ""
