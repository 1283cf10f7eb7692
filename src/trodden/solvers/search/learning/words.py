"""Choices as the words that they show, and pairs of words, hashed into numbers from 0 to 1.

No rule has compared anything with the task, so a policy has to learn from one site which value goes
with which label.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2s

import numpy as np
from numpy.typing import NDArray

from trodden.core.page import TOGGLE_ROLES, Element, Snapshot
from trodden.core.trace import Trace
from trodden.core.urls import address
from trodden.solvers.search.language.parameters import Value
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.choices import KINDS, Choice
from trodden.text.tokens import tokenize

Row = NDArray[np.float32]
# Places for each bag of words. A trained network's file depends on them, and on the flags' order.
_CAPTION, _WITH_CUE, _WITH_TASK, _WITH_ENTRIES, _TITLE, _ENTRIES = 32, 64, 64, 32, 16, 32
_FLAGS = 1 + len(KINDS) + 5
WIDTH = _FLAGS + _CAPTION + _WITH_CUE + _WITH_TASK + _WITH_ENTRIES + _TITLE + _ENTRIES
_MOST_WORDS, _STRONG = 30, 3


class Words:
    def __init__(
        self, page: Snapshot, sentence: Sentence, values: Sequence[Value], trace: Trace
    ) -> None:
        self._page = page
        self._used = {
            step.action.target.path
            for step in trace
            if step.action.target and address(step.before.url) == address(page.url)
        }
        taken = frozenset().union(*(value.tokens for value in values if not value.guessed))
        self._task = tuple(
            token.stem for at, token in enumerate(sentence.tokens) if at not in taken
        )[:_MOST_WORDS]
        title = page.headings[0].text if page.headings else page.title
        self._entries = tuple(filter(None, (_entry(field, values) for field in page.elements)))
        self._shared = np.concatenate([_bag(_stems(title), _TITLE), _bag(self._entries, _ENTRIES)])

    def of_page(self) -> list[float]:
        return [*map(float, self._shared)]

    def of(self, choices: Sequence[Choice]) -> Row:
        """A row for each."""
        return np.array([self._row(choice) for choice in choices], dtype=np.float32)

    def _row(self, choice: Choice) -> Row:
        """A value is paired with the words beside it, and any other choice with the whole task."""
        element, source = choice.element, choice.source
        flags = [True, *(choice.kind == kind for kind in KINDS), *self._flags(element, choice)]
        caption = _stems(element.caption if element else choice.label)
        own = f"{choice.kind} {' '.join(caption)}"
        sends = choice.kind == "press" or (element is not None and element.submits)
        bags = [
            _bag(caption, _CAPTION),
            _bag(_stems(source.cue) if source else (), _WITH_CUE, own),
            _bag(() if source or sends else self._task, _WITH_TASK, own),
            _bag(self._entries if sends else (), _WITH_ENTRIES, "sends"),
        ]
        return np.concatenate([flags, *bags, self._shared])

    def _flags(self, element: Element | None, choice: Choice) -> Iterable[bool]:
        if element is None:
            return [False] * 5
        return (
            bool(self._page.destination(element)),
            element.submits,
            element.checked if element.role in TOGGLE_ROLES else bool(element.value),
            element.is_field and element.shown_value == choice.value,
            element.path in self._used,
        )


def _entry(field: Element, values: Sequence[Value]) -> str:
    """A field that is filled, with the words that stand beside its value in the task."""
    if field.role in TOGGLE_ROLES:
        return field.caption if field.checked else ""
    if not (field.is_field and field.value):
        return ""
    cues = [value.cue for value in values if value.text == field.value]
    return " ".join([field.caption, *cues[:1]])


@lru_cache(maxsize=10_000)
def _stems(text: str) -> tuple[str, ...]:
    return tuple(token.stem for token in tokenize(text)[:_MOST_WORDS])


@lru_cache(maxsize=10_000)
def _bag(words: tuple[str, ...], size: int, paired_with: str = "") -> Row:
    """Each word marks two places, so that two seldom look the same. Many words mark faintly."""
    bag = np.zeros(size, np.float32)
    for word in words:
        digest = blake2s(f"{paired_with} {word}".encode(errors="replace")).digest()
        bag[[digest[0] % size, digest[1] % size]] = min(_STRONG / len(words), 1) ** 0.5
    return bag
