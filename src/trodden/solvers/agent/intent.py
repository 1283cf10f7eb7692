"""What a sentence asks for, as a model reads it that has seen no page.

The same call says which stored tasklet does that, if one does, and with which values.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from trodden.core.frozen import Frozen
from trodden.core.prompts import quoted
from trodden.core.protocols import LanguageModel
from trodden.core.tasklet import Parameter, Tasklet
from trodden.store.answers import Answers

_INSTRUCTIONS = """\
Read a user's task for a web site. You do not carry it out.

If stored tasklets are listed, choose the one that does exactly what the task asks, no more and no \
less, once its parameters have the task's values. The wording may differ. Choose none if the task \
has another action, field, unit or number of records, has a further condition or step, or does not \
give a value for each parameter."""


class Argument(Frozen):
    name: Annotated[str, Field(description="The parameter's.")]
    words: Annotated[
        str, Field(description="The words of the task that give it, copied exactly, unquoted.")
    ]
    value: Annotated[str, Field(description="In the form of the parameter's example.")]


class Intent(Frozen):
    """What the task asks for."""

    kind: Annotated[
        Literal["question", "page", "change", "removal"],
        Field(
            description="question: it wants an answer. page: it wants a page opened, a list shown"
            " or a file downloaded. change: it changes data. removal: a change of which any part"
            " deletes, removes or takes away something."
        ),
    ]
    values: Annotated[
        tuple[str, ...],
        Field(
            description="Each name, text, number and date that it gives or implies. Write numbers"
            " in plain digits, and dates as YYYY-MM-DD."
        ),
    ]
    tasklet: Annotated[int, Field(description="The number of the one that does it, or 0.")]
    arguments: Annotated[tuple[Argument, ...], Field(description="For each of its parameters.")]

    @property
    def changes_data(self) -> bool:
        return self.kind in ("change", "removal")


async def intent_of(
    task: str, tasklets: Sequence[Tasklet], model: LanguageModel, answers: Answers
) -> Intent:
    """It is shown the tasklets' sentences, which are users' words, and not their summaries."""
    lines = [f"Today is {date.today():%A %Y-%m-%d}.", f"Task: {quoted(task)}"]
    for number, tasklet in enumerate(tasklets, 1):
        parameters = "; ".join(map(_in_words, tasklet.parameters)) or "no parameters"
        lines.append(f"Tasklet {number}: {quoted(tasklet.sentence)} ({parameters})")
    return await answers.ask(model, Intent, _INSTRUCTIONS, "\n".join(lines))


def _in_words(parameter: Parameter) -> str:
    parts = [f"{parameter.name}: {parameter.type}"]
    if parameter.unit:
        parts.append(f"in {parameter.unit}")
    if parameter.choices:
        parts.append(f"one of {quoted(parameter.choices)}")
    if parameter.optional:
        parts.append("optional")
    if parameter.default:
        parts.append(f"e.g. {quoted(parameter.default[:80])}")
    return ", ".join(parts)
