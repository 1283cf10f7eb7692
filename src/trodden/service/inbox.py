"""The routes for what waits for approval: the service's own runs, and plans made elsewhere."""

from datetime import datetime

from fastapi import APIRouter, Response

from trodden.compiler.program import with_program
from trodden.core.frozen import Frozen
from trodden.core.outcome import Plan
from trodden.core.secrets import MASK
from trodden.core.tasklet import Tasklet
from trodden.core.urls import origin
from trodden.core.writes import Write
from trodden.scheduler.library import open_library
from trodden.service import calls
from trodden.service.attempt import Private
from trodden.service.calls import QUEUES, Limit, Offset, TheJob, TheQueue
from trodden.service.listing import Line, lines_of_run
from trodden.service.queue import JobQueue, new_run
from trodden.service.refusal import Refusal, documented, refusing_bad_input
from trodden.service.run_attempt import proposal_of
from trodden.solvers.arguments import arguments_for
from trodden.store.jobs import Job, Proposal, RunDetail, RunSummary
from trodden.store.plans import WaitingPlan

router = APIRouter(tags=["inbox"])


class Item(Frozen):
    plan: str
    run: str | None  # None for a plan from the command line or MCP
    created: datetime
    task: str
    url: str
    write: Write  # the first
    size: int  # how many changes it has; of a batch, how many rows
    reads: tuple[str, ...]
    doubts: tuple[str, ...]
    is_batch: bool = False


class Inbox(Frozen):
    count: int
    items: list[Item]


class OutsidePlan(Frozen):
    """A plan from the command line or MCP."""

    plan: Proposal
    created: datetime
    task: str
    url: str
    program: list[Line]
    secrets: list[str]  # the parameters whose values were not stored
    has_other_access: bool  # it was made with another sign-in or site file than the service's


def _tasklet_of(waiting: WaitingPlan, queue: JobQueue) -> Tasklet | None:
    if waiting.file or waiting.tasklet is None:
        return waiting.file
    return with_program(open_library(queue.bounds.store).latest(waiting.tasklet))


def _url_of(waiting: WaitingPlan) -> str:
    """A plan that the first release stored has none of its own."""
    return waiting.plan.url or origin(waiting.plan.write.url)


def _entries(queue: JobQueue) -> list[RunSummary | WaitingPlan]:
    """The oldest first."""
    plans = {waiting.plan.id: waiting for waiting in queue.plans.waiting()}
    jobs = queue.jobs.open()
    entries: list[RunSummary | WaitingPlan] = []
    for run, plan in jobs:
        if run.state != "waiting":
            continue
        if plan in plans or queue.get(run.id).run.plan:  # a batch's is not among the plans
            entries.append(run)
    owned = {job.plan for job in jobs}
    for id, waiting in plans.items():
        if id not in owned and queue.bounds.may_open(_url_of(waiting)):
            entries.append(waiting)
    return sorted(entries, key=lambda entry: entry.created)


def _item(entry: RunSummary | WaitingPlan, queue: JobQueue) -> Item | None:
    plan: Plan | None
    if isinstance(entry, WaitingPlan):
        run, plan, url = None, entry.plan, _url_of(entry)
    else:
        run = queue.get(entry.id).run
        plan, url = run.plan, run.url
    if plan is None:
        return None
    batch = run.batch if run else None
    return Item(
        plan=plan.id,
        run=run.id if run else None,
        created=entry.created,
        task=entry.task,
        url=url,
        write=plan.write,
        size=batch.left if batch else 1 + len(plan.further),
        reads=plan.reads,
        doubts=plan.doubts,
        is_batch=batch is not None,
    )


def _outside_plan(id: str, queue: JobQueue) -> WaitingPlan:
    for entry in _entries(queue):
        if isinstance(entry, WaitingPlan) and entry.plan.id == id:
            return entry
    raise Refusal(404, "No such plan waits: it has been carried out, replaced or discarded.")


@router.get("/inbox")
async def get_inbox(queue: TheQueue, limit: Limit = 100, offset: Offset = 0) -> Inbox:
    """What waits for approval, the oldest first.

    It has the plans from the command line and MCP too, for the sites that the service may open.
    """
    entries = _entries(queue)
    items = (_item(entry, queue) for entry in entries[offset : offset + limit])
    return Inbox(count=len(entries), items=list(filter(None, items)))


@router.get("/runs/{run}/program", responses=documented(404, 409))
def get_program(job: TheJob, queue: TheQueue) -> list[Line]:
    """The lines that an approval of the run's plan would run."""
    if job.run.plan is None or job.tasklet is None:
        return []
    with refusing_bad_input():
        file = queue.plans.get(job.plan_id).file if job.plan_id else None
        tasklet = file or with_program(open_library(queue.bounds.store).latest(job.tasklet))
    return lines_of_run(tasklet.code)


@router.get("/plans/{plan}", responses=documented(404))
async def get_plan(plan: str, queue: TheQueue) -> OutsidePlan:
    """A plan from the command line or MCP."""
    waiting = _outside_plan(plan, queue)
    tasklet, own = _tasklet_of(waiting, queue), queue.bounds.access
    return OutsidePlan(
        plan=proposal_of(waiting.plan),
        created=waiting.created,
        task=waiting.task,
        url=_url_of(waiting),
        program=lines_of_run(tasklet.code) if tasklet else [],
        secrets=_secret_names(tasklet),
        has_other_access=waiting.access.but(allow_origins=own.allow_origins) != own,
    )


@router.post("/plans/{plan}/approve", status_code=202, responses=QUEUES)
async def approve_plan(plan: str, call: calls.SecretsCall, queue: TheQueue) -> RunDetail:
    """Queues a run that carries it out, with the service's own sign-in and site file."""
    waiting = _outside_plan(plan, queue)
    tasklet, values = _tasklet_of(waiting, queue), waiting.plan.arguments
    if tasklet:
        with refusing_bad_input():
            arguments_for(tasklet, values | call.secrets)
    if changed := call.secrets.keys() - _secret_names(tasklet):
        raise Refusal(409, f"The plan has no secret {min(changed)!r}.")
    url = queue.bounds.allowed(waiting.plan.url or (tasklet.url if tasklet else ""))
    is_stored = tasklet and not waiting.file
    run = new_run("replay" if is_stored else "task", waiting.task, url, values=values)
    run = run.but(has_written=waiting.plan.is_begun)
    job = Job(
        run=run.but(tasklet=waiting.tasklet) if is_stored else run,
        tasklet=waiting.tasklet,
        values=values,
        plan_id=plan,
        yes=True,
        has_secrets=tasklet is None and MASK in waiting.task,
    )
    return queue.submit(job, private=Private(run.task, call.secrets) if call.secrets else None)


@router.delete(
    "/plans/{plan}", status_code=204, response_class=Response, responses=documented(404, 409)
)
async def discard_plan(plan: str, queue: TheQueue) -> None:
    """Removes a plan from the command line or MCP, so that nothing can carry it out."""
    _outside_plan(plan, queue)
    with refusing_bad_input():
        queue.plans.discard(plan)


def _secret_names(tasklet: Tasklet | None) -> list[str]:
    parameters = tasklet.parameters if tasklet else ()
    return [parameter.name for parameter in parameters if parameter.type == "secret"]
