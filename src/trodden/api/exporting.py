"""The call that writes a tasklet as a script or a test."""

from __future__ import annotations

import ast
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from trodden.api.calls import Options
from trodden.api.library import load_tasklet
from trodden.api.run import replay
from trodden.compiler.exported.running import as_texts
from trodden.compiler.program import with_program
from trodden.compiler.script import Format, pytest_of, script_of
from trodden.core.errors import InputError, TroddenError
from trodden.core.tasklet import Tasklet
from trodden.core.urls import is_app
from trodden.runtime.program import parse
from trodden.scheduler.library import open_library
from trodden.solvers.arguments import arguments_for, check_names
from trodden.store.database import Store


def export_script(
    tasklet: str | Path,
    format: Format = "script",
    *,
    home: str | Path | None = None,
    values: Mapping[str, str] | None = None,
    answer: Sequence[str] | None = None,
    storage_state: str | Path | None = None,
) -> str:
    """The source of a Playwright script or pytest test that does the task without trodden.

    A test has these values, or else the learned ones. One of a question asserts `answer`; without
    that, the tasklet is replayed once to read it.
    """
    if format not in ("script", "pytest"):
        raise InputError(f"The format must be script or pytest, and is {format!r}.")
    found = load_tasklet(tasklet, home=home)
    if is_app(found.url):
        raise InputError("A script needs only Playwright, so it cannot work a desktop program.")

    def find(id: str) -> Tasklet | None:
        called = open_library(Store(home)).find(id)
        return called and with_program(called)

    if format == "script":
        if values or answer:
            raise InputError("--set and --answer are for a test: add --format pytest.")
        return script_of(found, find)
    texts = _values_for_test(found, values or {})
    if answer is not None:
        return pytest_of(found, find, texts, as_texts(answer))
    if found.writes or not _returns_a_value(found):
        return pytest_of(found, find, texts, None)
    state = storage_state or os.environ.get("TRODDEN_STORAGE_STATE")
    return pytest_of(
        found, find, texts, _answer_now(tasklet, texts, home=home, storage_state=state)
    )


def _values_for_test(tasklet: Tasklet, given: Mapping[str, str]) -> dict[str, str]:
    """A secret is none of them: the test reads it from the environment."""
    check_names(tasklet, given)
    plain = tuple(parameter for parameter in tasklet.parameters if parameter.type != "secret")
    if secrets := given.keys() - {parameter.name for parameter in plain}:
        name = min(secrets)
        raise InputError(f"A test holds no secret: it reads TRODDEN_SECRET_{name.upper()}.")
    return arguments_for(tasklet.but(parameters=plain), given, changes_nothing=True)


def _returns_a_value(tasklet: Tasklet) -> bool:
    nodes = ast.walk(parse(tasklet.code).functions["run"])
    return any(isinstance(node, ast.Return) and node.value for node in nodes)


def _answer_now(
    tasklet: str | Path, values: Mapping[str, str], **options: Unpack[Options]
) -> list[object]:
    outcome = replay(tasklet, values, **options)
    if outcome.status != "done":
        raise TroddenError(
            f"The answer that the test is to assert could not be read. {outcome.message}"
            " You can also give it with --answer."
        )
    return as_texts(outcome.data or outcome.answer)
