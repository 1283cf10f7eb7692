"""Runs a tasklet's functions, with the real helpers, each in a tab of its own."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import greenback
from pydantic_monty import AsyncMonty

from trodden import tasklet as helpers
from trodden.core.tape import Stage
from trodden.direct.errors import SurpriseError
from trodden.direct.scriptless.acting import Hands
from trodden.direct.scriptless.describing import Watch
from trodden.direct.scriptless.familiar import Observer
from trodden.direct.scriptless.page import Page, Part
from trodden.direct.scriptless.tab import Sending, Tab
from trodden.direct.scriptless.visits import Visit
from trodden.runtime.program import parse
from trodden.runtime.sandbox import Call, SandboxError, open_sandbox

_NEED_THE_BROWSER = frozenset(
    {"ask", "call", "call_before", "call_check", "download", "drag", "skip", "stands"}
)
_MOST_CALLS = 20_000


@dataclass
class Player:
    code: str
    url: str
    headers: dict[str, str]
    observer: Observer
    load: Callable[[Sending], Awaitable[Visit]]
    sandboxes: AsyncMonty | None
    arguments: Sequence[str]  # the run's values, as they were given
    saves: list[tuple[str, str]] = field(default_factory=list)  # where the commit began and ended

    async def play(self, stage: Stage, values: Mapping[str, object]) -> Any:
        """A first check that raises is false, as in the browser."""
        self.tab = Tab(self.url, self.headers, self.observer, self.load, stage == "check")
        self.hands = Hands(self.tab, Watch(self.arguments))
        self._stage, self._calls = stage, 0
        function, page = stage.removeprefix("first "), Page(self.hands)
        given = parse(self.code).arguments_for(function, values)
        try:
            async with open_sandbox(self._serve, self.sandboxes) as sandbox:
                await sandbox.load(self.code, {"page": page, "URL": self.url})
                return await sandbox.call(function, page, self.url, given)
        except SandboxError as error:
            if stage != "first check":
                raise SurpriseError(f"its {function} raises {error.kind}") from None
            self.observer.step("an error of its check", error.kind, error.lines)
            return False

    async def last_page(self) -> Visit:
        """Of the function that has ended."""
        return await greenback.with_portal_run_sync(lambda: self.tab.visit)

    async def _serve(self, call: Call) -> Any:
        self._calls += 1
        if self._calls > _MOST_CALLS:
            raise SurpriseError("its run is too long")
        self.hands.place = call.span
        try:
            return await greenback.with_portal_run_sync(self._do, call)
        except (AttributeError, TypeError, RecursionError):  # the program must not catch it
            raise SurpriseError(f"{call.name} needs the browser") from None

    def _do(self, call: Call) -> Any:
        if isinstance(call.receiver, Part):
            member = call.receiver.member(call.name)
            is_attribute = call.receiver.has_attribute(call.name)
            return member if is_attribute else member(*call.arguments, **call.options)
        own: dict[str, Callable[..., Any]] = {
            "_begin_commit": self._begin_commit,
            "_end_commit": self._end_commit,
            "reopen": self._reopen,
            "open_result": self._open_result,
        }
        if call.name in own:
            return own[call.name](*call.arguments, **call.options)
        if call.name in _NEED_THE_BROWSER or call.name not in helpers.__all__:
            raise SurpriseError(f"{call.name} needs the browser")
        return getattr(helpers, call.name)(*call.arguments, **call.options)

    def _begin_commit(self, reply: str | None) -> None:
        if self._stage != "run" or self.saves or reply:
            raise SurpriseError("its change is not one HTTP request")
        self.saves = [(self.tab.url, self.tab.url)]
        self.hands.watch.begin_commit()
        self.tab.describe = self.hands.watch.write

    def _end_commit(self, failed: bool) -> bool:
        self.tab.describe = None
        if failed or self.tab.held is None:
            raise SurpriseError("its commit needs the page's scripts")
        return False

    def _reopen(self, page: Page, number: int = -1) -> bool:
        saves = self.saves[number:]
        return bool(saves) and self._go(saves[0][0])

    def _open_result(self, page: Page, number: int = -1) -> bool:
        saves = self.saves[number:]
        return bool(saves) and saves[0][0] != saves[0][1] and self._go(saves[0][1])

    def _go(self, url: str) -> bool:
        self.tab.go_to(url)
        return self.tab.visit.status < 400
