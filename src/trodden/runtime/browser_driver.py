"""The driver of one browser context, behind the barrier."""

from __future__ import annotations

import math
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import greenback
from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from trodden.browser.chromium import reason
from trodden.browser.consent import answer_cookie_banner
from trodden.browser.gate import Sent
from trodden.browser.screenshot import screenshot_of
from trodden.browser.window import Window
from trodden.core.errors import SiteError, StepError
from trodden.core.page import Element, Snapshot
from trodden.core.secrets import Secrets, StandIns
from trodden.core.states import State
from trodden.core.urls import origin
from trodden.core.writes import Gesture
from trodden.runtime import proxy as api
from trodden.runtime import replies
from trodden.runtime.driver import WAIT_MS, Driver, WaitTimeoutError
from trodden.runtime.proxy import Proxy

_DOWNLOAD_MS = 30_000
_BEFORE_HEALING_MS = 700
_REDRAWN_MS = 500
_UNFOLD = """found => {
  const section = found.length === 1 && found[0].closest("details:not([open])");
  return Boolean(section) && (section.open = true);
}"""
_NEXT_CHANGE = """most => new Promise((resolve) => {
  new MutationObserver(() => resolve(true)).observe(document, { subtree: true, childList: true });
  AbortSignal.timeout(Math.ceil(most)).onabort = () => resolve(false);
})"""
# Playwright's reads of all matches find none under `get_by_ref`, so each match is read by itself.
_EACH = {"all_inner_texts": "inner_text", "all_text_contents": "text_content"}


