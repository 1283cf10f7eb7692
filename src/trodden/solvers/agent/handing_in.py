"""Makes a tasklet of the code that a model hands in."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from trodden.compiler.program import file_of
from trodden.core.errors import InputError
from trodden.core.rules import Rules
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.core.template import slots
from trodden.runtime.program import HEADER, parse, tasklet_of
from trodden.solvers.arguments import read_value
from trodden.solvers.solver import Solution
from trodden.text.templates import fillings, unquoted
from trodden.text.values import unit_of


def repaired(old: Solution, code: str, rules: Rules) -> Solution:
    """The same tasklet, with another program."""
    tasklet = old.tasklet
    new = _tasklet_of(tasklet.sentence, tasklet.url, code, rules)
    before = {parameter.name: parameter for parameter in tasklet.parameters}
    if before.keys() != {parameter.name for parameter in new.parameters}:
        raise InputError(f"run must keep its parameters: {', '.join(before) or 'it has none'}.")
    parameters = tuple(item.but(unit=before[item.name].unit) for item in new.parameters)
    new = new.but(id=tasklet.id, parameters=parameters, approved=tasklet.approved)
    return Solution(new.but(draft=new.writes), old.values)


def _tasklet_of(template: str, url: str, code: str, rules: Rules) -> Tasklet:
    program = parse(code)
    if any(isinstance(node, ast.Name) and node.id == "ref" for node in _called(program.tree)):
        raise InputError("ref() holds only while you explore: use a locator that lasts.")
    return tasklet_of(file_of(template, url, body_of(code), rules | program.rules), "The code")


def solution_of(task: str, url: str, template: str, code: str, rules: Rules) -> Solution:
    """The header and the imports are supplied, and the values come from the task."""
    tasklet = _tasklet_of(template, url, code, rules)
    found = fillings(template, task)
    if not found:
        raise InputError(
            f"The template must be the task word for word, with {{name}} for each value: {task}"
        )
    lists = {parameter.name for parameter in tasklet.parameters if parameter.type == "list"}
    texts = {name: text if name in lists else unquoted(text) for name, text in found[0].items()}
    values = {}
    for parameter in tasklet.parameters:
        if parameter.name in texts:
            values[parameter.name] = read_value(parameter, texts[parameter.name], task)
        elif not parameter.optional:
            raise InputError(f"run takes {parameter.name}, which the template does not have.")
    parameters = tuple(
        parameter.but(unit=unit_of(texts.get(parameter.name, "")))
        if parameter.type in ("number", "integer")
        else parameter
        for parameter in tasklet.parameters
    )
    return Solution(tasklet.but(draft=tasklet.writes, parameters=parameters), values)


def to_be_stored(tasklet: Tasklet, values: Mapping[str, str], secrets: Secrets) -> Tasklet:
    """With the values that it was learned with. What was typed as a password is a secret."""
    if any(secret in tasklet.code for secret in (*secrets, "<secret-")):
        raise InputError("The code holds a password: make that a parameter of the template.")
    parameters = []
    for parameter in tasklet.parameters:
        text = values.get(parameter.name)
        if parameter.type == "secret" or (text and text in secrets):
            parameters.append(parameter.but(type="secret"))
        else:
            parameters.append(
                parameter.but(default=text if parameter.name in slots(tasklet.sentence) else None)
            )
    return tasklet.but(parameters=tuple(parameters))


def _called(tree: ast.AST) -> list[ast.expr]:
    return [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]


def body_of(code: str) -> str:
    """Without the header and the helpers' import."""
    lines = code.split("\n")
    for node in reversed(parse(code).tree.body):
        is_header = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in HEADER
        if is_header or (isinstance(node, ast.ImportFrom) and node.module == "trodden.tasklet"):
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines).strip()
