"""An attempt at a batch: its preview, or the rows that are left."""

from __future__ import annotations

import asyncio
import secrets
from collections import Counter
from dataclasses import dataclass, field
from functools import partial

from trodden.api.batch import brief_for
from trodden.batch.owner import Owner
from trodden.batch.progress import Standing
from trodden.batch.sheet import Sheet
from trodden.batch.sign_in import shared_sign_in
from trodden.batch.worker import RowWorker
from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.outcome import Outcome, RowResult
from trodden.core.tasklet import Tasklet
from trodden.core.writes import Write
from trodden.pool.opening import open_pool
from trodden.runtime.program import parse
from trodden.scheduler.direct import save_fast_paths
from trodden.scheduler.library import open_library
from trodden.service.attempt import Attempt, in_state
from trodden.service.sheets import stored_sheet
from trodden.service.wording import for_a_client
from trodden.store.database import digest_of
from trodden.store.job_rows import JobRows
from trodden.store.jobs import Proposal, State
from trodden.store.journal import Source
from trodden.store.ledger import Ledger

_TRIED = 3  # rows that a preview plays, until one comes to its write


@dataclass
class BatchAttempt(Attempt):
    """The ledger guards each row's write, so a batch may be stopped and started at any time."""

    _results: dict[int, RowResult] = field(default_factory=dict)  # by row, as they are stored
    _counts: Counter[str] = field(default_factory=Counter)
    _previewed: int = 0  # rows that wait for approval

    async def _outcome(self) -> Outcome:
        job, store = self.job, self.bounds.store
        assert job.tasklet and job.run.batch
        tasklet = with_program(open_library(store).latest(job.tasklet))
        sheet = await asyncio.to_thread(stored_sheet, store, job, self._secrets_given().rows)
        for start in {row.url for row in sheet.rows}:  # the service may have been started anew
            self.bounds.allowed(start)
        ledger = Ledger(store, tasklet.id, f"upload:{job.run.batch.file}", sheet.digest)
        with store.sole_use(f"batch-{ledger.id}", "This batch is being run already."):
            if job.order.afresh and tasklet.writes and ledger.interrupted:
                raise InputError("This batch was stopped before its end: finish it first.")
            standing = await asyncio.to_thread(
                Standing, sheet, ledger, job.order.afresh, tasklet.writes
            )
            try:
                return await self._work(tasklet, sheet, standing)
            finally:
                self._show_rows(standing)

    async def _work(self, tasklet: Tasklet, sheet: Sheet, standing: Standing) -> Outcome:
        job, store, workers = self.job, self.bounds.store, self.bounds.workers
        settings = self.bounds.settings(job.run.url, self.progress)
        brief, program = brief_for(tasklet, settings, store, sheet), parse(tasklet.code)
        standing.ledger.source = Source(
            run=job.run.id, url=settings.url, access=settings.access, rules=program.rules
        )
        async with (
            shared_sign_in(store, settings) as sign_in,
            open_pool(partial(RowWorker, brief), workers) as pool,
        ):
            paths = dict(brief.fast_paths)
            owner = Owner(pool, standing, tasklet, workers, None, self._note_row, sign_in, paths)
            await self._settle(owner)
            self._show_rows(standing)
            if standing.left and not self._is_approved(standing):
                return await self._preview(owner)
            self._order(previewed="", afresh=False)
            if "before" not in program.functions:
                standing.forget_replaced_edits()
            await owner.run(commits=True)
            save_fast_paths(store, tasklet, owner.fast_paths)
        self._show_rows(standing)
        return Outcome(status=standing.outcome(True, False).status, message=self._in_words())

    async def _settle(self, owner: Owner) -> None:
        """Of the rows whose write was sent: first by their check, then by a person's word."""
        order = self.job.order
        self._order(mark_done=(), retry=())
        owner.standing.check_decision(order.mark_done, order.retry)
        await owner.settle_unknown(approves_reads=self.job.yes)
        owner.standing.decide(order.mark_done, order.retry)

    def _is_approved(self, standing: Standing) -> bool:
        """An approval is for the rows that were shown. A corrected row needs one."""
        if self.job.order.previewed:
            return self.job.yes and self.job.order.previewed == _digest_of_left(standing)
        return self.job.yes and not standing.corrections

    async def _preview(self, owner: Owner) -> Outcome:
        standing, url = owner.standing, self.job.run.url
        digest, write = _digest_of_left(standing), Write(method="", url=url)
        self._previewed = len(standing.left)
        for row in standing.left[:_TRIED]:
            self.progress(f"Playing row {row.number} up to its write")
            await owner.do(row, commits=False)
            result = standing.of(row)
            write = next(iter(result.writes), write)
            if result.status != "failed":
                break
        self.job = self.job.but(yes=False, order=self.job.order.but(previewed=digest))
        self.show(plan=Proposal(id=secrets.token_hex(6), steps=(), write=write, url=url))
        return Outcome(status="needs_approval", message="Approve the batch, or cancel it.")

    def _order(self, **changes: object) -> None:
        self.job = self.job.but(order=self.job.order.but(**changes))
        self.save(self.job)

    def _note_row(self, result: RowResult, ended: int, total: int) -> None:
        assert self.job.run.batch
        JobRows(self.bounds.store, self.job.run.id).update([result])
        self._counts[self._results[result.row].status] -= 1
        self._counts[result.status] += 1
        self._results[result.row] = result
        self.show(batch=self.job.run.batch.but(counts=dict(+self._counts), left=total - ended))
        self.progress(f"Row {result.row} is {result.status}: {result.task}")

    def _show_rows(self, standing: Standing) -> None:
        assert self.job.run.batch
        results = standing.results
        changed = [result for result in results if result is not self._results.get(result.row)]
        JobRows(self.bounds.store, self.job.run.id).update(changed)
        has_written = any(write.state != "held" for row in results for write in row.writes)
        self._results = {result.row: result for result in results}
        self._counts = Counter(result.status for result in results)
        batch = self.job.run.batch.but(
            counts=dict(self._counts),
            left=self._previewed or len(standing.left),
            notes=tuple(map(for_a_client, standing.notes)),
        )
        self.show(batch=batch, has_written=has_written)

    def _in_words(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self._counts.most_common())
        return f"Of {self._counts.total():,} rows: {counts}."

    def _end(self, outcome: Outcome) -> None:
        state: State = "waiting" if outcome.status == "needs_approval" else "ended"
        if self.cancelled:
            state = "cancelled"
        self.job = in_state(self.job, state, outcome.but(tasklet=self.job.tasklet))


def _digest_of_left(standing: Standing) -> str:
    return digest_of(" ".join(row.key for row in standing.left))
