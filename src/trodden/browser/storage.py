"""Takes the cookies and storage of a browser context, and gives them to another."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress

from playwright.async_api import BrowserContext, Error, Page

from trodden.core.states import SESSION_STORAGE, State
from trodden.core.urls import origin

ENTRIES = "Object.entries({}).map(([name, value]) => ({{name, value}}))"


async def state_of(context: BrowserContext) -> State:
    state = dict(await context.storage_state(indexed_db=True))
    return state | await session_storage_of(context.pages)


async def session_storage_of(pages: Iterable[Page]) -> State:
    stored = {}
    for page in pages:
        with suppress(Error):  # it has closed, or is no web page
            if entries := await page.evaluate(ENTRIES.format("sessionStorage")):
                stored[origin(page.url)] = entries
    return {SESSION_STORAGE: stored} if stored else {}


def session_storage_script(state: State) -> str:
    """Gives each new tab the state's session storage, if it has any."""
    if not (stored := state.get(SESSION_STORAGE)):
        return ""
    return (
        "if (window === top && !sessionStorage.length)"
        f" for (const {{name, value}} of {json.dumps(stored)}[location.origin] ?? [])"
        " sessionStorage.setItem(name, value)"
    )
