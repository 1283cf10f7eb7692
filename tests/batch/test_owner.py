"""What the owner makes of a worker that is lost, with a pool that only pretends."""

import asyncio

import pytest
from batch.office_rows import INVOICE, invoices

from trodden.batch.owner import Owner
from trodden.batch.progress import Standing
from trodden.batch.sheet import Layout, read_sheet
from trodden.batch.worker import Intent, Reply
from trodden.core.outcome import Outcome
from trodden.core.writes import Write
from trodden.pool.interface import LostError
from trodden.store.database import Store
from trodden.store.journal import Journal
from trodden.store.ledger import Ledger

STOPPED = Outcome(status="failed", message="It stopped.")


def owned(pool, rows, home):
    """Runs the rows, and returns the status of each that is stored."""
    sheet = read_sheet(rows, INVOICE, INVOICE.url, {}, Layout())
    ledger = Ledger(Store(home), INVOICE.id, str(rows), sheet.digest)
    asyncio.run(
        Owner(pool, Standing(sheet, ledger, False, True), INVOICE, 1, None, lambda *_: None).run(
            commits=True
        )
    )
    return [each.status for each in ledger.results().values()]


@pytest.mark.parametrize(
    ("asks", "reply", "attempts", "status", "logged"),
    [
        (False, None, 3, "failed", []),
        (True, None, 1, "unknown", ["sent"]),
        (True, Reply(STOPPED, played_out=False, own_fault=False), 1, "unknown", ["sent"]),
        (True, Reply(STOPPED, played_out=True, own_fault=False), 1, "failed", []),
    ],
)
def test_only_a_row_that_cannot_have_written_is_given_out_again(
    home, tmp_path, asks, reply, attempts, status, logged
):
    orders = []

    class Pretending:
        async def run(self, order, listen):
            orders.append(order)
            if asks:
                await listen(Intent(Write(method="POST", url=order.url), "None"))
            if reply is None:
                raise LostError("Its worker was lost.")
            return reply

    assert (owned(Pretending(), invoices(tmp_path / "rows.csv", 1), home), len(orders)) == (
        [status],
        attempts,
    )
    assert [each.write.state for each in Journal(Store(home)).entries()] == logged


def test_rows_that_fail_again_do_not_keep_a_call_from_the_rest(home, tmp_path):
    class Failing:
        async def run(self, order, listen):
            return Reply(STOPPED, played_out=True, own_fault=False)

    assert [len(owned(Failing(), invoices(tmp_path / "rows.csv", 25), home)) for _ in range(3)] == [
        10,
        20,
        25,
    ]
