"""The names of a sheet's cells, such as B7."""

from __future__ import annotations

import re
from string import ascii_uppercase

_NAME = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})")


def cell_name(row: int, column: int) -> str:
    """Both count from 0."""
    letters, number = "", column + 1
    while number:
        number, digit = divmod(number - 1, 26)
        letters = ascii_uppercase[digit] + letters
    return f"{letters}{row + 1}"


def cell_place(name: object) -> tuple[int, int] | None:
    found = _NAME.fullmatch(name) if isinstance(name, str) else None
    if found is None:
        return None
    number = 0
    for letter in found[1]:
        number = number * 26 + ascii_uppercase.index(letter) + 1
    return int(found[2]) - 1, number - 1
