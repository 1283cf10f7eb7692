"""Attends one call's work: reports its progress, and carries its plans to the user.

No argument of a tool can stand in for the user's answer. Older protocol versions let a server ask
in the middle of a call. From 2026-07-28 the call returns the question, and the client calls again
with the answer; the work waits meanwhile, with no request paused.
"""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult

from trodden.assistant.state import Caller
from trodden.core.outcome import Plan
from trodden.core.writes import APP
from trodden.runtime.errors import UnaskedError

BY_ROUNDS = "2026-07-28"
PROGRESS_S = 5.0
_ANSWER_S = 3600.0  # after which the plan waits in the store
_SCHEMA = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Make this change", "default": True}},
    "required": ["approve"],
}
Start = Callable[[Caller], Coroutine[Any, Any, Any]]


class Question(NamedTuple):
    plan: Plan
    answer: asyncio.Future[bool | None]  # None if the user has given none

    def settle(self, reply: object) -> None:
        if self.answer.done():
            return
        if not isinstance(reply, ElicitResult) or reply.action == "cancel":
            self.answer.set_result(None)
        else:
            is_ticked = (reply.content or {}).get("approve", True) is True
            self.answer.set_result(reply.action == "accept" and is_ticked)


@dataclass
class Work:
    takes_turns: bool
    doing: str = "Working"
    _questions: asyncio.Queue[Question] = field(default_factory=asyncio.Queue)
    _beats: int = 0

    def begin(self, start: Start, can_ask: bool) -> None:
        caller = Caller(self._ask if can_ask else None, self._note)
        self.task = asyncio.ensure_future(start(caller))

    def _note(self, text: str) -> None:
        self.doing = text[:200]

    async def _ask(self, plan: Plan) -> bool:
        question = Question(plan, asyncio.get_running_loop().create_future())
        self._questions.put_nowait(question)
        with suppress(TimeoutError):
            if (answer := await asyncio.wait_for(question.answer, _ANSWER_S)) is not None:
                return answer
        raise UnaskedError

    async def next_question(self, context: Context) -> Question | None:
        """None once the work has ended."""
        question = asyncio.ensure_future(self._questions.get())
        try:
            while not (self.task.done() or question.done()):
                self._beats += 1
                await context.report_progress(self._beats, message=self.doing)
                await asyncio.wait(
                    [self.task, question], timeout=PROGRESS_S, return_when=asyncio.FIRST_COMPLETED
                )
        finally:
            question.cancel()
        return None if self.task.done() else question.result()


class Calls:
    def __init__(self) -> None:
        self._waiting: dict[str, tuple[Work, Question]] = {}
        self._running: set[asyncio.Task[Any]] = set()

    async def attend(self, context: Context, start: Start, takes_turns: bool) -> Any:
        """Starts the work, or goes on with that which this call answers."""
        if context.request_state is None:
            work = self._begin(context, start, takes_turns)
        elif context.request_state in self._waiting:
            work, asked = self._waiting.pop(context.request_state)
            asked.settle((context.input_responses or {}).get("approval"))
        else:
            raise ToolError("That question is no longer open: `trodden plans` lists what waits.")
        try:
            while question := await work.next_question(context):
                if (context.protocol_version or "") >= BY_ROUNDS:
                    return self._put_to_the_client(work, question)
                await _elicit(context, question)
        except BaseException:  # the call was cancelled
            work.task.cancel()
            raise
        return work.task.result()

    def _begin(self, context: Context, start: Start, takes_turns: bool) -> Work:
        """A question that the client has left unanswered must not hold the open task up."""
        for state, (earlier, question) in list(self._waiting.items()):
            if earlier.takes_turns and takes_turns:
                question.settle(None)
                del self._waiting[state]
        can = context.client_capabilities.elicitation if context.client_capabilities else None
        work = Work(takes_turns)
        work.begin(start, can_ask=can is not None and (can.form is not None or can.url is None))
        self._running.add(work.task)
        work.task.add_done_callback(self._running.discard)
        return work

    def _put_to_the_client(self, work: Work, question: Question) -> InputRequiredResult:
        self._waiting[state := secrets.token_hex()] = work, question
        form = ElicitRequestFormParams(message=_in_words(question.plan), requested_schema=_SCHEMA)
        return InputRequiredResult(
            input_requests={"approval": ElicitRequest(params=form)}, request_state=state
        )

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)


async def _elicit(context: Context, question: Question) -> None:
    reply = None
    with suppress(MCPError):  # the client could not ask
        message = _in_words(question.plan)
        reply = await context.session.elicit_form(message, _SCHEMA, context.request_id)
    question.settle(reply)


def _in_words(plan: Plan) -> str:
    lines = ["trodden asks, for this site, to:", *plan.steps] if plan.reads else []
    if plan.write.method == APP:
        lines = ["The steps, in a desktop program:", *plan.steps]
    for write in () if plan.reads else (plan.write, *plan.further):
        lines.append(
            f"trodden asks to change {write.record or 'data'} ({write.method} {write.url})."
        )
        lines += [
            f"{change.field}: {change.old or '(empty)'} →"
            f" {'(removed)' if change.new is None else change.new}"
            for change in write.changes
        ]
    if plan.outstanding:
        lines.append(f"Left for after this write: {plan.outstanding}")
    lines += [f"Take care: {doubt}." for doubt in plan.doubts]
    return "\n".join(" ".join(line.split()) for line in lines)
