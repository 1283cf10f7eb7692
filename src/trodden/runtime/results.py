"""What `run` returned, as a result's `answer` and `data`."""

from __future__ import annotations

from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import JsonValue


def answer_of(value: Any) -> tuple[str, ...] | None:
    if value is None or data_of(value):
        return None
    values = value if isinstance(value, list | tuple | set) else [value]
    return tuple(map(_text, values))


def data_of(value: Any) -> tuple[dict[str, JsonValue], ...] | None:
    rows = [value] if isinstance(value, dict) else value
    if (
        not isinstance(rows, list | tuple)
        or not rows
        or not all(isinstance(row, dict) for row in rows)
    ):
        return None
    return tuple({str(key): _cell(cell) for key, cell in row.items()} for row in rows)


def _cell(value: Any) -> JsonValue:
    if isinstance(value, list | tuple):
        return [_cell(item) for item in value]
    return value if value is None or isinstance(value, bool | int) else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return value.isoformat() if isinstance(value, date) else str(value).strip()
