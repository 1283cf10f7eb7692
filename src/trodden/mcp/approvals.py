"""Carries a plan to the user by elicitation. No argument of a tool can stand in for the answer.

Older protocol versions let a server ask in the middle of a call. From 2026-07-28 the call returns
the question, and the client calls again with the answer; the work waits meanwhile, with no request
paused.
"""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, TypeVar

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult

from trodden.core.outcome import Plan

_BY_ROUNDS = "2026-07-28"
_SCHEMA = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Make this change", "default": False}},
    "required": ["approve"],
}
Result = TypeVar("Result")


@dataclass
class Asker:
    """The approver of one piece of work."""

    _questions: asyncio.Queue[tuple[Plan, asyncio.Future[bool]]] = field(
        default_factory=asyncio.Queue
    )

    async def __call__(self, plan: Plan) -> bool:
        self._questions.put_nowait((plan, answer := asyncio.get_running_loop().create_future()))
        return bool(await answer)

    async def next_question(
        self, work: asyncio.Task[Any]
    ) -> tuple[Plan, asyncio.Future[bool]] | None:
        """None once the work has ended."""
        question = asyncio.ensure_future(self._questions.get())
        try:
            await asyncio.wait([work, question], return_when=asyncio.FIRST_COMPLETED)
        finally:
            question.cancel()
        return None if work.done() else question.result()


class Approvals:
    def __init__(self) -> None:
        self._waiting: dict[str, tuple[asyncio.Task[Any], asyncio.Future[bool], Asker]] = {}

    @staticmethod
    def asker(context: Context) -> Asker | None:
        """None where the client cannot ask its user."""
        can = context.client_capabilities.elicitation if context.client_capabilities else None
        return Asker() if can is not None and (can.form is not None or can.url is None) else None

    async def attend(
        self,
        context: Context,
        asker: Asker | None,
        start: Callable[[], Coroutine[Any, Any, Result]],
    ) -> Result | InputRequiredResult:
        """Starts the work, or goes on with that which this call answers."""
        work: asyncio.Task[Result]
        if context.request_state is not None:
            if context.request_state not in self._waiting:
                raise ToolError("That question has been answered already.")
            work, answer, asker = self._waiting.pop(context.request_state)
            _settle(answer, (context.input_responses or {}).get("approval"))
        elif asker is None:
            return await start()
        else:
            work = asyncio.ensure_future(start())
        try:
            while question := await asker.next_question(work):
                plan, answer = question
                if (context.protocol_version or "") >= _BY_ROUNDS:
                    self._waiting[state := secrets.token_hex()] = work, answer, asker
                    asking = ElicitRequest(
                        params=ElicitRequestFormParams(
                            message=_in_words(plan), requested_schema=_SCHEMA
                        )
                    )
                    return InputRequiredResult(
                        input_requests={"approval": asking}, request_state=state
                    )
                _settle(
                    answer,
                    await context.session.elicit_form(_in_words(plan), _SCHEMA, context.request_id),
                )
        except BaseException:  # the call was cancelled, or the client could not be asked
            work.cancel()
            raise
        return work.result()

    async def aclose(self) -> None:
        works = [work for work, _, _ in self._waiting.values()]
        for work in works:
            work.cancel()
        await asyncio.gather(*works, return_exceptions=True)


def _settle(answer: asyncio.Future[bool], reply: object) -> None:
    if not answer.done():
        accepted = (
            reply.content if isinstance(reply, ElicitResult) and reply.action == "accept" else None
        )
        answer.set_result((accepted or {}).get("approve") is True)


def _in_words(plan: Plan) -> str:
    lines = ["trodden asks, for this site, to:", *plan.steps] if plan.reads else []
    for write in () if plan.reads else (plan.write, *plan.further):
        lines.append(
            f"trodden asks to change {write.record or 'data'} ({write.method} {write.url})."
        )
        lines += [
            f"{change.field}: {change.old or '(empty)'} →"
            f" {'(removed)' if change.new is None else change.new}"
            for change in write.changes
        ]
    lines += [f"Left for after this write: {plan.outstanding}"] * bool(plan.outstanding)
    lines += [f"Take care: {doubt}." for doubt in plan.doubts]
    return "\n".join(" ".join(line.split()) for line in lines)
