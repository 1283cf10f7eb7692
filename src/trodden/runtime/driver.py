"""The driver protocol: all that the runtime needs of one browser context, or of one program."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from playwright.async_api import TimeoutError as PlaywrightTimeout

from trodden import tasklet as helpers
from trodden.browser.gate import Gate, Sent
from trodden.core.page import Element, Snapshot
from trodden.core.secrets import Secrets, StandIns, names_a_secret
from trodden.core.states import State
from trodden.runtime import proxy as api
from trodden.runtime.act import TYPING, Act
from trodden.runtime.proxy import Proxy
from trodden.runtime.sandbox import WaitError

WAIT_MS = 20_000  # of `wait_for`, where the program gives none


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


class Driver(ABC):
    """Does a program's calls on `page`. An action returns when the page has settled.

    Each write is put to the `gate`, whose permit is the commit that is open.
    """

    def __init__(self, gate: Gate, page: Callable[[], Any], stand_ins: StandIns) -> None:
        self.gate, self.stand_ins = gate, stand_ins
        self.page = Proxy(page, "page", self._perform)
        self.listener = Listener()
        self.reads = 0  # how often the program has looked at the page

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    async def arrive(self, url: str) -> None:
        """Opens the start page. Raises `SiteError` if that cannot be had."""

    @abstractmethod
    async def look(self) -> Snapshot:
        """The page as it has been since the last action."""

    @abstractmethod
    def forget_page(self) -> None:
        """It may have changed without an action."""

    @abstractmethod
    async def element_of(self, locator: Any) -> Element | None:
        """The control that a proxy's target matches, or the one around its match."""

    @abstractmethod
    async def page_changes(self, seconds: float) -> bool:
        """Waits for the page's next change, and until it has settled."""

    @abstractmethod
    async def finish_saving(self) -> float:
        """Lets the page settle after a commit. Returns the seconds until it may next act itself."""

    @abstractmethod
    async def screenshot(self, secrets: Secrets, refs: Mapping[int, str] | None = None) -> bytes:
        """A PNG with these numbers on its elements, and no secret. Empty if there is none."""

    @abstractmethod
    def take_news(self) -> list[str]:
        """What has happened since the last call that the page does not show."""

    @abstractmethod
    async def guarded(self, work: Awaitable[Any], proxy: Proxy | None = None) -> Any:
        """The errors of this work become those that a program can catch."""

    @abstractmethod
    async def close(self) -> None: ...

    @abstractmethod
    async def _call(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        """Does an action, by `_announced`, or a read or a wait."""

    @abstractmethod
    async def _act(
        self,
        proxy: Proxy,
        method: str,
        arguments: tuple[Any, ...],
        options: dict[str, Any],
        label: str = "",
    ) -> Any:
        """Does an action of which the listener has been told. `label` is a pressed control's."""

    async def _perform(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        arguments = tuple(map(_unwrapped, arguments))
        options = {name: _unwrapped(value) for name, value in options.items()}
        if method not in api.ACTIONS | api.READS | api.WAITS and method != "title":
            return getattr(proxy.target(), method)(*arguments, **options)
        return await self._call(proxy, method, arguments, options)

    async def _announced(
        self, proxy: Proxy, method: str, arguments: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        element = await self.element_of(proxy.target()) if proxy.is_locator else None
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

    # What only some drivers have.

    def helper(self, name: str) -> Callable[..., Any]:
        """The function of `trodden.tasklet`, as it works on this driver's page."""
        function: Callable[..., Any] = getattr(helpers, name)
        return function

    @property
    def statuses(self) -> Sequence[int]:
        """Of the pages that were loaded."""
        return ()

    def is_signed_out(self, page: Snapshot) -> bool:
        return False

    def answer_dialogs(self, confirms: bool, reply: str | None = None) -> None:  # noqa: B027
        """Says how to answer those dialogs that are no part of the page."""

    async def hidden_fields(self) -> tuple[object, Sequence[list[str]]]:
        """What tells one document from the next, and each hidden field's ref, name and value."""
        return None, ()

    async def invalid_fields(self) -> list[str]:
        """What the page has against its fields."""
        return []

    async def refusal_of(self, sent: Sent) -> str:
        """Why a write was plainly refused, or nothing."""
        return ""

    async def leads_to_sign_in(self, sent: Sent) -> bool:
        return False

    def fetching_all(self) -> AbstractContextManager[list[str]]:
        """Meanwhile each part of a list is waited for. It lists those that fail to come."""
        return nullcontext([])

    async def storage(self) -> State:
        """With which a new driver goes on from here."""
        return {}

    async def cookies(self) -> list[Any]:
        return []

    async def download(self, target: Proxy) -> str:
        """Clicks, and returns the name of the file that comes."""
        raise RuntimeError("Only a browser downloads.")

    async def save_downloads(self, folder: Path) -> list[Path]:
        return []


def _unwrapped(value: object) -> object:
    return value.target() if isinstance(value, Proxy) else value
