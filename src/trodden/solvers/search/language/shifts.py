"""Changes that are said as a difference: "raise it by 5%", "add 5 to it", "double it", "postpone it
by a week".
"""

from __future__ import annotations

import re
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from trodden.solvers.search.language.dates import date_style, days_in
from trodden.solvers.search.language.numbers import as_number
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


def shifted(text: str, difference: str, sign: int) -> str | None:
    """A percentage is rounded to the number's own decimals, or to two where it has none and needs
    some.
    """
    amount, unit = re.fullmatch(r"(.*?)(%| days| weeks|)", difference, re.DOTALL).groups()  # type: ignore[union-attr]
    now, step = as_number(text), as_number(amount)
    days = [day for day in days_in(text) if len(day) == 10]
    if (
        step
        and unit.endswith("s")
        and len(days) == 1
        and step.value.isdecimal()
        and len(step.value) < 5
    ):
        day = date.fromisoformat(days[0]) + timedelta(
            sign * int(step.value) * (7 if unit == " weeks" else 1)
        )
        spelled = date.fromisoformat(days[0]).strftime(style := date_style("", text, False))
        return day.strftime(style) if spelled == text else None
    if not (now and step) or unit.endswith("s"):
        return None
    old, by = Decimal(now.value), Decimal(step.value)
    if unit:
        by *= old / 100
        by = by.quantize(
            old if by == by.quantize(old) or "." in now.value else Decimal("0.01"), ROUND_HALF_UP
        )
    whole = f"{old + sign * by:f}"
    return whole.replace(".", ",") if re.search(r",\d\d?$", text) else whole
