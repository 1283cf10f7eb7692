"""Writes the files that a user asks for."""

from __future__ import annotations

from pathlib import Path

from trodden.core.errors import InputError


def write_file(path: Path, content: str | bytes, *, whole: bool = False) -> Path:
    """With `whole`, a fault leaves the old file as it was.

    That replaces the path, which a link or a device must not be.
    """
    draft = path.with_name(f".{path.name}.new") if whole else path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        return draft.replace(path) if whole else path
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None
