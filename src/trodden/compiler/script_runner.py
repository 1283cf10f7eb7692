"""What an exported script has in place of trodden's runtime. `trodden export` copies it."""

import argparse
import inspect
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Browser, Error, Locator, Page, sync_playwright

from trodden.tasklet.elements import click
from trodden.tasklet.values import parse_date, parse_number

_SAVES: list[tuple[str, str]] = []  # the URLs at which each commit began and ended
_WINDOWS: list[Any] = []
_SETTLING_ACTIONS = (
    "goto reload go_back go_forward click dblclick press fill clear type press_sequentially"
    " insert_text check uncheck set_checked select_option set_input_files hover blur drag_to"
    " dispatch_event scroll_into_view_if_needed wheel up"
)
_STILL = """() => new Promise((resolve) => {
  let timer = setTimeout(resolve, 150);
  setTimeout(resolve, 1500);
  new MutationObserver(() => { clearTimeout(timer); timer = setTimeout(resolve, 150); })
    .observe(document, { subtree: true, childList: true });
})"""
_PATIENCE_S = 8
# Playwright's reads of all matches find none under `get_by_ref`, so each match is read by itself.
_EACH = {"all_inner_texts": "inner_text", "all_text_contents": "text_content"}


class _Window:
    """A fresh context, which knows when its page has settled."""

    def __init__(self, browser: Browser, state: Any, url: str) -> None:
        self.context = browser.new_context(
            storage_state=state, viewport={"width": 1366, "height": 900}, reduced_motion="reduce"
        )
        self.context.set_default_timeout(10_000)
        self.open: set[object] = set()
        self.calls: list[str] = []  # the URLs of what may have been writes
        self.committing = False
        self.context.on("request", self._began)
        self.context.on("requestfinished", lambda request: self.open.discard(request))
        self.context.on("requestfailed", lambda request: self.open.discard(request))
        self.context.on("dialog", lambda box: box.accept() if self.committing else box.dismiss())
        self.context.new_page()
        self.page: Any = _Settling(lambda: self.context.pages[-1], self)
        _WINDOWS.append(self)
        self.page.goto(url)

    def _began(self, request: Any) -> None:
        if request.resource_type in ("document", "xhr", "fetch", "script"):
            self.open.add(request)
            may_write = request.method != "GET" or request.resource_type == "document"
            if may_write and not request.redirected_from:
                self.calls.append(request.url)

    def settle(self, until: Callable[[], bool] = lambda: True, most: float = 5) -> None:
        deadline = time.monotonic() + most
        while time.monotonic() < deadline:
            try:
                self.context.pages[-1].evaluate(_STILL)
            except Error:  # it has navigated
                continue
            if not self.open and until():
                return
        self.open.clear()


class _Settling:
    """Playwright's object, whose actions return when the page has settled."""

    def __init__(self, target: Callable[[], Any], window: _Window) -> None:
        self._target, self._window = target, window

    def __str__(self) -> str:
        return str(self._target())

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._target(), name)
        if not callable(value):
            return self._wrapped(value)

        def method(*arguments: Any, **options: Any) -> Any:
            if name == "goto":
                arguments = (urljoin(self._target().url, arguments[0]),)
            given = {key: _bare(option) for key, option in options.items()}
            result = value(*map(_bare, arguments), **given)
            if name in _EACH and not result:
                result = [getattr(match, _EACH[name])() or "" for match in self._target().all()]
            if name in _SETTLING_ACTIONS.split() and not options.get("trial"):
                self._window.settle()
            return self._wrapped(result)

        return method

    def _wrapped(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._wrapped(item) for item in value]
        is_playwrights = type(value).__module__.startswith("playwright")
        return _Settling(lambda: value, self._window) if is_playwrights else value


def _bare(value: Any) -> Any:
    return value._target() if isinstance(value, _Settling) else value


