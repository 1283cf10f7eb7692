"""What a request may hold. It has no place for a file, a command or an option of the browser."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Header, Query, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from trodden.service.queue import Board
from trodden.text.task import MAX_LENGTH

MAX_NUMBER = 1_000_000_000

_WHOLE = BeforeValidator(
    lambda n: int(n) if isinstance(n, float) and n.is_integer() else n
)  # in JSON, 2.0 is 2
Url = Annotated[
    str,
    Field(max_length=2000, description="Where to start, on a site that the operator has named."),
]
Yes = Annotated[
    bool,
    Field(
        description="Approves the writes that the sentence accounts for. Without it, a write waits."
    ),
]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=200,
        description=(
            "The same request with the same key returns the first one's run, and starts no other."
        ),
    ),
]
Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=MAX_NUMBER)]


async def _board(request: Request) -> Board:
    board: Board = request.app.state.board
    return board


TheBoard = Annotated[Board, Depends(_board)]


class Call(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class TaskCall(Call):
    task: Annotated[
        str,
        Field(pattern="[^ ]", max_length=MAX_LENGTH, description="What to do, in one sentence."),
    ]
    url: Url
    yes: Yes = False


class ReplayCall(Call):
    values: Annotated[
        dict[str, str],
        Field(description="By parameter. One that is left out keeps its learned value."),
    ] = {}
    url: Url | None = None
    yes: Yes = False


class ApproveCall(Call):
    plan: Annotated[str, Field(max_length=100, description="The `id` of the plan that was shown.")]


class PickCall(Call):
    candidate: Annotated[
        int,
        Field(ge=1, le=100, description="Its place among the run's candidates, from 1."),
        _WHOLE,
    ]
