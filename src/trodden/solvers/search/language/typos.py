"""Slips of the fingers that seldom make another word. A name or a quote is never corrected."""

from __future__ import annotations

import re
from functools import cache

from rapidfuzz.distance import OSA

from trodden.solvers.search.language.vocabulary import entries, languages, senses

_SHORTEST = 5


def undoubled(word: str) -> str:
    """What "shoping" and "shopping" share.

    Short words differ that way in earnest: "diner", "dinner".
    """
    return re.sub(r"([a-z])\1", r"\1", word) if len(word) > _SHORTEST + 1 else ""


@cache
def _verbs() -> frozenset[str]:
    tables = (
        language[table]
        for language in languages()
        for table in ("intents", "effects")
        if language["code"] == "en"
    )
    return frozenset(
        word
        for table in tables
        for listed in table.values()
        for word in entries(listed)
        if " " not in word
    )


def with_verb_mended(text: str) -> str:
    """The first word, where it is a verb with two letters swapped, or one inside it left out or
    doubled.
    """
    first = re.match(r"(?:[Pp]lease,? )?([A-Za-z]{4,})\b", text)
    if not first or senses(word := first[1].lower()):
        return text
    near = [
        verb
        for verb in _verbs()
        if len(verb) >= _SHORTEST and OSA.distance(word, verb) == 1 and _slipped(word, verb)
    ]
    return (
        text[: first.start(1)] + first[1][0] + near[0][1:] + text[first.end(1) :]
        if len(near) == 1
        else text
    )


def _slipped(word: str, verb: str) -> bool:
    dropped = len(word) < len(verb) and word[-1] == verb[-1] and len(word) >= _SHORTEST
    return word[0] == verb[0] and (
        sorted(word) == sorted(verb) or dropped or re.sub(r"(.)\1", r"\1", word) == verb
    )
