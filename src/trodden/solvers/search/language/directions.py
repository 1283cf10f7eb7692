"""A sentence as step-by-step directions: "click Customers, type 7500 in Credit limit, then press
Save".
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.vocabulary import effects, entries

_LONGEST = 4  # words of an entry
_WORD = re.compile(r"[,;>]|[^\s,;>]*[^\s,;>.!?:]|[.!?]")
_BREAKS = (",", ";", ".", "!", "?")


class Word(NamedTuple):
    text: str
    start: int
    end: int
    quoted: bool = False


Words = tuple[Word, ...]


class Direction(NamedTuple):
    gesture: str  # a key of `gestures`; or `operate`, for a verb that is done to a record
    verb: str
    words: Words  # those after the verb
    start: int  # in the sentence


@cache
def table(name: str) -> dict[str, list[str]]:
    tables = tomllib.loads(files(__package__).joinpath("directions.toml").read_text("utf-8"))
    return {key: entries(listed) for key, listed in tables[name].items()}


def entry_at(words: Sequence[Word], at: int, name: str, key: str = "") -> tuple[str, int]:
    """The key of the table's longest entry that begins here, and its length; only this key's, if
    one is given.
    """
    for size in range(min(_LONGEST, len(words) - at), 0, -1):
        if not any(word.quoted for word in words[at : at + size]):
            spelling = said(words[at : at + size]).lower()
            if found := next(
                (
                    each
                    for each, listed in table(name).items()
                    if spelling in listed and key in ("", each)
                ),
                "",
            ):
                return found, size
    return "", 0


def find(words: Sequence[Word], key: str) -> range | None:
    """The first entry of this kind among the words."""
    found = (
        range(at, at + size)
        for at in range(len(words))
        if (size := entry_at(words, at, "words", key)[1])
    )
    return next(found, None)


def said(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _words(sentence: Sentence) -> Iterator[Word]:
    """A quote, a date and an amount are each one."""
    done = 0
    for each in (each for each in sentence.literals if each.kind not in ("name", "number")):
        mark = each.kind == "quote"
        yield from (
            Word(found[0], *found.span())
            for found in _WORD.finditer(sentence.text, done, each.start - mark)
        )
        yield Word(sentence.text[each.start : each.end], each.start, each.end, mark)
        done = each.end + mark
    yield from (Word(found[0], *found.span()) for found in _WORD.finditer(sentence.text, done))


def _verb_at(words: Words, at: int) -> tuple[str, int]:
    """In the middle of a sentence, a word with a capital is a label: "click Save and Close"."""
    word, before = words[at], words[at - 1] if at else None
    opens = (
        before is None
        or before.text in _BREAKS[2:]
        or (before.quoted and before.text.endswith("."))
    )
    if word.quoted or (not opens and word.text[0].isupper()):
        return "", 0
    joined = (
        opens
        or (before is not None and before.text in _BREAKS)
        or entry_at(words, at - 1, "words", "joiner")[1]
    )
    gesture, size = entry_at(words, at, "gestures")
    if not joined:
        presses = (
            gesture == "click"
            and word.text in table("words")["explicit"]
            and not entry_at(words, at - 1, "words", "filler")[1]
        )
        return (gesture, size) if presses else ("", 0)
    if (operation := entry_at(words, at, "operations")[1]) > size:
        return "operate", operation
    return (gesture, size) if gesture else ("operate", 1) if effects(word.text) else ("", 0)


def directions_of(sentence: Sentence) -> list[Direction]:
    """What comes before the first verb says which record is meant.

    A part that only gives the purpose is left out.

    Empty for a sentence that begins with any other order.
    """
    words, verbs, at = tuple(_words(sentence)), list[tuple[int, str, int]](), 0
    while at < len(words):
        gesture, size = _verb_at(words, at)
        verbs += [(at, gesture, size)] * bool(gesture)
        at += size or 1
    lead = _trimmed(words[: verbs[0][0]]) if verbs else ()
    if lead and not entry_at(lead, 0, "words", "place")[1]:
        return []
    directions = [Direction("find", "", lead, 0)] * bool(lead)
    for (at, gesture, size), end in zip(
        verbs, [*(each[0] for each in verbs[1:]), len(words)], strict=False
    ):
        link = words[at - 1].text.lower() if at else ""
        if link == "by" and directions:  # "close it by clicking X"
            directions.pop()
        if not (
            link == "to"
            and gesture == "operate"
            and directions
            and directions[-1].gesture == "click"
        ):
            directions.append(
                Direction(
                    gesture,
                    said(words[at : at + size]).lower(),
                    _trimmed(words[at + size : end]),
                    words[at].start,
                )
            )
    return directions


def _trimmed(words: Words) -> Words:
    while (
        words
        and not words[-1].quoted
        and (
            words[-1].text in _BREAKS
            or words[-1].text in table("words")["joiner"]
            or words[-1].text in ("Then", "Please")
        )
    ):
        words = words[:-1]
    return words


def is_step_by_step(directions: Sequence[Direction]) -> bool:
    return any(
        each.verb.split()[0] in table("words")["explicit"] for each in directions if each.verb
    )


class Description(NamedTuple):
    """Of a control."""

    quoted: tuple[str, ...]
    plain: Words  # what is left of it, which may be its name
    kind: str = ""  # a key of `kinds`
    ordinal: int = 0  # from 1; -1 for the last
    every: bool = False


def described(words: Words) -> Description:
    plain, kind, ordinal, every, at = list[Word](), "", 0, False, 0
    while at < len(words):
        word, (named, size) = words[at], entry_at(words, at, "kinds")
        filler = entry_at(words, at, "words", "filler")[1]
        if size > filler:
            kind = named if kind in ("", "any") else kind
        elif not word.quoted and (number := _ordinal(word.text)):
            ordinal = number
        elif entry_at(words, at, "words", "every")[1]:
            every = True
        elif not (filler or word.quoted or word.text in _BREAKS or word.text == "or"):
            plain.append(word)
        at += max(size, filler, 1)
    return Description(
        tuple(word.text for word in words if word.quoted), tuple(plain), kind, ordinal, every
    )


def _ordinal(text: str) -> int:
    if found := re.fullmatch(r"([1-9]\d{0,3})(st|nd|rd|th)", text):
        return int(found[1])
    listed = table("words")
    return (
        listed["ordinals"].index(text) + 1
        if text in listed["ordinals"]
        else -(text in listed["last"])
    )


def split(words: Words, key: str) -> tuple[Words, Words]:
    """Before the first entry of this kind, and after it."""
    found = find(words, key)
    return (words[: found.start], words[found.stop :]) if found else (words, ())


def listed_items(words: Words, *marks: str) -> list[Words]:
    """The parts between these marks."""
    parts: list[list[Word]] = [[]]
    for word in words:
        if word.text in marks and not word.quoted:
            parts.append([])
        else:
            parts[-1].append(word)
    return [tuple(part) for part in parts if part]
