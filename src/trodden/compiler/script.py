"""A tasklet as a Playwright script, or a pytest test: its program, and the helpers that it uses."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from trodden.compiler.definitions import defined_in, definitions_for, imports_of, names_in
from trodden.compiler.program import is_unfinished
from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.runtime.calls import ids_called
from trodden.runtime.program import literal, name_of, parse

Format = Literal["script", "pytest"]
FindTasklet = Callable[[str], Tasklet | None]

_CALLS = {"call", "call_check", "call_before"}
_PACKAGES = {  # by the module that a definition imports
    "babel": "babel",
    "snowballstemmer": "snowballstemmer",
    "pydantic_ai": "pydantic-ai-slim[anthropic,google,openai]",
    "pytest": "pytest-playwright",
}
_FIXTURES = {"browser_type_launch_args", "browser_context_args"}
_PROVIDED_MODULES = ("trodden.tasklet", "__future__")


def script_of(tasklet: Tasklet, find: FindTasklet) -> str:
    ending = 'if __name__ == "__main__":\n    _run_from_command_line(_TASKLET)'
    return _file_of(tasklet, find, ending, set())


def pytest_of(
    tasklet: Tasklet, find: FindTasklet, values: Mapping[str, str], answer: Sequence[object] | None
) -> str:
    """`answer` has the texts or rows that `run` must return, if it is to be compared."""
    name = re.sub(r"\W", "_", re.sub(r"-[0-9a-f]{6}$", "", tasklet.id))
    run = "_run_as_test(_TASKLET, page, base_url, new_context, values)"
    lines = [f"def test_{name}(page, base_url, new_context):", f"values = {_code_of(values)}"]
    if answer is None:
        lines.append(run)
    else:
        lines += [f"answer = {run}", f"assert as_texts(answer) == {_code_of(answer)}"]
    return _file_of(tasklet, find, "\n    ".join(lines), _FIXTURES)


def _code_of(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(key)}: {_code_of(value[key])}" for key in value) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_code_of, value))}]"
    return literal(value)


def _file_of(tasklet: Tasklet, find: FindTasklet, ending: str, fixtures: set[str]) -> str:
    carried = _called_by(tasklet, find)
    wanted = names_in(ast.parse(ending)) | fixtures | {"_Tasklet", "_Parameter", "_top_level"}
    for program in (tasklet, *carried.values()):
        if is_unfinished(program):
            raise InputError(
                f"The tasklet {program.id} is not whole yet: `trodden replay {program.id} --yes`"
                " finds its other steps."
            )
        wanted |= _taken_by(program)
    helpers = definitions_for(wanted | ({"_CARRIED"} if carried else set()))
    used = {name for helper in helpers.values() for name in helper.uses} | helpers.keys()
    lines = {name: helper.source for name, helper in helpers.items() if helper.is_import}
    if _names_bound_by(tasklet, but=lines) & (used | {"_TASKLET"}):
        load, programs = "_load", [_as_function("_load", tasklet)]
    else:
        load, programs = "_top_level", [_without_our_imports(tasklet.code)]
    entries = [f"_TASKLET = {_entry(tasklet, load)}"]
    for number, (id, called) in enumerate(carried.items(), 1):
        programs.append(_as_function(f"_load_{number}", called))
        entries.append(f"_CARRIED[{literal(id)}] = {_entry(called, f'_load_{number}')}")
    bodies = dict.fromkeys(helper.source for helper in helpers.values() if not helper.is_import)
    head = _head(tasklet, [helper.source for helper in helpers.values()])
    imports = "\n".join(sorted(set(lines.values())))
    return "\n\n\n".join([f"{head}\n{imports}", *programs, *bodies, *entries, ending]) + "\n"


def _head(tasklet: Tasklet, sources: Sequence[str]) -> str:
    imported = set(re.findall(r"(?m)^ *(?:from|import) (\w+)", "\n".join(sources)))
    packages = ["playwright", *(_PACKAGES[module] for module in _PACKAGES if module in imported)]
    return (
        f"# /// script\n# dependencies = {_code_of(packages)}\n# ///\n"
        f"# Exported by trodden from {tasklet.id}. It asks for no approval.\n"
        "from __future__ import annotations\n"
    )


def _called_by(tasklet: Tasklet, find: FindTasklet) -> dict[str, Tasklet]:
    """Those that it calls, and that they call. An id may stand anywhere in the caller's code."""
    carried: dict[str, Tasklet] = {}
    waiting = [tasklet]
    while waiting:
        caller = waiting.pop()
        if not _CALLS & _taken_by(caller):
            continue
        for text in _texts_in(caller.code):
            if text not in carried and (called := find(text)) and not called.draft:
                carried[text] = called
                waiting.append(called)
        if missing := [id for id in ids_called(caller.code) if id not in carried]:
            raise InputError(
                f"The tasklet {caller.id} calls {missing[0]!r}, and the library has no such tasklet"
                " that has been carried out."
            )
    return carried


def _texts_in(code: str) -> list[str]:
    nodes = ast.walk(parse(code).tree)
    constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
    return list(dict.fromkeys(value for value in constants if isinstance(value, str)))


def _taken_by(tasklet: Tasklet) -> set[str]:
    """The names that its code uses, and does not bind."""
    return names_in(parse(tasklet.code).tree) - _names_bound_by(tasklet, but={})


def _names_bound_by(tasklet: Tasklet, but: Mapping[str, str]) -> set[str]:
    """Without those that it imports by just these lines."""
    tree = parse(tasklet.code).tree
    imports = [pair for node in tree.body for pair in imports_of(node).items()]
    return defined_in(tree) | {name for name, line in imports if but.get(name) != line}


def _without_our_imports(code: str) -> str:
    lines = code.split("\n")
    imports = [node for node in ast.walk(parse(code).tree) if isinstance(node, ast.ImportFrom)]
    for node in sorted(imports, key=lambda node: -node.lineno):
        if node.module in _PROVIDED_MODULES:
            filler = [f"{lines[node.lineno - 1][: node.col_offset]}pass"] if node.col_offset else []
            lines[node.lineno - 1 : node.end_lineno] = filler
    return "\n".join(lines).strip()


class _Enclosing(ast.NodeTransformer):
    def visit_Global(self, node: ast.Global) -> ast.Nonlocal:
        return ast.Nonlocal(node.names)


def _as_function(name: str, tasklet: Tasklet) -> str:
    """A file's code with names of its own. `URL` is the function's argument."""
    module = ast.parse(f"def {name}(URL):\n    return locals()")
    function = module.body[0]
    assert isinstance(function, ast.FunctionDef)
    body = _Enclosing().visit(ast.parse(_without_our_imports(tasklet.code))).body
    function.body[:0] = [node for node in body if defined_in(ast.Module([node], [])) != {"URL"}]
    return ast.unparse(module)


def _entry(tasklet: Tasklet, load: str) -> str:
    variables = {
        name_of(variable): variable for variable in parse(tasklet.code).variables_of("run")
    }
    lines = []
    for parameter in tasklet.parameters:
        default = None if tasklet.writes else parameter.default
        fields = (variables[parameter.name], parameter.type, default, parameter.optional)
        lines.append(f"{literal(parameter.name)}: _Parameter({', '.join(map(literal, fields))}),")
    parameters = "".join(f"\n        {line}" for line in lines)
    return f"_Tasklet(\n    {literal(tasklet.url)},\n    {load},\n    {{{parameters}\n    }},\n)"
