"""The routes that start, follow and steer runs. Their docstrings are the OpenAPI document's."""

from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.responses import StreamingResponse

from trodden.core.outcome import Status
from trodden.core.secrets import MASK, Secrets
from trodden.core.template import slots
from trodden.service import calls
from trodden.service.attempt import Private
from trodden.service.calls import QUEUES, Key, Limit, Offset, Search, TheJob, TheQueue, TheTasklet
from trodden.service.queue import new_run
from trodden.service.refusal import Refusal, documented, refusing_bad_input
from trodden.solvers.arguments import arguments_for
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.values import render
from trodden.store.jobs import Filter, Job, Kind, RunDetail, RunSummary, State

router = APIRouter(tags=["runs"])


async def _filter(
    state: State | None = None,
    status: Status | None = None,
    kind: Kind | None = None,
    tasklet: Annotated[str | None, Query(max_length=200)] = None,
    search: Search = "",
) -> Filter:
    return Filter(state, status, kind, tasklet, search)


TheFilter = Annotated[Filter, Depends(_filter)]


@router.post("/runs", status_code=202, responses=QUEUES)
async def submit_task(call: calls.TaskCall, queue: TheQueue, key: Key = None) -> RunDetail:
    """Queues a task. It is done from the library if it is known, else by the agent or search."""
    task, url, secrets = call.task.strip(), queue.bounds.allowed(call.url), Secrets()
    if MASK in task:
        raise Refusal(409, f"Type the secret again in place of {MASK}, as it was not kept.")
    for secret in Sentence(task).secrets():
        secrets.add(secret)
    masked = secrets.mask(task)
    job = Job(run=new_run("task", masked, url), yes=call.yes)
    return queue.submit(job, key, Private(task) if masked != task else None)


@router.post("/tasklets/{tasklet}/runs", status_code=202, responses=QUEUES)
async def submit_replay(
    found: TheTasklet, call: calls.ReplayCall, queue: TheQueue, key: Key = None
) -> RunDetail:
    """Queues a replay of a stored tasklet."""
    url = queue.bounds.allowed(call.url or found.url)
    with refusing_bad_input():
        values = arguments_for(found, call.values, None)
    secret = {parameter.name for parameter in found.parameters if parameter.type == "secret"}
    shown = {name: text for name, text in values.items() if name not in secret}
    hidden = {name: values[name] for name in secret & call.values.keys()}
    blanks = dict.fromkeys(slots(found.sentence), "")
    task = render(found.sentence, blanks | shown | dict.fromkeys(secret, MASK))
    run = new_run("replay", task, url, tasklet=found.id, values=shown)
    job = Job(run=run, tasklet=found.id, values=shown, yes=call.yes)
    return queue.submit(job, key, Private(task, hidden) if hidden else None)


@router.get("/runs")
def list_runs(
    wanted: TheFilter, queue: TheQueue, limit: Limit = 100, offset: Offset = 0
) -> list[RunSummary]:
    """The newest first."""
    return queue.jobs.newest(wanted, limit, offset)


@router.get("/counts")
def count_runs(wanted: TheFilter, queue: TheQueue) -> dict[str, int]:
    """How many runs have ended with each status, and how many are in each other state."""
    return queue.jobs.counts(wanted)


@router.get("/runs/{run}", responses=documented(404))
async def get_run(job: TheJob) -> RunDetail:
    return job.run


@router.get(
    "/runs/{run}/events",
    response_class=StreamingResponse,
    responses=documented(404) | {200: {"content": {"text/event-stream": {}}}},
)
async def follow_run(
    job: TheJob,
    queue: TheQueue,
    after: Annotated[int, Header(alias="Last-Event-ID", ge=0, le=calls.MAX_NUMBER)] = 0,
) -> Response:
    """Server-sent events, each with `number`, `time`, `kind` and `text`.

    The stream ends when the run ends or waits.
    """
    # FastAPI's own framing logs a traceback when a client leaves early.
    lines = (
        f"id: {event.number}\ndata: {event.model_dump_json()}\n\n" if event else ": still here\n\n"
        async for event in queue.events(job.run.id, after)
    )
    return StreamingResponse(
        lines, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"}
    )


@router.post("/runs/{run}/approve", status_code=202, responses=QUEUES)
async def approve_run(run: str, call: calls.ApproveCall, queue: TheQueue) -> RunDetail:
    """Carries out the plan that waits.

    If the record has changed since, the run waits again with a new plan.
    """
    return queue.approve(run, call.plan)


@router.post("/runs/{run}/pick", status_code=202, responses=QUEUES)
async def pick_candidate(run: str, call: calls.PickCall, queue: TheQueue) -> RunDetail:
    """Takes a candidate of a run that was unsure. Its write then waits for approval."""
    return queue.pick(run, call.candidate)


@router.post("/runs/{run}/cancel", responses=documented(404, 409))
async def cancel_run(run: str, queue: TheQueue) -> RunDetail:
    """Returns once the run has stopped.

    A run that has begun to write is not stopped: its outcome tells what was made.
    """
    return await queue.cancel(run)
