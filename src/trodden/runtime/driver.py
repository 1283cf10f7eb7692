"""Does a program's calls on a window. An action returns when the page has settled."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

from playwright.async_api import Error, Locator, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from trodden.browser.chromium import reason
from trodden.browser.consent import answer_cookie_banner
from trodden.browser.window import Window
from trodden.core.errors import SiteError, StepError
from trodden.core.page import Element, Snapshot
from trodden.core.secrets import StandIns, names_a_secret
from trodden.core.urls import origin
from trodden.core.writes import Gesture
from trodden.runtime import proxy as api
from trodden.runtime.act import TYPING, Act
from trodden.runtime.proxy import Proxy
from trodden.runtime.sandbox import WaitError

_WAIT_MS = 20_000  # of `wait_for`, where the program gives none
_BEFORE_HEALING_MS = 700
_REDRAWN_MS = 500
_UNFOLD = """found => {
  const section = found.length === 1 && found[0].closest("details:not([open])");
  return Boolean(section) && (section.open = true);
}"""
# Playwright's reads of all matches find none under `get_by_ref`, so each match is read by itself.
_EACH = {"all_inner_texts": "inner_text", "all_text_contents": "text_content"}


class WaitTimeoutError(WaitError, PlaywrightTimeout):
    """The helpers know it as Playwright's own."""

    def __init__(self, message: str) -> None:
        PlaywrightTimeout.__init__(self, message)


class Listener:
    """Is told of a driver's actions. What it raises stops the program."""

    async def before(self, act: Act) -> None:
        pass

    async def after(self, act: Act) -> None:
        pass

    async def found(self, locator: Proxy) -> None:
        """A locator that the program made from constants has matched."""

    async def lost(self, locator: Proxy) -> None:
        """Such a locator matches nothing. The listener may give it another target."""


@dataclass
class Driver:
    window: Window
    listener: Listener = field(default_factory=Listener)
    may_upload: Callable[[str], bool] = lambda _: False
    stand_ins: StandIns = field(default_factory=StandIns)
    reads: int = 0  # how often the program has looked at the page
    _snapshot: Snapshot | None = None
    _resolved: Proxy | None = None  # known to match, until the next action

    def __post_init__(self) -> None:
        self.window.confirms = False
        self.page = Proxy(lambda: self.window.page, "page", self._perform)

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
        """The page as it has been since the last action."""
        self._snapshot = self._snapshot or await self.guarded(self.window.snapshot())
        return self._snapshot

    def forget_page(self) -> None:
        self._snapshot = self._resolved = None

    async def element_of(self, locator: Locator) -> Element | None:
        """The control that the locator matches, or the one around its match."""
        page = await self.look()
        find = "found => found.length === 1 ? __trodden.refsAround(found[0]) : []"
        with suppress(Error):  # the action that follows says what is wrong
            refs = await locator.evaluate_all(find)
            if not refs and await locator.count() == 1:  # see `_EACH`
                refs = await locator.evaluate("el => __trodden.refsAround(el)")
            return next(filter(None, map(page.element_by_ref.get, refs)), None)
        return None

    async def _perform(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        arguments = tuple(map(_unwrapped, arguments))
        options = {name: _unwrapped(value) for name, value in options.items()}
        if method not in api.ACTIONS | api.READS | api.WAITS and method != "title":
            return getattr(proxy.target(), method)(*arguments, **options)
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
        if method in api.ACTIONS and not options.get("trial"):
            return await self._announced(proxy, method, arguments, options)
        self.reads += method not in api.ACTIONS
        if method in api.WAITS:
            options = {"timeout": _WAIT_MS} | options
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

    async def _announced(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        if method in api.MOTIONS:
            return await self._act(proxy, method, arguments, options)
        target = proxy.target()
        element = await self.element_of(target) if isinstance(target, Locator) else None
        if method in TYPING and self.stand_ins:
            text = arguments[0] if arguments else options.pop("value", "") + options.pop("text", "")
            arguments = (self._revealed(text, element),)
        act = Act(method, arguments, options, proxy.code, await self.look(), element)
        await self.listener.before(act)
        label = element.name if element and not (element.is_field or element.entitles) else ""
        value = await self._act(proxy, method, arguments, options, label)
        await self.listener.after(act)
        return value

    def _revealed(self, text: str, element: Element | None) -> str:
        secret = self.stand_ins.reveal(text)
        is_for_secrets = element and (element.takes_a_secret or names_a_secret(element.caption))
        if secret != text and not (is_for_secrets and element and element.tag == "input"):
            raise RuntimeError("A secret may be typed only into a password field.")
        return secret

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
        """Playwright's errors become those that a program can catch."""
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


def _unwrapped(value: object) -> object:
    return value.target() if isinstance(value, Proxy) else value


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
