"""Whether a value that an agent gave is the one expected.

Only the expected side may be a pattern.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from trodden.core.errors import InputError
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.numbers import same_number

_OUTER = "'\"`.,;:!? "


def is_pattern(text: str) -> bool:
    return text.strip().startswith("^") and text.strip().endswith("$")


def finds(pattern: str, text: str, flags: int = re.IGNORECASE) -> bool:
    try:
        return bool(re.search(pattern, text, flags))
    except re.error as error:
        raise InputError(f"The task's pattern {pattern!r} is wrong: {error}.") from None


def text_of(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def same_field(expected: object, sent: str, schema: Mapping[str, Any]) -> bool:
    """What is stored must be the same but for letter case and spacing, or the same number or
    day.
    """
    wanted, kind = text_of(expected), schema.get("format") or schema.get("type")
    if is_pattern(wanted):
        return finds(wanted, _plain(sent))
    if kind in ("number", "integer", "currency") and same_number(wanted, sent):
        return True
    return _plain(wanted) == _plain(sent) or (
        kind == "date" and days_in(sent) == days_in(wanted) != frozenset()
    )


def same_answer(expected: object, given: str, schema: Mapping[str, Any]) -> bool:
    """An answer may also have quotes or a full stop around it.

    A list of expected values gives alternatives.
    """
    if isinstance(expected, list):
        return any(same_answer(each, given, schema) for each in expected)
    bare = given.strip(_OUTER) if isinstance(expected, str) else given.rstrip(_OUTER)
    return same_field(expected, given, schema) or same_field(
        text_of(expected).strip(_OUTER), bare, schema
    )


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
