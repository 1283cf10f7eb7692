"""Writes files, which may hold a site's data, for their owner's eyes only."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from trodden.core.errors import InputError


def write_file(path: Path, content: str | bytes, *, whole: bool = False) -> Path:
    """With `whole`, a fault leaves the old file as it was.

    That replaces the path, which a link or a device must not be.
    """
    draft = path.with_name(f".{path.name}.new") if whole else path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        make_private(draft)
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        return draft.replace(path) if whole else path
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def make_private(path: Path) -> None:
    """Creates the file if it is not there. A device, or another user's file, is left as it is."""
    if not path.exists():
        path.touch(mode=0o600)
    elif path.is_file() and path.stat().st_mode & 0o077:
        with suppress(PermissionError):
            path.chmod(path.stat().st_mode & 0o700)
