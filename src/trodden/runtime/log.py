"""A run's writes, each on disk before it leaves."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from trodden.core.errors import InputError
from trodden.core.secrets import Secrets
from trodden.core.writes import Write
from trodden.store.journal import Journal, Unsettled


@dataclass
class WriteLog:
    task: str
    secrets: Secrets
    journal: Journal | None  # None where a batch's owner keeps the log
    writes: list[Write] = field(default_factory=list)
    before: str = "None"  # what the tasklet's `before` returned, as a Python expression
    _entries: list[int] = field(default_factory=list)  # in the journal, one for each write
    _key: str = ""
    _flaw: str = ""

    def unsettled(self, key: str) -> Unsettled | None:
        """An earlier run with this key whose writes were not proved."""
        return self.journal.unsettled(key) if self.journal else None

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

    def adopt(self, writes: Mapping[int, Write]) -> None:
        """Takes an earlier run's writes as this one's."""
        self._entries += writes.keys()
        self.writes += writes.values()

    def begin(self, write: Write) -> int:
        """Returns its place in `writes`."""
        sent = self.secrets.mask_all(write.but(state="sent"))
        entry = self.journal.begin(self.secrets.mask(self.task), sent) if self.journal else 0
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
        """Of the writes from `first` on whose fate was unknown."""
        for place, write in list(enumerate(self.writes))[first:]:
            if write.state == "sent":
                self.writes[place] = write.but(state=state)
                if self.journal:
                    with suppress(InputError):  # a full disk must not hide what became of it
                        self.journal.settle(self._entries[place], self.writes[place])
        with suppress(InputError):
            self._note_unsettled()

    def _note_unsettled(self) -> None:
        pairs = zip(self._entries, self.writes, strict=True)
        writes = {entry: write for entry, write in pairs if write.state == "sent"}
        if self.journal and self._key:
            run = Unsettled(before=self.before, writes=writes, flaw=self._flaw) if writes else None
            self.journal.note_unsettled(self._key, run)
