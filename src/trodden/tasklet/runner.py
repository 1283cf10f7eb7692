"""The calls that whatever runs a tasklet provides: trodden's runtime, or an exported script."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NewType, NoReturn

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page


Secret = NewType("Secret", str)  # masked in everything that is shown or stored
File = Path  # the path of a file that may be uploaded

_NEEDS_RUNNER = "A tasklet is run by `trodden replay FILE`, or as a script by `trodden export`."


def commit() -> AbstractContextManager[None]:
    """Only inside this block do writes reach the site, once they are approved."""
    raise RuntimeError(_NEEDS_RUNNER)


def reopen(page: Page, number: int = -1) -> bool:
    """Loads the page on which a commit of this run was made. False before there is one."""
    raise RuntimeError(_NEEDS_RUNNER)


def open_result(page: Page, number: int = -1) -> bool:
    """Loads the page that a commit of this run led to. False unless it led to another page."""
    raise RuntimeError(_NEEDS_RUNNER)


def download(target: Locator) -> str:
    """Clicks, waits for the file, and returns its name."""
    raise RuntimeError(_NEEDS_RUNNER)


def call(page: Page, tasklet: str, **values: object) -> Any:
    """Runs a stored tasklet's `run` from its URL. Its commits are part of this run's plan."""
    raise RuntimeError(_NEEDS_RUNNER)


def call_before(page: Page, tasklet: str, **values: object) -> Any:
    """Runs a stored tasklet's `before` from its URL."""
    raise RuntimeError(_NEEDS_RUNNER)


def call_check(page: Page, tasklet: str, **values: object) -> bool:
    """Runs a stored tasklet's `check` from its URL. `before` is one of the values."""
    raise RuntimeError(_NEEDS_RUNNER)


def skip(reason: str) -> NoReturn:
    """Ends `run` with no further change, as when the task's condition is false."""
    raise RuntimeError(_NEEDS_RUNNER)


def ask(text: str, question: str) -> str:
    """Asks the user's model about a piece of prose. With no model, the run ends `unsure`."""
    raise RuntimeError(_NEEDS_RUNNER)
