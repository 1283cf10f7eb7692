"""A tasklet as a Playwright script, or a pytest test: its program, and the helpers that it uses."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from trodden.compiler.program import is_unfinished
from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.runtime.healing import literal
from trodden.runtime.program import name_of, parse

Format = Literal["script", "pytest"]

_PACKAGES = ("babel", "snowballstemmer")
_NEED_TRODDEN = {"call": "calls another tasklet", "ask": "asks a model"}


class _Definition(NamedTuple):
    source: str
    uses: frozenset[str]
    is_import: bool


def script_of(tasklet: Tasklet, form: Format) -> str:
    if is_unfinished(tasklet):
        raise InputError(
            f"The tasklet {tasklet.id} is not whole yet: `trodden replay {tasklet.id} --yes` finds"
            " its other steps."
        )
    program = _without_helper_imports(tasklet.code)
    own, used = _defined(ast.parse(program)), _names(ast.parse(program))
    for name, deed in _NEED_TRODDEN.items():
        if name in used - own:
            raise InputError(f"The tasklet {deed}, which an exported script cannot do.")
    ending = _test(tasklet) if form == "pytest" else _main(tasklet)
    wanted = _closure((used - own) | _names(ast.parse(ending)) - own)
    library = _library()
    helpers = [library[name] for name in library if name in wanted]
    if clashes := {name for name in own & wanted if not library[name].is_import}:
        raise InputError(
            f"The tasklet's {min(clashes)} has a helper's name: rename it to export it."
        )
    imports = "\n".join(sorted({item.source for item in helpers if item.is_import}))
    bodies = list(dict.fromkeys(item.source for item in helpers if not item.is_import))
    packages = ["playwright", *(name for name in _PACKAGES if any(name in text for text in bodies))]
    head = (
        f"# /// script\n# dependencies = [{', '.join(map(literal, packages))}]\n# ///\n"
        f"# Exported by trodden from {tasklet.id}. It asks for no approval.\n"
        "from __future__ import annotations\n"
    )
    return "\n\n\n".join([f"{head}\n{imports}", program.strip(), *bodies, ending]) + "\n"


def _without_helper_imports(code: str) -> str:
    lines = code.split("\n")
    for node in reversed(parse(code).tree.body):
        if isinstance(node, ast.ImportFrom) and node.module in ("trodden.tasklet", "__future__"):
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines)


def _parameters(tasklet: Tasklet) -> str:
    """For each parameter: its variable, its type, and its value where the command gives none."""
    variables = {
        name_of(variable): variable for variable in parse(tasklet.code).variables_of("run")
    }
    lines = []
    for parameter in tasklet.parameters:
        default = None if tasklet.writes else parameter.default
        fields = (variables[parameter.name], parameter.type, default, parameter.optional)
        lines.append(f"    {literal(parameter.name)}: ({', '.join(map(literal, fields))}),\n")
    return "PARAMETERS = {\n" + "".join(lines) + "}"


def _main(tasklet: Tasklet) -> str:
    return (
        f"{_parameters(tasklet)}\n\n"
        f'if __name__ == "__main__":\n    run_from_command_line(globals(), {literal(tasklet.url)})'
    )


def _test(tasklet: Tasklet) -> str:
    learned = {item.name: item.default for item in tasklet.parameters if item.default is not None}
    values = ", ".join(f"{literal(name)}: {literal(value)}" for name, value in learned.items())
    return (
        f"{_parameters(tasklet)}\n\n\ndef test_task():\n"
        f"    values = {{{values}}}\n"
        '    state = os.environ.get("TRODDEN_STORAGE_STATE")\n'
        f"    answer = run_and_check(globals(), {literal(tasklet.url)}, state, values)\n"
        '    assert answer not in ("", [])'
    )


def _closure(names: set[str]) -> set[str]:
    library, found = _library(), set[str]()
    waiting = [name for name in names if name in library]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += [used for used in library[name].uses if used in library]
    return found


@cache
def _library() -> dict[str, _Definition]:
    """Every top-level name of the helpers. The script's own runner has the last word."""
    modules = sorted(files("trodden.tasklet").iterdir(), key=lambda module: module.name)
    sources = [item.read_text("utf-8") for item in modules if item.name.endswith(".py")]
    sources.append(files(__package__).joinpath("script_runner.py").read_text("utf-8"))
    library: dict[str, _Definition] = {}
    for source in sources:
        for node in ast.parse(source).body:
            library |= dict(_definitions(source, node))
    return library


def _definitions(source: str, node: ast.stmt) -> Iterator[tuple[str, _Definition]]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        module = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names if not module.startswith("from trodden") else ():
            line = f"{module}import {ast.unparse(alias)}"
            yield alias.asname or alias.name, _Definition(line, frozenset(), True)
        return
    first = min([node.lineno, *(item.lineno for item in getattr(node, "decorator_list", ()))])
    text = "\n".join(source.split("\n")[first - 1 : node.end_lineno])
    for name in _defined(ast.Module([node], [])) - {"__all__"}:
        yield name, _Definition(text, frozenset(_names(node)), False)


def _names(tree: ast.AST) -> set[str]:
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
        found |= _names(outer)
    return found


def _defined(module: ast.Module) -> set[str]:
    names = set()
    for node in module.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names |= {target.id for target in targets if isinstance(target, ast.Name)}
    return names
