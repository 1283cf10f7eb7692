"""Does one action in a window, behind its gate, and reports it as a step."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from playwright.async_api import Error

from trodden.browser.chromium import reason
from trodden.browser.consent import answer_cookie_banner
from trodden.browser.contexts import Contexts
from trodden.browser.window import Window, ask
from trodden.core.actions import LIST, Action
from trodden.core.errors import SiteError, StepError
from trodden.core.page import Element, Snapshot
from trodden.core.protocols import Witness
from trodden.core.secrets import MASK
from trodden.core.states import State
from trodden.core.trace import UNSEEN_ID, Step
from trodden.core.urls import address, origin
from trodden.core.writes import Change, Gesture, Request, Response, Ruling
from trodden.solvers.search.acting import choice_input, pointer, text_input
from trodden.solvers.search.acting.locate import describe, locate
from trodden.solvers.search.checks.policy import SearchPolicy, gesture_of
from trodden.solvers.search.language.choices import choose
from trodden.solvers.search.language.clock import clock_time
from trodden.solvers.search.language.ordering import drop_of
from trodden.solvers.search.language.values import edited

_WRITE_S = 1.0  # how long a page may take to make the write that an action is expected to cause
_RESPONSE_S = 30.0


class WriteWanted(Protocol):
    """Leave for one write to pass the barrier."""

    def covers(self, request: Request, /) -> bool: ...

    def journal(self, request: Request, /) -> object:
        """Called before the request is sent. If it raises, the request stays held."""


@dataclass
class _OneWrite:
    wanted: WriteWanted
    is_used: bool = False

    def rule_on(self, request: Request, ruling: Ruling) -> Ruling:
        if self.is_used or not self.wanted.covers(request):
            return ruling
        self.is_used = True
        self.wanted.journal(request)
        return Ruling(action="send", rule="it is the write that was wanted")


@dataclass
class Tabs:
    """Opens tabs on one site, behind the barrier."""

    contexts: Contexts
    policy: SearchPolicy
    witnesses: Callable[[], Witness | None] = lambda: None  # gives each new tab its own

    async def open_tab(self, state: State | None = None) -> Tab:
        return Tab(await self.contexts.open(self.policy, state), self.policy, self.witnesses())


class Tab:
    def __init__(self, window: Window, policy: SearchPolicy, witness: Witness | None) -> None:
        self.window, self.policy, self._witness = window, policy, witness
        self.gate = window.gate
        self.page = Snapshot(url="about:blank")  # as it was after the last action
        # For each action that has no permit of its own. Its write is not waited for.
        self.standing: WriteWanted | None = None

    async def arrive(self, url: str) -> Snapshot:
        """Loads the start URL. Wherever it redirects to is part of the site."""
        self.gate.arriving = True
        self.gate.known_reads.add(url)
        try:
            await self.act(Action(kind="goto", value=url))
        except StepError as error:
            raise SiteError(str(error)) from None
        finally:
            self.gate.arriving = False
        self.gate.origins.add(origin(self.page.url))
        return self.page

    async def act(
        self, action: Action, permit: WriteWanted | None = None, expect_write: bool = False
    ) -> Step:
        """With a permit, the one write that it covers goes through."""
        return await self._witnessed(
            action, action.value * (action.kind == "goto"), self._act(action, permit, expect_write)
        )

    async def follow(self, page: Snapshot, link: Element) -> Step:
        """Loads a link of a page that was seen earlier, wherever the tab is now."""
        click = Action(kind="click", target=describe(link))

        async def load() -> Step:
            step = await self._act(
                Action(kind="goto", value=link.href), gesture=gesture_of(page, link)
            )
            if self.page == step.before and address(link.href) != address(
                self.page.url
            ):  # a download, or no content
                return step.but(action=click, before=page, after=page)
            return step.but(action=click, before=page)

        return await self._witnessed(click, link.href, load())

    async def revisit(self, url: str, since: Iterable[Action]) -> None:
        """Comes back to a page that has been shown to change nothing."""
        goto = Action(kind="goto", value=url)
        await self._witnessed(goto, url, self._act(goto, gesture=Gesture(purpose="view")))
        for action in since:
            await self.act(action)

    async def _witnessed(self, action: Action, link: str, work: Awaitable[Step]) -> Step:
        try:
            step = await work
        except StepError:
            if self._witness:
                self._witness.failed(action, link)
            raise
        if self._witness:
            self._witness.saw(step)
        return step

    async def _act(
        self,
        action: Action,
        permit: WriteWanted | None = None,
        expect_write: bool = False,
        gesture: Gesture | None = None,
    ) -> Step:
        before = self.page
        element = locate(before, action.target) if action.target else None
        step = foresee(before, action, element)
        gesture = gesture_of(before, element) if element else gesture or Gesture(purpose="plain")
        wanted = permit or self.standing
        self.gate.begin(gesture, _OneWrite(wanted) if wanted else None)
        self.gate.untouched &= action.kind not in ("type", "select", "check", "upload")
        self.window.alerts.clear()
        try:
            read_back = (
                await self._fill(action, element) if element and not element.disabled else None
            )
            if read_back is None:
                step = await self._perform(step, element)
                if expect_write or permit:
                    await self.window.settle()
                else:
                    read_back = await self.window.at_rest()
            if expect_write or permit or self.gate.sent:
                read_back = None
                await self._await_write()
            self.page = read_back or await self.window.snapshot()
        except Error as error:
            browser = self.window.context.browser
            if browser is None or not browser.is_connected():
                raise SiteError("The browser closed unexpectedly.") from None
            raise StepError(
                f"Could not {action.but(value=MASK) if action.kind == 'type' else action}:"
                f" {reason(error)}."
            ) from None
        finally:
            self.gate.permit, self.gate.gesture = None, Gesture()
        if self.gate.fault:
            raise self.gate.fault
        step = step.but(held=tuple(self.gate.held), sent=self.gate.sent, response=self._response)
        if (
            self.gate.refused
            and action.kind in ("goto", "click")
            and self.page.url == before.url
            and not step.sent
        ):
            raise StepError(
                f"{self.gate.refused} is outside the allowed origins or off limits;"
                " --allow-origin widens them."
            )
        if await answer_cookie_banner(self.window, self.page):
            self.page = await self.window.snapshot()
        return step.but(after=self.page)

    @property
    def _response(self) -> Response | None:
        return self.gate.sent_now[0].response if self.gate.sent_now else None

    async def _await_write(self) -> None:
        """Waits for a write that a timer delays, and then for its response."""
        late = not self.gate.wrote.is_set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.gate.wrote.wait(), _WRITE_S)
            for sent in self.gate.sent_now[:1]:
                late |= not sent.answered.is_set()
                most = _WRITE_S if sent.request.method == "SOCKET" else _RESPONSE_S
                await asyncio.wait_for(sent.answered.wait(), most)
        if late:
            await self.window.settle()

    async def _fill(self, action: Action, element: Element) -> Snapshot | None:
        """Types and ticks with few round trips.

        The page that was read back; None where `_perform` is needed.
        """
        if action.kind == "type":
            return await text_input.insert(
                self.window, element, edited(element.value, action)[0], leave=action.sets
            )
        if action.kind != "check" or element.shown_value == action.value:
            return None
        await self._click(element)
        page = await self.window.at_rest()
        now = page.element_by_ref.get(element.ref)
        if now and now.shown_value != action.value and not self.gate.wrote.is_set():
            raise StepError(f"The {action.target} would not turn {action.value}.")
        return page

    async def _click(self, element: Element) -> None:
        if not await pointer.click_in_view(self.window, element):
            await pointer.click(await pointer.reach(self.window, element))

    async def _perform(self, step: Step, element: Element | None) -> Step:
        action, window = step.action, self.window
        if element is None:
            await self._perform_on_page(action)
            return step
        if element.disabled and action.kind != "scroll":
            raise StepError(f"The {action.target} is disabled.")
        if action.kind == "click":
            await self._click(element)
            return step
        handle = await pointer.reach(window, element)
        match action.kind:
            case "hover":
                await pointer.hover(handle)
            case "scroll":
                await handle.scroll_into_view_if_needed()
                await ask(handle, "scrollInside", float(action.value or 0))
            case "press":
                await handle.press(action.value, no_wait_after=True)
            case "type":
                await text_input.type_text(
                    window, element, handle, edited(element.value, action)[0], leave=action.sets
                )
            case "select":
                option = await choice_input.select(window, element, handle, action.value)
                change = step.change and step.change.but(new=option.label)
                return step.but(
                    change=change,
                    carried=step.carried and (option.label, option.value or UNSEEN_ID),
                )
            case "drag":
                drop = drop_of(step.before, action)
                await pointer.drag(window, handle, await window.handle(drop.beside), drop.above)
            case "upload":
                await handle.set_input_files(self.gate.file_to_upload(action.value))
        return step

    async def _perform_on_page(self, action: Action) -> None:
        window = self.window
        match action.kind:
            case "goto":
                await self._goto(action.value)
            case "back":
                await window.page.go_back(wait_until="commit")
            case "press":
                await window.page.keyboard.press(action.value)
            case "scroll" if action.value == LIST:
                await window.page.evaluate("__trodden.scrollList()")
            case "scroll":
                await window.page.mouse.wheel(0, float(action.value or 600))
            case _:
                raise StepError(f"The action {action.kind} needs a target.")

    async def _goto(self, url: str) -> None:
        if not origin(url):
            raise StepError(f"{url} is not an http or https address.")
        await self.window.leave_popups()
        self.window.forget_requests()
        page = self.window.page
        try:
            if (
                await page.goto(url, wait_until="commit") is None
            ):  # only the fragment differed, so nothing was loaded
                await page.reload(wait_until="commit")
        except Error as error:
            if "ERR_ABORTED" not in error.message and "Download is starting" not in error.message:
                raise StepError(f"The site did not answer: {reason(error)}.") from None

    async def storage(self) -> State:
        return await self.window.storage()

    async def close(self) -> None:
        await self.window.close()


def foresee(page: Snapshot, action: Action, element: Element | None) -> Step:
    """The step as far as it is known before it is done: its record, and the value that it will
    change.
    """
    record = (
        page.record_by_ref[element.record].text
        if element and element.record and action.target and action.target.record
        else ""
    )
    link = (
        action.value
        if action.kind == "goto"
        else page.destination(element)
        if element and action.kind == "click"
        else ""
    )
    step = Step(action=action, before=page, after=page, link=link, record=record)
    if action.kind == "drag":
        return step.but(change=Change(field="position", old=None, new=action.value))
    if element is None or not action.sets:
        return step
    old, new = element.shown_value, action.value
    carried: tuple[str, ...] = ()
    if action.kind == "type":
        _, old, new = edited(element.value, action)
        new = (element.type == "time" and clock_time(new)) or new
        carried = tuple(
            filter(None, [action.value if action.edit in ("append", "amount") else new])
        )
    elif action.kind == "select":
        option = choose(action.value, element.options)
        new, carried = (
            (option.label, (option.label, option.value or UNSEEN_ID))
            if option
            else (new, (new, UNSEEN_ID))
        )
        carried *= bool(action.value)
    elif action.kind == "upload":
        carried = (Path(action.value).name,)
    if element.type == "password":
        old, new = "", MASK
    return step.but(
        change=Change(field=action.anchor or element.caption, old=old or None, new=new),
        carried=carried,
    )
