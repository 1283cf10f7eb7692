"""What `with commit():` does: nothing in a check, a rehearsal for a plan, or the commit itself."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from trodden.browser.gate import Sent
from trodden.core.edits import FormEdit
from trodden.core.errors import SiteError, StepError
from trodden.core.tasklet import RequestKind
from trodden.core.writes import APP, Request, Ruling, Write
from trodden.runtime.act import Act
from trodden.runtime.driver import Driver
from trodden.runtime.errors import EXPIRED, DriftError, RejectedError, UnsureError
from trodden.runtime.form_edits import form_edit_of
from trodden.runtime.forms import Form, FormWatch
from trodden.runtime.kinds import is_of_kind, subject_of
from trodden.runtime.log import WriteLog
from trodden.store.unsettled import SentCommit

_FIRST_WRITE_S = 6.0  # for which an app may put its save off
_AFTER_GET_S = 0.5  # the same, once the block has called the server by GET
_NEXT_WRITE_S = 1.6  # a timer that is due within this may hold the save's next request
_RESPONSE_S = 30.0
_SOCKET_REPLY_S = 1.0


@dataclass
class Block:
    """One `with commit():` of a run. It is the gate's permit while it lasts."""

    driver: Driver
    forms: FormWatch
    write: Write | None = None  # as it stood when its first write was made
    requests: list[Request] = field(default_factory=list)  # its writes, or else its first GET
    has_written: bool = False
    form: Form = field(default_factory=Form)  # likewise
    acts: Sequence[Act] = ()  # that led to it, since the block before
    _called: asyncio.Event = field(default_factory=asyncio.Event)

    def rule_on(self, request: Request, ruling: Ruling) -> Ruling:
        raise NotImplementedError

    async def before_action(self) -> None:
        pass

    def after_action(self) -> None:
        pass

    async def finish(self, failed: bool) -> bool:
        """Returns whether the program goes on although its block raised."""
        raise NotImplementedError

    def foreseen(self, request: Request | None = None) -> Write:
        url = request.url if request else self.driver.url
        return Write(
            method=request.method if request else "",
            url=url.partition("?")[0],
            record=self.forms.record,
            changes=self.forms.changes(),
        )

    def _note(self, request: Request, is_write: bool) -> None:
        if not self.has_written:
            self.write, self.requests, self.form = self.foreseen(request), [], self.forms.form()
        self.requests.append(request)
        self.has_written |= is_write
        self._called.set()

    async def _await_call(self, seconds: float) -> bool:
        self._called.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._called.wait(), seconds)
        return self._called.is_set()


@dataclass
class Rehearsal(Block):
    """Every call is held, GETs included. The block is left once it has tried to make one."""

    reads: list[str] = field(default_factory=list)  # the rules that would have let a POST through
    changes_nothing: bool = False

    def rule_on(self, request: Request, ruling: Ruling) -> Ruling:
        if not request.is_call and ruling.action == "pass":
            return ruling
        is_write = ruling.action == "hold" and request.kind != "Ping"
        if ruling.action == "pass" and request.method != "GET":
            self.reads.append(ruling.rule)
        if is_write or not self.requests or request.kind == "Document":
            self._note(request, is_write)
        return Ruling(action="hold", rule="the commit is being rehearsed")

    def after_action(self) -> None:
        if self.has_written or any(request.kind == "Document" for request in self.requests):
            raise SystemExit

    def before_wait(self) -> None:
        """What the program would wait for will not come."""
        raise SystemExit

    async def finish(self, failed: bool) -> bool:
        if not self.has_written:
            await self._await_call(_AFTER_GET_S if self.requests else _FIRST_WRITE_S)
        self.changes_nothing = self.forms.changes_nothing
        return bool(self.requests)


@dataclass
class Skipped(Block):
    """An earlier run has made this commit, so none of its actions is done."""

    async def before_action(self) -> None:
        raise SystemExit

    async def finish(self, failed: bool) -> bool:
        return True


