"""The routes that start, follow and steer runs. Their docstrings are the OpenAPI document's."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Path, Response
from fastapi.responses import StreamingResponse

from trodden.core.errors import InputError
from trodden.core.secrets import MASK, Secrets
from trodden.core.template import slots
from trodden.service import calls
from trodden.service.attempt import Private
from trodden.service.calls import Key, Limit, Offset, TheBoard
from trodden.service.library import TheTasklet
from trodden.service.refusal import Refusal, documented
from trodden.solvers.arguments import arguments_for
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.values import render
from trodden.store.jobs import Job, RunDetail, RunSummary, State

router = APIRouter(tags=["runs"])
_QUEUES = documented(400, 409, 429)


async def _job(run: str, board: TheBoard) -> Job:
    return board.get(run)


@router.post("/runs", status_code=202, responses=_QUEUES)
async def submit_task(call: calls.TaskCall, board: TheBoard, key: Key = None) -> RunDetail:
    """Queues a task. It is done from the library if it is known, else by search."""
    task, url, secrets = call.task.strip(), board.bounds.allowed(call.url), Secrets()
    for secret in Sentence(task).secrets():
        secrets.add(secret)
    return board.submit(
        key,
        masked := secrets.mask(task),
        url,
        call.yes,
        Private(task, {}) if masked != task else None,
    )


@router.post("/tasklets/{tasklet}/runs", status_code=202, responses=_QUEUES | documented(404))
async def submit_replay(
    found: TheTasklet, call: calls.ReplayCall, board: TheBoard, key: Key = None
) -> RunDetail:
    """Queues a replay of a stored tasklet."""
    url = board.bounds.allowed(call.url or found.url)
    try:
        values = arguments_for(found, call.values, None)
    except InputError as error:
        raise Refusal(409, str(error)) from None
    secret = {each.name for each in found.parameters if each.type == "secret"}
    task, given = (
        render(
            found.sentence,
            dict.fromkeys(slots(found.sentence), "") | values | dict.fromkeys(secret, MASK),
        ),
        secret & call.values.keys(),
    )
    private = Private(task, {name: values[name] for name in given}) if given else None
    return board.submit(
        key,
        task,
        url,
        call.yes,
        private,
        found.id,
        {name: values[name] for name in values.keys() - secret},
    )


@router.get("/runs")
async def list_runs(
    board: TheBoard, state: State | None = None, limit: Limit = 100, offset: Offset = 0
) -> list[RunSummary]:
    """The newest first."""
    return [job.run for job in board.jobs.newest(state, limit, offset)]


@router.get("/runs/{run}", responses=documented(404))
async def get_run(job: Annotated[Job, Depends(_job)]) -> RunDetail:
    return job.run


@router.get(
    "/runs/{run}/events",
    response_class=StreamingResponse,
    responses=documented(404) | {200: {"content": {"text/event-stream": {}}}},
)
async def follow_run(
    job: Annotated[Job, Depends(_job)],
    board: TheBoard,
    after: Annotated[int, Header(alias="Last-Event-ID", ge=0, le=calls.MAX_NUMBER)] = 0,
) -> Response:
    """Server-sent events, each with `number`, `time`, `kind` and `text`.

    The stream ends when the run ends or waits.
    """
    events = board.events(
        job.run.id, after
    )  # FastAPI's own framing logs a traceback when a client leaves early
    lines = (
        f"id: {each.number}\ndata: {each.model_dump_json()}\n\n" if each else ": still here\n\n"
        async for each in events
    )
    return StreamingResponse(
        lines, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
    )


@router.get(
    "/runs/{run}/screenshots/{step}",
    response_class=Response,
    responses=documented(404) | {200: {"content": {"image/png": {}}}},
)
async def get_screenshot(
    run: str, step: Annotated[int, Path(ge=1, le=calls.MAX_NUMBER)], board: TheBoard
) -> Response:
    """The page after a step, counted from 1. Secrets are covered."""
    if (png := board.jobs.picture(run, step)) is None:
        raise Refusal(404, "There is no such screenshot.")
    return Response(png, media_type="image/png")


@router.post("/runs/{run}/approve", status_code=202, responses=_QUEUES | documented(404))
async def approve_run(run: str, call: calls.ApproveCall, board: TheBoard) -> RunDetail:
    """Carries out the plan that waits.

    If the record has changed since, the run waits again with a new plan.
    """
    return board.approve(run, call.plan)


@router.post("/runs/{run}/pick", status_code=202, responses=_QUEUES | documented(404))
async def pick_candidate(run: str, call: calls.PickCall, board: TheBoard) -> RunDetail:
    """Takes a candidate of a run that was unsure. Its write then waits for approval."""
    return board.pick(run, call.candidate)


@router.post("/runs/{run}/cancel", responses=documented(404, 409))
async def cancel_run(run: str, board: TheBoard) -> RunDetail:
    """Returns once the run has stopped.

    A run that has begun to write is not stopped: its outcome tells what was made.
    """
    return await board.cancel(run)
