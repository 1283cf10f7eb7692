"""The values that a sentence marks off by their form alone: quotes, dates, amounts, addresses and
names.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal as OneOf
from typing import NamedTuple

from trodden.solvers.search.language.dates import find_dates
from trodden.solvers.search.language.numbers import find_numbers
from trodden.solvers.search.language.vocabulary import (
    begins,
    has,
    is_just,
    languages,
    senses,
    spoken_in,
)
from trodden.text.tokens import HAN, tokenize

Kind = OneOf[
    "quote",
    "email",
    "url",
    "file",
    "phone",
    "date",
    "period",
    "time",
    "number",
    "money",
    "street",
    "postcode",
    "name",
    "words",
]

EMAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", re.ASCII)
_QUOTE = re.compile(
    r'"([^"]+)"|“([^”]+)”|「([^」]+)」|«\s*([^»]+?)\s*»|„([^“”]+)[“”]|`([^`]+)`'
    r"|(?<!\w)[\'‘](\S.*?)[\'’](?!\w)"
)
_FORMS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("url", re.compile(r"https?://[!-~]*[\w/]", re.ASCII)),
    ("email", EMAIL),
    ("file", re.compile(r"(?<!\S)(?:[~.]*/|[A-Z]:\\)[\w./\\-]+\.[A-Za-z]\w{1,4}\b")),
    (
        "file",
        re.compile(
            r"(?<!\S)[\w~./\\:-]+\.(?:pdf|png|jpe?g|gif|csv|txt|docx?|xlsx?|zip|json|md|log)\b",
            re.ASCII,
        ),
    ),
    ("url", re.compile(r"(?<!\S)/[\w-]+(?:/[\w-]+)*/?", re.ASCII)),
    (
        "phone",
        re.compile(
            r"(?<![\w-])(?!\d{4}-\d\d-\d\d)(?:\+\d[\d ()-]{6,}\d|\(?\d{3,5}\)?[ -]\d{3,4}[ -]\d{4}"
            r"|\d{3}-\d{4}"
            r"|0\d{2,4} \d{5,8}|0\d(?:[ .]\d\d){4})(?![\w-])",
            re.ASCII,
        ),
    ),
    ("time", re.compile(r"\b\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)\b", re.IGNORECASE | re.ASCII)),
    (
        "postcode",
        re.compile(
            r"\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{5}-\d{4})\b", re.ASCII
        ),
    ),
)
# a text with no marks runs to the end
_SAYING = re.compile(r"(?: saying| that says| which says)(?: that)?[:,]? (\S.*?)\.?$")
_AFTER_COLON = re.compile(r": (\S+(?: \S+){2,}?)\.?$")  # so does a note, of three words or more
_STREET = re.compile(r"\b\d+[A-Za-z]? (?:[A-Z][\w']* ){1,3}([A-Z]\w*)\b")
_LETTER = rf"[^\W_{HAN}]"
_WORD = re.compile(rf"(?![ldLD]['’]\w){_LETTER}+(?:(?:[-_./:@]|['’](?!s\b)){_LETTER}+)*")


class Literal(NamedTuple):
    kind: Kind
    start: int  # characters; a quote's marks lie outside
    end: int
    value: str  # a date, period or number in its plain spelling; anything else as written
    other: str = ""  # the second way to read an ambiguous date


def find_literals(text: str, today: date) -> list[Literal]:
    found: list[Literal] = []
    for literal in _by_form(text, today):
        if all(literal.end <= old.start or old.end <= literal.start for old in found):
            found.append(literal)
    return sorted([*found, *_names(text, found)], key=lambda literal: literal.start)


def _by_form(text: str, today: date) -> Iterator[Literal]:
    """In order of precedence."""
    for quote in _QUOTE.finditer(text):
        group = quote.lastindex or 0
        yield Literal("quote", *quote.span(group), quote[group])
    if (
        not _QUOTE.search(text)
        and (said := _SAYING.search(text))
        and has(text[: said.start()], "intents.create")
    ):
        yield Literal("quote", *said.span(1), said[1])
    bare = _QUOTE.sub(lambda quote: "_" * len(quote[0]), text)
    if (
        (said := _AFTER_COLON.search(bare))
        and has(bare[: said.start()], "grammar.remark")
        and "_" not in said[1]
    ):
        yield Literal("quote", *said.span(1), said[1])
    for kind, pattern in _FORMS:
        yield from (Literal(kind, *found.span(), found[0]) for found in pattern.finditer(text))
    for when in find_dates(text, today):
        yield Literal("date" if when.is_day else "period", *when)
    yield from (
        Literal("street", *found.span(), found[0])
        for found in _STREET.finditer(text)
        if has(found[1], "address.streets")
    )
    for number in find_numbers(text):
        yield Literal("money" if number.money else "number", number.start, number.end, number.value)


def _names(text: str, taken: list[Literal]) -> Iterator[Literal]:
    """Runs of capitalised words and codes."""
    free = [
        word
        for word in _WORD.finditer(text)
        if all(word.end() <= old.start or old.end <= word.start() for old in taken)
    ]
    runs: list[list[re.Match[str]]] = []
    nouns = any(
        each.get("capital_nouns") and each["code"] in spoken_in(text) for each in languages()
    )
    for word in free:
        goes_on = (
            bool(runs)
            and runs[-1][0][0].islower()
            and text[runs[-1][-1].end() : word.start()] == " "
        )
        if (
            word[0].islower()
            and not _is_code(word[0])
            and not _is_called(text, runs[-1][0] if goes_on else word, word)
        ) or (nouns and _is_noun(text, word)):
            continue
        if _opens_sentence(text, word.start()) and word[0][1:].islower() and word[0].isalpha():
            here = (
                sense for sense in senses(text) if tokenize(text)[sense.start].start == word.start()
            )
            known_verb = any(
                sense.name.startswith(("intents", "effects", "grammar.stop", "grammar.guard"))
                for sense in here
            )
            if known_verb:
                continue
        if re.fullmatch(r"I(['’]\w+)?", word[0]) or (
            _opens_sentence(text, word.start()) and re.search("['’]", word[0])
        ):
            continue
        if runs and text[runs[-1][-1].end() : word.start()] in (" ", " & "):
            runs[-1].append(word)
        else:
            runs.append([word])
    for run in runs:
        if len(run) > 1 and _is_command(text, run):
            del run[0]
        start, end = run[0].start(), run[-1].end()
        plain_opening = (
            len(run) == 1
            and _opens_sentence(text, start)
            and run[0][0][1:].islower()
            and run[0][0].isalpha()
        )
        if not plain_opening:
            yield Literal("name", start, end, text[start:end])


def _is_called(text: str, first: re.Match[str], word: re.Match[str]) -> bool:
    """What follows "called" is a name in any letter case, up to the next small word."""
    before = text[: first.start()].split()[-1:]
    return any(is_just(each, "grammar.calling") for each in before) and not has(
        word[0], "grammar.stop", "grammar.guard"
    )


def _is_code(word: str) -> bool:
    """A name in lower case, such as `build-tools` or `j.doe`, and not a compound such as
    "follow-up".
    """
    parts = re.split(r"[-./]", word)
    compound = any(is_just(part, "grammar.affix") for part in (parts[0], parts[-1])) or any(
        each.end - each.start == len(tokenize(word)) for each in senses(word)
    )
    return bool(re.search(r"[\d_@]", word)) or (
        len(parts) > 1 and max(map(len, parts)) > 2 and not compound and word != "and/or"
    )


def _is_noun(text: str, word: re.Match[str]) -> bool:
    """In a language whose nouns all have capitals: a word of the vocabulary, or one that follows an
    article.
    """
    before = text[: word.start()].split()[-1:]
    return word[0].isalpha() and (
        bool(senses(word[0])) or any(is_just(each, "grammar.article") for each in before)
    )


def _is_command(text: str, run: list[re.Match[str]]) -> bool:
    """Whether capitalised words begin with an unknown verb: "Ask Acme for ...", and not "Acme Ltd
    in Leeds is ...".
    """
    first, rest = run[0][0], re.split(r"[,;:.?!]", text[run[-1].end() :])[0]
    opens = _opens_sentence(text, run[0].start()) and first.isalpha() and first[1:].islower()
    return (
        opens
        and begins(rest, "grammar.towards", "grammar.about")
        and not has(rest, "grammar.subject")
    )


def _opens_sentence(text: str, at: int) -> bool:
    return not text[:at].strip() or bool(re.search(r"[.?!]\s+$", text[:at]))
