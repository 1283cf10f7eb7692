"""Desktop programs. A tasklet knows one by its name alone, and only the user gives its command."""

from __future__ import annotations

import os
import re
import shlex
from pathlib import Path

from pydantic import Field

from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.urls import APP_SCHEME

ONLY_SITES = "That works on web sites only, and not on a desktop program."
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


class App(Frozen):
    name: str
    command: tuple[str, ...]
    folder: Path  # in which it is started
    variables: dict[str, str] = Field(default_factory=dict)

    @classmethod
    def of(cls, line: str, folder: Path, name: str = "") -> App:
        """The line is split as a shell would, and may begin with `env` or with NAME=VALUE."""
        try:
            words = shlex.split(line.replace(os.sep, "/"))  # a backslash would escape
        except ValueError as error:
            raise InputError(f"The command {line!r} is malformed: {error}.") from None
        if words[:1] == ["env"]:
            del words[0]
        variables = {}
        while words and _ASSIGNMENT.match(words[0]):
            variable, _, value = words.pop(0).partition("=")
            variables[variable] = os.path.expanduser(value)  # noqa: PTH111 - it may be no path
        if not words or "\0" in line:
            raise InputError(f"The command {line!r} names no program.")
        command = tuple(os.path.expanduser(word) for word in words)  # noqa: PTH111
        name = "-".join(re.findall(r"[a-z0-9]+", (name or Path(command[0]).stem).lower()))
        return cls(
            name=name or "program", command=command, folder=folder.absolute(), variables=variables
        )

    @property
    def url(self) -> str:
        return f"{APP_SCHEME}://{self.name}"

    def __str__(self) -> str:
        return shlex.join(self.command)
