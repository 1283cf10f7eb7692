"""The directions that put text into fields: type, fill, copy and paste."""

from __future__ import annotations

from trodden.core.errors import StepError
from trodden.core.page import Element
from trodden.solvers.search.checks.answers import labelled_values
from trodden.solvers.search.directed.grounding import Found, meant
from trodden.solvers.search.directed.looking import Looker, Move, Moves
from trodden.solvers.search.language.choices import choose
from trodden.solvers.search.language.directions import (
    Direction,
    Words,
    described,
    entry_at,
    find,
    listed_items,
    said,
    split,
)
from trodden.solvers.search.learning.choices import Choice
from trodden.solvers.search.reward.placing import is_typed_in
from trodden.text.tokens import squash


class Typist(Looker):
    def _copy(self, direction: Direction) -> Moves:
        words = split(direction.words, "into")[1] or direction.words
        sources = [each for each in self._fields if each.value and each.type != "password"]
        self._clipboard = self._one(meant(self._page, words, sources), words).value
        yield from ()

    def _paste(self, direction: Direction) -> Moves:
        if not self._clipboard:
            raise StepError("Nothing was copied.")
        yield from self._put(self._clipboard, split(direction.words, "into")[1])

    def _type(self, direction: Direction) -> Moves:
        """'V in F', 'the F "V"' and 'F with V', any number of them."""
        words = direction.words
        several = sum(word.quoted for word in words) > 1
        for part in listed_items(words, "and", ",") if several else [words]:
            before, after = around(part)
            value, field = (
                (after, before) if direction.verb.split()[0] in ("fill", "set") else (before, after)
            )
            if looked_up := find(value, "value_of"):
                yield from self._put(self._stated(said(value[looked_up.stop :])), field)
            elif quote := next((word for word in value if word.quoted), None):
                label = tuple(word for word in value if word is not quote)
                names_field = described(label).plain and not (
                    described(field).plain or described(field).quoted or described(field).ordinal
                )
                yield from self._put(
                    self._text((quote,)),
                    (*label, *(word for word in field if find((word,), "every")))
                    if names_field
                    else field,
                )
            elif not value or (
                entry_at(value, 0, "words", "filler")[1] and value[0].text.islower()
            ):
                raise StepError(
                    f'It is not clear what to type: put "{said(value)}" in quotes if those '
                    "are the words."
                )
            else:
                yield from self._put(self._text(value), field)

    def _text(self, words: Words) -> str:
        return self._sentence.text[words[0].start : words[-1].end] if words else ""

    def _stated(self, label: str) -> str:
        """What the page gives for a label, also in a table of two columns."""
        pairs = [(each.label, each.value) for each in labelled_values(self._page, None)]
        pairs += [
            (each.cells[0].text, each.cells[1].text)
            for each in self._page.records
            if len(each.cells) == 2
        ]
        if len(values := {value for name, value in pairs if squash(name) == squash(label)}) != 1:
            raise StepError(f'The page gives no single value for "{label}".')
        return values.pop()

    def _put(self, text: str, words: Words) -> Moves:
        """Where the words name no field: the one that was clicked, or else the first that is
        empty.
        """
        wanted, fields = (
            described(words),
            [
                each
                for each in self._page.elements
                if each.is_field and not each.hidden and not each.disabled
            ],
        )
        fields = [
            each
            for each in fields
            if is_typed_in(each) or (each.options and choose(text, each.options))
        ]
        found = meant(self._page, words, fields)
        if wanted.every:
            found = Found(
                [each for each in fields if found.controls and each.type == found.controls[0].type],
                found.left,
            )
        elif not found.controls and not wanted.quoted:
            found = Found(
                fields,
                said(
                    [
                        word
                        for word in wanted.plain
                        if not any(each.type == word.text for each in fields)
                    ]
                ),
            )
        if not (wanted.ordinal or wanted.every):
            found = found._replace(
                controls=[each for each in found.controls if not each.value] or found.controls
            )
        for field in (
            found.controls if wanted.every and found.controls else [self._one(found, words)]
        ):
            yield from self._fill(field, text)

    def _fill(self, field: Element, text: str) -> Moves:
        literal = next(
            (
                each
                for each in self._sentence.literals
                if self._sentence.text[each.start : each.end] == text
            ),
            None,
        )
        if literal and literal.kind == "date" and (field.type == "date" or field.readonly):
            month_first = literal.other and self._page.language in ("", "en", "en-US")
            self.doubts += [f"the date may be {literal.value} or {literal.other}"] * bool(
                literal.other
            )
            text = literal.other if month_first else literal.value
        elif (
            literal
            and literal.kind in ("money", "number")
            and (literal.kind == "money" or field.type == "number")
        ):
            text = literal.value
        self._field = field
        yield Move(Choice("type" if is_typed_in(field) else "select", field, text))


def around(words: Words) -> tuple[Words, Words]:
    """Before and after the word that leads to the field; a quote comes before it."""
    first = next((at for at, word in enumerate(words) if word.quoted), 0)
    cut = next(
        (
            at
            for at in (*range(first + 1, len(words)), *range(1, first))
            if entry_at(words, at, "words", "into")[1]
        ),
        len(words),
    )
    return words[:cut], words[cut + 1 :]
