"""Follows a person at a tab, and gives what they did as the steps that any solver would leave."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from playwright.async_api import Error
from pydantic import Json, ValidationError

from trodden.browser.window import MAX_NODES, MAX_TEXT, page_script
from trodden.core.actions import Action, Kind
from trodden.core.errors import StepError
from trodden.core.frozen import Frozen
from trodden.core.page import CHOICE_ROLES, TOGGLE_ROLES, Element, Snapshot
from trodden.core.secrets import Secrets
from trodden.core.trace import Step
from trodden.core.writes import Request, Ruling
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.acting.tab import Tab, foresee
from trodden.solvers.search.checks.policy import gesture_of, is_noise

_RESPONSE_S = 30.0


class _Event(Frozen):
    kind: Literal["press", "enter", "touch", "look"]
    page: Json[Snapshot]
    refs: tuple[str, ...]
    secret: str
    document: float
    selected: str


class Recorder:
    """It is also the gate's permit: the person's writes go through, each after `journal`."""

    def __init__(
        self,
        tab: Tab,
        secrets: Secrets,
        counts: Callable[[Request], bool],
        journal: Callable[[Request], None],
    ) -> None:
        self._tab, self._secrets, self._counts, self._journal = tab, secrets, counts, journal
        self.steps: list[Step] = []
        self.selected = ""  # the last text that the person marked
        self.downloading: set[int] = set()  # the places of the steps that began a download
        self.closed = asyncio.Event()
        self._seen: dict[float, Snapshot] = {}  # by document
        self._touched: dict[tuple[float, str], str] = {}  # with a password's text
        self._proving: list[asyncio.Task[None]] = []

    async def start(self) -> None:
        """Before the first page loads."""
        window, limits = (
            self._tab.window,
            {"prefix": "0:", "maxNodes": MAX_NODES, "maxText": MAX_TEXT},
        )
        window.attended = True
        await window.context.expose_function("__troddenSaw", self._saw)
        await window.context.add_init_script(
            page_script(("watching",), f"const LIMITS = {json.dumps(limits)};")
        )
        window.page.on("download", lambda _: self.downloading.add(len(self.steps) - 1))
        window.page.on("close", lambda _: self.closed.set())

    async def stop(self) -> None:
        await asyncio.gather(*self._proving)
        self._tab.gate.permit = None
        if await self._look() and self.steps and not self.steps[-1].sent:
            self.steps[-1] = self.steps[-1].but(after=self._tab.page)

    def rule_on(self, request: Request, ruling: Ruling) -> Ruling:
        if not self._counts(request):
            return (
                ruling if is_noise(request) else Ruling(action="pass", rule="a person asks for it")
            )
        self._journal(request)
        if self.steps and not self.steps[-1].sent:
            self.steps[-1] = self.steps[-1].but(sent=request)
            seeing = self._see_result(len(self.steps) - 1, len(self._tab.gate.all_sent))
            self._proving.append(asyncio.ensure_future(seeing))
        return Ruling(action="send", rule="a person asks for it")

    async def _see_result(self, at: int, number: int) -> None:
        """A notice may be gone by the person's next move, so the page is read once it settles."""
        sent = self._tab.gate.all_sent[number]
        with suppress(TimeoutError):
            await asyncio.wait_for(sent.answered.wait(), _RESPONSE_S)
        self.steps[at] = self.steps[at].but(response=sent.response)
        if await self._look():
            self.steps[at] = self.steps[at].but(after=self._tab.page)

    async def _look(self) -> bool:
        try:
            await self._tab.window.settle()
            self._tab.page = await self._tab.window.snapshot()
        except (Error, StepError):  # the window has been closed
            return False
        return True

    def _saw(self, sent: object) -> None:
        try:
            event = _Event.model_validate(sent)
        except ValidationError:  # the page's own script called
            return
        page = self._tab.page = event.page
        control = next(
            (page.element_by_ref[ref] for ref in event.refs if ref in page.element_by_ref), None
        )
        if control and control.is_field:
            self._touched[event.document, control.ref] = event.secret
        if self.steps and not self.steps[-1].sent:
            self.steps[-1] = self.steps[-1].but(after=page)
        self._note_values(event)
        if event.kind == "look":
            self.selected = event.selected.strip()
        if control is None or event.kind not in ("press", "enter") or control.role == "option":
            return
        if not control.is_field:
            self._add(page, control, Action(kind="click", target=describe(control)))
        elif event.kind == "enter" and control.tag == "input" and control.role != "combobox":
            self._add(page, control, Action(kind="press", target=describe(control), value="Enter"))

    def _note_values(self, event: _Event) -> None:
        """A field that has changed is one step, however many keys and clicks that took."""
        before, self._seen[event.document] = self._seen.get(event.document), event.page
        for field in event.page.elements if before else ():
            old = before and before.element_by_ref.get(field.ref)
            if (
                not (before and old and field.is_field)
                or old.shown_value == field.shown_value
                or (field.role == "radio" and not field.options)
            ):
                continue
            if field.role not in CHOICE_ROLES and (event.document, field.ref) not in self._touched:
                continue  # a script filled it in
            while self.steps and self._only_opened(self.steps[-1], before, event.page):
                self.steps.pop()
            kind: Kind = (
                "check"
                if field.role in TOGGLE_ROLES
                else "select"
                if field.role in CHOICE_ROLES
                else "type"
            )
            self._secrets.add(secret := self._touched.get((event.document, field.ref), ""))
            self._add(
                before,
                old,
                Action(
                    kind=kind, target=describe(old), value=secret or field.shown_value, sets=True
                ),
            )

    def _only_opened(self, step: Step, before: Snapshot, now: Snapshot) -> bool:
        """Whether a click was on an item of a field's own popup, which has closed since."""
        target = step.action.target
        stays = any(
            target and each.path == target.path and not each.hidden for each in now.elements
        )
        return (
            step.action.kind == "click"
            and step.before is before
            and not step.sent
            and not stays
            and not now.modal
        )

    def _add(self, page: Snapshot, control: Element, action: Action) -> None:
        gate = self._tab.gate
        gate.begin(gesture_of(page, control), self)
        self.steps.append(foresee(page, action, control))
