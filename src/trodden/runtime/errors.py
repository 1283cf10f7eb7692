"""The ways in which a run ends short of `done`."""

from __future__ import annotations

from trodden.core.errors import StepError
from trodden.core.outcome import Plan

EXPIRED = (
    "The sign-in has expired or is missing: run `trodden login URL` and pass its file as"
    " --storage-state."
)


class ProgramError(StepError):
    """A tasklet raised. The message has its line, and what the page has instead."""


class MissingRecordError(ProgramError):
    """A record or option that a value names is not there, or is there twice."""


class UnfinishedJobError(ProgramError):
    """The check is true, but the site is still at work on the change."""


class NeedsApprovalError(Exception):
    """A plan is not approved."""

    def __init__(self, plan: Plan, declined: bool = False) -> None:
        self.plan, self.declined = plan, declined


class UnaskedError(Exception):
    """The question did not reach the person, or they gave no answer."""


class UnsureError(Exception):
    """The result cannot be proved."""


class RejectedError(Exception):
    """The site refused a write."""


class DriftError(Exception):
    """A commit would differ from its plan, so it was not sent."""


class OutOfActionsError(Exception):
    """A runner has done as many actions as it may. No program can catch it."""


class FlawError(UnsureError):
    """The check is true, and yet the save has gone wrong."""


class BrokenCheckError(UnsureError):
    """The check cannot get through the site's pages, whether or not the change is there."""
