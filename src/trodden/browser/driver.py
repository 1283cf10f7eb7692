"""Playwright's driver.

It is a process of its own, which takes as long to start as the rest of trodden takes to load.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar

from playwright.async_api import Playwright, async_playwright

_outer: ContextVar[asyncio.Future[Playwright] | None] = ContextVar("driver", default=None)


@asynccontextmanager
async def starting_driver() -> AsyncIterator[None]:
    """Starts it in the background, for every `driver` inside the block."""
    token = _outer.set(starting := asyncio.ensure_future(async_playwright().start()))
    try:
        yield
    finally:
        _outer.reset(token)
        await (await starting).stop()


@asynccontextmanager
async def driver() -> AsyncIterator[Playwright]:
    if starting := _outer.get():
        yield await asyncio.shield(starting)
    else:
        async with async_playwright() as playwright:
            yield playwright
