"""The general words of every language, read from the files in `vocabularies/`.

A *sense* is a table and a key, such as `effects.delete`. All languages apply at once, so an English
sentence can meet a Chinese interface.
"""

from __future__ import annotations

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from trodden.text.tokens import squash, tokenize

_SENSE_TABLES = (
    "grammar", "intents", "effects", "extremes", "measures", "bounds", "order", "interface",
    "synonyms", "address", "people",
)  # fmt: skip
# all else is matched as written: "deleted" is no command
_BY_STEM = ("synonyms", "grammar.generic")
_LONGEST = 5
_OPPOSITES = (
    ("close", "reopen"), ("complete", "reopen"), ("archive", "restore"), ("activate", "deactivate"),
    *((verb, f"un{verb}") for verb in ("subscribe", "lock", "block", "star", "pin", "install")),
)  # fmt: skip


class Sense(NamedTuple):
    name: str
    start: int  # token positions
    end: int


@cache
def languages() -> tuple[dict[str, Any], ...]:
    found = sorted(
        files(__package__).joinpath("vocabularies").iterdir(), key=lambda file: file.name
    )
    return tuple(tomllib.loads(file.read_text("utf-8")) for file in found)


def entries(listed: str) -> list[str]:
    return [entry.strip() for entry in listed.split(",") if entry.strip()]


def _entries_of(language: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for table in _SENSE_TABLES:
        yield from (
            (f"{table}.{key}", entry)
            for key, listed in language.get(table, {}).items()
            for entry in entries(listed)
        )


@cache
def _index(spoken: frozenset[str]) -> dict[tuple[bool, tuple[str, ...]], set[str]]:
    """A word that a language shares with English has its sense only in a text of that language."""
    index: dict[tuple[bool, tuple[str, ...]], set[str]] = defaultdict(set)
    for language in languages():
        shared = (
            set[str]() if language["code"] in spoken else {*entries(language.get("shared", ""))}
        )
        for name, entry in _entries_of(language):
            if entry not in shared:
                # an "issue" or a "post" is no date
                by_stem = name.startswith(_BY_STEM) and name != "synonyms.issued"
                spelling = tuple(token.stem if by_stem else token.word for token in tokenize(entry))
                index[by_stem, spelling or (entry,)].add(name)
    return dict(index)


@cache
def _marks() -> dict[str, frozenset[str]]:
    """For each language that shares words with English, the small words and verbs that it alone
    has.
    """

    def telling(language: dict[str, Any]) -> set[str]:
        return {
            squash(entry)
            for name, entry in _entries_of(language)
            if name.startswith(("grammar.stop", "intents", "effects"))
        }

    english = telling(next(each for each in languages() if each["code"] == "en"))
    others = (each for each in languages() if "shared" in each)
    return {
        each["code"]: frozenset(telling(each) - english - {*map(squash, entries(each["shared"]))})
        for each in others
    }


def spoken_in(text: str) -> frozenset[str]:
    """The languages of which the text has such a word.

    One with a capital may be part of a name, unless it comes first.
    """
    plain = {
        token.word
        for at, token in enumerate(tokenize(text))
        if not at or text[token.start].islower()
    }
    return frozenset(code for code, marks in _marks().items() if plain & marks)


@lru_cache(maxsize=50_000)
def senses(text: str) -> tuple[Sense, ...]:
    """Every vocabulary entry in the text, but for those inside a longer entry of the same table."""
    tokens, index = tokenize(text), _index(spoken_in(text))
    if not tokens:
        return tuple(Sense(name, 0, 0) for name in index.get((False, (text.strip(),)), ()))
    found = []
    for by_stem in (False, True):
        spelling = tuple(token.stem if by_stem else token.word for token in tokens)
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST, len(tokens)) + 1):
                found += [
                    Sense(name, start, end)
                    for name in sorted(index.get((by_stem, spelling[start:end]), ()))
                ]
    long = [sense for sense in found if sense.end - sense.start > 1]
    return tuple(sense for sense in found if not any(_swallows(other, sense) for other in long))


def _swallows(outer: Sense, inner: Sense) -> bool:
    inside = (
        outer.start <= inner.start
        and inner.end <= outer.end
        and outer.end - outer.start > inner.end - inner.start
    )
    table = inner.name.partition(".")[0]
    return inside and (
        outer.name == inner.name
        or (table in ("effects", "intents", "extremes", "bounds") and outer.name.startswith(table))
    )


def has(text: str, *names: str) -> bool:
    """Whether the text has a word with one of these senses."""
    return any(sense.name in names for sense in senses(text))


def begins(text: str, *names: str) -> bool:
    return any(sense.name in names and sense.start == 0 for sense in senses(text))


def is_just(text: str, *names: str) -> bool:
    """Whether the whole text is one entry with one of these senses."""
    return any(
        sense.name in names and sense.end - sense.start == len(tokenize(text))
        for sense in senses(text)
    )


def effects(text: str) -> set[str]:
    """The verbs in the text that have a meaning of their own, such as `effects.delete`."""
    return {sense.name for sense in senses(text) if sense.name.startswith("effects.")}


def opposites(names: set[str]) -> set[str]:
    """The effects that undo these."""
    pairs = (pair for each in _OPPOSITES for pair in (each, each[::-1]))
    return {f"effects.{other}" for one, other in pairs if f"effects.{one}" in names}


def positions(text: str, *names: str) -> frozenset[int]:
    return frozenset(
        at for sense in senses(text) if sense.name in names for at in range(sense.start, sense.end)
    )


def synonyms_of(text: str) -> list[str]:
    """The other words for its nouns and verbs, so that "client" can find "customer"."""
    meant = {
        sense.name for sense in senses(text) if sense.name.startswith(("synonyms.", "effects."))
    }
    english = next(language for language in languages() if language["code"] == "en")
    return [entry for name, entry in _entries_of(english) if name in meant]
