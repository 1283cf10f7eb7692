"""Where a value comes from: an argument of a call, a place in a response, or nowhere.

Each run leaves every source that would have given the value, and only those that all runs leave
are kept. A replay uses a value only if the sources that it asks agree.
"""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Literal
from urllib.parse import unquote, unquote_plus

from pydantic import JsonValue

from trodden.core.frozen import Frozen
from trodden.direct.documents import Document, general, gist
from trodden.direct.errors import SurpriseError
from trodden.tasklet.names import search_words

ARGUMENT, COOKIES, STORAGE = "argument", "cookies", "storage"
Cast = Literal["as is", "text", "number", "switch", "words", "longest word"]
# What a value is for: a part of a URL, of a body or a header, of the log, or what a call returns.
Role = Literal["url", "sent", "logged", "read"]
_IDENTIFIES = re.compile(r"(@href|@action|@url|id|pk|slug)$", re.IGNORECASE)


class Source(Frozen):
    origin: str  # `ARGUMENT`, `COOKIES`, `STORAGE`, or the name of a request
    path: str  # of the value; with a key, from the element that holds both
    key: str = ""  # the argument that names the row
    key_path: str = ""  # where that stands, in any row
    key_depth: int = 0  # the steps from the element that holds both down to it
    caption: str = ""  # a digest of the text before the value
    is_in_only_row: bool = False
    pattern: str = ""  # for a part of the value
    affixes: tuple[str, str] = ("", "")
    cast: Cast = "as is"
    is_entered: bool = False  # an argument that was put into a field that is saved
    is_named: bool = False  # it has the name of the field that it is for

    def place_in(self, document: Document, key: str) -> str:
        return _row_of(document, key, self) + self.path if self.key else self.path

    def value_in(self, document: Document, key: str) -> JsonValue:
        path = self.place_in(document, key)
        if path not in document.values:
            raise SurpriseError("a value is not where it was")
        if self.caption and document.caption_of(path) != self.caption:
            raise SurpriseError("a value has another label")
        if self.is_in_only_row and not is_in_only_row(document, path):
            raise SurpriseError("a list has more rows than it had")
        return self.shaped(document.values[path])

    def shaped(self, value: JsonValue) -> JsonValue:
        if self.pattern:
            value = _part_of(str(value), self.pattern)
        value = _as(self.cast, value)
        return f"{self.affixes[0]}{value}{self.affixes[1]}" if any(self.affixes) else value


def _row_of(document: Document, key: str, source: Source) -> str:
    paths = document.paths_by_gist.get(gist(key), ())
    found = [path for path in paths if general(path) == source.key_path]
    if len(found) != 1:
        raise SurpriseError(f"{len(found)} rows have the name, and one was expected")
    return above(found[0], source.key_depth)


def above(path: str, steps: int) -> str:
    element = path.partition("@")[0].removesuffix("+")
    return element.rsplit("/", steps)[0] if steps else element


def is_in_only_row(document: Document, path: str) -> bool:
    rows = [path[: found.start()] for found in re.finditer(r"\[\d+\]\*", path)]
    others = (f"{row}[1]*" for row in rows)
    is_first = all(path.startswith(f"{row}[0]*") for row in rows)
    return is_first and not any(key.startswith(row) for row in others for key in document.values)


def _part_of(text: str, pattern: str) -> str:
    """A group `query` or `path` is a part of a URL."""
    found = {match.group(1): match for match in re.finditer(pattern, text)}
    if len(found) != 1:
        raise SurpriseError("a text is not made as it was")
    part, match = found.popitem()
    decoders = {"query": unquote_plus, "path": unquote}
    return decoders[match.lastgroup](part) if match.lastgroup in decoders else part


def _as(cast: Cast, value: JsonValue) -> JsonValue:
    if cast == "as is":
        return value
    if cast in ("words", "longest word"):  # as `find` searches for a description
        words = search_words(str(value))
        return words if cast == "words" else max(words.split(), key=len, default="")
    if cast == "switch" and isinstance(value, bool):
        return "on" if value else "off"
    if cast == "text" and not isinstance(value, bool | list | dict):
        return "" if value is None else str(value)
    if cast == "number" and re.fullmatch(r"-?\d{1,15}(\.\d{1,9})?", str(value)):
        number = Decimal(str(value))
        return int(number) if number == int(number) else float(number)
    raise SurpriseError("a value is of another type")


class Slot(Frozen):
    """One value of a request, or of a call's result."""

    label: str  # for a message
    role: Role
    sources: tuple[Source, ...]  # the best first
    digest: str  # of the value, for as long as it has been the same in every run
    constant: tuple[JsonValue, ...] = ()  # that value, kept from the second run on
    may_be_constant: bool = True
    is_fixed_word: bool = False  # a part of a URL that is not likely to be a record's

    def merged(self, later: Slot) -> Slot:
        is_same = self.digest == later.digest
        may_be_constant = self.may_be_constant and later.may_be_constant
        is_settled = is_same and may_be_constant and self.is_fixed_word and later.is_fixed_word
        sources = [source for source in self.sources if source in later.sources]
        is_named = any(source.is_named for source in sources)
        may_be_constant &= not (self.role == "logged" and is_named)
        return self.but(
            sources=tuple(one for one in sources if one.origin == ARGUMENT or not is_settled),
            digest=self.digest if is_same else "",
            constant=later.constant if is_same and may_be_constant else (),
            may_be_constant=may_be_constant,
            is_fixed_word=self.is_fixed_word and later.is_fixed_word,
        )

    @property
    def asked(self) -> tuple[Source, ...]:
        """The sources that a replay asks: of those in responses, the latest response's alone."""
        arguments = tuple(source for source in self.sources if source.origin == ARGUMENT)
        if entered := tuple(source for source in arguments if source.is_entered):
            return entered
        whole = tuple(source for source in arguments if not any(source.affixes))
        if self.role == "url" and (whole or (self.constant and self.is_fixed_word)):
            return whole
        found = [source for source in self.sources if source.origin != ARGUMENT]
        if self.role == "url" and self.constant:
            found = [source for source in found if _IDENTIFIES.search(source.path)]
        if self.role == "read" and self.digest:  # it may be there by chance
            found = [source for source in found if source.is_named]
        found = [source for source in found if source.origin == found[0].origin]
        named = [source for source in found if source.is_named] or found
        return (*arguments, *([source for source in named if source.key] or named))

    @property
    def is_known(self) -> bool:
        return bool(self.asked or self.constant)
