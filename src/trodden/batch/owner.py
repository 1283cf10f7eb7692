"""The one process that owns a batch: it hands rows to the pool, within each site's limits, and
alone keeps the ledger.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from trodden.batch.progress import Standing
from trodden.batch.settling import settle
from trodden.batch.sheet import Row
from trodden.batch.sign_in import SharedSignIn
from trodden.batch.worker import Intent, Order, Reply
from trodden.core.errors import TroddenError
from trodden.core.outcome import RowResult
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.core.urls import origin
from trodden.direct.fast_path import FastPath
from trodden.pool.interface import LostError, Pool
from trodden.text.tokens import squash

MAX_FAULTS = 10  # in a row, after which a site gets no more rows
_ATTEMPTS = 3  # of a row whose workers are lost before it can have written
_LAST_WRITES_S = 15  # for which a batch that is stopped waits for the writes that are under way
_CUT_SHORT = "trodden was stopped while this row's write was being sent. The next call checks it."


@dataclass
class _Site:
    chains: Iterator[list[Row]]
    lanes: int
    next_start: float = 0
    faults: int = 0


@dataclass
class Owner:
    pool: Pool[Order, Reply]
    standing: Standing
    tasklet: Tasklet
    per_site: int
    rate: float | None  # rows a second, on each site
    progress: Callable[
        [RowResult, int, int], None
    ]  # a row that has ended, how many have, and of how many
    sign_in: SharedSignIn | None = None
    fast_paths: dict[str, FastPath] = field(default_factory=dict)  # as the rows leave them, by URL
    _ended: int = 0
    _total: int = 0
    _stopping: bool = False
    _committing: set[object] = field(default_factory=set)  # lanes

    async def run(self, commits: bool) -> None:
        """Runs the rows that are left.

        Without `commits`, each is played up to its write, and nothing is stored.
        """
        rows, lanes = self.standing.left, []
        self._total = len(rows)
        with self.standing.ledger.running(self.standing.afresh) if commits else nullcontext():
            for chains in _by_site(self.tasklet, rows).values():
                site = _Site(iter(chains), lanes=min(self.per_site, len(chains)))
                lanes += [
                    asyncio.ensure_future(self._lane(site, commits)) for _ in range(site.lanes)
                ]
            together = asyncio.gather(*lanes)
            together.add_done_callback(asyncio.Future.exception)  # or a cancelled lane is logged
            try:
                await asyncio.shield(together)
            finally:
                await self._stop(lanes)

    async def _stop(self, lanes: list[asyncio.Task[None]]) -> None:
        """A row that has begun to write is proved first, so that Ctrl-C leaves none unknown."""
        self._stopping = True
        for lane in set(lanes) - self._committing:
            lane.cancel()
        try:
            if lanes:
                await asyncio.wait(lanes, timeout=_LAST_WRITES_S)
        finally:
            for lane in lanes:
                lane.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)

    async def _lane(self, site: _Site, commits: bool) -> None:
        now = asyncio.get_running_loop().time
        for row in (row for chain in site.chains for row in chain):
            if self.rate:
                site.next_start = (start := max(site.next_start, now())) + 1 / self.rate
                await asyncio.sleep(start - now())
            if site.faults >= MAX_FAULTS or self._stopping:
                return
            failed_before = (
                self.standing.of(row).status == "failed"
            )  # such rows must not keep every call from the rest
            own_fault = await self.do(row, commits, is_alone=site.lanes == 1)
            self._committing.discard(asyncio.current_task())
            self._ended += 1
            self.progress(result := self.standing.of(row), self._ended, self._total)
            if site.faults < MAX_FAULTS and not (
                own_fault or (failed_before and result.status == "failed")
            ):
                site.faults = 0 if result.status in ("done", "held") else site.faults + 1
                if site.faults == MAX_FAULTS:
                    self.standing.notes.append(
                        f"{origin(row.url)} got no more rows after {MAX_FAULTS} faults in a"
                        f" row. {result.message}"
                    )

    async def settle_unknown(self, approves_reads: bool) -> None:
        turns = asyncio.Semaphore(self.per_site)

        async def in_turn(row: Row) -> None:
            async with turns:
                await self._settle(row, approves_reads)

        await asyncio.gather(*map(in_turn, self.standing.unproved))

    async def _settle(self, row: Row, approves_reads: bool) -> bool:
        order = self._order(row, approves_reads)
        return await settle(self.pool, self.standing, self.tasklet, row, order)

    def _order(self, row: Row, commits: bool, is_alone: bool = True) -> Order:
        state = self.sign_in.state if self.sign_in else None
        return Order(row.url, row.values, commits, is_alone, state=state)

    async def do(self, row: Row, commits: bool, is_alone: bool = True) -> bool:
        """Returns whether the row failed by a fault of its own."""
        for _ in range(_ATTEMPTS):
            order = self._order(row, commits, is_alone)
            reply = await self._attempt(row, order)
            if reply is None or not await self._goes_again(row, order, reply):
                break
        return reply is not None and reply.own_fault

    async def _goes_again(self, row: Row, order: Order, reply: Reply) -> bool:
        """Whether the row has met an expired sign-in, now renewed, and has made no change."""
        result, ledger = self.standing.of(row), self.standing.ledger
        if self.sign_in is None or self._stopping or result.status in ("done", "held", "partial"):
            return False
        try:
            if not await self.sign_in.has_replaced(order.state or {}):
                return False
        except TroddenError as error:
            self.standing.notes += [] if self._stopping else [f"The batch has stopped. {error}"]
            self._stopping = True
            return False
        if result.status != "unknown":
            return True
        earlier = ledger.unsettled(row.key)
        if not (await self._settle(row, order.commits) and reply.was_turned_away and earlier):
            return False
        writes = tuple(write.but(state="rejected") for write in result.writes)
        result = result.but(status="failed", message="The sign-in had expired.", writes=writes)
        ledger.settle(row.key, result, list(earlier.writes))
        self.standing.note(row, result)
        return True

    async def _attempt(self, row: Row, order: Order) -> Reply | None:
        """None if its worker was lost."""
        ledger, result = self.standing.ledger, RowResult(row=row.number, task=row.task)
        entries: list[int] = []
        reply = None

        async def intend(intent: Intent) -> None:
            nonlocal result
            self._committing.add(asyncio.current_task())
            result = result.but(
                status="unknown",
                message=_CUT_SHORT,
                writes=(*result.writes, intent.write.but(state="sent")),
            )
            self.standing.note(row, result)
            entry = await asyncio.to_thread(ledger.intend, row.key, result, intent.before, entries)
            entries.append(entry)

        for _ in range(_ATTEMPTS):
            try:
                reply = await self.pool.run(order, intend)
            except LostError as error:
                advice = " Its write may have been sent: look at the site." * bool(entries)
                result = result.but(
                    status="unknown" if entries else "failed", message=f"{error}{advice}"
                )
                if not entries:
                    continue
            else:
                result = _result(result, reply)
                self._note_path(row.url, reply)
            break
        if order.commits:
            flaw = reply.flaw if reply else ""
            await asyncio.to_thread(ledger.settle, row.key, result, entries, flaw)
        self.standing.note(row, result)
        return reply

    def _note_path(self, url: str, reply: Reply) -> None:
        if reply.fast_path:
            self.fast_paths[url] = reply.fast_path
        elif reply.outcome.path == "direct" and url in self.fast_paths:
            self.fast_paths[url] = self.fast_paths[url].after_untaped_run()


def _result(so_far: RowResult, reply: Reply) -> RowResult:
    outcome, intended = reply.outcome, so_far.writes
    result = so_far.but(
        message=outcome.message,
        answer=outcome.answer,
        writes=outcome.writes,
        downloads=outcome.downloads,
        path=outcome.path,
    )
    if len(outcome.writes) < len(intended) and not reply.played_out:
        message = (
            f"{outcome.message.rstrip('.')}; its write may have been sent, so look at the site."
        )
        return result.but(
            status="unknown",
            message=message,
            writes=(*outcome.writes, *intended[len(outcome.writes) :]),
        )
    if outcome.status == "unsure" and not outcome.writes:
        return result.but(status="failed")
    if outcome.status == "failed":
        return result.but(
            status="rejected"
            if any(write.state == "rejected" for write in outcome.writes)
            else "failed"
        )
    return result.but(
        status={"needs_approval": "held", "unsure": "unknown"}.get(outcome.status, outcome.status)
    )


def _by_site(tasklet: Tasklet, rows: Sequence[Row]) -> dict[str, list[list[Row]]]:
    """Rows that write to one record form a chain, and run in the file's order: a form sends all its
    fields, new and old.
    """
    naming = [text for stage in tasklet.stages for text in stage.check.shows]
    targets = [step.target for stage in tasklet.stages for step in stage.steps if step.target]
    naming += [text for target in targets for text in (target.says, *target.record)]
    names = sorted({name for text in naming for name in slots(text)})
    shares = any(
        stage.check.request and (names or stage.check.result == "edits") for stage in tasklet.stages
    )
    if not tasklet.stages:  # a written program does not say which values name its record
        shares = tasklet.writes
    sites: dict[str, dict[object, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        sites[origin(row.url)][
            tuple(squash(row.values[name]) for name in names) if shares else row.key
        ].append(row)
    return {site: list(chains.values()) for site, chains in sites.items()}
