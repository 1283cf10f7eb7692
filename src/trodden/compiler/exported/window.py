"""A page whose actions return when it has settled, and its commits."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from playwright.sync_api import Dialog, Error, Locator, Page
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from trodden.tasklet.elements import click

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
# Playwright's reads of all matches find none under `get_by_ref`, so each match is read by itself.
_EACH = {"all_inner_texts": "inner_text", "all_text_contents": "text_content"}


class _WaitTimeoutError(PlaywrightTimeout, TimeoutError):
    """A tasklet may catch it by either name."""


class _Window:
    """The context of a new page, which knows when that has settled."""

    def __init__(self, page: Page, url: str) -> None:
        self.context = page.context
        self.context.set_default_timeout(10_000)
        self.open: set[object] = set()
        self.calls: list[str] = []  # the URLs of what may have been writes
        self.committing = False
        self.reply: str | None = None  # to a dialog that asks for text
        self.context.on("request", self._began)
        self.context.on("requestfinished", lambda request: self.open.discard(request))
        self.context.on("requestfailed", lambda request: self.open.discard(request))
        self.context.on("dialog", self._answer_dialog)
        self.page: Any = _Settling(lambda: self.context.pages[-1], self)
        _WINDOWS.append(self)
        self.page.goto(url)

    def _answer_dialog(self, dialog: Dialog) -> None:
        if self.committing:
            dialog.accept(self.reply)
        else:
            dialog.dismiss()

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
            try:
                result = value(*map(_bare, arguments), **given)
            except PlaywrightTimeout as error:
                raise _WaitTimeoutError(error.message) from None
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
    began, writes = window.page.url, len(window.calls)
    window.committing, window.reply = True, reply
    try:
        yield
        window.settle(lambda: len(window.calls) > writes)
    finally:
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
