"""What a tasklet has done with no scripts, in runs where the browser has done the same.

A replay may do nothing else, as only those runs show that no script has a say in it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from trodden.core.frozen import Frozen
from trodden.direct.documents import digest
from trodden.direct.envelopes import Envelope
from trodden.direct.errors import SurpriseError
from trodden.direct.forms import Pairs

# Each selector of a rule that hides, with the kinds of element that another rule shows again.
Hiding = Mapping[str, frozenset[str]]
_SWITCH = re.compile("[01]|true|false|on|off|yes|no", re.IGNORECASE)
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\]]*\]")
_NEEDED = re.compile(r"[.#]([\w-]+)")


class Familiar(Frozen):
    pages: dict[str, Hiding] = {}  # noqa: RUF012 - by kind; pydantic copies a default
    steps: frozenset[str] = frozenset()  # digests
    entered: dict[str, Envelope] = {}  # noqa: RUF012 - by field
    # What a script sends for each field of the write that it sets, or leaves out.
    adjusted: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    longest_scrolled: int = 0  # the rows of a list to which scrolling has added none
    is_scripted: bool = False  # a script reads what is entered

    def merged(self, later: Familiar) -> Familiar:
        pages = {
            kind: merged_hiding(self.pages.get(kind, {}), hiding)
            for kind, hiding in later.pages.items()
        }
        entered = {
            name: self.entered[name].merged(envelope) if name in self.entered else envelope
            for name, envelope in later.entered.items()
        }
        return Familiar(
            pages=self.pages | pages,
            steps=self.steps | later.steps,
            entered=self.entered | entered,
            adjusted=self.adjusted | later.adjusted,
            longest_scrolled=max(self.longest_scrolled, later.longest_scrolled),
            is_scripted=self.is_scripted or later.is_scripted,
        )


def merged_hiding(first: Hiding, second: Hiding) -> Hiding:
    none = frozenset[str]()
    return {name: first.get(name, none) | second.get(name, none) for name in {*first, *second}}


@dataclass
class Observer:
    """Is told of all that a replay does, and is surprised by what is not familiar."""

    known: Familiar

    def hiding(self, kind: str, html: str) -> Iterator[str]:
        """The selectors that may hide an element of this page."""
        if kind not in self.known.pages:
            raise SurpriseError("a page has another status, or other scripts or styles")
        for selector, shown in self.known.pages[kind].items():
            if all(word in html for word in _needed_by(selector)):
                yield f":is({selector}):not({', '.join(shown)})" if shown else selector

    def step(self, words: str, *marks: object) -> None:
        if digest(marks) not in self.known.steps:
            raise SurpriseError(f"{words} is not as in any run in the browser")

    def enters(self, name: str, text: str, is_choice: bool) -> None:
        envelope = self.known.entered.get(name)
        is_like = envelope and (envelope.has_had(text) or (not is_choice and envelope.spans(text)))
        if self.known.is_scripted and not is_like:
            raise SurpriseError("a script reads a value that is unlike the earlier ones")

    def as_scripts_send(self, pairs: Pairs, entered: Collection[str]) -> Pairs:
        """The fields of the commit's form."""
        adjusted = self.known.adjusted
        if adjusted:
            served = [pair for pair in pairs if pair[0] in adjusted]
            self.step("a field that a script sets", served, sorted(adjusted.keys() & entered))
        kept = [pair for pair in pairs if pair[0] not in adjusted]
        return kept + [(name, value) for name, values in adjusted.items() for value in values]

    def scrolls_past(self, rows: int) -> None:
        if rows > self.known.longest_scrolled:
            raise SurpriseError("a list is longer than before, and scrolling might add to it")


@dataclass
class Recorder(Observer):
    """Takes all as familiar. It is kept only if the browser has come to the same result."""

    browsers_write: Sequence[tuple[str, str]] = ()  # its fields

    def as_scripts_send(self, pairs: Pairs, entered: Collection[str]) -> Pairs:
        """A script may leave a field out, or set a switch. What else it does is not copied."""
        adjusted = {}
        for name in {name for name, _ in (*pairs, *self.browsers_write)} - set(entered):
            own, theirs = (_values_in(fields, name) for fields in (pairs, self.browsers_write))
            if own != theirs and all(map(_SWITCH.fullmatch, theirs)):
                adjusted[name] = theirs
        is_scripted = self.known.is_scripted or bool(adjusted)
        self.known = self.known.but(adjusted=adjusted, is_scripted=is_scripted)
        return super().as_scripts_send(pairs, entered)

    def step(self, words: str, *marks: object) -> None:
        self.known = self.known.but(steps=self.known.steps | {digest(marks)})

    def enters(self, name: str, text: str, is_choice: bool) -> None:
        self.known = self.known.merged(Familiar(entered={name: Envelope.of(text)}))

    def scrolls_past(self, rows: int) -> None:
        self.known = self.known.merged(Familiar(longest_scrolled=rows))


def _values_in(fields: Sequence[tuple[str, str]], name: str) -> tuple[str, ...]:
    return tuple(value for other, value in fields if other == name)


def _needed_by(selector: str) -> list[str]:
    """The classes and ids without which it cannot match."""
    while (outer := _BRACKETED.sub("", selector)) != selector:
        selector = outer
    return _NEEDED.findall(selector)
