"""A run's writes, each on disk before it leaves."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from trodden.core.errors import InputError
from trodden.core.outcome import Plan
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.core.writes import Write
from trodden.store.journal import Journal, Source
from trodden.store.unsettled import SentCommit, Unsettled


def run_key(tasklet: Tasklet, url: str, values: Mapping[str, str], secrets: Secrets) -> str:
    """The same for a run that would make the same change."""
    masked = {name: secrets.mask(text) for name, text in values.items()}
    subject = json.dumps([tasklet.sentence, url, masked], sort_keys=True)
    return hashlib.sha256(subject.encode()).hexdigest()


class SentWrite(NamedTuple):
    """What the browser needs to check a write that it has not made."""

    before: object
    value: object  # that `run` returned
    saves: list[tuple[str, str]]
    refusal: str  # what the site said against it


@dataclass
class WriteLog:
    task: str
    secrets: Secrets
    journal: Journal | None  # None where a batch's owner keeps the log
    source: Source | None = None
    writes: list[Write] = field(default_factory=list)
    before: str = "None"  # what the tasklet's `before` returned, as a Python expression
    commits: list[SentCommit] = field(default_factory=list)  # that are not settled
    plan: Plan | None = None  # that is being carried out
    _entries: list[int] = field(default_factory=list)  # in the journal, one for each write
    _key: str = ""
    _flaw: str = ""

    @property
    def was_turned_away(self) -> bool:
        """Whether the site answered all that was sent by asking to sign in."""
        return [commit.reply for commit in self.commits] == ["turned away"]

    def turn(self, key: str) -> AbstractAsyncContextManager[object]:
        return self.journal.turn(key) if self.journal else nullcontext()

    def unsettled(self, key: str) -> Unsettled | None:
        """An earlier run with this key whose writes were not proved."""
        return self.journal.unsettled(key) if self.journal else None

    def without_turned_away(self, key: str, earlier: Unsettled) -> Unsettled | None:
        """A write that was answered by asking to sign in, and is not there, was not made."""
        if not (self.journal and earlier.commits and earlier.commits[-1].reply == "turned away"):
            return earlier
        writes = dict(earlier.writes)
        for entry in list(writes)[-earlier.commits[-1].count :]:
            self.journal.settle(entry, writes.pop(entry).but(state="rejected"))
        left = earlier.but(writes=writes, commits=earlier.commits[:-1]) if writes else None
        self.journal.note_unsettled(key, left)
        return left

    def forget(self, key: str) -> None:
        if self.journal:
            self.journal.note_unsettled(key, None)

    def expect(self, key: str, before: str) -> None:
        """Says how a later run can settle the writes that follow."""
        self._key, self.before = key, self.secrets.mask(before)

    def note_flaw(self, flaw: str) -> None:
        """A later run must not take the check's word for this write."""
        self._flaw = self.secrets.mask(flaw)
        with suppress(InputError):  # a full disk must not hide what became of it
            self._note_unsettled()

    def note_commit(self, place: int, commit: SentCommit) -> None:
        """It is stored with the write that follows."""
        self.commits[place : place + 1] = [self.secrets.mask_all(commit)]

    def note_reply(self, reply: Literal["accepted", "turned away"]) -> None:
        self.commits[-1] = self.commits[-1].but(reply=reply)
        with suppress(InputError):  # a later run then asks
            self._note_unsettled()

    def adopt(self, key: str, earlier: Unsettled) -> None:
        """Takes an earlier run's writes as this one's."""
        self.expect(key, earlier.before)
        self._entries += earlier.writes.keys()
        self.writes += earlier.writes.values()
        self.commits += earlier.commits

    def begin(self, write: Write) -> int:
        """Returns its place in `writes`."""
        sent = self.secrets.mask_all(write.but(state="sent"))
        task = self.secrets.mask(self.task)
        entry = self.journal.begin(task, sent, self.source) if self.journal else 0
        self._entries.append(entry)
        self.writes.append(sent)
        try:
            self._note_unsettled()
        except InputError:  # it stays held
            del self._entries[-1], self.writes[-1]
            raise
        return len(self.writes) - 1

    def replace(self, place: int, write: Write) -> None:
        sent = self.secrets.mask_all(write.but(state="sent"))
        if self.journal:
            self.journal.settle(self._entries[place], sent)
        self.writes[place] = sent
        self._note_unsettled()

    def settle(self, state: Literal["confirmed", "rejected"], first: int = 0) -> None:
        """Of the writes from `first` on whose fate was unknown: all, or the last commit's."""
        for place, write in list(enumerate(self.writes))[first:]:
            if write.state == "sent":
                self.writes[place] = write.but(state=state)
                if self.journal:
                    with suppress(InputError):  # a full disk must not hide what became of it
                        self.journal.settle(self._entries[place], self.writes[place])
        del self.commits[-1 if first else 0 :]
        with suppress(InputError):
            self._note_unsettled()

    def start_over(self) -> None:
        """A sandbox has been restored, so none of the writes holds."""
        self.settle("rejected")
        self.writes, self._entries, self._flaw = [], [], ""

    def _note_unsettled(self) -> None:
        pairs = zip(self._entries, self.writes, strict=True)
        writes = {entry: write for entry, write in pairs if write.state == "sent"}
        if self.journal and self._key:
            run = Unsettled(
                before=self.before,
                writes=writes,
                flaw=self._flaw,
                commits=tuple(self.commits),
                plan=self.plan if self.plan and self.plan.is_a_list else None,
            )
            self.journal.note_unsettled(self._key, run if writes else None)
