"""The source of the helpers and of an exported script's runner, name by name."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_RUNNER = ("window", "running", "calls", "asking", "command", "testing")


class Definition(NamedTuple):
    source: str
    uses: frozenset[str]
    is_import: bool


def definitions_for(names: set[str]) -> dict[str, Definition]:
    """Those of these names, and of all that they use, in the order of their files."""
    library, found = _library(), set[str]()
    waiting = [name for name in names if name in library]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += [used for used in library[name].uses if used in library]
    return {name: library[name] for name in library if name in found}


@cache
def _library() -> dict[str, Definition]:
    """Every top-level name of the helpers. The script's own runner has the last word."""
    modules = sorted(files("trodden.tasklet").iterdir(), key=lambda module: module.name)
    modules.append(files("trodden.core") / "prompts.py")
    modules += [files("trodden.compiler.exported") / f"{name}.py" for name in _RUNNER]
    sources = [module.read_text("utf-8") for module in modules if module.name.endswith(".py")]
    library: dict[str, Definition] = {}
    for source in sources:
        for node in ast.parse(source).body:
            for statement in node.body if isinstance(node, ast.If) else [node]:  # TYPE_CHECKING
                library |= dict(_definitions(source, statement))
    return library


def imports_of(node: ast.stmt) -> dict[str, str]:
    """A line for each name that a statement imports from outside trodden."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return {}
    module = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
    if module.startswith(("from trodden", "from __future__")):
        return {}
    return {
        alias.asname or alias.name: f"{module}import {ast.unparse(alias)}" for alias in node.names
    }


def _definitions(source: str, node: ast.stmt) -> Iterator[tuple[str, Definition]]:
    for name, line in imports_of(node).items():
        yield name, Definition(line, frozenset(), is_import=True)
    first = min([node.lineno, *(item.lineno for item in getattr(node, "decorator_list", ()))])
    text = "\n".join(source.split("\n")[first - 1 : node.end_lineno])
    for name in defined_in(ast.Module([node], [])) - {"__all__"}:
        yield name, Definition(text, frozenset(names_in(node)), is_import=False)


def names_in(tree: ast.AST) -> set[str]:
    """Those that it takes from the module, and not from a function's own variables."""
    found = set()
    for node in tree.body if isinstance(tree, ast.Module | ast.ClassDef) else [tree]:
        names = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
        local = {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)}
        local |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        notes = [inner.annotation for inner in ast.walk(node) if isinstance(inner, ast.arg)]
        found |= {name.id for name in names} - local
        found |= {note.id for note in notes if isinstance(note, ast.Name)}
    for outer in (*getattr(tree, "decorator_list", ()), *getattr(tree, "bases", ())):
        found |= names_in(outer)
    return found


def defined_in(module: ast.Module) -> set[str]:
    names = set()
    for node in module.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names |= {target.id for target in targets if isinstance(target, ast.Name)}
    return names
