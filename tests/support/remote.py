"""A Chromium that runs by itself, as a user's does, and a person's hands on it."""

import os
import re
import signal
import subprocess
from contextlib import asynccontextmanager, contextmanager

from playwright.async_api import async_playwright

from trodden.browser.chromium import find_chromium, runs_as_root


@contextmanager
def users_chromium(profile):
    """Yields its CDP address."""
    flags = [
        "--headless",
        "--remote-debugging-port=0",
        f"--user-data-dir={profile}",
        "--disable-background-networking",
    ]
    argv = [find_chromium(), *flags, *["--no-sandbox"] * runs_as_root(), "about:blank"]
    with subprocess.Popen(
        argv, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield next(
                "http://" + found[1]
                for line in process.stderr
                if (found := re.search(r"ws://([\d.:]+)", line))
            )
        finally:
            os.killpg(process.pid, signal.SIGTERM)  # Debian starts it from a shell script


@asynccontextmanager
async def hands_on(cdp, url=""):
    """The page that is open at this URL. What is done to it arrives as real input events."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(cdp)
        yield next(
            page
            for context in browser.contexts
            for page in context.pages
            if page.url.startswith(url)
        )
