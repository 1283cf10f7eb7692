"""Plans the reverse of logged edits, for the records that still hold what was written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from trodden.compiler.undo import AS_BEFORE, AS_WRITTEN, survey_tasklet, undo_tasklet
from trodden.core.edits import FormEdit
from trodden.core.outcome import Outcome
from trodden.core.rules import Rules
from trodden.core.secrets import MASK
from trodden.scheduler.settings import Settings
from trodden.store.journal import Journal, LoggedWrite

if TYPE_CHECKING:
    from trodden.scheduler.run import Run

_LISTED = 20


@dataclass
class _Reversal:
    """All that the entries did to one form."""

    entries: list[LoggedWrite]
    edit: FormEdit

    @property
    def ids(self) -> list[int]:
        return [entry.id for entry in self.entries]


async def undo(
    run: Run, journal: Journal, entries: Sequence[LoggedWrite], settings: Settings
) -> Outcome:
    reversals, refusals = _sorted(entries)
    if not reversals:
        return run.report.outcome("failed", f"Nothing was changed. {_in_words(refusals)}")
    rules = Rules()
    for entry in entries:
        rules |= entry.source.rules if entry.source else Rules()
    survey = survey_tasklet([reversal.edit for reversal in reversals], settings.url, rules)
    found = await run.replay(survey, {}, None, stored=False)
    if found.status != "done" or found.answer is None:
        return found.but(tasklet=None)

    possible, tried = [], journal.undos_sent()
    for reversal, state in zip(reversals, found.answer, strict=True):
        if state == AS_WRITTEN:
            possible.append(reversal)
        elif state == AS_BEFORE and tried.issuperset(reversal.ids):
            journal.mark_undone(reversal.ids)
        else:
            cause = "its form does not hold what was written" if state == AS_BEFORE else state
            refusals.append((reversal.entries[-1], cause))
    if not possible:
        message = _in_words(refusals) or "An earlier undo has put the old values back."
        status = "failed" if refusals else "done"
        return found.but(
            status=status, message=f"Nothing was changed. {message}", answer=None, tasklet=None
        )
    if refusals:
        settings.notify(_in_words(refusals))

    ids = sorted(id for reversal in possible for id in reversal.ids)
    task = f"Undo entry {ids[0]}" if len(ids) == 1 else f"Undo {len(ids)} entries, up to {ids[-1]}"
    edits = [reversal.edit for reversal in possible]
    tasklet = undo_tasklet(f"{task} of the log", edits, settings.url, rules).but(undoes=tuple(ids))
    outcome = await run.replay(tasklet, {}, None, stored=False)
    status = "partial" if refusals and outcome.status == "done" else outcome.status
    message = f"{_in_words(refusals)} {outcome.message}".strip()
    return outcome.but(status=status, message=message, tasklet=None)


def _sorted(
    entries: Sequence[LoggedWrite],
) -> tuple[list[_Reversal], list[tuple[LoggedWrite, str]]]:
    """What may be undone, the newest first; and what cannot be, with the reason."""
    reversals: dict[object, _Reversal] = {}
    refusals = []
    is_open = [entry for entry in entries if not entry.undone and entry.write.state != "rejected"]
    for entry in [entry for entry in is_open if entry.write.changes] or is_open or entries:
        edit = entry.write.form_edit
        if entry.cannot_undo or edit is None:
            refusals.append((entry, entry.cannot_undo))
        elif MASK in edit.model_dump_json():
            refusals.append((entry, "a secret was left out of its old values"))
        else:
            place = edit.url, edit.opening, edit.fields[0].control.row
            earlier = reversals.pop(place, None)
            reversals[place] = (
                _joined(earlier, entry, edit) if earlier else _Reversal([entry], edit)
            )
    return list(reversed(reversals.values())), refusals


def _joined(earlier: _Reversal, entry: LoggedWrite, later: FormEdit) -> _Reversal:
    """A field that was written twice goes back to its first value."""
    fields = {field.control: field for field in earlier.edit.fields}
    for field in later.fields:
        fields[field.control] = field.but(old=fields.get(field.control, field).old)
    identity = None if later.identity and later.identity.control in fields else later.identity
    edit = later.but(fields=tuple(fields.values()), identity=identity)
    return _Reversal([*earlier.entries, entry], edit)


def _in_words(refusals: Sequence[tuple[LoggedWrite, str]]) -> str:
    lines = [
        f"Entry {entry.id} ({entry.write.record or entry.task}) cannot be undone: {cause}."
        for entry, cause in refusals[:_LISTED]
    ]
    more = [f"Nor can {len(refusals) - _LISTED:,} more."] if len(refusals) > _LISTED else []
    return " ".join([*lines, *more])
