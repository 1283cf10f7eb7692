"""Playwright's storage state: the cookies and local storage of a signed-in browser."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from trodden.core.errors import InputError

State = dict[str, Any]


def read_state(path: Path) -> State:
    try:
        state = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"The storage state {path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(
            f"The storage state {path} is not JSON: make one with `trodden login URL`."
        ) from None
    if not isinstance(state, dict) or not state.keys() & {"cookies", "origins"}:
        raise InputError(
            f"The storage state {path} is not in Playwright's format: it has neither cookies"
            " nor origins."
        )
    return state


def write_state(path: Path, state: object) -> None:
    """For the owner's eyes only: it is as good as a password."""
    try:
        with os.fdopen(
            os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8"
        ) as file:
            json.dump(state, file, indent=1)
    except OSError as error:
        raise InputError(f"The storage state {path} cannot be written: {error.strerror}.") from None
