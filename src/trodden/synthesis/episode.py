"""Tries an idea in a new browser context, and keeps its steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.stages import Check
from trodden.core.trace import Step
from trodden.core.writes import Request
from trodden.solvers.search.acting.playing import bring_up, play
from trodden.solvers.search.acting.tab import Tab, foresee
from trodden.solvers.search.checks.pages import is_missing
from trodden.solvers.search.checks.proof import Verdict, judge
from trodden.solvers.search.checks.requests import task_write

Result = Literal["adds", "edits", "removes"]


@dataclass
class _Awaited:
    """A permit for the write that carries the values, so that the step has its response."""

    tab: Tab
    carried: list[tuple[str, ...]]

    def covers(self, request: Request) -> bool:
        return self.tab.policy.is_write(request) and task_write([request], self.carried) is not None

    def journal(self, request: Request) -> None:
        """A sandbox is reset, so its writes are not logged."""


class Episode:
    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.trace: list[Step] = []

    async def go(self, url: str, steps: Sequence[Action]) -> None:
        await self.tab.arrive(url)
        await play(self.tab, steps, self.trace)
        if is_missing(self.tab.page):
            raise StepError("The page is missing.")

    async def do(self, action: Action, writes: bool) -> Step:
        """From here on the barrier is open."""
        tab = self.tab
        tab.gate.disposable = True
        coming = foresee(tab.page, action, await bring_up(tab, action, self.trace))
        begun = max((at + 1 for at, step in enumerate(self.trace) if step.sent), default=0)
        carried = [step.carried for step in (*self.trace[begun:], coming) if step.carried]
        self.trace.append(step := await tab.act(action, _Awaited(tab, carried) if writes else None))
        return step

    def verdict(self, result: Result) -> Verdict:
        """Of the last write. Its tasklet will have to prove it."""
        if not self.trace[-1].sent:
            return Verdict("rejected")
        return judge(tuple(self.trace), Check(result=result))
