"""What an exported test adds to the fixtures of pytest-playwright."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import BrowserContext, BrowserType, Page

from trodden.compiler.exported.running import (
    _CONTEXT,
    _at_origin_of,
    _installed_chromium,
    _run_and_check,
    _Tasklet,
)


@pytest.fixture(scope="session")
def browser_type_launch_args(
    browser_type_launch_args: dict[str, Any], browser_type: BrowserType
) -> dict[str, Any]:
    """The system's Chromium serves if it is named, or if Playwright has installed none."""
    is_wanted = "TRODDEN_CHROMIUM" in os.environ or not Path(browser_type.executable_path).exists()
    if browser_type.name != "chromium" or "channel" in browser_type_launch_args or not is_wanted:
        return browser_type_launch_args
    return {"executable_path": _installed_chromium(), **browser_type_launch_args}


@pytest.fixture
def browser_context_args(browser_context_args: dict[str, Any]) -> dict[str, Any]:
    state = os.environ.get("TRODDEN_STORAGE_STATE")
    return _CONTEXT | browser_context_args | ({"storage_state": state} if state else {})


def _run_as_test(
    tasklet: _Tasklet,
    page: Page,
    base_url: str | None,
    new_context: Callable[[], BrowserContext],
    values: Mapping[str, str],
) -> Any:
    """A base URL with a path is where it starts. One without replaces only the learned origin."""
    url = base_url or tasklet.url
    if base_url and urlsplit(base_url).path in ("", "/"):
        url = _at_origin_of(base_url, tasklet.url)
    return _run_and_check(tasklet, url, values, page, lambda: new_context().new_page())
