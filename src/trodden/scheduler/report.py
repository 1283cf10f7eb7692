"""Says how a run ended."""

from __future__ import annotations

import shlex
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trodden.core.errors import SiteError, StepError, StrayWriteError
from trodden.core.outcome import Outcome, Plan, Status
from trodden.core.protocols import LanguageModel
from trodden.core.secrets import Secrets
from trodden.core.writes import Write, in_words
from trodden.direct.replayer import Attempt
from trodden.runtime.errors import NeedsApprovalError, ProgramError, RejectedError, UnsureError
from trodden.runtime.log import WriteLog
from trodden.runtime.results import answer_of, data_of
from trodden.solvers.solver import Finder, NotSolvedError

if TYPE_CHECKING:  # a direct replay loads no browser
    from trodden.runtime.session import Session

ENDINGS = (
    NeedsApprovalError,
    NotSolvedError,
    RejectedError,
    SiteError,
    StepError,
    TimeoutError,
    UnsureError,
)
_NOT_HELD = " No commit began, but nothing held the steps before it back."


@dataclass
class Report:
    secrets: Secrets
    timeout: float
    began: float = field(default_factory=time.monotonic)
    model: LanguageModel | None = None
    log: WriteLog | None = None
    session: Session | None = None
    direct: Attempt | None = None  # if the run has had no browser
    solver: Finder | None = None
    tasklet: str | None = None
    plan: Plan | None = None  # that waits
    downloads: tuple[str, ...] = ()
    approving: str = ""  # how to approve a plan that waits, where that is not by the command
    home: Path | None = None  # if the command has to name it
    last_progress: str = ""
    was_cut_short: bool = False  # by the site or the time, and so may go well another time

    @property
    def writes(self) -> list[Write]:
        return self.log.writes if self.log else []

    @property
    def _value(self) -> Any:
        ran = self.session or self.direct
        return ran.value if ran else None

    @property
    def made(self) -> list[Write]:
        """Those that may have changed data. A link that only opened a question has not."""
        return [
            write
            for write in self.writes
            if write.state == "sent"
            or (write.state == "confirmed" and (write.changes or write.method != "GET"))
        ]

    def of(self, ending: Exception | None) -> Outcome:
        match ending:
            case None:
                return self._done()
            case NeedsApprovalError():
                return self._waiting(ending)
            case RejectedError():
                return self._stopped("failed", f"The site rejected the change: {ending}.", True)
            case UnsureError() if any(write.state == "sent" for write in self.writes):
                return self.outcome(
                    "unsure", f"The write was sent, but {ending}: {self._look_first}."
                )
            case UnsureError():
                return self._stopped("unsure", f"The result is unsure: {ending}.", True)
            case NotSolvedError():
                status: Status = "unsure" if ending.plausible else "failed"
                return self._stopped(status, f"The task was not done: {ending.reason}.", True)
            case StrayWriteError():
                return self._stopped("unsure", str(ending), False)
            case TimeoutError():
                stopped = f"The run was stopped at its timeout of {self.timeout:g} s"
                return self._stopped("failed", f"{stopped}{self._where}: raise --timeout.", False)
        return self._stopped("failed", str(ending), isinstance(ending, ProgramError))

    @property
    def _look_first(self) -> str:
        is_a_program = self.session and not self.session.has_barrier
        return f"look at the {'program' if is_a_program else 'site'} before you try again"

    @property
    def _where(self) -> str:
        return f', after "{self.last_progress}"' if self.last_progress else ""

    def _done(self) -> Outcome:
        value = self._value
        if self.session and self.session.remark:
            return self.outcome("done", f"{self.session.remark}.")
        if self.made:
            return self.outcome("done", f"Done and confirmed: {in_words(self.made)}.")
        if rows := data_of(value):
            return self.outcome("done", f"The result has {len(rows):,} rows.")
        if (answer := answer_of(value)) is not None:
            return self.outcome("done", f"The answer is {', '.join(answer) or 'an empty list'}.")
        saved = f"Saved {', '.join(self.downloads)}."
        return self.outcome("done", saved if self.downloads else "The page is open.")

    def _waiting(self, waiting: NeedsApprovalError) -> Outcome:
        plan = waiting.plan
        held = (plan.write, *plan.further)
        subject = "; ".join(plan.steps) if plan.reads else in_words(held)
        if self.made:
            message = f"Sent: {in_words(self.made)}. Not approved: {subject}."
            return self.outcome("partial", message, held)
        if waiting.declined:
            message = f"Nothing was changed, as the plan was declined. It was: {subject}."
            return self.outcome("needs_approval", message, held)
        doubts = "".join(f" Take care: {doubt}." for doubt in plan.doubts)
        message = f"Nothing has been changed yet. The plan is: {subject}.{doubts} {self._how}"
        outcome = self.outcome("needs_approval", message.rstrip(), held)
        return outcome.but(plan=self.plan.id if self.plan else None)

    @property
    def _how(self) -> str:
        if self.approving or self.plan is None:
            return self.approving
        home = ["--home", str(self.home)] if self.home else []
        return f"To approve it, run: {shlex.join(['trodden', 'approve', self.plan.id, *home])}"

    def _stopped(self, status: Status, message: str, between_commits: bool) -> Outcome:
        reason = message.rstrip(".")
        if not self.made:
            is_unheld = self.session and self.session.steps and not self.session.has_barrier
            return self.outcome(status, message + _NOT_HELD if is_unheld else message)
        if not between_commits and any(write.state == "sent" for write in self.made):
            return self.outcome(
                "unsure",
                f"{reason}; a write was sent and its fate is unknown, so {self._look_first}.",
            )
        left = repr(self.solver.outstanding) if self.solver and self.solver.outstanding else None
        if not (left or between_commits):
            stopped = f"The run stopped before it knew whether that was all ({reason})."
            return self.outcome("unsure", f"Confirmed: {in_words(self.made)}. {stopped}")
        return self.outcome(
            "partial", f"Sent: {in_words(self.made)}. Not made: {left or 'the rest'} ({reason})."
        )

    def outcome(self, status: Status, message: str, held: tuple[Write, ...] = ()) -> Outcome:
        outcome = Outcome(
            status=status, message=message, tasklet=self.tasklet, downloads=self.downloads
        )
        if self.model:
            used = self.model.usage
            outcome = outcome.but(
                model_calls=used.calls,
                model_tokens=used.tokens,
                model_cached_tokens=used.cached_tokens,
                model_cost=used.cost,
            )
        if solver := self.solver:
            outcome = outcome.but(tier=solver.tier, candidates=solver.candidates)
        value = self._value if status == "done" else None
        outcome = outcome.but(
            answer=answer_of(value), data=data_of(value), writes=(*self.writes, *held)
        )
        if session := self.session:
            outcome = outcome.but(
                path="browser" if session.has_barrier else "desktop",
                final_url=session.live.driver.gate.shown_url if session.live else None,
                steps=tuple(step.text for step in session.steps),
                pages_loaded=session.launcher.pages_loaded,
            )
        elif direct := self.direct:
            final_url, steps = direct.final_url or None, tuple(direct.requests)
            outcome = outcome.but(path="direct", final_url=final_url, steps=steps)
        return self.secrets.mask_all(outcome.but(seconds=round(time.monotonic() - self.began, 2)))
