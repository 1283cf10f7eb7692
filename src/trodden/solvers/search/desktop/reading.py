"""Reads a sentence as new values for some of these fields. Every word must have a place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trodden.core.page import TOGGLE_ROLES, Element
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.vocabulary import positions
from trodden.text.tokens import tokenize

RADIO_ROLES = ("radio", "menuitemradio")
_ON = re.compile(r"turn|switch|on|enable|activate|check|tick|show|display|use")
_OFF = re.compile(r"off|disable|deactivate|uncheck|untick|hide|stop|not|don")
_SETS = re.compile(r"set|change|update|make|use|choose|select")
_RELATIVE = ("grammar.difference", "grammar.doubling", "grammar.halving")


class Setting(NamedTuple):
    element: Element
    value: str | bool
    tokens: Tokens  # that it accounts for


class Reading(NamedTuple):
    settings: tuple[Setting, ...]
    doubt: str

    def __str__(self) -> str:
        shown: dict[str | bool, str] = {True: "on", False: "off"}
        return ", ".join(
            f"{setting.element.name.rstrip(':')}: {shown.get(setting.value, setting.value)}"
            for setting in self.settings
        )


def reading_of(sentence: Sentence, fields: Sequence[Element], around: Iterable[str]) -> Reading:
    """`around` has the names of the menus, the dialog and the tab in which the fields stand."""
    found = [setting for field in fields if (setting := _setting_of(sentence, field))]
    settings = [one for one in found if not any(one.tokens < other.tokens for other in found)]
    stems = {token.stem for name in around for token in tokenize(name)}
    placed = frozenset[int]().union(*(setting.tokens for setting in settings))
    small = sentence.having("grammar.stop") - sentence.having("grammar.guard", *_RELATIVE)
    left = [
        at
        for at, token in enumerate(sentence.tokens)
        if at not in placed | small and token.stem not in stems and not _SETS.fullmatch(token.word)
    ]
    if left:
        return Reading(tuple(settings), f'I found no place for "{sentence.said(left)}"')
    if len({setting.tokens for setting in settings}) < len(settings):
        return Reading(tuple(settings), "several fields have that name")
    return Reading(tuple(settings), "")


def _setting_of(sentence: Sentence, field: Element) -> Setting | None:
    if not (label := _label_in(sentence, field.name)):
        return None
    if field.role in (*TOGGLE_ROLES, *RADIO_ROLES):
        return _switched(sentence, field, label)
    at = max(label) + 1
    if at not in sentence.having("grammar.becoming") or at + 1 == len(sentence.tokens):
        return None
    value = _value_from(sentence, at + 1)
    literal = sentence.literal_at.get(at + 1)
    is_quoted = literal is not None and literal.kind == "quote"
    text = literal.value if literal and is_quoted else sentence.text[slice(*sentence.span(value))]
    options = [option.label.casefold() for option in field.options]
    is_a_number = literal is not None and literal.kind == "number"
    if (options and text.casefold() not in options) or (
        field.role == "spinbutton" and not is_a_number
    ):
        return None
    if not (options or literal or len(value) == 1):  # where the value ends would be a guess
        return None
    return Setting(field, text, label | value | {at})


def _label_in(sentence: Sentence, name: str) -> Tokens:
    """The place of all of its words, in their order. One such as "Show" may be left out."""
    words = tokenize(name)
    optional = positions(name, "grammar.article") | {0 for word in words[:1] if _is_on(word.word)}
    needed = [word.stem for at, word in enumerate(words) if at not in optional]
    free = [
        at
        for at in range(len(sentence.tokens))
        if at not in sentence.having("grammar.article") and not _is_quoted(sentence, at)
    ]
    for start in range(len(free) if needed else 0):
        run = free[start : start + len(needed)]
        if [sentence.tokens[at].stem for at in run] == needed:
            return frozenset(run)
    return frozenset()


def _is_on(word: str) -> bool:
    return _ON.fullmatch(word) is not None


def _is_quoted(sentence: Sentence, at: int) -> bool:
    return at in sentence.literal_at and sentence.literal_at[at].kind == "quote"


def _switched(sentence: Sentence, field: Element, label: Tokens) -> Setting | None:
    """The words that say on or off are those of its own part of the sentence."""
    joints = sentence.having("grammar.joiner")
    start = max((at for at in joints if at < min(label)), default=-1) + 1
    end = min((at for at in joints if at > max(label)), default=len(sentence.tokens))
    words = {at: sentence.tokens[at].word for at in range(start, end) if at not in label}
    on = {at for at, word in words.items() if _is_on(word)}
    off = {at for at, word in words.items() if _OFF.fullmatch(word)}
    if field.role in RADIO_ROLES:
        return None if off else Setting(field, True, label | on)
    says_which = any(words[at] not in ("turn", "switch") for at in on | off)
    is_an_order = min(label) == start == 0  # as in "Wrap long lines"
    if len(off) > 1 or not (says_which or is_an_order):
        return None
    contracted = {at + 1 for at in off if words[at] == "don"}
    return Setting(field, not off, label | on | off | contracted)


def _value_from(sentence: Sentence, first: int) -> Tokens:
    """A quotation, number or name; else the words up to the next "and" or "in"."""
    if literal := sentence.literal_at.get(first):
        return sentence.tokens_of(literal)
    stops = sentence.having("grammar.joiner", "grammar.location")
    end = min((at for at in stops if at > first), default=len(sentence.tokens))
    return frozenset(range(first, end))
