"""The routes that show and manage tasklets. Their docstrings are the OpenAPI document's."""

from datetime import datetime
from difflib import unified_diff
from functools import partial
from itertools import pairwise
from typing import Literal

from fastapi import APIRouter, Response

from trodden.api.library import rename
from trodden.compiler.exported.running import as_texts
from trodden.compiler.files import tasklet_file
from trodden.compiler.program import with_program
from trodden.compiler.script import pytest_of, script_of
from trodden.core.frozen import Frozen
from trodden.core.outcome import Outcome
from trodden.core.tasklet import Parameter, Tasklet
from trodden.scheduler.library import find_program, open_library
from trodden.service import calls
from trodden.service.attachments import A_FILE, attachment
from trodden.service.calls import Limit, Offset, Search, TheQueue, TheTasklet
from trodden.service.queue import JobQueue
from trodden.service.refusal import Refusal, documented, refusing_bad_input
from trodden.store.catalog import Catalog
from trodden.store.jobs import Filter

router = APIRouter(tags=["library"])
_REVISIONS = 50  # that are shown
_SUCCESSES = 20  # that are searched for one with the parameters that the tasklet has now
_CHANGES = documented(400, 404, 409)


class Listed(Frozen):
    id: str
    sentence: str
    summary: str
    url: str
    parameters: tuple[Parameter, ...]
    revision: int
    pinned: bool
    writes: bool
    draft: bool
    description: str  # its program


class TaskletDetail(Listed):
    created: datetime
    used: datetime
    successes: int  # single runs that ended `done`, also from the command line and MCP
    runs: dict[str, int]  # the service's own, as `/api/counts` gives them


class Revision(Frozen):
    revision: int
    diff: list[str]  # against the one before, in the unified format


def _listed(tasklet: Tasklet) -> Listed:
    tasklet = with_program(tasklet)
    shown = tasklet.model_dump(include=set(Listed.model_fields))
    return Listed(**shown, writes=tasklet.writes, description=tasklet.code)


def _detail(tasklet: Tasklet, queue: JobQueue) -> TaskletDetail:
    use = Catalog(queue.bounds.store).use_of(tasklet.id)
    if use is None:
        raise Refusal(404, "There is no such tasklet.")
    runs = queue.jobs.counts(Filter(tasklet=tasklet.id))
    return TaskletDetail(**dict(_listed(tasklet)), **use._asdict(), runs=runs)


@router.get("/tasklets")
def list_tasklets(
    queue: TheQueue, search: Search = "", limit: Limit = 1000, offset: Offset = 0
) -> list[Listed]:
    """The last used first."""
    open_library(queue.bounds.store)  # takes in what has changed in the library's folder
    return list(map(_listed, Catalog(queue.bounds.store).search(search, limit, offset)))


@router.get("/tasklets/{tasklet}", responses=documented(404))
def get_tasklet(found: TheTasklet, queue: TheQueue) -> TaskletDetail:
    return _detail(found, queue)


@router.get("/tasklets/{tasklet}/revisions", responses=documented(404))
def list_revisions(found: TheTasklet, queue: TheQueue) -> list[Revision]:
    """What each of the last 50 revisions changed, the newest first."""
    earlier = Catalog(queue.bounds.store).earlier_revisions(found.id, _REVISIONS)
    revisions = []
    for new, old in pairwise([found, *map(with_program, earlier)]):
        diff = unified_diff(old.code.splitlines(), new.code.splitlines(), lineterm="")
        revisions.append(Revision(revision=new.revision, diff=list(diff)[2:]))
    return revisions


@router.get(
    "/tasklets/{tasklet}/export", response_class=Response, responses=A_FILE | documented(409)
)
def export_tasklet(
    found: TheTasklet, queue: TheQueue, format: Literal["tasklet", "script", "pytest"] = "tasklet"
) -> Response:
    """Its tasklet file; or a Playwright script or pytest test that needs no trodden.

    A test has the values and the answer of the tasklet's last run here that ended `done`.
    """
    if format == "tasklet":
        return attachment(f"{found.id}.py", tasklet_file(found))
    find = partial(find_program, open_library(queue.bounds.store))
    name = f"{found.id.replace('-', '_')}.py"
    with refusing_bad_input():
        if format == "script":
            return attachment(name, script_of(found, find))
        values, outcome = _last_success(found, queue)
        answer = None if found.writes else outcome.data or outcome.answer
        expected = None if answer is None else as_texts(answer)
        return attachment(f"test_{name}", pytest_of(found, find, values, expected))


def _last_success(tasklet: Tasklet, queue: JobQueue) -> tuple[dict[str, str], Outcome]:
    wanted = Filter(state="ended", status="done", tasklet=tasklet.id)
    names = {parameter.name for parameter in tasklet.parameters if parameter.type != "secret"}
    needed = names - {parameter.name for parameter in tasklet.parameters if parameter.optional}
    for summary in queue.jobs.newest(wanted, _SUCCESSES, 0):
        job = queue.jobs.get(summary.id)
        if job and job.run.outcome and needed <= job.run.values.keys() <= names:
            return job.run.values, job.run.outcome
    raise Refusal(409, "Run the tasklet once first: a test takes its values and answer from that.")


@router.post("/tasklets/{tasklet}/rename", responses=_CHANGES)
def rename_tasklet(found: TheTasklet, call: calls.RenameCall, queue: TheQueue) -> TaskletDetail:
    """The tasklets that call it are changed too."""
    with refusing_bad_input():
        renamed = rename(found.id, call.id, home=queue.bounds.store.home)
    return _detail(renamed, queue)


@router.post("/tasklets/{tasklet}/pin", responses=_CHANGES)
def pin_tasklet(found: TheTasklet, call: calls.PinCall, queue: TheQueue) -> TaskletDetail:
    """A pinned tasklet is never evicted."""
    with refusing_bad_input():
        open_library(queue.bounds.store).pin(found.id, call.pinned)
    return _detail(found.but(pinned=call.pinned), queue)


@router.delete(
    "/tasklets/{tasklet}", status_code=204, response_class=Response, responses=documented(404, 409)
)
def remove_tasklet(found: TheTasklet, queue: TheQueue) -> None:
    """Its revisions and its waiting plans go with it."""
    with refusing_bad_input():
        open_library(queue.bounds.store).forget(found.id)
