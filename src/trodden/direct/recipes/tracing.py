"""Finds every source that would have given a value in one run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from pydantic import JsonValue

from trodden.core.urls import is_token_name
from trodden.direct.documents import Document, digest, general, gist
from trodden.direct.errors import SurpriseError
from trodden.direct.recipes.sources import ARGUMENT, Cast, Role, Slot, Source, above, is_in_only_row
from trodden.runtime.kinds import ONE_OFF
from trodden.tasklet.values import dates_in

_PER_RESPONSE = 12  # sources that are kept
_MOST_PLACES = 200  # of one value in one response, that are looked at
_KEY_DEPTH = 5
_LONG = 8  # characters from which a text is looked for inside others
_WORD = re.compile(r"\D*|v\d|v?\d\.\d")  # or the version of an API
_IS_URL = ("@href", "@action", "@url")


class Argument(NamedTuple):
    reference: str
    text: str
    is_entered: bool
    is_value: bool  # it is one of the run's own values


@dataclass
class Scene:
    """All that a call or a request could have drawn on."""

    arguments: list[Argument] = field(default_factory=list)
    documents: dict[str, Document] = field(default_factory=dict)  # the latest last

    def slot(self, value: JsonValue, role: Role, label: str, is_chosen: bool = False) -> Slot:
        """A link that `is_chosen` by its place may lead elsewhere, however plain its words are."""
        text = value if isinstance(value, str) else ""
        is_word = role == "url" and not is_chosen and bool(_WORD.fullmatch(text))
        sources = [] if role == "read" else list(self._from_arguments(value))
        for origin, document in reversed(self.documents.items()):
            found = self._from_document(origin, document, value, role, label)
            found = (source for source in found if source.key or not is_word or source.is_named)
            sources += sorted(set(found), key=self._rank)[:_PER_RESPONSE]
        may_be_constant = role != "read" and not _is_passing(label, text)
        return Slot(
            label=label,
            role=role,
            sources=tuple(sources),
            digest=digest(value),
            constant=(value,) if may_be_constant else (),
            may_be_constant=may_be_constant,
            is_fixed_word=is_word,
        )

    def _rank(self, source: Source) -> tuple[object, ...]:
        is_by_value = any(one.reference == source.key and one.is_value for one in self.arguments)
        is_part = bool(source.pattern or any(source.affixes))
        size = source.key_depth, is_part, len(source.path), repr(source)
        return not source.is_named, not is_by_value, bool(source.key), *size

    def _from_arguments(self, value: JsonValue) -> Iterator[Source]:
        for reference, text, is_entered, _ in self.arguments:
            source = Source(origin=ARGUMENT, path=reference, is_entered=is_entered)
            yield from _casts(source, text, value, is_text=True)
            if isinstance(value, str) and len(text) > 2 and text != value and text in value:
                before, _, after = value.partition(text)
                yield source.but(affixes=(before, after), is_entered=False)

    def _from_document(
        self, origin: str, document: Document, value: JsonValue, role: Role, label: str
    ) -> Iterator[Source]:
        keys = self._keys_in(document)
        is_common = gist(value) in ("", "on", "off", "[]", "0", "1")
        for path, shape in islice(_places_of(document, value, role), _MOST_PLACES):
            is_named = _word(path.rpartition("/")[2]) == _word(label) != ""
            is_named |= role == "url" and path.endswith("@url")
            is_named |= role in ("read", "logged") and general(path) in document.optional
            source = shape.but(origin=origin, path=path, is_named=is_named)
            if is_common and not is_named and not (role == "url" or keys):
                continue
            for placed in _placings(source, document, keys, is_common and not is_named, role):
                yield from _casts(placed, document.values[path], value, bool(document.tree))

    def _keys_in(self, document: Document) -> list[tuple[str, str]]:
        """Each argument that names one row of a list, with where it stands."""
        latest = {gist(argument.text): argument.reference for argument in self.arguments}
        keys = []
        for text, reference in latest.items():
            paths = document.paths_by_gist.get(text, []) if text else []
            shapes = [general(path) for path in paths]
            keys += [(reference, path) for path in paths if shapes.count(general(path)) == 1]
        return keys


def _places_of(document: Document, value: JsonValue, role: Role) -> Iterator[tuple[str, Source]]:
    """Each with how the value is got from what stands there."""
    plain = Source(origin="", path="")
    for path in document.paths_by_gist.get(gist(value), ()):
        yield path, plain
    text = str(value)
    if not isinstance(value, str | int) or isinstance(value, bool) or not text:
        return
    is_count = role == "read" and isinstance(value, int)
    spellings = {text, quote(text), quote(text, safe=""), quote_plus(text)}
    for path, whole in document.values.items():
        if not isinstance(whole, str) or whole == text:
            continue
        if path.endswith(_IS_URL) and any(spelling in whole for spelling in spellings):
            yield from ((path, plain.but(pattern=part)) for part in _url_patterns(whole))
        elif text in whole and (len(text) >= _LONG or is_count or path.endswith("@id")):
            yield path, plain.but(pattern=_pattern_around(whole, text))
        elif len(whole) >= _LONG and whole in text and len(text) - len(whole) < 40:
            before, _, after = text.partition(whole)
            yield path, plain.but(affixes=(before, after))


def _url_patterns(url: str) -> Iterator[str]:
    """For each segment of its path, counted from the end, and each value of its query."""
    path, _, query = url.partition("#")[0].partition("?")
    for after in range(min(path.count("/") + 1, 8)):
        yield rf"^(?:[^?#]*/)?(?P<path>[^/?#]*)(?:/[^/?#]*){{{after}}}(?:[?#]|$)"
    for name in re.findall(r"(?:^|&)([\w.\[\]-]+)=", query):
        yield rf"[?&]{re.escape(name)}=(?P<query>[^&#]*)"


def _pattern_around(whole: str, part: str) -> str:
    """By the word on either side of it."""
    before, _, after = whole.partition(part)
    left = re.search(r"[^\W\d]{0,20}\W{0,6}$", before)
    right = re.match(r"\W{0,2}[^\W\d]{0,3}", after) if part.isdecimal() else re.match(".?", after)
    assert left and right
    inner = r"(?<![\d.,])(\d+)(?![.,]?\d)" if part.isdecimal() else "(.+?)"
    return (re.escape(left[0]) or "^") + inner + (re.escape(right[0]) or "$")


def _placings(
    source: Source, document: Document, keys: list[tuple[str, str]], needs_key: bool, role: Role
) -> Iterator[Source]:
    """A script may sort or filter a list, so a row is never known by its place among others."""
    path = source.path
    for reference, key_path in keys:
        for depth in range(_KEY_DEPTH + 1):
            holder = above(key_path, depth)
            rest = path[len(holder) :]
            if path.startswith(holder) and rest[:1] in ("", "/", "@", "+"):
                is_own = role == "read" and key_path == path
                is_whole = not holder or holder.startswith("form:")
                if (
                    not is_whole
                    and ("*" in holder or not needs_key)
                    and "*" not in rest
                    and not is_own
                ):
                    place = {"key_path": general(key_path), "key_depth": depth, "path": rest}
                    yield source.but(key=reference, **place)
                break
            if holder.endswith("*"):  # what lies beyond is another row's
                break
    if needs_key:
        return
    if "*" in path:
        if is_in_only_row(document, path):
            yield source.but(is_in_only_row=True)
        return
    yield source
    if document.tree and not source.is_named and "@" not in path:
        yield source.but(caption=document.caption_of(path))


def _casts(source: Source, found: JsonValue, wanted: JsonValue, is_text: bool) -> Iterator[Source]:
    """What `is_text` has that type in every run, so one cast will do."""
    casts: tuple[Cast, ...] = ("as is", "text", "number", "switch")
    if source.origin == ARGUMENT and not source.is_entered:
        casts += ("words", "longest word")
    for cast in casts:
        with suppress(SurpriseError):
            value = (cast_source := source.but(cast=cast)).shaped(found)
            if value == wanted and type(value) is type(wanted):
                yield cast_source
                if is_text or source.pattern:
                    return


def _word(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _is_passing(label: str, text: str) -> bool:
    """A credential is never kept, and today's date will not be tomorrow's."""
    is_credential = is_token_name(label) or re.search(r"auth|key|secret|sess", label, re.IGNORECASE)
    is_near_today = any(
        abs((day - date.today()).days) < 400 for days in dates_in(text) for day in days
    )
    return bool(text) and bool(is_credential or ONE_OFF.fullmatch(text) or is_near_today)
