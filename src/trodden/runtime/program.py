"""Reads a tasklet file's header and signatures, without running it."""

from __future__ import annotations

import ast
import json
import keyword
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from trodden.core.errors import InputError
from trodden.core.rules import Rules
from trodden.core.tasklet import MAX_FILE_BYTES, Parameter, Tasklet, ValueType, check_format
from trodden.core.template import slots
from trodden.core.urls import checked_url
from trodden.text.templates import tasklet_id

_TYPES: dict[str, ValueType] = {
    "str": "text",
    "int": "integer",
    "Decimal": "number",
    "date": "date",
    "datetime": "datetime",
    "bool": "boolean",
    "list[str]": "list",
    "Secret": "secret",
    "File": "file",
}
HEADER = ("FORMAT", "TASK", "URL", "READS", "IGNORED", "WORDINGS", "PINNED")


@dataclass(frozen=True)
class Program:
    code: str
    tree: ast.Module
    header: dict[str, object]
    functions: dict[str, ast.FunctionDef]

    @property
    def rules(self) -> Rules:
        return Rules(reads=self.texts("READS"), ignored=self.texts("IGNORED"))

    def texts(self, name: str) -> tuple[str, ...]:
        value = self.header.get(name, ())
        if not isinstance(value, list | tuple) or not all(isinstance(text, str) for text in value):
            raise InputError(f"{name} must be a list of strings.")
        return tuple(value)

    def variables_of(self, function: str) -> list[str]:
        """The function's arguments after `page`."""
        arguments = self.functions[function].args
        return [argument.arg for argument in (*arguments.args[1:], *arguments.kwonlyargs)]

    def arguments_for(self, function: str, values: Mapping[str, object]) -> dict[str, object]:
        """Those of the values that it takes, by its variables."""
        keys = {
            name: name if name == "before" else name_of(name)
            for name in self.variables_of(function)
        }
        return {variable: values[key] for variable, key in keys.items() if key in values}

    @property
    def commits(self) -> bool:
        return "commit" in _called_in(self.tree)

    @property
    def commits_in_a_loop(self) -> bool:
        committing = {"commit", "call"}
        for _ in self.functions:
            committing |= {
                name for name, body in self.functions.items() if committing & _called_in(body)
            }
        loops = (ast.For, ast.While, ast.ListComp, ast.GeneratorExp)
        return any(
            committing & _called_in(node) for node in ast.walk(self.tree) if isinstance(node, loops)
        )


@lru_cache(maxsize=64)
def parse(code: str) -> Program:
    if len(code) > MAX_FILE_BYTES:
        raise InputError(f"It is larger than {MAX_FILE_BYTES:,} bytes, the limit for a tasklet.")
    try:
        tree = ast.parse(code)
    except SyntaxError as error:
        raise InputError(f"Line {error.lineno} is not Python: {error.msg}.") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError("It is not Python, or is nested too deeply.") from None
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    return Program(code, tree, dict(_header_of(tree)), functions)


def tasklet_of(code: str, source: str) -> Tasklet:
    """The tasklet that a file of format 2 holds."""
    try:
        program = parse(code)
        check_format(program.header.get("FORMAT"), "It")
        task, url = program.header.get("TASK"), program.header.get("URL")
        if not (isinstance(task, str) and task.strip() and isinstance(url, str)):
            raise InputError("It needs TASK and URL, as strings.")
        parameters = _checked_parameters(program, task)
        program.rules.checked()
        return Tasklet(
            id=tasklet_id(task, checked_url(url)),
            sentence=task,
            summary=" ".join((ast.get_docstring(program.functions["run"]) or "").split())[:300],
            pinned=program.header.get("PINNED") is True,
            wordings=program.texts("WORDINGS"),
            url=checked_url(url),
            parameters=parameters,
            code=code,
        )
    except InputError as error:
        raise InputError(f"{source} is not a valid tasklet. {error}") from None


def name_of(variable: str) -> str:
    """An underscore at either end keeps a parameter's variable apart from `page` or a keyword."""
    return variable.strip("_") or variable


def variable_for(name: str, taken: frozenset[str]) -> str:
    if not name.isidentifier():
        return f"_{name}"
    return f"{name}_" if name in taken or keyword.iskeyword(name) else name


def _called_in(node: ast.AST) -> set[str]:
    calls = (inner.func for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return {function.id for function in calls if isinstance(function, ast.Name)}


def _header_of(tree: ast.Module) -> Iterator[tuple[str, object]]:
    for node in tree.body:
        if isinstance(node, ast.Assign) and (name := ast.unparse(node.targets[0])) in HEADER:
            try:
                yield name, ast.literal_eval(node.value)
            except (ValueError, TypeError):
                raise InputError(f"{name} must be a literal.") from None


def _checked_parameters(program: Program, task: str) -> tuple[Parameter, ...]:
    if "run" not in program.functions or not program.functions["run"].args.args:
        raise InputError("It must define run(page, ...).")
    if program.commits and "check" not in program.functions:
        raise InputError("It commits, so it must define check(page, ...).")
    parameters = tuple(_parameters_of(program.functions["run"].args))
    names = {parameter.name for parameter in parameters}
    templates = (task, *program.texts("WORDINGS"))
    if unknown := {name for template in templates for name in slots(template)} - names:
        raise InputError(f"The task has {{{min(unknown)}}}, and run has no such parameter.")
    known = set(program.variables_of("run"))
    for function, extra in (("before", set()), ("check", {"before"} & program.functions.keys())):
        wanted = program.variables_of(function) if function in program.functions else []
        if unknown := set(wanted) - known - extra:
            raise InputError(f"{function} takes {min(unknown)}, which nothing gives it.")
    return parameters


def _parameters_of(signature: ast.arguments) -> Iterator[Parameter]:
    missing = [None] * (len(signature.args) - len(signature.defaults))
    defaults = [*missing, *signature.defaults, *signature.kw_defaults]
    arguments = [*signature.args, *signature.kwonlyargs]
    for argument, default in list(zip(arguments, defaults, strict=True))[1:]:
        parameter = Parameter(name=name_of(argument.arg), optional=default is not None)
        yield _annotated(parameter, argument.annotation)


def _annotated(parameter: Parameter, annotation: ast.expr | None) -> Parameter:
    written = ast.unparse(annotation).removesuffix(" | None") if annotation else "str"
    if written.rpartition(".")[2] in _TYPES:
        return parameter.but(type=_TYPES[written.rpartition(".")[2]])
    if annotation and written.startswith("Literal["):
        constants = [node.value for node in ast.walk(annotation) if isinstance(node, ast.Constant)]
        if choices := tuple(value for value in constants if isinstance(value, str)):
            return parameter.but(choices=choices)
    raise InputError(
        f"The parameter {parameter.name} is a {written}. The types are {', '.join(_TYPES)} and"
        " Literal of strings."
    )


def calls_of(code: str) -> list[ast.Call]:
    calls = [node for node in ast.walk(parse(code).tree) if isinstance(node, ast.Call)]
    return sorted(calls, key=lambda call: (call.end_lineno, call.end_col_offset))


def literal(value: object) -> str:
    """Python's text for a constant, on one line."""
    if isinstance(value, str) and value.isprintable() and '"' not in value:
        return json.dumps(value, ensure_ascii=False)
    return repr(value)
