"""The tools with which a model does a task. Their docstrings are what it reads.

The built-in agent, the MCP server and the command line all offer these.
"""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from trodden.core.actions import Kind
from trodden.core.errors import InputError, StepError, TroddenError
from trodden.core.outcome import Outcome, Reply
from trodden.core.rules import Rules
from trodden.core.urls import without_credentials
from trodden.runtime.errors import NeedsApprovalError, RejectedError, UnsureError
from trodden.solvers.agent.view import BUDGET, MIN_BUDGET
from trodden.solvers.agent.workbench import Workbench
from trodden.store.notes import Notes

NAMES = ("observe", "run_code", "act", "commit", "finish")
_LONGEST_OUTPUT = 12_000
_OF_AN_OUTCOME = {
    "status",
    "message",
    "answer",
    "data",
    "final_url",
    "tasklet",
    "downloads",
    "plan",
}
_NOBODY_TO_ASK = (
    "That needs the user's approval, and nobody can be asked here.{} Nothing was sent. Give finish"
    " the whole program, and the user gets a plan to approve."
)


class Host(Protocol):
    """The run in which the tools work."""

    def step(self) -> AbstractAsyncContextManager[None]:
        """Is entered for each piece of work that does not end the task."""

    async def conclude(self, work: Awaitable[None], ends: bool) -> Outcome | None:
        """Work that may end the task. Unless it `ends` it, there is an outcome only if it fails."""


