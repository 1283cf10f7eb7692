"""Settles the rows whose write may or may not have been made, by the tasklet's check."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from trodden.batch.owner import Owner
from trodden.batch.sheet import Row
from trodden.batch.worker import Order
from trodden.pool.interface import LostError
from trodden.runtime.program import parse
from trodden.store.journal import Unsettled


async def settle_unknown(owner: Owner, approves_reads: bool) -> None:
    """It sends no write. A row whose change is there is done, and any other stays unknown."""
    turns = asyncio.Semaphore(owner.per_site)
    needs_before = "before" in parse(owner.tasklet.code).functions

    async def settle(row: Row) -> None:
        earlier = owner.standing.ledger.unsettled(row.key)
        if earlier.flaw if earlier else needs_before:
            return  # the check cannot tell
        async with turns:
            with suppress(LostError):
                await _check(owner, row, earlier, approves_reads)

    await asyncio.gather(*map(settle, owner.standing.unknown))


async def _check(owner: Owner, row: Row, earlier: Unsettled | None, approves_reads: bool) -> None:
    standing, before = owner.standing, earlier.before if earlier else "None"
    order = Order(row.url, row.values, commits=approves_reads, settles=before)
    outcome = (await owner.pool.run(order)).outcome
    result, entries = standing.of(row), list(earlier.writes) if earlier else []
    if outcome.status == "done":
        writes = [write.but(state="confirmed") for write in result.writes if write.state != "held"]
        result = result.but(status="done", message=outcome.message, writes=tuple(writes))
    elif outcome.status == "unsure":
        result = result.but(message=outcome.message)
    else:
        result = result.but(message=f"Its write could not be checked. {outcome.message}")
    standing.ledger.settle(row.key, result, entries)
    standing.note(row, result)
