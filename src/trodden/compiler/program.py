"""Writes the program for a tasklet's stages."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from itertools import zip_longest

from trodden import tasklet as helpers
from trodden.compiler.checks import Change, changes_in, read_back
from trodden.compiler.expressions import Writer
from trodden.core.actions import START, Action
from trodden.core.rules import Rules
from trodden.core.stages import Lookup, Stage, split_keys
from trodden.core.tasklet import FORMAT, Fingerprint, Parameter, RequestKind, Tasklet
from trodden.core.template import slots
from trodden.runtime.program import calls_of, literal

_ANNOTATIONS = {"number": "Decimal", "date": "date", "secret": "Secret"}
_MODULES = {"date": "datetime", "datetime": "datetime", "Decimal": "decimal", "Literal": "typing"}
_OPENING = "\0open"
_WIDTH = 100


def with_program(tasklet: Tasklet) -> Tasklet:
    """A tasklet of format 1 is compiled when it is read. It may send only what it sent then."""
    if tasklet.code:
        return tasklet
    patterns = [stage.check.request for stage in tasklet.stages if stage.check.request]
    kinds = tuple(RequestKind(method=pattern.method, path=pattern.path) for pattern in patterns)
    return compiled(tasklet).but(requests=() if is_unfinished(tasklet) else kinds)


def is_unfinished(tasklet: Tasklet) -> bool:
    """Whether more of it must be found once its writes so far are made."""
    last = tasklet.stages[-1].check.result if tasklet.stages else ""
    return bool(tasklet.outstanding) or last in ("asks", "advances")


def compiled(tasklet: Tasklet, rules: Rules | None = None, only_last: bool = False) -> Tasklet:
    """With `only_last`, `run` does the last stage alone, and `check` proves the last change."""
    writer, stages = Writer(tasklet.url, tasklet.parameters), tasklet.stages
    changes = changes_in(stages)[-1 if only_last else 0 :]
    if stages[-1].check.result in ("asks", "advances") and only_last:
        changes = []
    uploads = [step.value for stage in stages for step in stage.steps if step.kind == "upload"]
    functions = _Functions(writer, files={name for value in uploads for name in slots(value)})
    run = functions.run_lines(stages[-1:] if only_last else stages)
    checks = functions.prove(changes)
    way = functions.way_lines[0] if functions.way_lines else []
    if way and run[: len(way)] == way:
        run[: len(way)] = [functions.openings[0]]
    body = "\n\n\n".join([*functions.ways, functions.define("run", run, every=True), *checks])
    code = file_of(tasklet.sentence, tasklet.url, body, rules or Rules())
    fingerprints = _fingerprints(code, writer)
    return tasklet.but(format=FORMAT, code=code, fingerprints=fingerprints)


def file_of(template: str, url: str, body: str, rules: Rules) -> str:
    """A tasklet file: the imports that the body needs, the header, and the body."""
    tree = ast.parse(body)
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - _defined_in(tree)
    imports = [f"import {module}" for module in ("json", "math", "re") if module in used]
    for module in dict.fromkeys(_MODULES.values()):
        if names := [name for name in _MODULES if name in used and _MODULES[name] == module]:
            imports.append(f"from {module} import {', '.join(names)}")
    header = [f"FORMAT = {FORMAT}", f"TASK = {literal(template)}", f"URL = {literal(url)}"]
    for name, listed in (("READS", rules.reads), ("IGNORED", rules.ignored)):
        if listed:
            header.append(f"{name} = [{', '.join(map(literal, listed))}]")
    parts = ["\n".join(imports), _import_of_helpers(used), "\n".join(header)]
    return "\n\n".join(filter(None, parts)) + f"\n\n\n{body.strip()}\n"


def _import_of_helpers(used: set[str]) -> str:
    names = [name for name in helpers.__all__ if name in used]
    line = f"from trodden.tasklet import {', '.join(names)}"
    if len(line) > _WIDTH:
        return "from trodden.tasklet import (\n" + "".join(f"    {name},\n" for name in names) + ")"
    return line if names else ""


def _defined_in(tree: ast.Module) -> set[str]:
    defined = set()
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            defined.add(node.name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            defined |= {alias.asname or alias.name for alias in node.names}
    return defined


class _Functions:
    def __init__(self, writer: Writer, files: set[str]) -> None:
        self.writer = writer
        self.files = files  # the parameters that name one
        self.ways: list[str] = []  # the functions that lead to each record
        self.way_lines: list[list[str]] = []
        self.openings: list[str] = []  # their calls

    def steps(self, steps: Sequence[Action]) -> list[str]:
        pairs = zip_longest(steps, steps[1:])
        return [line for step, after in pairs for line in self.writer.lines(step, after)]

    def run_lines(self, stages: Sequence[Stage]) -> list[str]:
        lines: list[str] = []
        is_open = False  # the last commit has only led to a question
        for stage in stages:
            if stage.check.request is None:
                lines += self._reading(stage)
            elif is_open:
                lines += [f"    {line}" for line in self.steps(stage.steps)]
            else:
                lines += self._writing(stage)
            is_open = stage.check.result == "asks"
        return lines

    def _writing(self, stage: Stage) -> list[str]:
        steps, last = stage.steps, self.writer.lines(stage.steps[-1])
        lines = self.steps(steps)[: -len(last)]
        if "row(" in last[-1] or "find(" in last[-1]:  # a search must not count as the write
            assert steps[-1].target
            element = self.writer.element(steps[-1].target)
            lines.append(f"target = {element}")
            last = [line.replace(element, "target") for line in last]
        lines += [*last[:-1], *self._titles(stage)]
        return [*lines, "with commit():", f"    {last[-1]}"]

    def _titles(self, stage: Stage) -> list[str]:
        return [f"expect_title(page, {self.writer.value(key)})" for key in stage.check.shows[:1]]

    def _reading(self, stage: Stage) -> list[str]:
        lines = self.steps(stage.steps)
        if stage.check.downloads and lines[-1].startswith("click("):
            lines[-1] = "download(" + lines[-1].removeprefix("click(")
        lines += self._titles(stage)
        return lines + (self._answer(stage.check.answer) if stage.check.answer else [])

    def _answer(self, lookup: Lookup) -> list[str]:
        writer, label = self.writer, literal(lookup.label)
        if lookup.kind == "total":
            return [f"return stated_count(page, {label})"]
        if lookup.kind == "value" and not split_keys(lookup.record)[1]:
            scope = f"row({writer.keys(lookup.record)})" if lookup.record else "page"
            return [f"return value_of({scope}, {label})"]
        lines = [f"rows = {writer.rows(lookup.record)}"]
        if lookup.record or lookup.kind != "count":
            lines += ["if not rows:", '    raise NotFound("No row fits.")']
        is_one = lookup.kind == "value" or any(key.ranks for key in split_keys(lookup.record)[1])
        cells = f"column({'[only(rows)]' if is_one else 'rows'}, {label})"
        total = f"sum([parse_number(text) for text in {cells}])"
        results = {"count": "len(rows)", "sum": total, "average": f"round({total} / len(rows), 2)"}
        return [*lines, f"return {results.get(lookup.kind, cells)}"]

    def prove(self, changes: Sequence[Change]) -> list[str]:
        """The functions `before` and `check`, after any that they call."""
        if len(changes) < 2:
            return [text for change in changes for text in self._proof_of(change, "")[0]]
        functions, befores, checks = [], [], []
        for number, change in enumerate(changes, 1):
            texts, before, check = self._proof_of(change, f"_{number}")
            functions += texts
            checks += ["page.goto(URL)"] if number > 1 else []
            checks += [
                f"if not {check.replace('before)', f'before[{number}])')}:",
                "    return False",
            ]
            befores += ["page.goto(URL)", f"found[{number}] = {before}"] if before else []
        if befores:
            functions.append(self.define("before", ["found = {}", *befores[1:], "return found"]))
        return [*functions, self.define("check", [*checks, "return True"], " -> bool")]

    def _proof_of(self, change: Change, suffix: str) -> tuple[list[str], str, str]:
        """Its functions, and the calls of its `before` and `check`."""
        found = read_back(self.writer, change, _OPENING)
        way = self.steps([step for step in found.way if (step.kind, step.value) != ("goto", START)])
        opening = self._call(f"open_page{suffix}", way) if way else ""
        if way:
            self.ways.append(self.define(f"open_page{suffix}", way))
            self.way_lines.append(way)
            self.openings.append(opening)
        before, check = (_opened(lines, opening) for lines in (found.before, found.check))
        texts = [self.define(f"before{suffix}", before)] if before else []
        texts.append(self.define(f"check{suffix}", check, " -> bool"))
        calls = self._call(f"before{suffix}", before), self._call(f"check{suffix}", check)
        return texts, calls[0] if before else "", calls[1]

    def _used(self, lines: Sequence[str]) -> list[Parameter]:
        names = _names_in(lines)
        return [item for item in self.writer.parameters if self.writer.variable(item.name) in names]

    def _call(self, name: str, lines: Sequence[str]) -> str:
        variables = [self.writer.variable(parameter.name) for parameter in self._used(lines)]
        variables += ["before"] if "before" in _names_in(lines) else []
        return f"{name}({', '.join(['page', *variables])})"

    def define(
        self, name: str, lines: Sequence[str], returns: str = "", every: bool = False
    ) -> str:
        arguments = ["page"]
        for parameter in self.writer.parameters if every else self._used(lines):
            annotation = _ANNOTATIONS.get(parameter.type, "str")
            annotation = "File" if parameter.name in self.files else annotation
            arguments.append(f"{self.writer.variable(parameter.name)}: {annotation}")
        arguments += ["before"] if "before" in _names_in(lines) else []
        head = f"def {name}({', '.join(arguments)}){returns}:"
        if len(head) > _WIDTH:
            head = (
                f"def {name}(\n" + "".join(f"    {item},\n" for item in arguments) + f"){returns}:"
            )
        return "\n    ".join([head, *(lines or ["pass"])])


def _opened(lines: Sequence[str], opening: str) -> list[str]:
    """With the call that follows the way in its place, if there is a way."""
    if opening:
        return [line.replace(_OPENING, opening) for line in lines]
    return [line for line in lines if _OPENING not in line]


def _names_in(lines: Sequence[str]) -> set[str]:
    tree = ast.parse("\n ".join(["def lines():", *lines, "pass"]))
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _fingerprints(code: str, writer: Writer) -> dict[int, Fingerprint]:
    known = {ast.unparse(ast.parse(call)): mark for call, mark in writer.fingerprints.items()}
    found = {}
    for place, call in enumerate(calls_of(code)):
        without_scope = ast.unparse(ast.Call(call.func, call.args[1:], call.keywords))
        if without_scope in known:
            found[place] = known[without_scope]
    return found
