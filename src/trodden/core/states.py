"""The file of a signed-in browser's cookies and storage, in Playwright's format."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from trodden.core.errors import InputError
from trodden.core.files import write_file

State = dict[str, Any]
SESSION_STORAGE = "sessionStorage"  # Playwright leaves it out, so this key is our own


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
    """A run that reads it meanwhile gets the old state or the new one."""
    write_file(path.resolve(), json.dumps(state, indent=1), whole=path.resolve().is_file())


def stored_texts(state: State, origin: str) -> dict[str, str]:
    """What an origin's pages find in their local and session storage."""
    entries = list(state.get(SESSION_STORAGE, {}).get(origin, ()))
    for stored in state.get("origins", ()):
        entries += stored.get("localStorage", ()) if stored.get("origin") == origin else ()
    return {entry["name"]: entry["value"] for entry in entries}
