"""Finds the control or the record that some words of a direction mean, and notes what it had to
guess.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import NamedTuple

from trodden.core.errors import StepError
from trodden.core.page import Element, Record, Snapshot
from trodden.solvers.search.directed.grounding import Found, meant, openers, records_meant
from trodden.solvers.search.language.directions import (
    Words,
    described,
    entry_at,
    said,
)
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.reward.placing import is_typed_in
from trodden.text.tokens import words as spelling

MOST_LOOKS = 12  # tabs, sections or pages tried for one control


class Move(NamedTuple):
    choice: Choice
    directed: bool = True  # else it only looks for a control, and no write of its is the task's


Moves = Iterator[Move]


class Looker:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self.doubts: list[str] = []
        self._page = Snapshot(url="")
        self._record = self._clipboard = ""  # the record that "it" means, and what was copied
        self._field: Element | None = None  # the last one filled

    @property
    def _controls(self) -> list[Element]:
        """A hidden one counts where hovering shows it."""
        return [
            each
            for each in self._page.elements
            if not each.hidden or (each.role == "menuitem" or each.href.startswith("http"))
        ]

    @property
    def _fields(self) -> list[Element]:
        return [each for each in self._page.elements if is_typed_in(each) and not each.hidden]

    def _one(self, found: Found, words: Words) -> Element:
        wanted, controls = described(words), found.controls
        if not controls or wanted.ordinal > len(controls):
            raise StepError(f'The page has no "{said(words)}".')
        self._note_left(found.left)
        if not wanted.ordinal and len({(each.href or each.ref) for each in controls}) > 1:
            self.doubts.append(f'several controls fit "{said(words)}"')
        return controls[wanted.ordinal - (wanted.ordinal > 0)]

    def _note_left(self, left: str) -> None:
        self.doubts += [f'nothing accounts for "{left}"'] * bool(left)

    def _note_values(self, words: Words, *used: str) -> None:
        """Doubts any other value among these words, and any word such as "not" or "last"."""
        marked = (
            self._sentence.tokens_in(words[0].start, words[-1].end) & self._sentence.hard
            if words
            else frozenset()
        )
        left = {
            at
            for at in marked
            if not any(self._sentence.tokens[at].word in spelling(text) for text in used)
        }
        self._note_left(self._sentence.said(left))

    def _reveal(self, words: Words, record: Record | None) -> Generator[Move, None, Found]:
        """Opens tabs, sections and menus in turn until the control shows.

        A quoted name is looked for by its very spelling.
        """
        tried, quoted = set[str](), described(words).quoted
        while True:
            pool = [
                each
                for each in self._controls
                if record is None or each in self._page.controls_of(record)
            ]
            found = meant(self._page, words, pool)
            exact = not quoted or any(
                quoted[0] in (each.name, each.label) or not each.name for each in found.controls
            )
            opener = next(
                (each for each in openers(self._page, pool) if each.path not in tried), None
            )
            if (found.controls and exact) or opener is None or len(tried) == MOST_LOOKS:
                return found
            tried.add(opener.path)
            yield Move(Choice("click", opener), directed=False)

    def _owner(self, words: Words) -> tuple[Words, list[Record], int]:
        """Splits off "for Acme" or "on all posts by Ada": the rest, those records, and how many of
        them (0 for all).
        """
        for at in range(1, len(words)):
            if size := entry_at(words, at, "words", "owner")[1]:
                rest = words[at + size :]
                key = self._key(rest)
                if (
                    key
                    and (records := records_meant(self._page, key))
                    and not self._is_a_name(words)
                ):
                    count = next(
                        (
                            int(word.text)
                            for word in rest[:1]
                            if word.text.isdecimal() and word.text != key
                        ),
                        1,
                    )
                    self._note_values(rest, key, str(count), "all every each")
                    return words[:at], records, 0 if described(rest).every else count
        return words, records_meant(self._page, self._record) if self._record else [], 1

    def _is_a_name(self, words: Words) -> bool:
        """Whether all of them are one control's, as in "Pay by Card"."""
        found = meant(self._page, words, self._controls)
        return bool(found.controls) and not found.left and len(described(words).quoted) < 2

    def _key(self, words: Words) -> str:
        """The name among these words: a quote, a handle, or else a value with capitals or
        digits.
        """
        marked = [word.text for word in words if word.quoted or word.text.startswith("@")]
        inside = [
            each
            for each in self._sentence.literals
            if words and words[0].start <= each.start < words[-1].end
        ]
        names = [
            self._sentence.text[each.start : each.end]
            for each in sorted(inside, key=lambda each: each.kind == "number")
        ]
        return next(iter([*marked, *names]), "")
