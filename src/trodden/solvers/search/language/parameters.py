"""Proposes a sentence's values, each with a type, a label and its neighbouring words.

It needs no page.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from trodden.solvers.search.language.sentence import Sentence, Tokens

_TYPES = {
    "period": "date",
    "money": "amount",
    "street": "place",
    "postcode": "place",
    "quote": "text",
}
_NEIGHBOURS = 3
_LONGEST_GUESS = 8


class Value(NamedTuple):
    text: str  # a date or an amount in its plain spelling
    type: str  # date, amount, place, name, number, time, email, phone, url, file, secret or text
    label: str  # the `[label]` that follows it in the sentence; else its type
    near: str  # the words beside it, which often name its field
    tokens: Tokens
    guessed: bool = False  # plain words, which only their place in the sentence marks as a value

    @property
    def cue(self) -> str:
        """The words by which its field is known."""
        return self.label if self.label != self.type else self.near


def values_of(sentence: Sentence) -> tuple[Value, ...]:
    """In the sentence's order."""
    secrets = sentence.secrets()
    places = [(start := sentence.text.rfind(secret), start + len(secret)) for secret in secrets]
    found = {
        sentence.tokens_in(*place): (secret, "secret")
        for secret, place in zip(secrets, places, strict=True)
    }
    for literal in sentence.literals:
        tokens = sentence.tokens_of(literal)
        if not any(tokens & other for other in found):
            is_place = literal.kind == "name" and _is_place(sentence, tokens)
            found[tokens] = (
                literal.value,
                "place" if is_place else _TYPES.get(literal.kind, literal.kind),
            )
    for tokens in _labelled(sentence, frozenset().union(*found)):
        found[tokens] = sentence.said(tokens), "text"
    taken = frozenset().union(*found)
    guesses = {
        tokens: (sentence.text[slice(*sentence.span(tokens))], "text")
        for tokens in _guesses(sentence, taken)
    }
    return tuple(
        Value(
            text,
            kind,
            sentence.hints.get(max(tokens), kind),
            _near(sentence, tokens, kind, taken),
            tokens,
            tokens in guesses,
        )
        for tokens, (text, kind) in sorted(
            ((found | guesses).items()), key=lambda pair: min(pair[0], default=0)
        )
        if tokens
    )


def _is_place(sentence: Sentence, name: Tokens) -> bool:
    """A name after "in", "at" or "near", or either of "from A to B"."""
    words = [token.word for token in sentence.tokens]
    before, after = words[min(name) - 1] if min(name) else "", words[max(name) + 1 : max(name) + 2]
    journey = (before == "from" and after == ["to"]) or (
        before == "to" and "from" in words[max(min(name) - 5, 0) : min(name)]
    )
    return journey or before in ("in", "at", "near")


def _labelled(sentence: Sentence, taken: Tokens) -> Iterator[Tokens]:
    """The plain words before a `[label]`."""
    for last in sentence.hints.keys() - taken:
        first = last
        while (
            first - 1 in sentence.soft - taken
            and first - 1 not in sentence.hints
            and not sentence.breaks_before(first)
        ):
            first -= 1
        yield frozenset(range(first, last + 1))


def _guesses(sentence: Sentence, taken: Tokens) -> Iterator[Tokens]:
    """What follows "about", "called" or "to", up to the next value or break."""
    end = 0
    for cue in sorted(sentence.having("grammar.about", "grammar.naming", "grammar.towards")):
        if cue >= end and cue + 1 in sentence.soft - taken and not sentence.is_verbish(cue + 1):
            end = cue + 2
            stops = taken | sentence.having("grammar.towards", "grammar.joiner")
            while (
                end < min(len(sentence.tokens), cue + 1 + _LONGEST_GUESS)
                and end not in stops
                and not sentence.breaks_before(end)
            ):
                end += 1
            if end not in taken:  # else the words only say what that value is
                yield frozenset(range(cue + 1, max(sentence.content.intersection(range(end))) + 1))


def _near(sentence: Sentence, value: Tokens, kind: str, taken: Tokens) -> str:
    """The words before it, back to the last value; with none, those before that value, or else the
    word after.
    """
    if kind == "name" and min(value) - 1 in sentence.having("grammar.owner"):
        return ""  # in "the phone of Acme", the words are another value's
    plain, before = (sentence.content | sentence.having("synonyms.")) - taken, list[int]()
    for at in range(min(value) - 1, -1, -1):
        if len(before) == _NEIGHBOURS or (
            before and (at in taken or sentence.breaks_before(at + 1))
        ):
            break
        before += [at] * (at in plain)
    after = [
        at
        for at in [max(value) + 1]
        if at in plain and not sentence.breaks_before(at) and at not in sentence.verbs
    ]
    return " ".join(
        sentence.tokens[at].word for at in [*reversed(before), *(after if not before else ())]
    )
