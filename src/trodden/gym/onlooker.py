"""Follows an episode in a browser that another library drives, through Playwright's sync API."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from trodden.browser.window import page_script
from trodden.core.actions import Action, Kind
from trodden.core.errors import StepError
from trodden.core.network import Traffic
from trodden.core.page import Element, Snapshot
from trodden.core.trace import Step, Trace
from trodden.solvers.search.acting.network import SyncNetworkLog
from trodden.solvers.search.acting.staging import snapshot_of
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.learning.orders import action_for
from trodden.solvers.search.learning.referee import Ruling
from trodden.solvers.search.reward.event import Event, Reward, Score, Sparse
from trodden.solvers.search.reward.goals import Goals
from trodden.solvers.search.reward.placing import is_typed_in

_REPORT_USE = """for (const kind of ["click", "input", "keydown"])
  addEventListener(kind, (event) => {
    if (kind !== "keydown" || event.key === "Enter")
      __troddenUsed(kind, __trodden.refsAround(event.composedPath()[0]));
  }, true)"""


class Onlooker:
    """A sparse reward needs only the traffic, so then nothing is put into the page."""

    def __init__(self, context: Any, reward: Reward) -> None:
        self._log, self._reward = SyncNetworkLog(context), reward
        self._shapes = not isinstance(reward, Sparse)
        self._uses: list[tuple[str, list[str]]] = []
        if self._shapes:
            context.expose_function("__troddenUsed", lambda *use: self._uses.append(use))
            context.add_init_script(f"{page_script()}\nif (window === top) {_REPORT_USE}")

    def begin(self, page: Any, task: str, goals: Goals) -> None:
        self._sentence, self._page, self._steps = Sentence(task), self._read(page), 0
        self._trace: Trace = ()
        self._reward.begin(self._sentence, self._page, goals)

    def traffic(self) -> Traffic:
        return self._log.exchanges()

    def score(self, page: Any, ruling: Ruling) -> Score:
        """Of what has been done since the last call."""
        self._log.read_replies()
        before, self._page = self._page, self._read(page)
        action, element = self._done(before)
        self._uses.clear()
        self._steps += 1
        if action:
            self._trace += (Step(action=action, before=before, after=self._page),)
        event = Event(
            self._sentence,
            before,
            self._page,
            action,
            element,
            trace=self._trace,
            steps=self._steps,
            ended=bool(ruling.cause),
            success=ruling.success,
            unasked=ruling.unasked,
        )
        return self._reward.score(event)

    def _read(self, page: Any) -> Snapshot:
        return snapshot_of(page) if self._shapes else Snapshot(url=page.url)

    def _done(self, before: Snapshot) -> tuple[Action | None, Element | None]:
        """From the first event that a control of the page got."""
        for event, refs in self._uses:
            if element := next(filter(None, map(before.element_by_ref.get, refs)), None):
                kind, value = self._gesture(event, element)
                with suppress(StepError):
                    return action_for(before, self._sentence, kind, element, value), element
        has_moved = before.url != self._page.url
        return Action(kind="goto", value=self._page.url) if has_moved else None, None

    def _gesture(self, event: str, element: Element) -> tuple[Kind, str]:
        if event != "input":
            return ("click", "") if event == "click" else ("press", "Enter")
        now = self._page.element_by_ref.get(element.ref, element)
        return "type" if is_typed_in(element) else "select", now.value
