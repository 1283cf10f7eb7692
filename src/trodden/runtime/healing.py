"""Keeps a fingerprint of what each locator matched, and rewrites a locator that matches no more.

A locator is known by the place of its call among the program's calls. Only a call whose arguments
are constants is healed: one that a value chooses may rightly match nothing.
"""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Error, Locator

from trodden.core.page import Element
from trodden.core.tasklet import Fingerprint, Tasklet
from trodden.core.urls import shape
from trodden.runtime.driver import Driver
from trodden.runtime.program import calls_of, literal
from trodden.runtime.proxy import FINDERS, Proxy
from trodden.runtime.successors import (
    fingerprint_of,
    stable_id,
    successor_label,
    successor_of,
    value_fingerprint,
)

LOCATING_HELPERS = ("element", "field", "value_of")

_Way = tuple[str, tuple[str, ...], dict[str, Any]]  # a method of a page, with its arguments


@dataclass
class Healer:
    code: str
    fingerprints: dict[int, Fingerprint]
    notes: list[str] = field(default_factory=list)  # what has drifted
    _noted: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, tasklet: Tasklet) -> Healer:
        return cls(tasklet.code, dict(tasklet.fingerprints))

    async def note(self, driver: Driver, place: int, locator: Locator) -> None:
        if place not in self._noted and (element := await driver.element_of(locator)):
            self._noted.add(place)
            self.fingerprints[place] = fingerprint_of(await driver.look(), element)

    async def successor(self, driver: Driver, place: int, scope: Proxy) -> Locator | None:
        """Rewrites the call, and returns the locator that it now makes."""
        if (old := self.fingerprints.get(place)) is None:
            return None
        page = await driver.look()
        inside = await _refs_inside(scope)
        pool = [element for element in page.elements if inside is None or element.ref in inside]
        if (element := successor_of(old, page, pool)) is None:
            return None
        for method, arguments, options in _ways_to(element):
            locator: Locator = getattr(scope.target(), method)(*arguments, **options)
            if await driver.element_of(locator) is element:
                written = [*map(literal, arguments)]
                written += [f"{name}={literal(value)}" for name, value in options.items()]
                self._rewrite(place, f"{{scope}}.{method}", written)
                self.notes.append(f'the {old.role} "{old.name}" is now "{element.caption}"')
                return locator
        return None

    def note_label(self, place: int, label: str, values: Mapping[str, str]) -> None:
        if fingerprint := value_fingerprint(label, values):
            self.fingerprints[place] = fingerprint

    def successor_label(self, place: int, values: Mapping[str, str]) -> str | None:
        old = self.fingerprints.get(place)
        if old is None or (label := successor_label(old, values)) is None:
            return None
        self._rewrite(place, "value_of", ["{scope}", literal(label)])
        self.notes.append(f'the value "{old.name}" now stands under "{label}"')
        return label

    def _rewrite(self, place: int, function: str, arguments: list[str]) -> None:
        """One call takes the place of one, so that every call keeps its number."""
        call, source = calls_of(self.code)[place], self.code.encode()
        scope = call.func.value if isinstance(call.func, ast.Attribute) else call.args[0]
        start, end = _span(self.code, call)
        written = source[slice(*_span(self.code, scope))].decode()
        new = f"{function}({', '.join(arguments)})".replace("{scope}", written, 1)
        self.code = (source[:start] + new.encode() + source[end:]).decode()


@lru_cache(maxsize=64)
@lru_cache(maxsize=64)
def healable_places(code: str) -> dict[tuple[int, int], int]:
    """By the span of its call, the number of each locator that is made from constants."""
    places = {}
    for place, call in enumerate(calls_of(code)):
        if isinstance(call.func, ast.Attribute) and call.func.attr in FINDERS - {"frame_locator"}:
            arguments = call.args
        elif isinstance(call.func, ast.Name) and call.func.id in LOCATING_HELPERS and call.args:
            arguments = call.args[1:]
        else:
            continue
        values = [*arguments, *(keyword.value for keyword in call.keywords)]
        if all(isinstance(value, ast.Constant) for value in values):
            places[_span(code, call)] = place
    return places


def _span(code: str, node: ast.expr) -> tuple[int, int]:
    lines = code.encode().split(b"\n")

    def offset(line: int, column: int) -> int:
        return sum(len(earlier) + 1 for earlier in lines[: line - 1]) + column

    end = offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
    return offset(node.lineno, node.col_offset), end


async def _refs_inside(scope: Proxy) -> set[str] | None:
    """None for the whole page."""
    if not isinstance(scope.target(), Locator):
        return None
    own = """scope => [...scope.querySelectorAll("*")].flatMap((el) => __trodden.refsAround(el)
      .filter((ref) => __trodden.element(ref.split(":")[1]) === el))"""
    with suppress(Error):
        if await scope.target().count() == 1:
            return set(await scope.target().evaluate(own))
    return set()


def _ways_to(element: Element) -> Iterator[_Way]:
    """The most readable first."""
    if element.is_field and element.label:
        yield "get_by_label", (element.label,), {"exact": True}
    if element.name and element.role != "clickable":
        yield "get_by_role", (element.role,), {"name": element.name, "exact": True}
    if element.href.startswith("http") and "*" not in shape(element.href):
        yield "locator", (f"a[href$={json.dumps(urlsplit(element.href).path)}]",), {}
    if element.field:
        yield "locator", (f"[name={json.dumps(element.field, ensure_ascii=False)}]",), {}
    if re.fullmatch(r"[A-Za-z][\w-]*", stable_id(element)):
        yield "locator", (f"#{element.id}",), {}
    if element.name:
        yield "get_by_text", (element.name,), {"exact": True}
    steps = [re.sub(r"(\d+)$", r"[\1]", step) for step in element.path.split("/")]
    steps = [re.sub(r"^h\[([1-6])(\d+)\]", r"h\1[\2]", step) for step in steps]
    yield "locator", ("xpath=//body" + "/".join(steps),), {}
