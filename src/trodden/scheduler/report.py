"""Says how a run ended."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from trodden.core.errors import StrayWriteError
from trodden.core.outcome import Outcome, Status
from trodden.core.protocols import Adviser
from trodden.core.secrets import Secrets
from trodden.core.writes import Write
from trodden.solvers.job import Finder, NotFound
from trodden.solvers.performer import HeldError, Performer, UnprovedError


@dataclass
class Report:
    secrets: Secrets
    timeout: float
    began: float = field(default_factory=time.monotonic)
    adviser: Adviser | None = None
    performer: Performer | None = None
    solver: Finder | None = None
    tasklet: str | None = None
    downloads: tuple[str, ...] = ()
    approving: str = ""  # how to approve a write that waits, where that is not by the command

    @property
    def _writes(self) -> list[Write]:
        return self.performer.writes if self.performer else []

    @property
    def made(self) -> list[Write]:
        """Leaves out a link that only opened a question."""
        return [
            write
            for write in self._writes
            if write.state == "confirmed" and (write.changes or write.method != "GET")
        ]

    def of(self, ending: Exception | None) -> Outcome:
        match ending:
            case None:
                return self._done()
            case HeldError():
                return self._held(ending)
            case UnprovedError(verdict=verdict) if verdict.state == "rejected":
                return self._stopped("failed", f"The site rejected the change: {verdict.reason}.")
            case UnprovedError(verdict=verdict):
                return self.outcome(
                    "unsure",
                    f"The write was sent, but {verdict.reason}: look at the site before you try again.",
                )
            case NotFound():
                return self._stopped(
                    "unsure" if ending.plausible else "failed",
                    f"The task was not done: {ending.reason}.",
                )
            case StrayWriteError():
                return self._stopped("unsure", str(ending))
            case TimeoutError():
                return self._stopped(
                    "failed",
                    f"The run was stopped at its timeout of {self.timeout:g} s: raise --timeout.",
                )
        return self._stopped("failed", str(ending))

    def _done(self) -> Outcome:
        if self.performer and self.performer.answer is not None:
            return self.outcome("done", f"The answer is {', '.join(self.performer.answer)}.")
        if self._writes:
            return self.outcome("done", f"Done and confirmed: {_in_words(self._writes)}.")
        return self.outcome(
            "done", f"Saved {', '.join(self.downloads)}." if self.downloads else "The page is open."
        )

    def _held(self, held: HeldError) -> Outcome:
        waiting = _in_words([held.write])
        if self.made:
            return self.outcome(
                "partial", f"Made: {_in_words(self.made)}; not approved: {waiting}.", held.write
            )
        why = (
            "The record has changed since the plan was shown"
            if held.drifted
            else "Not approved"
            if held.declined
            else "A write waits"
        )
        how = self.approving or f"`trodden replay {self.tasklet} --yes` carries it out"
        return self.outcome("needs_approval", f"{why} ({waiting}): {how}.", held.write)

    def _stopped(self, status: Status, message: str) -> Outcome:
        reason = message.rstrip(".")
        if any(write.state == "sent" for write in self._writes):
            return self.outcome(
                "unsure",
                f"{reason}; a write was sent and its fate is unknown, so look at the site before you try again.",
            )
        if self.made:
            left = (
                repr(self.solver.outstanding)
                if self.solver and self.solver.outstanding
                else "the rest"
            )
            return self.outcome(
                "partial", f"Made: {_in_words(self.made)}; not made: {left} ({reason})."
            )
        return self.outcome(status, message)

    def outcome(self, status: Status, message: str, held: Write | None = None) -> Outcome:
        outcome = Outcome(
            status=status, message=message, tasklet=self.tasklet, downloads=self.downloads
        )
        if adviser := self.adviser:
            outcome = outcome.but(model_calls=adviser.calls, model_tokens=adviser.tokens)
        if solver := self.solver:
            outcome = outcome.but(tier=solver.tier, candidates=solver.candidates)
        if performer := self.performer:
            outcome = outcome.but(
                answer=tuple(performer.answer)
                if performer.answer is not None and status == "done"
                else None,
                final_url=performer.tab.page.url if performer.tab else None,
                steps=tuple(str(step.action) for step in performer.trace),
                writes=(*performer.writes, *filter(None, [held])),
                pages_loaded=performer.session.pages_loaded,
            )
        return self.secrets.mask_all(outcome.but(seconds=round(time.monotonic() - self.began, 2)))


def _in_words(writes: Sequence[Write]) -> str:
    def change(write: Write) -> str:
        parts = [
            f"{each.old} removed"
            if each.new is None
            else f"{each.field}: {f'{each.old} → ' if each.old else ''}{each.new}"
            for each in write.changes
        ]
        subject = (
            f" for {write.record}"
            if write.record and all(each.new is not None for each in write.changes)
            else ""
        )
        return " ".join(((", ".join(parts) or f"{write.method} {write.url}") + subject).split())

    return "; ".join(
        change(write)
        for write in writes
        if write.changes or write is writes[-1] or write.method != "GET"
    )
