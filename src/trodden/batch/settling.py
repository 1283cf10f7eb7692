"""Settles a row whose write may or may not have been made, by the tasklet's check."""

from __future__ import annotations

from trodden.batch.progress import Standing
from trodden.batch.sheet import Row
from trodden.batch.worker import Order, Reply
from trodden.core.tasklet import Tasklet
from trodden.pool.interface import LostError, Pool
from trodden.runtime.program import parse


async def settle(
    pool: Pool[Order, Reply], standing: Standing, tasklet: Tasklet, row: Row, order: Order
) -> bool:
    """It sends no write. A row whose change is there is done, and any other stays as it is.

    Returns whether the check has run, and is false.
    """
    earlier = standing.ledger.unsettled(row.key)
    if earlier.flaw if earlier else "before" in parse(tasklet.code).functions:
        return False  # the check cannot tell
    try:
        reply = await pool.run(order._replace(settles=earlier.before if earlier else "None"))
    except LostError:
        return False
    outcome, result = reply.outcome, standing.of(row)
    if outcome.status == "done":
        writes = [write.but(state="confirmed") for write in result.writes if write.state != "held"]
        result = result.but(status="done", message=outcome.message, writes=tuple(writes))
    elif result.status == "partial":
        return False
    elif outcome.status == "unsure":
        result = result.but(message=outcome.message)
    else:
        result = result.but(message=f"Its write could not be checked. {outcome.message}")
    standing.ledger.settle(row.key, result, list(earlier.writes) if earlier else [])
    standing.note(row, result)
    return outcome.status == "unsure"
