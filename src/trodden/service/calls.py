"""What a request may hold. It has no place for a path, a command or an option of the browser."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from trodden.batch.cells import DateOrder, DecimalMark
from trodden.compiler.program import with_program
from trodden.core.tasklet import Tasklet
from trodden.scheduler.library import open_library
from trodden.service.queue import JobQueue
from trodden.service.refusal import Refusal, documented
from trodden.store.jobs import Job
from trodden.text.task import MAX_LENGTH

MAX_NUMBER = 1_000_000_000
QUEUES = documented(400, 404, 409, 429)  # what a call that queues a run may be refused with


def _whole(number: object) -> object:
    """In JSON, 2.0 is 2."""
    return int(number) if isinstance(number, float) and number.is_integer() else number


Count = Annotated[int, Field(ge=1, le=MAX_NUMBER), BeforeValidator(_whole)]
Name = Annotated[str, Field(max_length=200)]
Values = dict[str, Annotated[str, Field(min_length=0)]]  # a constraint refuses lone surrogates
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
Search = Annotated[str, Query(max_length=200, description="Words that must all be there.")]
Number = Annotated[int, Path(ge=1, le=MAX_NUMBER)]


async def _queue(request: Request) -> JobQueue:
    queue: JobQueue = request.app.state.queue
    return queue


TheQueue = Annotated[JobQueue, Depends(_queue)]


async def _job(run: str, queue: TheQueue) -> Job:
    return queue.get(run)


def _tasklet(tasklet: str, queue: TheQueue) -> Tasklet:
    found = open_library(queue.bounds.store).find(tasklet)
    if found is None:
        raise Refusal(404, "There is no such tasklet.")
    return with_program(found)


TheJob = Annotated[Job, Depends(_job)]
TheTasklet = Annotated[Tasklet, Depends(_tasklet)]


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
        Values,
        Field(description="By parameter. Only a tasklet that reads falls back on learned ones."),
    ] = {}
    url: Url | None = None
    yes: Yes = False


class ApproveCall(Call):
    plan: Annotated[str, Field(max_length=100, description="The `id` of the plan that was shown.")]


class SecretsCall(Call):
    secrets: Annotated[
        Values, Field(description="By parameter. One that is left out is the service's own.")
    ] = {}


class PickCall(Call):
    candidate: Annotated[Count, Field(description="Its place among the candidates, from 1.")]


class RenameCall(Call):
    id: Annotated[Name, Field(description="The new one. The old one goes on working.")]


class PinCall(Call):
    pinned: bool = True


class UndoCall(Call):
    whole_batch: Annotated[
        bool, Field(description="Undoes every write of the entry's batch, and not it alone.")
    ] = False


class SheetCall(Call):
    name: Annotated[Name, Field(description="The file's. It ends in .csv, .xlsx or .jsonl.")]
    content: Annotated[str, Field(description="The file, in base64.")]
    encoding: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,40}$")] = "utf-8"
    sheet: Annotated[Name | None, Field(description="Of a workbook with several.")] = None


class BatchCall(SheetCall):
    columns: Annotated[dict[str, Name], Field(description="The header for each parameter.")] = {}
    values: Annotated[Values, Field(description="Those that every row shares.")] = {}
    url: Url | None = None
    url_column: Annotated[Name | None, Field(description="Has each row's start URL.")] = None
    dates: DateOrder | None = None
    decimal: DecimalMark | None = None
    skip_bad_rows: bool = False
    afresh: Annotated[bool, Field(description="Also runs the rows that were done earlier.")] = False
    yes: Annotated[bool, Field(description="Runs the rows without a preview.")] = False


class ResumeCall(Call):
    mark_done: Annotated[list[Count], Field(description="Rows whose write is on the site.")] = []
    retry: Annotated[list[Count], Field(description="Rows whose write is to be sent again.")] = []
