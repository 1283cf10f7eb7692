"""Fits a sentence to a template word for word, and names a tasklet after its template."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from trodden.core.template import expand
from trodden.core.urls import address
from trodden.text.tokens import words

_QUOTES = '"“”'
_QUOTED = re.compile(r'"([^"]*)"|“([^”]*)”')
_ENDINGS = " .?!。？"


def fillings(template: str, sentence: str) -> list[dict[str, str]]:
    """The ways in which the sentence is the template with values, the shortest values first.

    Letter case, spacing, the kind of quotes, "a" or "an" and the last full stop may differ. A value
    keeps any quotes that the template does not have.
    """
    parts = expand(template.replace("\0", ""), lambda name, _: f"\0{name}\0").split("\0")
    parts[0] = parts[0].lstrip()
    parts[-1] = parts[-1].rstrip(_ENDINGS)
    sentence = sentence.strip()
    keeps_ending = len(parts) > 1 and not parts[-1] and template.rstrip().endswith("}")
    if not keeps_ending or re.search(r"[^\W\d]{4}[.?]$|[\d\"”][.?]$|[。？]$", sentence):
        sentence = sentence.rstrip(_ENDINGS)
    return list(islice(_fillings(parts, sentence, 0, {}), 20))


def _fillings(
    parts: Sequence[str], sentence: str, start: int, values: dict[str, str]
) -> Iterator[dict[str, str]]:
    literal = _pattern(parts[0], counts=sentence[:start][-1:].isdecimal()).match(sentence, start)
    if literal is None:
        return
    if len(parts) == 1:
        if literal.end() == len(sentence):
            yield values
        return
    name, start = parts[1], literal.end()
    is_quoted = parts[0].endswith(tuple(_QUOTES))
    for end in range(start + 1, len(sentence) + 1):
        value = sentence[start:end]
        if value != value.strip() or values.get(name, value) != value:
            continue
        if sum(map(value.count, _QUOTES)) % 2 == 0 and not (is_quoted and _closes_first(value)):
            yield from _fillings(parts[2:], sentence, end, values | {name: value})


def _closes_first(value: str) -> bool:
    """`A" and "B` is what lies between the outer quotes of two values."""
    return re.match(r'[^"“”]*[^\s"“”]["”]', value) is not None


def _pattern(literal: str, counts: bool) -> re.Pattern[str]:
    pieces = []
    for piece in re.findall(r"\s+|[A-Za-z]+|.", literal, re.DOTALL):
        if piece.isspace():
            pieces.append(r"\s+")
        elif piece in ('"', "“", "”"):
            pieces.append(f"[{_QUOTES}]")
        elif piece.lower() in ("a", "an"):
            pieces.append("an?")
        elif counts and len(pieces) == 1 and piece.isalpha():  # "1 tray" and "3 trays"
            pieces.append(re.escape(piece.removesuffix("s")) + "s?")
        else:
            pieces.append("['’]" if piece in "'’" else re.escape(piece))
    return re.compile("".join(pieces), re.IGNORECASE)


def unquoted(value: str) -> str:
    found = _QUOTED.fullmatch(value)
    return value if found is None else found[1] or found[2] or ""


def name_for(template: str) -> str:
    """An id for people: the template's first words."""
    return "-".join(_fixed_words(template)[:4] or ["task"])


def tasklet_id(template: str, url: str) -> str:
    """The same whenever this sentence is learned on this site."""
    digest = hashlib.sha256(f"{address(url)}\n{template}".encode()).hexdigest()[:6]
    return "-".join([*(_fixed_words(template)[:3] or ["task"]), digest])


def _fixed_words(template: str) -> list[str]:
    return [
        word[:15]
        for word in words(expand(template, lambda *_: " "))
        if word.isascii() and word.isalnum() and len(word) > 2 and word != "the"
    ]
