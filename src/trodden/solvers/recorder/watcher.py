"""Follows a person through a window's tabs and frames, and lets their writes through."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Frame, Page
from pydantic import TypeAdapter, ValidationError

from trodden.browser.window import MAX_FRAMES, MAX_NODES, MAX_TEXT, page_script
from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import Snapshot
from trodden.core.secrets import Secrets
from trodden.core.urls import origin
from trodden.core.writes import Gesture, Request, Ruling
from trodden.solvers.recorder.events import Event, Frames, Signal
from trodden.solvers.recorder.moves import Move, Moves
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.checks.policy import gesture_of, is_noise

_RESPONSE_S = 30.0
_REPORT: TypeAdapter[Event | Signal] = TypeAdapter(Event | Signal)
_ASKED_FOR = "a person asks for it"


class Recorder:
    """It is also the gate's permit: the person's writes go through, each after `journal`."""

    def __init__(self, tab: Tab, secrets: Secrets, journal: Callable[[Request], None]) -> None:
        self.window, self.secrets = tab.window, secrets
        self.moves = Moves()
        self.page = Snapshot(url="")  # as it was last seen
        self.sign_in: Move | None = None  # the last move of one, before any write
        self.closed = asyncio.Event()
        self._tab, self._journal, self._frames = tab, journal, Frames()
        self._active: Page | None = None  # the tab in which the person last acted
        self._opened_at: dict[Page, int] = {}  # the number of moves before each tab's own
        self._shown: set[Page] = set()
        self._leaving: set[Page] = set()  # for a page that they have asked for themselves
        self._proving: list[asyncio.Task[None]] = []
        self._has_stopped = False

    async def start(self) -> None:
        """Before the first page loads."""
        context, limits = self.window.context, {"maxNodes": MAX_NODES, "maxText": MAX_TEXT}
        self.window.attended = True
        await context.expose_binding("__troddenSaw", self._saw)
        await context.add_init_script(
            page_script(("watching",), f"const LIMITS = {json.dumps(limits)};")
        )
        self._follow(self.window.page)
        context.on("page", self._follow)

    async def stop(self) -> None:
        await self.settle()
        self._tab.gate.permit, self._has_stopped = None, True
        self._note_secrets()

    async def settle(self) -> None:
        """Returns when the writes so far are answered, and the page has been seen at rest."""
        await self._look()
        await asyncio.gather(*self._proving)

    def rule_on(self, request: Request, ruling: Ruling) -> Ruling:
        if is_noise(request):
            return ruling
        self._note_secrets()
        if request.method != "GET" and self._is_signing_in():
            self.sign_in = self.moves.last
            return Ruling(action="pass", rule=_ASKED_FOR)
        is_the_pages_own = request.on_load and ruling.action == "pass"
        if is_the_pages_own or not self._tab.policy.is_write(request):
            return Ruling(action="pass", rule=_ASKED_FOR)
        self._journal(request)
        if (move := self.moves.cause_of_write()) and not move.step.sent:
            move.step = move.step.but(sent=request)
            seeing = self._see_result(move, len(self._tab.gate.all_sent))
            self._proving.append(asyncio.ensure_future(seeing))
        return Ruling(action="send", rule=_ASKED_FOR)

    def _is_signing_in(self) -> bool:
        """Whether the last move was on a form for a password, or for the code that follows it."""
        last = self.moves.last
        if last is None or any(move.step.sent for move in self.moves.made):
            return False
        page = last.step.before
        codes = [each for each in page.elements if each.takes_a_secret and each.type != "password"]
        return asks_to_sign_in(page) or bool(self.sign_in and codes)

    def _note_secrets(self) -> None:
        """Not as they are typed: a first letter would be masked wherever it stands."""
        for move in self.moves.made:
            if move.element and move.element.takes_a_secret and move.step.action.kind == "type":
                self.secrets.add(move.step.action.value)

    async def _see_result(self, move: Move, number: int) -> None:
        """A notice may be gone by the person's next move, so the page is read once it settles."""
        sent = self._tab.gate.all_sent[number]
        with suppress(TimeoutError):
            await asyncio.wait_for(sent.answered.wait(), _RESPONSE_S)
        move.step = move.step.but(response=sent.response)
        await self._look()
        move.is_settled = True

    async def _look(self) -> None:
        with suppress(Error, StepError):  # the window has been closed
            await self.window.settle()
            for frame in self._front_tab().frames[:MAX_FRAMES]:
                if frame.url and not frame.is_detached():
                    await frame.evaluate("window.__troddenLook?.()")

    def _follow(self, tab: Page) -> None:
        if tab in self._opened_at:
            return
        self._opened_at[tab], self._active = len(self.moves.made), tab
        tab.on("download", lambda _: self._downloaded())
        tab.on("close", lambda _: self._tab_closed())

    def _downloaded(self) -> None:
        if self.moves.last:
            self.moves.last.downloads = True

    def _tab_closed(self) -> None:
        if all(tab.is_closed() for tab in self._opened_at):
            self.closed.set()

    def _saw(self, source: Mapping[str, Any], sent: object) -> None:
        if self._has_stopped:
            return
        self._follow(source["page"])  # a new tab may report before it is announced
        try:
            report = _REPORT.validate_python(sent)
        except ValidationError:  # the page's own script called
            return
        if isinstance(report, Signal):
            self._signalled(source["page"], report)
        else:
            self._happened(source["page"], source["frame"], report)

    def _signalled(self, tab: Page, signal: Signal) -> None:
        last = self.moves.last
        if signal.kind == "leaves":
            self._leaving.add(tab)
        elif signal.kind == "closes":
            self._active = None
        elif signal.kind in ("arrives", "back", "reloads"):
            self._arrived(tab, signal)
        elif last and last.is_click:
            last.is_drag |= signal.kind == "drag"
            last.picks_a_file |= signal.kind == "chooser"

    def _happened(self, tab: Page, frame: Frame, event: Event) -> None:
        self._frames.see(frame, event.page)
        if event.kind in ("press", "key", "change", "upload"):
            self._turn_to(tab)
        elif self._active and tab is not self._active and not self._active.is_closed():
            return
        last, self.page = self.moves.last, self._frames.whole(tab)
        self.moves.see(event, self.page)
        if origin(self.page.url):  # a popup's first page may not have been signalled
            self._shown.add(tab)
        if (move := self.moves.last) and move is not last:
            gesture = gesture_of(move.step.before, move.element) if move.element else Gesture()
            self._tab.gate.begin(gesture, self)

    def _front_tab(self) -> Page:
        return self._active if self._active and not self._active.is_closed() else self.window.page

    def _turn_to(self, tab: Page) -> None:
        """A popup that the person left without a write was a detour, and so was its opening."""
        tabs, left, self._active = list(self._opened_at), self._active, tab
        if left and tabs.index(tab) < tabs.index(left):
            first = max(self._opened_at[tabs[tabs.index(tab) + 1]] - 1, 0)
            if not any(move.step.sent or move.downloads for move in self.moves.made[first:]):
                del self.moves.made[first:]

    def _arrived(self, tab: Page, signal: Signal) -> None:
        if not origin(signal.url):
            return
        if signal.kind == "back":
            self.moves.navigate(Action(kind="back"), self.page)
        elif signal.kind == "arrives" and tab in self._shown - self._leaving:
            self.moves.navigate(Action(kind="goto", value=signal.url), self.page)
        self._shown.add(tab)
        self._leaving.discard(tab)
        if tab is self._active:  # the page may be left before it has loaded
            self.page = Snapshot(url=signal.url)
            self.moves.led_to(self.page)
