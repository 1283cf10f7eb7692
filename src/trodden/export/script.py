"""A tasklet as a Playwright script, or a pytest test, that needs no trodden."""

from __future__ import annotations

import ast
import json
import keyword
import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Literal

from trodden.core.actions import START, Action, Target
from trodden.core.errors import InputError
from trodden.core.stages import Lookup, Stage
from trodden.core.tasklet import Parameter, Tasklet
from trodden.core.template import expand
from trodden.solvers.search.language.criteria import split

Format = Literal["script", "pytest"]
_TAKEN = {"page", "url", "storage_state", "help", "date", "options", "field", "answer"}


def script_of(tasklet: Tasklet, form: Format) -> str:
    if tasklet.outstanding or tasklet.stages[-1].check.result == "asks":
        raise InputError(
            f"The tasklet {tasklet.id} is not whole yet: `trodden replay {tasklet.id} --yes` finds its other steps."
        )
    lookups = [stage.check.answer for stage in tasklet.stages if stage.check.answer]
    keys = [
        key
        for stage in tasklet.stages
        for step in stage.steps
        if step.target
        for key in step.target.record
    ]
    _, criteria = split([*keys, *(key for each in lookups for key in each.record)])
    if criteria or any(each.kind in ("sum", "average") for each in lookups):
        raise InputError(
            f"The tasklet {tasklet.id} ranks, compares or adds up records, which an exported script cannot do."
        )
    source = files("trodden.browser").joinpath("standalone.py").read_text("utf-8")
    helpers = {
        node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)
    }
    writer = _Writer(tasklet, _TAKEN | helpers.keys())
    task, ending = writer.task(), writer.test() if form == "pytest" else writer.main()
    used, texts = _calls(task) | _calls(ending), list[str]()
    for name, node in reversed(helpers.items()):
        used |= _calls(ast.unparse(node)) if name in used else set()
    for name, node in helpers.items():
        first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
        texts += ["\n".join(source.split("\n")[first - 1 : node.end_lineno])] * (
            name in used or name == "click"
        )
    body = "\n\n\n".join([task, *texts, ending])
    imports = [
        line
        for line in ("import argparse", "from datetime import date")
        if f"{line.split()[-1]}." in body
    ]
    head = [
        f"# {_text(tasklet.sentence)}",
        f"# Exported by trodden from {tasklet.id}. It asks for no approval.",
        "",
        *imports,
    ]
    return "\n".join(
        [*head, source[source.index("import os") : source.index("@contextmanager")] + body, ""]
    )


