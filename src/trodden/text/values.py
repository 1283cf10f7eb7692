"""Turns the text given for a parameter into its type, and refuses what is ambiguous."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from datetime import date, datetime, time
from decimal import Decimal

from trodden.core.errors import InputError
from trodden.core.tasklet import Parameter
from trodden.tasklet.errors import Ambiguous
from trodden.tasklet.values import is_figure, parse_date, parse_number

Value = str | int | Decimal | date | datetime | bool | list[str]

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}
_CLOCK = re.compile(
    r"(?:,? at |,? |T)(\d\d?)(?::(\d\d)(?::(\d\d))? ?([ap]m)?| ?([ap]m))$", re.IGNORECASE
)


class AmbiguousValueError(InputError):
    """The text has two readings."""


def convert(parameter: Parameter, text: str) -> Value:
    if not text.strip():
        raise InputError(f"The value for {parameter.name} is empty.")
    if parameter.choices:
        return _choice(parameter, text)
    if parameter.type not in _READERS:
        return text
    try:
        return _READERS[parameter.type](text.strip())
    except Ambiguous as error:
        raise AmbiguousValueError(f"{str(error).rstrip('.')}: write one of those.") from None
    except (ValueError, KeyError, ArithmeticError):
        noun = {"integer": "whole number", "boolean": "yes or no"}.get(parameter.type)
        raise InputError(
            f"The value {text!r} for {parameter.name} is not a {noun or parameter.type}."
        ) from None


def unit_of(text: str) -> str:
    """The percent or currency sign of a number, which `convert` leaves out."""
    signs = (char for char in text if char in "%‰" or unicodedata.category(char) == "Sc")
    return "%" if re.search(r"\d ?per ?cent", text, re.IGNORECASE) else next(signs, "")


def is_same_unit(one: str, other: str) -> bool:
    """An amount need not name its currency, but a share always says that it is one."""
    return one == other or (not (one and other) and {one, other}.isdisjoint("%‰"))


def plain(value: Value) -> str:
    """The spelling that is stored, which `convert` reads back."""
    if isinstance(value, list):
        is_plain = not any(re.search(r",| and ", item) for item in value)
        return ", ".join(item if is_plain else f'"{item}"' for item in value)
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _choice(parameter: Parameter, text: str) -> str:
    if text in parameter.choices:
        return text
    found = [choice for choice in parameter.choices if choice.casefold() == text.casefold().strip()]
    if len(found) != 1:
        raise InputError(
            f"The value {text!r} for {parameter.name} is not one of {', '.join(parameter.choices)}."
        )
    return found[0]


def _number(text: str) -> Decimal:
    if not is_figure(text) or re.search(r"[^\W\d]", re.sub(r"\b[A-Z]{3}\b|US(?=\$)|元", "", text)):
        raise ValueError(text)  # a suffix such as "k" would change its size
    number = parse_number(text)
    if re.search(r"€|EUR", text) and re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,])", text):
        raise Ambiguous(f"The amount {text} may be {number.normalize()} or {number * 1000:.0f}.")
    return number


def _integer(text: str) -> int:
    number = _number(text)
    if number != int(number):
        raise ValueError(text)
    return int(number)


def _date(text: str) -> date:
    """Nothing may be left over, as in "a week after 3 March 2026"."""
    if len(re.findall(r"[^\W\d]{3,}", re.sub(r"(?i)\w+day\b|\bthe\b", "", text))) > 1:
        raise ValueError(text)
    if len(re.findall(r"\d+", text)) > 3:
        raise ValueError(text)
    return parse_date(text)


def _datetime(text: str) -> datetime:
    if not (clock := _CLOCK.search(text)):
        raise ValueError(text)
    hours, half = int(clock[1]), (clock[4] or clock[5] or "").lower()
    if half:
        hours = hours % 12 + (12 if half == "pm" else 0)
    moment = time(hours, int(clock[2] or 0), int(clock[3] or 0))
    return datetime.combine(_date(text[: clock.start()]), moment)


def _list(text: str) -> list[str]:
    """Items stand on lines of their own, in quotes, or between commas and a last "and"."""
    if "\n" in text:
        return [line.strip() for line in text.split("\n") if line.strip()]
    if quoted := re.findall(r'["“]([^"”]+)["”]', text):
        return quoted
    *first, last = text.split(",")
    items = [*first, *re.split(r"(?:^| )and ", last.strip(), maxsplit=1)]
    return [item.strip() for item in items if item.strip()]


_READERS: dict[str, Callable[[str], Value]] = {
    "number": _number,
    "integer": _integer,
    "date": _date,
    "datetime": _datetime,
    "boolean": lambda text: _BOOLEANS[text.casefold()],
    "list": _list,
}
