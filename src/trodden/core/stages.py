"""A trace with its values taken out: what search and recording hand to the compiler.

A tasklet file of format 1 holds the same.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple, get_args

from pydantic import Field

from trodden.core.actions import Action
from trodden.core.frozen import Frozen
from trodden.core.template import slots

Test = Literal[
    "highest",
    "lowest",
    "next",
    "place",
    "above",
    "at least",
    "below",
    "at most",
    "not",
    "without",
    "with",
]
_MARK = "\u2063"  # invisible, so that a key reads well, and in no value that a person types
_KEY = re.compile(f"{_MARK}({'|'.join(get_args(Test))}) (.*){_MARK} ?(.*)", re.DOTALL)


class Criterion(NamedTuple):
    test: str
    column: str
    value: str = ""  # of one that ranks: the rank, where it is not the first

    @property
    def key(self) -> str:
        return f"{_MARK}{self.test} {self.column}{_MARK} {self.value}".rstrip(" ")

    @property
    def ranks(self) -> bool:
        return self.test in ("highest", "lowest", "next", "place")


def split_keys(keys: Iterable[str]) -> tuple[list[str], list[Criterion]]:
    """The keys that are names, and the others."""
    read = [(key, _KEY.fullmatch(key)) for key in keys]
    return [key for key, found in read if not found], [
        Criterion(*found.groups()) for _, found in read if found
    ]


class RequestPattern(Frozen):
    method: str
    path: str  # with `*` for a segment that differs between records or runs
    navigates: bool = False  # it loads a page, as a plain form does
    origin: str = ""  # where it is not the site's own
    fields: dict[str, str] = Field(default_factory=dict)  # those that say which operation it is


class Lookup(Frozen):
    """Where a question's answer stands on the last page."""

    kind: Literal[
        "value", "list", "count", "total", "sum", "average"
    ]  # a `total` is a count that the page states
    label: str = ""  # the fact, column or counted noun
    record: tuple[str, ...] = ()  # what the rows must be known by
    columns: tuple[str, ...] = ()  # the headers by which the list is told from others


class Check(Frozen):
    """What proves that a stage worked."""

    shows: tuple[str, ...] = ()  # what the last page, before any write, must be about
    request: RequestPattern | None = None
    result: Literal["adds", "edits", "removes", "advances", "asks"] = (
        "adds"  # `asks`: the request only opens a confirmation
    )
    answer: Lookup | None = None
    downloads: bool = False

    def __str__(self) -> str:
        parts = [f"the page is about {', '.join(self.shows)}"] if self.shows else []
        if self.request:
            parts.append(
                f"{self.request.method} {self.request.path} carries the values, is accepted,"
                " and the page agrees"
            )
        if self.answer:
            parts.append(
                f'the answer is the {self.answer.kind} "{self.answer.label}" of'
                f" {', '.join(self.answer.record) or 'the page'}"
            )
        return "; ".join([*parts, *["a file is saved"] * self.downloads]) or "the page loads"


class Stage(Frozen):
    """Steps that end in at most one write. A later stage begins where the one before ended."""

    steps: tuple[Action, ...]
    check: Check

    def with_texts(self, change: Callable[[str], str]) -> Stage:
        """A copy with each template passed through `change`."""
        answer = self.check.answer and self.check.answer.but(
            record=tuple(map(change, self.check.answer.record))
        )
        check = self.check.but(shows=tuple(map(change, self.check.shows)), answer=answer)
        return Stage(steps=tuple(step.with_texts(change) for step in self.steps), check=check)

    def slots(self) -> list[str]:
        texts: list[str] = []

        def note(text: str) -> str:
            texts.append(text)
            return text

        self.with_texts(note)
        return [name for text in texts for name in slots(text)]
