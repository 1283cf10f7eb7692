"""Tasklet files: programs of format 2, and the JSON of format 1."""

from __future__ import annotations

import ast
import io
import tokenize
from pathlib import Path

from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.tasklet import MAX_FILE_BYTES, Tasklet
from trodden.runtime.program import literal, parse, tasklet_of


def read_file(path: Path) -> Tasklet:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"The tasklet file {path} cannot be read: {error.strerror}.") from None
    return read_tasklet(data, str(path))


def read_tasklet(data: bytes, source: str) -> Tasklet:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"{source} is larger than {MAX_FILE_BYTES:,} bytes, the limit for a tasklet."
        )
    is_json = source.lower().endswith(".json") and b"def run(" not in data
    if is_json or data.lstrip()[:1] == b"{":
        return with_program(Tasklet.loads(data, source))
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        code = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except (SyntaxError, UnicodeDecodeError):
        raise InputError(f"{source} is not a tasklet: it is not UTF-8 text.") from None
    return tasklet_of(code, source)


def tasklet_file(tasklet: Tasklet) -> str:
    """Its program, with the URL, the pin and the wordings that the library has for it."""
    lines = tasklet.code.split("\n")
    for node in reversed(parse(tasklet.code).tree.body):
        name = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else ""
        if name not in ("URL", "WORDINGS", "PINNED"):
            continue
        header = [f"URL = {literal(tasklet.url)}"] if name == "URL" else []
        if header and tasklet.pinned:
            header.append("PINNED = True")
        if header and tasklet.wordings:
            header += ["WORDINGS = [", *(f"    {literal(text)}," for text in tasklet.wordings), "]"]
        lines[node.lineno - 1 : node.end_lineno] = header
    return "\n".join(lines)


def as_revision(written: Tasklet, old: Tasklet | None) -> Tasklet:
    """A file that a person has changed keeps the values that its tasklet was learned with."""
    if old is None:
        return written
    learned = {parameter.name: parameter for parameter in old.parameters}
    parameters = []
    for parameter in written.parameters:
        earlier = learned.get(parameter.name)
        if earlier and parameter.type != "secret":
            parameter = parameter.but(default=earlier.default, unit=earlier.unit)
        parameters.append(parameter)
    approved = old.approved & parse(written.code).rules
    return written.but(id=old.id, parameters=tuple(parameters), approved=approved)
