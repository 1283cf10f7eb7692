"""Says how to install an optional part. trodden is not on PyPI, so its own name is never given."""

from __future__ import annotations

import shlex
from importlib.metadata import requires

from trodden.core.errors import InputError


def install_command(extra: str) -> str:
    marked = (requirement.partition(";") for requirement in requires("trodden") or ())
    wanted = [name.strip() for name, _, marker in marked if extra in shlex.split(marker)]
    return shlex.join(["pip", "install", *wanted])


def missing_extra(subject: str, extra: str, cause: object) -> InputError:
    return InputError(f"{subject} needs the {extra} extra ({cause}): {install_command(extra)}")
