"""Playwright's storage state: the cookies and storage of a signed-in browser.

Playwright leaves session storage out, so it stands under a key of our own.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from playwright.async_api import BrowserContext, Error, Page

from trodden.core.errors import InputError
from trodden.core.files import write_file
from trodden.core.urls import origin

State = dict[str, Any]
ENTRIES = "Object.entries({}).map(([name, value]) => ({{name, value}}))"
_SESSION = "sessionStorage"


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


async def state_of(context: BrowserContext) -> State:
    state = dict(await context.storage_state(indexed_db=True))
    return state | await session_storage_of(context.pages)


async def session_storage_of(pages: Iterable[Page]) -> State:
    stored = {}
    for page in pages:
        with suppress(Error):  # it has closed, or is no web page
            if entries := await page.evaluate(ENTRIES.format("sessionStorage")):
                stored[origin(page.url)] = entries
    return {_SESSION: stored} if stored else {}


def session_storage_script(state: State) -> str:
    """Gives each new tab the state's session storage, if it has any."""
    if not state.get(_SESSION):
        return ""
    return (
        "if (window === top && !sessionStorage.length)"
        f" for (const {{name, value}} of {json.dumps(state[_SESSION])}[location.origin] ?? [])"
        " sessionStorage.setItem(name, value)"
    )
