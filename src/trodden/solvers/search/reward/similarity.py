"""How alike two texts are, from 0 to 1."""

from __future__ import annotations

import math
from collections import Counter
from functools import lru_cache

from rapidfuzz.distance.Levenshtein import normalized_similarity

from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.numbers import same_number
from trodden.text.tokens import tokenize, words


@lru_cache(maxsize=100_000)
def sim(wanted: str, found: str) -> float:
    """The highest of four likenesses: as single words, as phrases, as dates and as numbers."""
    return max(
        as_words(wanted, found),
        as_phrases(wanted, found),
        as_dates(wanted, found),
        as_numbers(wanted, found),
    )


def as_words(wanted: str, found: str) -> float:
    """Each wanted word's best match. A number that is nearly right is wrong."""
    ours, theirs = words(wanted), words(found)
    best = [max((_word(one, other) for other in theirs), default=0.0) for one in ours]
    return sum(best) / len(best) if best else 0.0


def _word(one: str, other: str) -> float:
    return float(one == other) if one[0].isdigit() else normalized_similarity(one, other)


def as_phrases(wanted: str, found: str) -> float:
    one, other = " ".join(words(wanted)), " ".join(words(found))
    return _word(one, other) if one else 0.0


def as_dates(wanted: str, found: str) -> float:
    return float(any(len(day) == 10 for day in days_in(wanted) & days_in(found)))


def as_numbers(wanted: str, found: str) -> float:
    return float(same_number(wanted, found))


def cosine(one: str, other: str) -> float:
    """Of the texts' counts of stems."""
    ours, theirs = (Counter(token.stem for token in tokenize(text)) for text in (one, other))
    lengths = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    return (
        min(sum(count * theirs[stem] for stem, count in ours.items()) / lengths, 1.0)
        if lengths
        else 0.0
    )
