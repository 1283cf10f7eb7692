"""Runs a tasklet's functions with typed values, and asserts its check."""

import inspect
import os
import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple, NoReturn
from urllib.parse import urlsplit

from playwright.sync_api import Page

from trodden.compiler.exported.window import _SAVES, _WINDOWS, _Window
from trodden.tasklet.values import parse_date, parse_number

_PATIENCE_S = 8
_BROWSERS = ("chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome")
_CONTEXT: dict[str, Any] = {"viewport": {"width": 1366, "height": 900}, "reduced_motion": "reduce"}
_SECRETS: list[str] = []


class _Start(NamedTuple):
    learned_url: str
    url: str


_STARTS: list[_Start] = []  # one for each run


class _Parameter(NamedTuple):
    variable: str
    kind: str
    default: str | None = None
    is_optional: bool = False


@dataclass
class _Tasklet:
    url: str
    load: Callable[[str], dict[str, Any]]  # gives the names of its file, for a value of `URL`
    parameters: dict[str, _Parameter]

    def arguments(self, values: Mapping[str, object]) -> dict[str, object]:
        """By variable. A text is read as its parameter's type."""
        arguments = {}
        for name, value in values.items():
            variable, kind, _, _ = self.parameters.get(name, _Parameter(name, ""))
            is_text = isinstance(value, str) or kind == "text"
            arguments[variable] = _typed(kind, str(value)) if is_text and kind else value
        return arguments


class _Skipped(BaseException):
    """A tasklet's own `except Exception` must not catch it."""


class _SecretText(str):
    """A traceback that lists arguments does not show it."""

    def __repr__(self) -> str:
        return "'••••'"


def skip(reason: str) -> NoReturn:
    raise _Skipped(reason)


def _top_level(url: str) -> dict[str, Any]:
    """The names of the tasklet that stands at the top of the script."""
    globals()["URL"] = url
    return globals()


def _at_origin_of(other: str, url: str) -> str:
    scheme, host = urlsplit(other)[:2]
    return urlsplit(url)._replace(scheme=scheme, netloc=host).geturl()


def _typed(kind: str, text: str) -> object:
    readers: dict[str, Callable[[str], object]] = {
        "number": parse_number,
        "integer": lambda text: int(parse_number(text)),
        "date": parse_date,
        "datetime": datetime.fromisoformat,
        "boolean": lambda text: text.casefold() in ("true", "yes", "on", "1"),
        "list": lambda text: [item.strip() for item in text.split(",")],
        "secret": _SecretText,
    }
    return readers.get(kind, str)(text)


def _invoke(function: Callable[..., Any], page: Page, arguments: Mapping[str, object]) -> Any:
    """With those of the arguments that it takes."""
    taken = inspect.signature(function).parameters
    return function(page, **{name: arguments[name] for name in arguments if name in taken})


def _with_secrets(tasklet: _Tasklet, texts: Mapping[str, str | None]) -> dict[str, str]:
    values = {name: text for name, text in texts.items() if text}
    for name, parameter in tasklet.parameters.items():
        secret = values.get(name) or os.environ.get(f"TRODDEN_SECRET_{name.upper()}")
        if parameter.kind == "secret" and secret:
            values[name] = secret
            _SECRETS.append(secret)
    return values


def _run_and_check(
    tasklet: _Tasklet,
    url: str,
    texts: Mapping[str, str | None],
    page: Page,
    new_page: Callable[[], Page],
) -> Any:
    """Runs it on `page`. `before` and `check` each get a new page in a fresh context."""
    _SAVES.clear()
    _STARTS.append(_Start(tasklet.url, url))
    names, arguments = tasklet.load(url), tasklet.arguments(_with_secrets(tasklet, texts))

    def read(function: str) -> Any:
        with (fresh := new_page()).context as context:
            context.add_cookies(page.context.cookies())  # type: ignore[arg-type]
            try:
                return _invoke(names[function], _Window(fresh, url).page, arguments)
            finally:
                _WINDOWS.pop()

    if "before" in names:
        arguments["before"] = read("before")
    try:
        answer = _invoke(names["run"], _Window(page, url).page, arguments)
    except _Skipped as skipped:
        print(f"Skipped: {skipped}")
        return None
    deadline = time.monotonic() + _PATIENCE_S
    while "check" in names and not read("check"):
        assert time.monotonic() < deadline, "The site does not show the change."
    return answer


def as_texts(answer: Any) -> list[Any]:
    """What `run` returned, as a list of texts or of rows."""
    if answer is None:
        return []
    values = answer if isinstance(answer, list | tuple) else [answer]
    return [_as_text(value) for value in values]


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_text(cell) for key, cell in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Decimal):
        return f"{value:f}"
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def _installed_chromium() -> str | None:
    """From TRODDEN_CHROMIUM, or on PATH."""
    paths = map(shutil.which, [os.environ.get("TRODDEN_CHROMIUM", ""), *_BROWSERS])
    return next(filter(None, paths), None)
