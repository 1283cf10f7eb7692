"""What the runs in the browser have had for one argument.

A script may treat a value otherwise from some size on, or for some character. So where a script
reads what is entered, only a value like those that the browser has had is sent directly.
"""

from __future__ import annotations

import re
from decimal import Decimal

from trodden.core.frozen import Frozen
from trodden.direct.documents import digest

_MOST_VALUES = 50


class Envelope(Frozen):
    values: frozenset[str]  # digests, of the first few
    marks: frozenset[str]  # its kinds of character
    lengths: tuple[int, int]
    sizes: tuple[Decimal, Decimal] | None  # if all were numbers, or dates

    @classmethod
    def of(cls, text: str) -> Envelope:
        size = _size_of(text)
        return cls(
            values=frozenset([digest(text)]),
            marks=_marks_of(text),
            lengths=(len(text), len(text)),
            sizes=None if size is None else (size, size),
        )

    def merged(self, later: Envelope) -> Envelope:
        lengths = (*self.lengths, *later.lengths)
        sizes = (*self.sizes, *later.sizes) if self.sizes and later.sizes else ()
        return Envelope(
            values=self.values | later.values if len(self.values) < _MOST_VALUES else self.values,
            marks=self.marks | later.marks,
            lengths=(min(lengths), max(lengths)),
            sizes=(min(sizes), max(sizes)) if sizes else None,
        )

    @property
    def has_varied(self) -> bool:
        return len(self.values) > 1

    def has_had(self, text: str) -> bool:
        return digest(text) in self.values

    def spans(self, text: str) -> bool:
        if not _marks_of(text) <= self.marks:
            return False
        size = _size_of(text)
        if self.sizes and size is not None:
            return self.sizes[0] <= size <= self.sizes[1]
        return self.sizes is None and self.lengths[0] <= len(text) <= self.lengths[1]


def _size_of(text: str) -> Decimal | None:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return Decimal(text.replace("-", ""))
    return Decimal(text) if re.fullmatch(r"-?\d{1,20}(\.\d{1,20})?", text) else None


def _marks_of(text: str) -> frozenset[str]:
    marks = set(re.sub(r"[^\x00-\x7f]", "é", re.sub("[0-9]", "0", re.sub("[A-Za-z]", "a", text))))
    if text != " ".join(text.split()):
        marks.add("loose spaces")
    if fraction := re.fullmatch(r"-?\d+\.(\d+)", text):
        marks.add(f"{max(len(fraction[1]), 2)} decimals")
    return frozenset(marks)
