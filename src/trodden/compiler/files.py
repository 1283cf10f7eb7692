"""Tasklet files: programs of format 2, and the JSON of format 1."""

from __future__ import annotations

import ast
import io
import tokenize

from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.tasklet import MAX_FILE_BYTES, Tasklet
from trodden.runtime.healing import literal
from trodden.runtime.program import parse, tasklet_of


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
