"""Playwright's storage state: the cookies and local storage of a signed-in browser."""

from __future__ import annotations

import json
import os
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from playwright.async_api import Error

from trodden.browser.chromium import open_chromium, reason
from trodden.core.errors import InputError, SiteError

State = dict[str, Any]


def read_state(path: Path) -> State:
    try:
        state = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"The storage state {path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"The storage state {path} is not JSON: make one with `trodden login URL`.") from None
    if not isinstance(state, dict) or not state.keys() & {"cookies", "origins"}:
        raise InputError(f"The storage state {path} is not in Playwright's format: it has neither cookies nor origins.")
    return state


async def sign_in(url: str, path: Path, finished: Callable[[], Awaitable[object]], cdp: str | None = None) -> None:
    """Opens a window with no barrier, and saves its state, for the owner's eyes only, once `finished` returns."""
    async with open_chromium(headed=True, cdp=cdp) as browser:
        try:
            context = await browser.new_context(no_viewport=True)
            await (await context.new_page()).goto(url)
            await finished()
            state = await context.storage_state(indexed_db=True)
        except Error as error:
            raise SiteError(f"The sign-in was not saved: {reason(error)}.") from None
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        json.dump(state, file, indent=1)