@contextmanager
def commit(reply: str | None = None) -> Iterator[None]:
    window = _WINDOWS[-1]
    began, writes, window.committing = window.page.url, len(window.calls), True
    yield
    window.settle(lambda: len(window.calls) > writes)
    window.committing = False
    is_the_write = window.page.url in window.calls[writes:]  # to load it could repeat the write
    _SAVES.append((began, began if is_the_write else window.page.url))


def reopen(page: Page, number: int = -1) -> bool:
    if saves := _SAVES[number:]:
        page.goto(saves[0][0])
    return bool(saves)


def open_result(page: Page, number: int = -1) -> bool:
    if saves := [save for save in _SAVES[number:][:1] if save[0] != save[1]]:
        page.goto(saves[0][1])
    return bool(saves)


def download(target: Locator) -> str:
    with _WINDOWS[-1].context.pages[-1].expect_download() as caught:
        click(target)
    name = Path(caught.value.suggested_filename).name
    caught.value.save_as(name)
    Path(name).chmod(0o600)
    return str(name)


def _typed(kind: str, text: str) -> object:
    readers: dict[str, Callable[[str], object]] = {
        "number": parse_number,
        "integer": lambda text: int(parse_number(text)),
        "date": parse_date,
        "datetime": datetime.fromisoformat,
        "boolean": lambda text: text.casefold() in ("true", "yes", "on", "1"),
        "list": lambda text: [item.strip() for item in text.split(",")],
    }
    return readers.get(kind, str)(text)


def run_and_check(module: dict[str, Any], url: str, state: Any, texts: dict[str, str]) -> Any:
    """Runs the tasklet in `module`, and asserts its check in a fresh context."""
    module["URL"], values = url, {}
    for name, (variable, kind, _, _) in module["PARAMETERS"].items():
        secret = os.environ.get(f"TRODDEN_SECRET_{name.upper()}") if kind == "secret" else None
        if text := texts.get(name) or secret:
            values[variable] = _typed(kind, text)
    with _chromium() as browser:

        def function(name: str, state: Any) -> Any:
            taken = inspect.signature(module[name]).parameters
            page = _Window(browser, state, url).page
            return module[name](page, **{key: values[key] for key in values if key in taken})

        if "before" in module:
            values["before"] = function("before", state)
        answer = function("run", state)
        deadline = time.monotonic() + _PATIENCE_S
        state = _WINDOWS[-1].context.storage_state()
        while "check" in module and not function("check", state):
            assert time.monotonic() < deadline, "The site does not show the change."
        return answer


@contextmanager
def _chromium() -> Iterator[Browser]:
    """From TRODDEN_CHROMIUM, on PATH, or else in Playwright's cache."""
    names = ["chromium-headless-shell", "chrome-headless-shell", "chromium", "google-chrome"]
    found = filter(None, map(shutil.which, [os.environ.get("TRODDEN_CHROMIUM", ""), *names]))
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=next(found, None), chromium_sandbox=not is_root
        )


def run_from_command_line(module: dict[str, Any], url: str) -> None:
    parser = argparse.ArgumentParser(description=module["TASK"].replace("%", "%%"))
    parser.add_argument("--url", default=url)
    parser.add_argument("--storage-state")
    for name, (_, kind, default, optional) in module["PARAMETERS"].items():
        spelt = f"value_{name}" if name in ("url", "storage_state", "help") else name
        flags = dict.fromkeys([f"--{spelt.replace('_', '-')}", f"--{spelt}"])
        is_set = kind == "secret" and f"TRODDEN_SECRET_{name.upper()}" in os.environ
        required = default is None and not optional and not is_set
        parser.add_argument(*flags, dest=f"value_{name}", default=default, required=required)
    options = vars(parser.parse_args())
    texts = {name: options[f"value_{name}"] for name in module["PARAMETERS"]}
    answer = run_and_check(module, options["url"], options["storage_state"], texts)
    for line in answer if isinstance(answer, list) else ["done" if answer is None else answer]:
        print(line)
