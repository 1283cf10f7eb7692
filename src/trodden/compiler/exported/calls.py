"""Calls of the tasklets that a script carries along."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from playwright.sync_api import Page

from trodden.compiler.exported.running import _STARTS, _at_origin_of, _invoke, _Skipped, _Tasklet

_CARRIED: dict[str, _Tasklet] = {}  # by id
_CALLERS: list[str] = []  # the start URLs of those that are running


def call(page: Page, tasklet: str, /, **values: object) -> Any:
    return _call_function(page, tasklet, "run", values)


def call_check(page: Page, tasklet: str, /, **values: object) -> Any:
    return _call_function(page, tasklet, "check", values)


def call_before(page: Page, tasklet: str, /, **values: object) -> Any:
    return _call_function(page, tasklet, "before", values)


def _call_function(page: Page, id: str, function: str, values: Mapping[str, object]) -> Any:
    if id not in _CARRIED:
        raise LookupError(f"This script does not carry the tasklet {id!r}.")
    tasklet = _CARRIED[id]
    url = _start_of(tasklet.url)
    names = tasklet.load(url)
    if function not in names:
        raise LookupError(f"The tasklet {id} has no {function}.")
    page.goto(url)
    own = _CALLERS[-1] if _CALLERS else _STARTS[-1].url
    _CALLERS.append(url)
    try:
        value = _invoke(names[function], page, tasklet.arguments(values))
    except _Skipped:
        value = None
    finally:
        _CALLERS.pop()
    if urlsplit(url)[:2] != urlsplit(own)[:2]:  # the caller goes on at its own site
        page.goto(own)
    return value


def _start_of(url: str) -> str:
    """A tasklet of the script's own site follows its --url."""
    start = _STARTS[-1]
    is_own = urlsplit(url)[:2] == urlsplit(start.learned_url)[:2]
    return _at_origin_of(start.url, url) if is_own else url
