"""Cuts text into words, numbers and Chinese characters."""

from __future__ import annotations

import re
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import snowballstemmer

HAN = "\u3400-\u9fff"
_TOKEN = re.compile(
    rf"[{HAN}]|\d+(?:[.,]\d+)*|[A-Z]+(?=[A-Z][a-z]{{2}})|[^\W\d_{HAN}](?:[A-Z]+(?![a-z]{{2}})|[^\W\d_A-Z{HAN}])*"
)
_stemmer, _stemming = snowballstemmer.stemmer("english"), threading.Lock()


class Token(NamedTuple):
    word: str  # in lower case, without accents
    stem: str
    start: int
    end: int

    @property
    def is_han(self) -> bool:
        return "\u3400" <= self.word[0] <= "\u9fff"


@lru_cache(maxsize=50_000)
def tokenize(text: str) -> tuple[Token, ...]:
    """`ReleaseNotes`, `release_notes` and `release notes` give the same words."""
    return tuple(
        Token(*_forms(found[0]), found.start(), found.end()) for found in _TOKEN.finditer(text)
    )


@lru_cache(maxsize=50_000)
def _forms(written: str) -> tuple[str, str]:
    word = (
        "".join(
            char
            for char in unicodedata.normalize("NFKD", written.casefold())
            if not unicodedata.combining(char)
        )
        or written
    )
    with _stemming:
        return word, _stemmer.stemWord(word)


def words(text: str) -> tuple[str, ...]:
    return tuple(token.word for token in tokenize(text))


def squash(text: str) -> str:
    """Letters and digits alone, so that `won't fix` equals `wontfix`. Numbers stay apart."""
    return joined(words(text))


def joined(parts: tuple[str, ...] | list[str]) -> str:
    out = ""
    for part in parts:
        out += f" {part}" if out[-1:].isdigit() and part[0].isdigit() else part
    return out
