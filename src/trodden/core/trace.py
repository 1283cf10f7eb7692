"""What every way of doing a task leaves behind."""

from __future__ import annotations

from trodden.core.actions import Action
from trodden.core.frozen import Frozen
from trodden.core.page import Snapshot
from trodden.core.writes import Change, Request, Response

UNSEEN_ID = "\0id"  # among the forms of a value: an identifier that the page keeps to itself


class Step(Frozen):
    """One action, with the pages on either side and the writes that it tried."""

    action: Action
    before: Snapshot
    after: Snapshot
    link: str = ""  # the address that it asked for, if it was a link or a `goto`
    record: str = ""  # the text of the record acted on
    change: Change | None = None
    carried: tuple[str, ...] = ()  # the forms that its value may take in a request
    held: tuple[Request, ...] = ()
    sent: Request | None = None
    response: Response | None = None


Trace = tuple[Step, ...]
