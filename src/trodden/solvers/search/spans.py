"""Slots that point into the sentence.

Steps are written with them from the start, so a tasklet's parameters need no guessing.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from trodden.core.actions import Action
from trodden.core.template import slot
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.values import render
from trodden.text.tokens import words


class Span(NamedTuple):
    start: int
    end: int
    hint: str  # what to call the parameter

    @classmethod
    def parse(cls, name: str) -> Span:
        start, end, hint = name.split("-", 2)
        return cls(int(start), int(end), hint)

    @property
    def name(self) -> str:
        return f"{self.start}-{self.end}-{self.hint}"


def span_slot(sentence: Sentence, tokens: Tokens, hint: str, style: str = "") -> str:
    """The slot for these tokens, or for the whole of the quote or date that they lie in."""
    return slot(
        Span(
            *sentence.span(tokens),
            re.sub(r"\W", "", "_".join(words(hint)[:4]) if hint.isascii() else hint[:8]),
        ).name,
        style,
    )


class SpanValues(dict[str, str]):
    """The value of any slot, read from the sentence when it is first asked for."""

    def __init__(self, sentence: Sentence) -> None:
        super().__init__()
        self._sentence = sentence

    def __missing__(self, name: str) -> str:
        span = Span.parse(name)
        self[name] = self._sentence.value(span.start, span.end)
        return self[name]

    def fill(self, action: Action) -> Action:
        return action.with_texts(lambda template: render(template, self))
