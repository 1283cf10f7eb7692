"""Checks a tasklet's types with the sandbox's own checker, against what a tasklet is given."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Callable
from functools import cache
from inspect import Parameter

from playwright import sync_api
from pydantic_monty import Monty, MontyError, MontyTypingError

from trodden import tasklet as helpers
from trodden.runtime.program import parse
from trodden.runtime.proxy import ATTRIBUTES, METHODS
from trodden.runtime.sandbox import without_our_imports

_KNOWN = {"None", "str", "int", "bool", "list", "dict", "object", "Decimal", "date", "Literal"}
_STARS: dict[object, str] = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}
_GIVEN = """
from datetime import date
from decimal import Decimal
from typing import Any, Literal

class Error(Exception): ...
class NotFound(Exception): ...
class Ambiguous(Exception): ...
Secret = str
File = str

class commit:
    def __init__(self, reply: str | None = None) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...
"""


def type_errors(code: str) -> list[str]:
    """One line for each. That a value may be None is not counted, as a page mostly rules it out."""
    stubs = _stubs()
    with (
        Monty() as pool,
        pool.checkout(type_check=True, type_check_stubs=stubs, type_check_format="concise") as run,
    ):
        try:
            run.feed_start(_with_typed_pages(without_our_imports(code)))
        except MontyTypingError as error:
            found = re.findall(r"(?m)^\S+?:(\d+):\d+: error\[[\w-]+\] (.*)", error.display())
            return [f"Line {line}: {text}." for line, text in found if "None" not in text]
        except MontyError as error:
            return [f"{error}."]
    return []


def _with_typed_pages(code: str) -> str:
    """A parameter `page` needs no annotation, and nothing could be checked without one."""
    lines = code.encode().split(b"\n")
    for node in ast.walk(parse(code).tree):
        if isinstance(node, ast.FunctionDef):
            for first in node.args.args[:1]:
                if first.arg == "page" and first.annotation is None:
                    line, end = lines[first.lineno - 1], first.end_col_offset
                    lines[first.lineno - 1] = line[:end] + b": Page" + line[end:]
    return b"\n".join(lines).decode()


@cache
def _stubs() -> str:
    lines = [_GIVEN]
    for kind, methods in METHODS.items():
        own = getattr(sync_api, kind)
        lines.append(f"class {kind}:")
        for name in sorted(ATTRIBUTES.get(kind, ())):
            result = inspect.signature(getattr(own, name).fget).return_annotation
            lines.append(f"    {name}: {_type(result)}")
        for name in sorted(methods):
            lines.append(f"    def {name}{_signature(getattr(own, name))}: ...")
    for name in helpers.__all__:
        if inspect.isfunction(helper := getattr(helpers, name)) and name != "commit":
            lines.append(f"def {name}{_signature(helper)}: ...")
    return "\n".join(lines)


def _signature(function: Callable[..., object]) -> str:
    signature, parts = inspect.signature(function), list[str]()
    for name, parameter in signature.parameters.items():
        has_star = any(part.startswith("*") for part in parts)
        if parameter.kind is parameter.KEYWORD_ONLY and not has_star:
            parts.append("*")
        default = "" if parameter.default is parameter.empty else " = ..."
        parts.append(
            f"{_STARS.get(parameter.kind, '')}{name}: {_type(parameter.annotation)}{default}"
        )
    return f"({', '.join(parts)}) -> {_type(signature.return_annotation)}"


def _type(annotation: object) -> str:
    """`Any` for one that the stubs cannot name."""
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"\b(\w+\.)+", "", text).replace("List[", "list[")
    text = re.sub(r"ForwardRef\('(\w+)'\)", r"\1", text)
    names = set(re.findall(r"\w+", text))
    return text if names <= _KNOWN | METHODS.keys() else "Any"