@dataclass
class StepTools:
    bench: Workbench
    host: Host
    notes: Notes

    async def observe(
        self, find: str = "", screenshot: bool = False, budget: int = BUDGET
    ) -> Reply:
        """Show the whole page again, or only the lines around the words in `find`.

        The screenshot has the elements' numbers drawn on it.
        """
        if budget < MIN_BUDGET:
            raise InputError(f"budget must be at least {MIN_BUDGET}.")
        async with self._step():
            view, driver = await self.bench.look(), self.bench.runner.driver
            secrets = self.bench.session.secrets
            picture = await driver.screenshot(secrets, view.refs) if screenshot else b""
        return self._reply([], view.whole(find, budget)).but(picture=picture)

    async def run_code(
        self,
        code: str,
        show_page: bool | None = None,
        fresh: bool = False,
        reads: list[str] | None = None,
        ignored: list[str] | None = None,
    ) -> Reply:
        """Run Python on the open `page`. Variables and functions last between calls.

        Returns what it printed and each held or sent request. If it printed nothing, or show_page
        is true, also what changed on the page. fresh=true starts again from the URL in a new
        browser context.
        """

        async def work() -> Reply:
            bench = self.bench
            await bench.propose(self._rules(reads, ignored))
            if fresh:
                await bench.open()
            value = await bench.run_code(code)
            is_silent = not (value or bench.runner.output.strip())
            return await self.shown(after=value, page=is_silent if show_page is None else show_page)

        return await self._attempt(work, shows_page=show_page is not False)

    async def act(self, action: Kind, target: int | None = None, value: str = "") -> Reply:
        """Do one action without writing code, and get its line of code and what changed.

        After acts alone, finish needs no code. click, hover: an element's number; or click with no
        number and "x,y", a point of the screenshot. type: a field's number and its whole new text.
        select: a field's number and the option's words, also one that is not listed. check: a
        checkbox's number and "on" or "off". upload: a file field's number and a file that the task
        names. press: a key such as Enter, with or without a number. scroll: pixels. goto: a URL of
        this site; prefer links, as they can be replayed for another record. back.
        """

        async def work() -> Reply:
            return await self.shown(await self.bench.act(action, target, value))

        return await self._attempt(work, shows_page=True)

    async def commit(self) -> Reply:
        """Make the write that the last act tried, once it is approved, and go on from there."""
        if outcome := await self.host.conclude(self.bench.commit(), ends=False):
            return self._ended(outcome)
        return await self._attempt(self.shown, shows_page=False)

    async def finish(
        self,
        answer: list[str] | None = None,
        template: str = "",
        code: str = "",
        reads: list[str] | None = None,
        ignored: list[str] | None = None,
        dry_run: bool = False,
        values: dict[str, str] | None = None,
        before: Any = None,
        note: str = "",
    ) -> Reply:
        """Carry the program out, prove it and store it. What was sent is never sent again.

        dry_run holds every commit and says what would happen, with other `values` if you give
        them. `before` is that function's result, needed only after commits in run_code. Without
        code, the acts so far are compiled, and `answer` gives a question's values. `note` is a
        sentence or two for whoever next works on this site: its other pages' URLs, its fields'
        labels, its traps, and no record's data.
        """
        bench, rules = self.bench, self._rules(reads, ignored)

        async def rehearse() -> Reply:
            verdict = await bench.dry_run(template, code, rules, values or {})
            return self._reply([verdict], "")

        async def carry_out() -> None:
            await bench.finish(answer or (), template, code, rules, before)
            if note.strip():
                self.notes.add(self._safe(note))

        if dry_run:
            return await self._attempt(rehearse, shows_page=False)
        if values:
            raise InputError("values go with dry_run: a real run takes them from the task.")
        outcome = await self.host.conclude(carry_out(), ends=True)
        assert outcome
        return self._ended(outcome)

    async def shown(self, *first: str, after: str = "", page: bool = True) -> Reply:
        """What has happened since the last reply. Without the `page`, only its title and URL."""
        news = self.bench.news()
        async with self._step():
            view = await self.bench.look()
        return self._reply([*first, *news, after], view.changes() if page else view.head)

    async def _attempt(self, work: Callable[[], Awaitable[Reply]], shows_page: bool) -> Reply:
        """A failure comes back with what was held, and with the page."""
        try:
            async with self._step():
                return await work()
        except TroddenError as error:
            return (await self.shown(str(error), page=shows_page)).but(failed=True)

    @asynccontextmanager
    async def _step(self) -> AsyncIterator[None]:
        """Raises `TroddenError`s, in words for a model."""
        try:
            async with self.host.step():
                yield
        except NeedsApprovalError as waiting:
            if waiting.declined:
                raise StepError("The user has declined that.") from None
            doubts = "".join(f" It is doubted, as {doubt}." for doubt in waiting.plan.doubts[-1:])
            raise StepError(_NOBODY_TO_ASK.format(doubts)) from None
        except (StepError, InputError, UnsureError, RejectedError, RuntimeError) as error:
            raise StepError(self._safe(str(error))) from None

    def _rules(self, reads: list[str] | None, ignored: list[str] | None) -> Rules:
        if ignored == []:
            self.bench.withdraw_ignored()
        return Rules(reads=tuple(reads or ()), ignored=tuple(ignored or ()))

    def _ended(self, outcome: Outcome) -> Reply:
        brief = outcome.model_dump(mode="json", include=_OF_AN_OUTCOME)
        text = json.dumps({key: value for key, value in brief.items() if value}, ensure_ascii=False)
        hint = self.bench.next_step() if outcome.status in ("unsure", "partial") else ""
        if outcome.status == "done" and self.bench.is_untried:
            hint = "Only the program's check has run. Its next use is the first of its `run`."
        return self._reply([text, hint], "").but(outcome=outcome)

    def _reply(self, lines: list[str], page: str) -> Reply:
        url = without_credentials(self.bench.runner.driver.gate.shown_url)
        result = "\n".join(_cut(self._safe(line)) for line in lines if line)
        return Reply(result=result, url=self._safe(url), page=self._safe(page))

    def _safe(self, text: str) -> str:
        return self.bench.session.for_a_model(text)


def _cut(text: str) -> str:
    more = len(text) - _LONGEST_OUTPUT
    if more <= 0:
        return text
    return f"{text[:_LONGEST_OUTPUT]}… and {more} more characters, as {_LONGEST_OUTPUT} are shown"
