"""Numbers and amounts in their ordinary spellings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from trodden.solvers.search.language.vocabulary import entries, languages

_SIGNS = "$€£¥￥₹"
_DIGITS = (
    r"\d{1,3}(?:[,'\u202f\u00a0 ]\d{3})+(?!\d)(?:[.,]\d+)?|\d{1,3}(?:\.\d{3})+,\d+"
    r"|\d{1,3}(?:\.\d{3}){2,}|\d+(?:[.,]\d+)?"
)


class Number(NamedTuple):
    start: int
    end: int
    value: str  # plain digits, with the decimals as written
    money: bool


@cache
def _table(name: str) -> dict[str, int]:
    return {
        word: value
        for language in languages()
        for word, value in language.get("numbers", {}).get(name, {}).items()
    }


@cache
def _pattern() -> re.Pattern[str]:
    currencies = [
        word
        for language in languages()
        for word in entries(language.get("numbers", {}).get("currencies", ""))
    ]
    currency = "|".join(sorted(currencies, key=len, reverse=True))
    return re.compile(
        rf"(?<![A-Za-z\d.])(?<![A-Za-z\d]-)(?P<minus>[-−](?=\S))?(?P<before>(?:US)?[{_SIGNS}] ?"
        r"|(?:USD|EUR|GBP) )?"
        rf"(?:(?P<digits>{_DIGITS})|(?P<word>{'|'.join(_table('words'))})\b)"
        rf"(?: ?(?P<scale>{'|'.join(_table('scales'))})(?![A-Za-z]))?"
        rf"(?P<after> ?(?:[{_SIGNS}](?!\d)|(?:{currency})(?![A-Za-z])))?(?![A-Za-z\d]|\.\d)",
        re.IGNORECASE,
    )


def find_numbers(text: str) -> Iterator[Number]:
    for found in _pattern().finditer(text):
        value = (
            _plain(found["digits"])
            if found["digits"]
            else str(_table("words")[found["word"].casefold()])
        )
        if found["scale"]:
            value = (
                f"{(Decimal(value) * _table('scales')[found['scale'].casefold()]).normalize():f}"
            )
        yield Number(
            *found.span(),
            "-" * bool(found["minus"]) + value,
            bool(found["before"] or found["after"]),
        )


def _plain(digits: str) -> str:
    """A comma is a decimal mark unless three digits follow it and no point comes before."""
    digits = re.sub(r"['\u202f\u00a0 ]", "", digits)
    if re.search(r",(\d{1,2}|\d{4,})$|\..*,|^0,", digits) or digits.count(".") > 1:
        return re.sub(r",(?=.*,)", "", digits.replace(".", "")).replace(",", ".")
    return digits.replace(",", "")


def as_number(text: str) -> Number | None:
    """The number that the whole text is, if it is one."""
    text = text.strip()
    found = next(find_numbers(text), None)
    return found if found and (found.start, found.end) == (0, len(text)) else None


def as_ordinal(word: str) -> int:
    """The 2 of "second" or "2nd"; 0 for any other word."""
    digits = re.fullmatch(r"(\d{1,3})(?:st|nd|rd|th)", word)
    return int(digits[1]) if digits else _table("ordinals").get(word.casefold(), 0)


def without_aside(text: str) -> str:
    """On one line; and of "$12.00 ($4.00 each)", the amount alone."""
    head = (text := " ".join(text.split())).partition(" (")[0]
    return head if text.endswith(")") and is_money(head) else text


def is_money(text: str) -> bool:
    number = as_number(text)
    return number is not None and (number.money or bool(re.search(r"\.\d\d$", number.value)))


def same_number(one: str, other: str) -> bool:
    first, second = as_number(one), as_number(other)
    return (
        first is not None and second is not None and Decimal(first.value) == Decimal(second.value)
    )