class BrowserDriver(Driver):
    def __init__(
        self, window: Window, may_upload: Callable[[str], bool], stand_ins: StandIns
    ) -> None:
        super().__init__(window.gate, lambda: window.page, stand_ins)
        self.window, self.may_upload = window, may_upload
        self._snapshot: Snapshot | None = None
        self._resolved: Proxy | None = None  # known to match, until the next action
        window.confirms = False

    @property
    def url(self) -> str:
        return self.window.page.url

    @property
    def statuses(self) -> Sequence[int]:
        return self.window.statuses

    async def arrive(self, url: str) -> None:
        """Loads the start URL. Wherever it redirects to is part of the site."""
        gate = self.window.gate
        gate.arriving = True
        gate.known_reads.add(url)
        try:
            await self.guarded(self._act(self.page, "goto", (url,), {}))
        except RuntimeError as error:
            raise SiteError(f"The site did not answer: {error}") from None
        finally:
            gate.arriving = False
        gate.origins.add(origin(self.window.page.url))

    async def look(self) -> Snapshot:
        self._snapshot = self._snapshot or await self.guarded(self.window.snapshot())
        return self._snapshot

    def forget_page(self) -> None:
        self._snapshot = self._resolved = None

    async def element_of(self, locator: Locator) -> Element | None:
        page = await self.look()
        find = "found => found.length === 1 ? __trodden.refsAround(found[0]) : []"
        with suppress(Error):  # the action that follows says what is wrong
            refs = await locator.evaluate_all(find)
            if not refs and await locator.count() == 1:  # see `_EACH`
                refs = await locator.evaluate("el => __trodden.refsAround(el)")
            return next(filter(None, map(page.element_by_ref.get, refs)), None)
        return None

    async def page_changes(self, seconds: float) -> bool:
        with suppress(Error):  # it has navigated
            if not await self.window.page.evaluate(_NEXT_CHANGE, seconds * 1000):
                return False
        await self.window.settle()
        self.forget_page()
        return True

    async def finish_saving(self) -> float:
        with suppress(Error, StepError):  # the page has closed
            await self.window.settle()
            due = await self.window.page.evaluate("window.__trodden?.soonestTimer() ?? 1e9")
            return float(due / 1000)
        return math.inf

    async def screenshot(self, secrets: Secrets, refs: Mapping[int, str] | None = None) -> bytes:
        return await screenshot_of(self.window, secrets, refs)

    def take_news(self) -> list[str]:
        window = self.window
        lines = [
            f'A dialog was dismissed, as only a commit accepts one: "{text}"'
            for text in window.dismissed
        ]
        lines += [f'The page alerted: "{notice.text}"' for notice in window.alerts]
        window.dismissed.clear()
        window.alerts.clear()
        return lines

    async def close(self) -> None:
        await self.window.close()

    def is_signed_out(self, page: Snapshot) -> bool:
        redirected = any(300 <= status < 400 for status in self.statuses[-2:])
        return replies.asks_to_sign_in(page, redirected)

    def answer_dialogs(self, confirms: bool, reply: str | None = None) -> None:
        self.window.confirms, self.window.reply = confirms, reply

    async def hidden_fields(self) -> tuple[object, Sequence[list[str]]]:
        hidden = await self.window.page.evaluate("window.__trodden?.hiddenFields()") or {}
        return hidden.get("document"), hidden.get("fields", ())

    async def invalid_fields(self) -> list[str]:
        with suppress(Error):  # the page has closed
            return list(await self.window.page.evaluate("__trodden.invalidFields()"))
        return []

    async def refusal_of(self, sent: Sent) -> str:
        return await replies.refusal_of(sent, self.window)

    async def leads_to_sign_in(self, sent: Sent) -> bool:
        return await replies.leads_to_sign_in(sent, self.window)

    def fetching_all(self) -> AbstractContextManager[list[str]]:
        return self.window.fetching_all()

    async def storage(self) -> State:
        return await self.window.storage()

    async def cookies(self) -> list[Any]:
        return await self.window.context.cookies()

    async def download(self, target: Proxy) -> str:
        window = self.window
        count = len(window.downloads)
        await greenback.with_portal_run_sync(self.helper("click"), target)
        if len(window.downloads) == count:
            try:
                await window.page.wait_for_event("download", timeout=_DOWNLOAD_MS)
            except Error:
                raise RuntimeError("Nothing was downloaded.") from None
        self.reads += 1
        download = window.downloads[-1]
        if failure := await download.failure():
            raise RuntimeError(f"The download of {download.suggested_filename} failed: {failure}.")
        return download.suggested_filename

    async def save_downloads(self, folder: Path) -> list[Path]:
        return await self.window.save_downloads(folder)

    async def _call(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        try:
            return await self.guarded(self._do(proxy, method, arguments, options), proxy)
        except WaitTimeoutError:
            if method in api.NAVIGATIONS or not await self._clears_the_way(proxy):
                raise
        return await self.guarded(self._do(proxy, method, arguments, options), proxy)

    async def _clears_the_way(self, proxy: Proxy) -> bool:
        """A cookie banner may come late, and a section may be folded for one record alone.

        Inside a commit, whatever that causes would be sent.
        """
        if self.window.gate.permit:
            return False
        self.forget_page()
        is_cleared = await self.guarded(answer_cookie_banner(self.window, await self.look()))
        if not is_cleared and isinstance(target := proxy.target(), Locator):
            is_cleared = await self.guarded(target.evaluate_all(_UNFOLD))
        self.forget_page()
        return bool(is_cleared)

    async def _do(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        needs_element = method in api.ACTIONS or method in api.ELEMENT_READS
        if needs_element and isinstance(proxy.target(), Locator):
            await self._resolve(proxy, options.get("timeout"))
        if method in api.MOTIONS and not options.get("trial"):
            return await self._act(proxy, method, arguments, options)
        if method in api.ACTIONS and not options.get("trial"):
            return await self._announced(proxy, method, arguments, options)
        self.reads += method not in api.ACTIONS
        if method in api.WAITS:
            options = {"timeout": WAIT_MS} | options
        value = await getattr(proxy.target(), method)(*arguments, **options)
        if method in _EACH and not value:
            value = [
                await getattr(match, _EACH[method])() or "" for match in await proxy.target().all()
            ]
        if method in api.WAITS:
            await self.window.settle()
            self.forget_page()
        if method == "aria_snapshot":  # which ends the references that helpers have returned
            await self.window.page.aria_snapshot_json(mode="ai")
        return self.stand_ins.hide(value)

    async def _resolve(self, proxy: Proxy, timeout: float | None) -> None:
        if proxy is self._resolved:
            return
        if proxy.origin and not await _appears(proxy.target(), _BEFORE_HEALING_MS):
            await self.listener.lost(proxy)
        if not await _appears(proxy.target(), timeout):
            raise WaitTimeoutError(f"Nothing matches {proxy}.")
        if proxy.origin:
            await self.listener.found(proxy)
        self._resolved = proxy

    async def _act(
        self,
        proxy: Proxy,
        method: str,
        arguments: tuple[Any, ...],
        options: dict[str, Any],
        label: str = "",
    ) -> Any:
        window, target = self.window, proxy.target()
        window.gate.act(Gesture(label=label, purpose="plain"))
        window.gate.untouched &= method not in api.INPUTS
        self.forget_page()
        value = None
        try:
            if method in api.NAVIGATIONS:
                await self._navigate(target, method, arguments, options)
            else:
                arguments, options = self._adapted(target, method, arguments, options)
                value = await getattr(target, method)(*arguments, **options)
                if method == "fill" and isinstance(target, Locator):
                    await _fill_again_if_appended(target, *arguments, **options)
            if method not in ("move", "down"):
                await window.settle()
        finally:
            window.gate.gesture = Gesture()
        if window.gate.fault:
            raise window.gate.fault
        if refused := window.gate.refused:
            self._check_left(method, refused)
        return value

    def _check_left(self, method: str, refused: str) -> None:
        if method in api.NAVIGATIONS or (method == "click" and not self.window.gate.loading):
            raise RuntimeError(
                f"{refused.partition('?')[0]} is outside the allowed origins or off limits;"
                " --allow-origin widens them."
            )

    def _adapted(
        self, target: object, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        if method == "set_input_files":
            given = arguments[0] if arguments else options.get("files")
            names = given if isinstance(given, list) else [given]
            if not all(isinstance(name, str) and self.may_upload(name) for name in names):
                raise RuntimeError("Only a file that the task names may be uploaded.")
            return ([self.window.gate.file_to_upload(str(name)) for name in names],), {}
        if method in ("click", "press") and isinstance(target, Locator):
            return arguments, options | {"no_wait_after": True}  # settling waits for longer
        return arguments, options

    async def _navigate(
        self, page: Page, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> None:
        held = len(self.window.gate.held)
        if method == "goto":
            url = urljoin(page.url, arguments[0] if arguments else options["url"])
            if not url.startswith("http") or not origin(url):
                raise ValueError("Only an http or https URL can be opened.")
            arguments = (url,)
        self.window.forget_requests()
        try:
            await getattr(page, method)(*arguments[: method == "goto"], wait_until="commit")
        except Error as error:
            if "ERR_ABORTED" not in error.message and "Download is starting" not in error.message:
                raise
            stopped = [
                request for request in self.window.gate.held[held:] if request.kind == "Document"
            ]
            if stopped and not self.window.gate.permit:
                raise RuntimeError(f"{stopped[0]} was held: {stopped[0].rule}.") from None

    async def guarded(self, work: Awaitable[Any], proxy: Proxy | None = None) -> Any:
        try:
            return await work
        except WaitTimeoutError:
            raise
        except StepError as error:
            raise RuntimeError(str(error)) from None
        except Error as error:
            browser = self.window.context.browser
            if browser is None or not browser.is_connected():
                raise SiteError("The browser closed unexpectedly.") from None
            kind = WaitTimeoutError if isinstance(error, PlaywrightTimeout) else RuntimeError
            raise kind(self.stand_ins.hide(_in_short(error, proxy))) from None


async def _fill_again_if_appended(target: Locator, value: str, **options: Any) -> None:
    """A field that moves its caret on getting the focus keeps its old text beside the new."""
    with suppress(Error):  # it is no input, or has been redrawn
        shown = await target.input_value(timeout=_REDRAWN_MS)
        if shown != value and value in shown:
            await target.fill(value, **options)


async def _appears(locator: Locator, timeout: float | None) -> bool:
    try:
        if not await locator.count():
            await locator.first.wait_for(state="attached", timeout=timeout)
    except PlaywrightTimeout:
        return False
    return True


def _in_short(error: Error, proxy: Proxy | None) -> str:
    """Playwright's message, with the lines of its log that say why."""
    head, _, log = error.message.partition("Call log:")
    if "strict mode violation" in head:
        return re.sub(r"^.*strict mode violation: ", "", "\n".join(head.splitlines()[:6]))[:900]
    causes = re.findall(
        r"- (.*(?:is not |intercepts|outside of|did not find|to be \w+$).*)", log, re.M
    )
    subject = f"{proxy}: " if proxy and proxy.code != "page" else ""
    return " ".join([subject + reason(error), *(cause[-200:] for cause in causes[-1:])])
