"""The routes that give what a run has left: screenshots, rows and files."""

from functools import partial
from pathlib import Path
from typing import Literal

from fastapi import APIRouter, Response

from trodden.batch.results import write_results
from trodden.export.tables import write_rows
from trodden.service.attachments import A_FILE, attachment, written_attachment
from trodden.service.calls import Number, TheJob, TheQueue
from trodden.service.refusal import Refusal, documented
from trodden.service.sheets import stored_sheet
from trodden.store.job_rows import JobRows

router = APIRouter(tags=["results"])


@router.get(
    "/runs/{run}/screenshots/{step}",
    response_class=Response,
    responses=documented(404) | {200: {"content": {"image/png": {}}}},
)
async def get_screenshot(run: str, step: Number, queue: TheQueue) -> Response:
    """The page after a step, counted from 1. Secrets are covered."""
    png = queue.picture(run, step)
    if png is None:
        raise Refusal(404, "There is no such screenshot.")
    return Response(png, media_type="image/png")


@router.get("/runs/{run}/table", response_class=Response, responses=A_FILE)
def get_table(
    job: TheJob, queue: TheQueue, format: Literal["csv", "xlsx", "jsonl"] = "csv"
) -> Response:
    """The rows that a run returned; or a batch's sheet, with the result of each row."""
    run, store = job.run, queue.bounds.store
    if run.batch:
        sheet, results = stored_sheet(store, job), JobRows(store, run.id).results()
        write = partial(write_results, sheet=sheet, results=results)
    elif run.outcome and run.outcome.data:
        write = partial(write_rows, rows=run.outcome.data)
    else:
        raise Refusal(404, "The run has no rows.")
    return written_attachment(f"{run.id}.{format}", write)


@router.get("/runs/{run}/downloads/{number}", response_class=Response, responses=A_FILE)
def get_download(job: TheJob, number: Number) -> Response:
    """A file that the run downloaded, by its place in the outcome's `downloads`, from 1."""
    downloads = job.run.outcome.downloads if job.run.outcome else ()
    if number > len(downloads) or not Path(downloads[number - 1]).is_file():
        raise Refusal(404, "There is no such file.")
    path = Path(downloads[number - 1])
    return attachment(path.name, path.read_bytes())
