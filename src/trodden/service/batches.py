"""The routes that run a tasklet for each row of a sheet. A batch is a run of the kind `batch`."""

import asyncio
from pathlib import Path, PureWindowsPath
from typing import Literal

from fastapi import APIRouter

from trodden.api.batch import check_call, fixed_values
from trodden.batch.cells import Spelling
from trodden.batch.sheet import Layout, Sheet, read_sheet
from trodden.core.errors import InputError
from trodden.core.outcome import RowResult
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin
from trodden.service import calls
from trodden.service.attempt import Private
from trodden.service.bounds import Bounds
from trodden.service.calls import QUEUES, Key, Limit, Offset, TheJob, TheQueue, TheTasklet
from trodden.service.queue import new_run
from trodden.service.refusal import Refusal, documented, refusing_bad_input
from trodden.service.sheets import Columns, columns_of, decoded, parted
from trodden.store.job_rows import JobRows
from trodden.store.jobs import BatchDetail, BatchOrder, Job, RunDetail

router = APIRouter(tags=["batches"])
RowStatus = Literal["pending", "held", "done", "failed", "rejected", "partial", "unknown"]


def _name_of(call: calls.SheetCall) -> Path:
    """It gives the format, and names the sheet in messages. No such file is opened."""
    return Path(PureWindowsPath(call.name).name)


@router.post("/tasklets/{tasklet}/columns", responses=documented(400, 404, 409))
def match_columns(found: TheTasklet, call: calls.SheetCall) -> Columns:
    """Reads a sheet's header, and suggests a column for each parameter. It keeps nothing."""
    with refusing_bad_input():
        return columns_of(_name_of(call), decoded(call.content), call.encoding, call.sheet, found)


def _checked_sheet(tasklet: Tasklet, call: calls.BatchCall, url: str, bounds: Bounds) -> Sheet:
    layout = Layout(
        columns=call.columns,
        spelling=Spelling(call.dates, call.decimal),
        sheet=call.sheet,
        url_column=call.url_column,
        encoding=call.encoding,
        skips_bad_rows=call.skip_bad_rows,
        content=decoded(call.content),
    )
    if tasklet.uploads:  # reading the rows would look for their files
        raise InputError("The tasklet uploads files, and this service uploads no local file.")
    check_call(tasklet, bounds.settings(url), layout, None)
    fixed = fixed_values(tasklet, call.values, layout)
    sheet = read_sheet(_name_of(call), tasklet, url, fixed, layout)
    for start in {row.url for row in sheet.rows}:
        bounds.allowed(start)
    return sheet


@router.post("/tasklets/{tasklet}/batches", status_code=202, responses=QUEUES)
async def submit_batch(
    found: TheTasklet, call: calls.BatchCall, queue: TheQueue, key: Key = None
) -> RunDetail:
    """Checks every row, and queues the batch. It plays its first row, and waits for approval."""
    url, name = queue.bounds.allowed(call.url or found.url), _name_of(call).name
    with refusing_bad_input():
        sheet = await asyncio.to_thread(_checked_sheet, found, call, url, queue.bounds)
    rows, secrets = await asyncio.to_thread(parted, sheet, found)
    batch = BatchDetail(
        file=name,
        header=tuple(sheet.header),
        columns=sheet.columns,
        sites=tuple(dict.fromkeys(origin(row.url) for row in sheet.rows)),
        counts={"pending": len(rows)},
        left=len(rows),
    )
    task = f"{found.sentence}, for each row of {name}"
    job = Job(
        run=new_run("batch", task, url, tasklet=found.id, batch=batch),
        tasklet=found.id,
        yes=call.yes,
        order=BatchOrder(notes=tuple(sheet.notes), afresh=call.afresh),
    )
    return queue.submit(job, key, Private(task, rows=secrets) if secrets else None, rows)


@router.get("/runs/{run}/rows", responses=documented(404))
def list_rows(
    job: TheJob,
    queue: TheQueue,
    status: RowStatus | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> list[RowResult]:
    """A batch's rows with their results so far, in the sheet's order."""
    return JobRows(queue.bounds.store, job.run.id).results(status, limit, offset)


@router.post("/runs/{run}/resume", status_code=202, responses=QUEUES)
async def resume_batch(run: str, call: calls.ResumeCall, queue: TheQueue) -> RunDetail:
    """Checks a batch's unknown rows, and asks for approval of those that are left."""
    job = queue.get(run)
    if not job.run.batch or job.run.state not in ("ended", "cancelled"):
        raise Refusal(409, "Only a batch that has ended or was cancelled can be resumed.")
    if job.has_secrets:
        raise Refusal(
            409, "The sheet's secrets were not kept: upload it again. Rows that are done stay so."
        )
    order = job.order.but(mark_done=tuple(call.mark_done), retry=tuple(call.retry))
    return queue.requeue(job.but(order=order, yes=False))
