"""A site's shared functions: those that its proved tasklets define beside `run` and `check`.

A program that uses one gets a copy of it, so that its file is whole and no later change breaks it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from trodden.core.tasklet import Tasklet
from trodden.runtime.program import HEADER, parse

_OWN = ("run", "check", "before", *HEADER)


class Definition(NamedTuple):
    source: str
    uses: frozenset[str]


def definitions_in(code: str) -> dict[str, Definition]:
    """Its functions and constants, in their order."""
    found = {}
    for node in parse(code).tree.body:
        if isinstance(node, ast.FunctionDef | ast.Assign):
            name = node.name if isinstance(node, ast.FunctionDef) else ast.unparse(node.targets[0])
            found[name] = Definition(ast.get_source_segment(code, node) or "", _free_names(node))
    return found


def _free_names(node: ast.AST) -> frozenset[str]:
    names = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
    bound = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    bound |= {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)}
    return frozenset(name.id for name in names) - bound


@dataclass
class Shared:
    definitions: dict[str, Definition] = field(default_factory=dict)

    @classmethod
    def of(cls, tasklets: Iterable[Tasklet]) -> Shared:
        """Where two tasklets define one name in two ways, the earlier one keeps it."""
        shared = cls()
        for tasklet in tasklets:
            shared.definitions |= shared._compatible(definitions_in(tasklet.code))
        return shared

    def _compatible(self, own: dict[str, Definition]) -> dict[str, Definition]:
        barred = {name for name in own if self.definitions.get(name, own[name]) != own[name]}
        barred |= own.keys() & set(_OWN) - {"URL"}
        for _ in own:
            barred |= {name for name in own if own[name].uses & barred}
        return {name: own[name] for name in own if name not in (*barred, *_OWN)}

    def needed_by(self, code: str) -> list[str]:
        """The sources of those that it uses, directly or not, and does not define."""
        own = definitions_in(code)
        available = self.definitions.keys() - own.keys()
        wanted = available & {name for definition in own.values() for name in definition.uses}
        for _ in available:
            wanted |= available & {used for name in wanted for used in self.definitions[name].uses}
        return [self.definitions[name].source for name in self.definitions if name in wanted]

    def linked(self, code: str) -> str:
        return "\n\n\n".join([*self.needed_by(code), code])

    @property
    def code(self) -> str:
        return "\n".join(definition.source for definition in self.definitions.values())
