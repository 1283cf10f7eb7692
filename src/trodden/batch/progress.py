"""How far a batch has come: each row's result so far, which rows are left, and the whole in one
outcome.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from trodden.batch.sheet import Row, Sheet, in_short
from trodden.core.errors import InputError
from trodden.core.outcome import BatchOutcome, RowResult, Status
from trodden.store.ledger import Ledger

# something was sent, so only a person may run them again
_UNDECIDED = ("unknown", "partial", "rejected")
_ALIKE = 0.9


class Standing:
    def __init__(self, sheet: Sheet, ledger: Ledger, afresh: bool, writes: bool) -> None:
        self.ledger, self._rows = ledger, {row.number: row for row in sheet.rows}
        self.afresh = afresh or not (writes or ledger.interrupted)  # answers may have changed
        ledger.rekey({row.open_key: row.key for row in sheet.rows if row.open_key})
        earlier = {} if self.afresh else ledger.results()
        self._results = {row.key: self._so_far(row, earlier.get(row.key)) for row in sheet.rows}
        self._gone = {key: result for key, result in earlier.items() if key not in self._results}
        self.notes = list(sheet.notes)
        if done := sum(result.status == "done" for result in self.results):
            self.notes.append(
                f"{done:,} of the rows were done earlier, and are left out; "
                "--afresh runs them again."
            )
        self.notes += [
            "A row that is no longer in the file may have been written, so look at the site:"
            f" {result.task}."
            for result in self._gone.values()
            if result.status in ("unknown", "partial")
        ]
        self.corrections = list(self._corrections())
        self.notes += self.corrections

    def _so_far(self, row: Row, earlier: RowResult | None) -> RowResult:
        new = RowResult(row=row.number, task=row.task)
        if row.fault:
            return new.but(status="failed", message=f"It was skipped. {row.fault}")
        if earlier:
            return earlier.but(row=row.number)
        if row.reported in ("done", "unknown", "partial") and not self.afresh:
            return new.but(status=row.reported, message=f"The file says that it is {row.reported}.")
        return new

    def _corrections(self) -> Iterator[str]:
        """New rows that stand where a like one stood which has made a record."""
        for old in self._gone.values():
            changes = [change for write in old.writes for change in write.changes]
            made_a_record = changes and not any(
                change.old
                for change in changes
                if not change.is_hidden and change.new != change.old
            )
            row = self._rows.get(old.row)
            if old.status == "done" and made_a_record and row and self.of(row).status == "pending":
                if SequenceMatcher(None, old.task, row.task).ratio() > _ALIKE:
                    yield (
                        f"Row {row.number} was done as: {old.task}. It has been changed, and would"
                        " now make a second record."
                    )

    def forget_replaced_edits(self) -> None:
        """An edit whose row has left the file may be wanted again, once others have followed it."""
        self.ledger.forget(
            key
            for key, result in self._gone.items()
            if result.status == "done"
            and any(
                change.old and change.new for write in result.writes for change in write.changes
            )
        )

    @property
    def results(self) -> list[RowResult]:
        return list(self._results.values())

    @property
    def left(self) -> list[Row]:
        """The rows that are known to have sent nothing."""
        return [
            row
            for row in self._rows.values()
            if self.of(row).status in ("pending", "held", "failed") and not row.fault
        ]

    @property
    def unknown(self) -> list[Row]:
        return [row for row in self._rows.values() if self.of(row).status == "unknown"]

    @property
    def unproved(self) -> list[Row]:
        """A row may also have stopped with an error after its last write."""
        stopped = [row for row in self._rows.values() if self.of(row).status == "partial"]
        return [*self.unknown, *(row for row in stopped if self.ledger.unsettled(row.key))]

    def of(self, row: Row) -> RowResult:
        return self._results[row.key]

    def note(self, row: Row, result: RowResult) -> None:
        self._results[row.key] = result

    def check_decision(self, done: Collection[int], again: Collection[int]) -> None:
        if both := set(done) & set(again):
            raise InputError(f"Row {min(both)} is given to both --mark-done and --retry.")
        for number in (*done, *again):
            if number not in self._rows:
                raise InputError(f"The file has no row {number}.")
            if (status := self.of(self._rows[number]).status) not in _UNDECIDED:
                raise InputError(
                    f"Row {number} is {status}, so there is nothing to decide about it."
                )

    def decide(self, done: Collection[int], again: Collection[int]) -> None:
        """Takes a person's word on rows whose write was sent, unless their check has found it."""
        for row in (self._rows[number] for number in (*done, *again)):
            if self.of(row).status == "done":
                continue
            marked = self.of(row).but(status="done", message="Marked as done by a person.")
            self.note(
                row, marked if row.number in done else RowResult(row=row.number, task=row.task)
            )
            self.ledger.settle(row.key, self.of(row))

    def outcome(self, approved: bool, dry: bool) -> BatchOutcome:
        rows = tuple(self.results)
        counts = Counter(each.status for each in rows)
        message = (
            f"Of {len(rows):,} rows: "
            f"{', '.join(f'{count:,} {name}' for name, count in counts.most_common())}."
        )
        status: Status = "partial" if counts["done"] or counts["partial"] else "failed"
        if unknown := [each.row for each in rows if each.status == "unknown"]:
            status = "unsure"
            message += (
                f" The read-back does not confirm the unknown rows ({in_short(unknown)}). To send"
                " them all again, add `--retry unknown`; or name rows in --retry and --mark-done."
            )
        if not approved or (
            dry and counts["held"] and counts["held"] + counts["done"] == len(rows)
        ):
            status, message = (
                "needs_approval",
                f"{message} Nothing was sent: --yes approves the batch.",
            )
        elif counts["done"] == len(rows):
            status = "done"
        return BatchOutcome(
            status=status, message=message, counts={**counts}, rows=rows, notes=tuple(self.notes)
        )