def _calls(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _text(text: str) -> str:
    """A string literal on one line."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)


class _Writer:
    def __init__(self, tasklet: Tasklet, taken: set[str]) -> None:
        self._tasklet = tasklet
        self._names = {
            each.name: each.name
            if each.name.isidentifier()
            and not keyword.iskeyword(each.name)
            and each.name not in taken
            else f"value_{at}"
            for at, each in enumerate(tasklet.parameters, 1)
        }

    def task(self) -> str:
        lines = [
            "page.goto(url)",
            *(line for stage in self._tasklet.stages for line in self._stage(stage)),
        ]
        return "\n    ".join(
            [f"def task({', '.join(['page', 'url', *self._names.values()])}):", *lines]
        )

    def main(self) -> str:
        lines = [
            f"parser = argparse.ArgumentParser(description={_text(self._tasklet.sentence.replace('%', '%%'))})",
            f'parser.add_argument("--url", default={_text(self._tasklet.url)})',
            'parser.add_argument("--storage-state")',
            *map(self._option, self._tasklet.parameters),
            "options = vars(parser.parse_args())",
            'with browser_page(options.pop("storage_state")) as page:',
            '    print(*task(page, **options) or ["done"], sep="\\n")',
        ]
        return "\n    ".join(['if __name__ == "__main__":', *lines])

    def _option(self, parameter: Parameter) -> str:
        name = self._names[parameter.name]
        spelled = (
            f"value_{parameter.name}"
            if parameter.name in ("url", "storage_state", "help")
            else parameter.name
        )
        flags = ", ".join(
            _text(f"--{flag}") for flag in dict.fromkeys([spelled.replace("_", "-"), spelled])
        )
        details = [f'dest="{name}"'] * (name != spelled)
        if parameter.default is None:
            variable = _text(f"TRODDEN_SECRET_{parameter.name.upper()}")
            details += [
                f"default=os.environ.get({variable})",
                f"required={variable} not in os.environ",
            ]
        else:
            details += [f"default={_text(parameter.default)}"]
        details += ['type=lambda text: re.sub(r"[$€£¥]|,(?=\\d{3})", "", text)'] * (
            parameter.type == "number"
        )
        return f"parser.add_argument({flags}, {', '.join(details)})"

    def test(self) -> str:
        values = [
            f"os.environ[{_text(f'TRODDEN_SECRET_{each.name.upper()}')}]"
            if each.default is None
            else _text(each.default)
            for each in self._tasklet.parameters
        ]
        call = f"task({', '.join(['page', _text(self._tasklet.url), *values])})"
        lines = [
            f"def test_{re.sub(r'[^a-z0-9]', '_', self._tasklet.id)}():",
            '    with browser_page(os.environ.get("TRODDEN_STORAGE_STATE")) as page:',
            f"        assert all({call})"
            if self._tasklet.stages[-1].check.answer
            else f"        {call}",
        ]
        return "\n".join(lines)

    def _stage(self, stage: Stage) -> Iterator[str]:
        check, steps = stage.check, stage.steps
        yield from (
            self._step(step) for step in (steps[:-1] if check.request or check.downloads else steps)
        )
        yield from (f"is_about(page, {self._value(key)})" for key in check.shows)
        if check.request and check.request.method == "SOCKET":
            raise InputError(
                "The tasklet writes over a WebSocket, which an exported script cannot check: use `trodden replay`."
            )
        if check.request:
            path = "/".join(
                "[^/]*" if part == "*" else re.escape(part)
                for part in check.request.path.split("/")
            )
            typed = ", ".join(
                self._value(step.value)
                for step in steps
                if step.sets and step.kind == "type" and "%" not in step.value
            )
            yield f"with accepted(page, {_text(check.request.method)}, {_text(path)}, [{typed}]):"
            yield f"    {self._step(steps[-1])}"
            yield from ['    page.keyboard.press("Tab")'] * (steps[-1].kind == "type")
        elif check.downloads:
            yield from ("with page.expect_download() as saved:", f"    {self._step(steps[-1])}")
            yield "saved.value.save_as(os.path.basename(saved.value.suggested_filename))"
        if check.answer:
            yield f"return {self._answer(check.answer)}"

    def _answer(self, lookup: Lookup) -> str:
        label, keys = _text(lookup.label), [*map(self._value, lookup.record)]
        if lookup.kind == "value":
            return (
                f"[cell(record(page, {', '.join(keys)}), {label})]"
                if keys
                else f"[labelled(page, {label})]"
            )
        listed = f"column({', '.join(['page', label, *keys])})"
        return {
            "total": f"[total(page, {label})]",
            "count": f"[str(len({listed}))]",
            "list": listed,
        }[lookup.kind]

    def _step(self, step: Action) -> str:
        value = self._value(step.value)
        if step.target is None:
            goto = f"page.goto({'url' if step.value == START else value})"
            return {
                "goto": goto,
                "back": "page.go_back()",
                "press": f"page.keyboard.press({value})",
            }.get(step.kind, "page.mouse.wheel(0, 600)")
        target = self._target(step.target)
        if step.kind == "drag":
            raise InputError(
                "The tasklet drags a row, which an exported script cannot do: use `trodden replay`."
            )
        if step.edit not in ("replace", "append", "labelled") or (
            step.kind == "select" and not step.value
        ):
            raise InputError(
                "The tasklet works out a field's value, which an exported script cannot do: use `trodden replay`."
            )
        if step.edit != "replace":
            value = f"changed({target}, {_text(step.anchor * (step.edit == 'labelled'))}, {value})"
        return {
            "click": f"click({target})",
            "type": f"type_in({target}, {value})",
            "select": f"choose({target}, {value})",
            "check": f"{target}.set_checked({step.value == 'on'}, force=True)",
            "press": f"{target}.press({value})",
            "hover": f"{target}.hover()",
            "upload": f"{target}.set_input_files({value})",
        }.get(step.kind, f"{target}.scroll_into_view_if_needed()")

    def _target(self, target: Target) -> str:
        scope = (
            f"record(page, {', '.join(map(self._value, target.record))})"
            if target.record
            else "page"
        )
        if target.says and target.role == "link":
            return f'on_some_page(control(page, "link", {self._value(target.says)}))'
        learned = [each.default.casefold() for each in self._tasklet.parameters if each.default]
        name = target.name or target.hint.split(" · ")[0] or target.label
        is_the_records = target.record and (
            re.search(r"\d", name)
            or any(value in name.casefold() or name.casefold() in value for value in learned)
            or len(name.split()) > 3
        )
        arguments = [
            scope,
            _text(target.role),
            *[self._value(target.says) if target.says else _text(name)] * (not is_the_records),
        ]
        field = re.match(r"[\w.\[\]-]*", target.field)
        if field and field[0] and target.role not in ("button", "link"):
            arguments.append(f"field={_text(field[0])}")
        return f"control({', '.join(arguments)})"

    def _value(self, template: str) -> str:
        """The expression for a template."""
        expressions = []

        def marked(name: str, style: str) -> str:
            plain = self._names[name]
            expressions.append(
                f"date.fromisoformat({plain}).strftime({_text(style)})"
                if style.startswith("%")
                else plain
            )
            return "\0"

        texts = expand(template.replace("\0", ""), marked).split("\0")
        parts = [
            part
            for text, value in zip(texts, [*expressions, ""], strict=True)
            for part in (text and _text(text), value)
        ]
        return " + ".join(filter(None, parts)) or '""'