@dataclass
class Commit(Block):
    """All that the block's actions cause may pass, each request logged before it leaves."""

    log: WriteLog = field(kw_only=True)
    approve: Callable[[Commit], Awaitable[None]] = field(kw_only=True)  # before each action
    planned: Write | None = None
    subjects: Sequence[str] = ()  # its first write must be one of these, if there are any
    kinds: Sequence[RequestKind] = ()  # only these may pass, if there are any
    chosen: list[str] = field(default_factory=list)
    strangers: list[Request] = field(default_factory=list)  # writes that it did not let through
    has_begun: bool = False  # its first action has been approved
    _has_drifted: bool = False
    _first_entry: int | None = None
    _actions: int = 0  # up to its first write
    _subjects_sent: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._place = len(self.log.commits)

    def to_be_logged(self, request: Request | None = None) -> Write:
        form_edit = form_edit_of(self.forms, self.acts, self._actions)
        return self.foreseen(request).but(form_edit=form_edit)

    @property
    def is_unanswered(self) -> bool:
        return any(not entry.response for entry in self._sent(sockets=False))

    @property
    def is_queued(self) -> bool:
        replies = (entry.response for entry in self._sent(sockets=False))
        return any(reply and reply.status == 202 for reply in replies)

    def _sent(self, sockets: bool) -> list[Sent]:
        own = [entry for entry in self.driver.gate.all_sent if entry.request in self.requests]
        return [entry for entry in own if sockets or entry.request.method != "SOCKET"]

    async def before_action(self) -> None:
        self._actions += not self.has_written
        await self.approve(self)
        self.has_begun, self.driver.gate.permit = True, self

    def is_unshown(self, is_new: bool, is_doubted: bool) -> bool:
        """Whether its next action needs an approval that no plan has given.

        A rehearsal ends at the first write, so no plan shows what a new program does after that.
        """
        if not self.has_begun:
            return self.planned is None
        return is_new and (self.has_written or (is_doubted and self.planned is None))

    def rule_on(self, request: Request, ruling: Ruling) -> Ruling:
        is_write = ruling.action == "hold"
        is_first_get = request.is_call and request.method == "GET" and not self.requests
        if not is_write and not is_first_get and not self._has_drifted:
            return ruling
        if cause := self._why_not(request, is_write):
            self.strangers.append(request)
            return Ruling(action="hold", rule=cause)
        if request.kind == "Ping" and not self.has_written:
            self.log.begin(self.foreseen(request).but(changes=()))
            self._called.set()
            return Ruling(action="pass", rule="it is inside a commit")
        self._log(request, is_write)
        return Ruling(action="send", rule="it is inside a commit")

    def _why_not(self, request: Request, is_write: bool) -> str:
        if self.planned and not self.has_written:
            self._has_drifted |= not _is_within(self.foreseen(request), self.planned)
        if self._has_drifted:
            return "the record or its values differ from the plan"
        if not is_write:
            return ""
        if self.subjects and not self.has_written and self._is_unplanned(request):
            return "it is not the request that was planned"
        if self.kinds and not any(is_of_kind(request, kind) for kind in self.kinds):
            return "the tasklet sent no such request when it was proved"
        return ""

    def _is_unplanned(self, request: Request) -> bool:
        """A plan may have ended at a GET, which only leads to the write."""
        is_led_to = any(subject_of(earlier) in self.subjects for earlier in self.requests)
        return not is_led_to and subject_of(request) not in self.subjects

    def _log(self, request: Request, is_write: bool) -> None:
        """A GET may be the write, so it stands in the log until a request that surely is."""
        write = self.to_be_logged(request)
        if self.has_written and not self.forms.has_input:
            write = write.but(changes=(), form_edit=None)
        elif self.has_written:
            write = write.but(form_edit=FormEdit(obstacle="it was saved in several steps"))
        self._note_commit(request)
        if self._first_entry is None or self.has_written:
            entry = self.log.begin(write)
            self._first_entry = entry if self._first_entry is None else self._first_entry
        else:
            self.log.replace(self._first_entry, write)
        self.chosen += self.forms.chosen()
        self._note(request, is_write)
        if is_write and request.method != "GET":
            self.forms.saved()

    def _note_commit(self, request: Request) -> None:
        self._subjects_sent.append(subject_of(request))
        first = self.write if self.write and self.has_written else self.foreseen(request)
        count = len(self.requests) + 1 if self.has_written else 1
        sent = SentCommit(write=first, subjects=tuple(self._subjects_sent), count=count)
        self.log.note_commit(self._place, sent)

    async def finish(self, failed: bool) -> bool:
        if self.write and self.write.method == APP and self.forms.has_input:
            self._log_later_fields()
        if self.has_begun:
            await self._await_saved(patient=not failed)
        if self.driver.gate.fault:
            raise self.driver.gate.fault
        if self._has_drifted or (self.strangers and self.subjects and not self.has_written):
            raise DriftError
        if self.strangers and not self.has_written:
            stranger = self.driver.gate.held[-1]
            raise StepError(f"{stranger} was held, as {stranger.rule}.")
        await self._check_replies()
        if self.requests and not failed:
            self.log.note_reply("accepted")
        return False

    def _log_later_fields(self) -> None:
        """A program's commit is logged at its first action, and may set more fields after that."""
        assert self._first_entry is not None
        first = self.log.writes[self._first_entry]
        later = tuple(change for change in self.forms.changes() if change.field != "action")
        self.log.replace(self._first_entry, first.but(changes=first.changes + later))

    async def _await_saved(self, patient: bool) -> None:
        """The block ends when the app has finished saving."""
        if patient and not self.has_written and not self.strangers:
            await self._await_call(_AFTER_GET_S if self.requests else _FIRST_WRITE_S)
        for _ in range(100):
            for entry in self._sent(sockets=True):
                most = _SOCKET_REPLY_S if entry.request.method == "SOCKET" else _RESPONSE_S
                with suppress(TimeoutError):
                    await asyncio.wait_for(entry.answered.wait(), most)
            count = len(self.requests)
            due = await self.driver.finish_saving()
            if self.requests and self.requests[-1].kind != "Document" and due < _NEXT_WRITE_S:
                await self._await_call(max(due, 0) + 0.2)
            if count == len(self.requests):
                return

    async def _check_replies(self) -> None:
        """A later commit must not build on one that the site has plainly not taken."""
        sent = self._sent(sockets=False)
        if not sent:
            return
        if not any(self.log.secrets) and await self.driver.leads_to_sign_in(sent[0]):
            self.log.note_reply("turned away")
            raise SiteError(EXPIRED)
        if all(entry.response and entry.response.status == 403 for entry in sent):
            self.log.note_reply("turned away")  # as for a form whose token has expired
        refusals = [await self.driver.refusal_of(entry) for entry in sent]
        if all(refusals):
            raise RejectedError(refusals[-1])
        statuses = [entry.response.status if entry.response else 0 for entry in sent]
        if not any(0 < status < 500 for status in statuses):
            reply = f"answered {statuses[-1]}" if statuses[-1] else "gave no response"
            raise UnsureError(f"the server {reply}")


def _is_within(write: Write, planned: Write) -> bool:
    """A hidden field may hold a time or a random key, so it is shown and not compared."""
    return write.record == planned.record and set(write.shown_changes) <= set(planned.changes)
