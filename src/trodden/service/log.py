"""The routes of the write log. Their docstrings are the OpenAPI document's."""

from fastapi import APIRouter

from trodden.service import calls
from trodden.service.calls import QUEUES, Key, Limit, Number, Offset, Search, TheJob, TheQueue
from trodden.service.queue import JobQueue, new_run
from trodden.service.refusal import Refusal
from trodden.store.jobs import ACTIVE, Job, RunDetail
from trodden.store.journal import Journal, LoggedWrite

router = APIRouter(tags=["log"])


def _job_of(entry: LoggedWrite) -> str:
    """A batch's row has its own run, whose id begins with the batch's."""
    return (entry.run or "").partition("-")[0]


@router.get("/log")
def list_writes(
    queue: TheQueue, search: Search = "", limit: Limit = 100, offset: Offset = 0
) -> list[LoggedWrite]:
    """Each write that was sent from this home, with the old values. The newest first.

    `run` is the service's run that sent it, and null for a write from elsewhere.
    """
    entries = Journal(queue.bounds.store).entries(limit, offset, search)
    known = queue.jobs.known({_job_of(entry) for entry in entries})
    return [
        entry.but(run=_job_of(entry) if _job_of(entry) in known else None)
        for entry in reversed(entries)
    ]


def _submit_undo(entries: list[LoggedWrite], queue: JobQueue, key: str | None) -> RunDetail:
    last = entries[-1]
    if last.source is None or all(entry.cannot_undo for entry in entries):
        raise Refusal(409, f"Entry {last.id} cannot be undone: {last.cannot_undo}.")
    edits = (entry.write.form_edit for entry in entries)
    for form in {edit.url for edit in edits if edit and edit.url}:
        queue.bounds.allowed(form)
    is_one_task = len({entry.task for entry in entries}) == 1
    task = f"Undo: {last.task}" if is_one_task else f"Undo {len(entries):,} writes of a batch"
    run = new_run("undo", task, queue.bounds.allowed(last.source.url))
    return queue.submit(Job(run=run, undoes=tuple(entry.id for entry in entries)), key)


@router.post("/log/{entry}/undo", status_code=202, responses=QUEUES)
async def undo_entry(
    entry: Number, call: calls.UndoCall, queue: TheQueue, key: Key = None
) -> RunDetail:
    """Queues a run that plans the reverse of an entry, and of the others of its run.

    The plan waits for approval. A record that has changed since is left as it is.
    """
    journal = Journal(queue.bounds.store)
    if not journal.with_ids([entry]):
        raise Refusal(404, "The log has no such entry.")
    entries = journal.of_run(entry)
    if not call.whole_batch:
        return _submit_undo(entries, queue, key)
    if entries[-1].batch is None:
        raise Refusal(409, f"Entry {entry} is not of a batch.")
    return _submit_undo(journal.of_batch(entries[-1].batch), queue, key)


@router.post("/runs/{run}/undo", status_code=202, responses=QUEUES)
async def undo_run(job: TheJob, queue: TheQueue, key: Key = None) -> RunDetail:
    """The same, for all that a run or a batch has written."""
    if job.run.state in ACTIVE:
        raise Refusal(409, f"The run is {job.run.state}: wait for its end.")
    entries = Journal(queue.bounds.store).of_runs_from(job.run.id)
    if not entries:
        raise Refusal(409, "The log has no write of this run.")
    return _submit_undo(entries, queue, key)
