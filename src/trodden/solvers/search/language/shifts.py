"""Changes that are said as a difference: "raise it by 5%", "add 5 to it", "double it", "postpone it
by a week".
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from trodden.solvers.search.language.sentence import Sentence, Tokens

_UNIT = re.compile(r" ?(%|per ?cent\b)| (day|week)s?\b")
_ONE = re.compile(r"\b(?:an?|one) (day|week)\b")


class Shift(NamedTuple):
    edit: Literal["raise", "lower"]
    amount: Tokens
    words: Tokens
    unit: str = ""  # `%`, ` days` or ` weeks`
    fixed: str = ""  # the amount, where the sentence has no number


@lru_cache(maxsize=256)
def shift_of(sentence: Sentence) -> Shift | None:
    if len(sentence.clauses) > 1:
        return None
    verb, differences = sentence.clauses[0].verb, sentence.having("grammar.difference")
    if scaling := sentence.having("grammar.doubling", "grammar.halving") & verb:
        doubles = bool(scaling & sentence.having("grammar.doubling"))
        return Shift(
            "raise" if doubles else "lower", scaling, verb, "%", "100" if doubles else "50"
        )
    up, down = sentence.having("grammar.raising") & verb, sentence.having("grammar.lowering") & verb
    edit: Literal["raise", "lower"] = "lower" if down else "raise"
    for literal in (each for each in sentence.literals if each.kind in ("number", "money")):
        tokens, unit = sentence.tokens_of(literal), _UNIT.match(sentence.text, literal.end)
        if (by := differences & {min(tokens) - 1}) and (up or down):
            said = sentence.tokens_in(*unit.span()) if unit else frozenset[int]()
            return Shift(
                edit,
                tokens,
                by | verb | said,
                "" if not unit else "%" if unit[1] else f" {unit[2]}s",
            )
        if unit:
            continue
        if sentence.text[literal.end :].startswith(" more ") and not down:
            return Shift("raise", tokens, verb)
        if "intents.append" in sentence.clauses[0].senses and min(tokens) - 1 in verb:
            return (
                Shift("raise", tokens, verb)
                if sentence.text[literal.end :].startswith(" to ")
                else None
            )
    one = _ONE.search(sentence.text)
    if one and (up or down) and min(tokens := sentence.tokens_in(*one.span())) - 1 in differences:
        return Shift(edit, tokens, verb | {min(tokens) - 1}, f" {one[1]}s", "1")
    return None
