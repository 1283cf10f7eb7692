"""Finds Chromium, and starts it or attaches to it."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import platformdirs
from playwright.async_api import Browser, Error, Playwright, async_playwright

from trodden.core.errors import InputError, SiteError

SETTING = "TRODDEN_CHROMIUM"
INSTALL = f"{Path(sys.executable).name} -m playwright install --with-deps chromium"
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
_FULL = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_BUNDLED = ("Chromium", "Google Chrome for Testing")
SWITCHES = (
    # The last feature has a page keep its renderer's frame from one document to the next, which
    # saves a quarter of the CPU time of a load. The first two are Playwright's own, as Chromium
    # heeds only the last such switch.
    "--enable-features=CDPScreenshotNewSurface,SkipListAccountsWithoutGaiaCookies,RenderDocument:level/subframe",
    # These share one connection, and Chromium sends a request again when a used connection breaks.
    "--disable-http2",
    "--disable-quic",
)


def find_chromium(headed: bool = False) -> Path:
    """From the setting, on PATH or in Playwright's cache. The headless shell starts fastest."""
    if setting := os.environ.get(SETTING):
        if found := shutil.which(setting):
            return Path(found)
        raise InputError(f"{SETTING} names {setting}, which is not a program.")
    names = _FULL if headed else (*_SHELLS, *_FULL)
    cache = Path(
        os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
        or platformdirs.user_cache_path("ms-playwright", False, opinion=False)
    )
    for name in names:
        if found := shutil.which(name):
            return Path(found)
    for name in (*names, *_BUNDLED):
        for pattern in (
            f"chromium*/*/{name}",
            f"chromium*/*/{name}.exe",
            f"chromium*/*/*.app/Contents/MacOS/{name}",
        ):
            if cached := sorted(cache.glob(pattern)):
                return cached[-1]
    raise SiteError(f"Chromium was not found: install it with `{INSTALL}`, or set {SETTING}.")


def runs_as_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0


def reason(error: Error) -> str:
    """The first line of a Playwright error, without the name of the call."""
    return error.message.splitlines()[0].split(": ", 1)[-1]


@asynccontextmanager
async def open_chromium(headed: bool = False, cdp: str | None = None) -> AsyncIterator[Browser]:
    async with async_playwright() as playwright:
        browser = await _connect(playwright, headed, cdp)
        try:
            yield browser
        finally:
            await browser.close()


async def chromium_report() -> str:
    """Starts it, to show that it can be."""
    async with open_chromium() as browser:
        sandbox = "off, as this is root" if runs_as_root() else "on"
        return f"Chromium {browser.version} at {find_chromium()}; its sandbox is {sandbox}"


async def _connect(playwright: Playwright, headed: bool, cdp: str | None) -> Browser:
    try:
        if cdp:
            browser = await playwright.chromium.connect_over_cdp(cdp, no_defaults=True)
            for context in browser.contexts:  # with no listener, Playwright dismisses dialogs
                context.on("dialog", lambda _: None)
            return browser
        return await playwright.chromium.launch(
            executable_path=find_chromium(headed),
            headless=not headed,
            args=SWITCHES,
            chromium_sandbox=not runs_as_root(),
            handle_sigint=False,  # we close the pages ourselves, while the barrier still stands
        )
    except Error as error:
        raise SiteError(
            f"Chromium could not be {f'reached at {cdp}' if cdp else 'started'}: {reason(error)}."
        ) from None
