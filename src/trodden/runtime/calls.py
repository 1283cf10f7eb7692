"""How one tasklet names another that it calls, and the values that it gives it."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping

from trodden.core.errors import InputError
from trodden.core.tasklet import Tasklet
from trodden.runtime.program import name_of, parse
from trodden.text.values import convert

_CALLS = ("call", "call_before", "call_check")


def arguments_of_call(
    called: Tasklet, function: str, values: Mapping[str, object]
) -> dict[str, object]:
    """A text, as a page or a row gives it, is converted to its parameter's type."""
    program = parse(called.code)
    if function not in program.functions:
        raise LookupError(f"The tasklet {called.id} has no {function}.")
    parameters = {parameter.name: parameter for parameter in called.parameters}
    wanted = {name_of(variable) for variable in program.variables_of(function)}
    required = {name for name in wanted if not (name in parameters and parameters[name].optional)}
    if values.keys() - parameters.keys() - wanted or required - values.keys():
        raise TypeError(
            f"The {function} of {called.id} takes {', '.join(sorted(wanted)) or 'nothing'}."
        )
    arguments = dict(values)
    for name in parameters.keys() & values.keys():
        if isinstance(values[name], str) or parameters[name].type == "text":
            try:
                arguments[name] = convert(parameters[name], str(values[name]))
            except InputError as error:
                raise ValueError(str(error)) from None
    return arguments


def ids_called(code: str) -> list[str]:
    return list(dict.fromkeys(str(node.value) for node in _id_nodes(parse(code).tree)))


def tasklets_called(code: str, find: Callable[[str], Tasklet | None]) -> dict[str, Tasklet]:
    """Those that a program calls, and that they call, by the id that the call gives."""
    found: dict[str, Tasklet] = {}
    waiting = ids_called(code)
    while waiting:
        id = waiting.pop()
        if id not in found and (tasklet := find(id)):
            found[id] = tasklet
            waiting += ids_called(tasklet.code)
    return found


def with_called_renamed(code: str, old: str, new: str) -> str:
    lines = code.encode().split(b"\n")
    for node in reversed(_id_nodes(parse(code).tree)):
        if node.value == old and node.lineno == node.end_lineno:
            line = lines[node.lineno - 1]
            start, end = line[: node.col_offset], line[node.end_col_offset :]
            lines[node.lineno - 1] = start + f'"{new}"'.encode() + end
    return b"\n".join(lines).decode()


def _id_nodes(tree: ast.Module) -> list[ast.Constant]:
    """In the order in which they are written."""
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    given = [node for call in calls if ast.unparse(call.func) in _CALLS for node in call.args[1:2]]
    ids = [node for node in given if isinstance(node, ast.Constant)]
    return sorted(ids, key=lambda node: (node.lineno, node.col_offset))
