"""The lines of a program that a plan would run."""

from __future__ import annotations

import ast
from typing import TypeGuard

from trodden.core.frozen import Frozen
from trodden.runtime.program import HEADER, parse


class Line(Frozen):
    number: int
    text: str
    commits: bool  # it stands in a `with commit():`


def lines_of_run(code: str) -> list[Line]:
    """All but the imports, the header, and the functions that `run` does not use."""
    program, texts = parse(code), code.split("\n")
    functions = program.functions
    reached: list[ast.stmt] = [functions["run"], *filter(_runs_on_loading, program.tree.body)]
    for statement in reached:
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        used = [functions[name] for name in names & functions.keys()]
        reached += [function for function in used if function not in reached]
    blocks = [node for statement in reached for node in ast.walk(statement) if _is_commit(node)]
    committing = {number for block in blocks for number in _span(block)}
    return [
        Line(number=number, text=texts[number - 1], commits=number in committing)
        for number in sorted({number for statement in reached for number in _span(statement)})
    ]


def _runs_on_loading(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0]) not in HEADER
    return not isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom)


def _is_commit(node: ast.AST) -> TypeGuard[ast.With]:
    if not isinstance(node, ast.With):
        return False
    return any(ast.unparse(item.context_expr).startswith("commit(") for item in node.items)


def _span(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)
