"""A stored tasklet as a typed tool."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from trodden.core.tasklet import Parameter, Tasklet, ValueType
from trodden.text.values import plain

_TYPES: dict[ValueType, dict[str, Any]] = {
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "datetime": {"type": "string", "description": "YYYY-MM-DD HH:MM"},
    "list": {"type": "array", "items": {"type": "string"}},
}


def can_be_a_tool(tasklet: Tasklet) -> bool:
    """Models' providers take only such names, and a client puts the server's in front."""
    names = (tasklet.id, *(parameter.name for parameter in tasklet.parameters))
    return all(re.fullmatch(r"[A-Za-z0-9_-]{1,50}", name) for name in names)


def description_of(tasklet: Tasklet) -> str:
    """Without the summary: a page may have had a say in that, and a client trusts these words."""
    return f"{tasklet.sentence} (a stored tasklet, at {tasklet.url})"


def schema_of(tasklet: Tasklet) -> dict[str, Any]:
    """A secret is no argument: it comes from the server's environment."""
    parameters = [parameter for parameter in tasklet.parameters if parameter.type != "secret"]
    return {
        "type": "object",
        "properties": {parameter.name: _property_of(parameter) for parameter in parameters},
        "required": [parameter.name for parameter in parameters if not parameter.optional],
        "additionalProperties": False,
    }


def _property_of(parameter: Parameter) -> dict[str, Any]:
    schema = dict(_TYPES.get(parameter.type, {"type": "string"}))
    if parameter.choices:
        schema["enum"] = list(parameter.choices)
    if parameter.unit:
        schema["description"] = f"In {parameter.unit}"
    return schema


def values_of(arguments: Mapping[str, Any]) -> dict[str, str]:
    return {name: _as_text(value) for name, value in arguments.items() if value is not None}


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "".join(f"{item}\n" for item in value)
    return plain(Decimal(str(value))) if isinstance(value, float) else str(value)
