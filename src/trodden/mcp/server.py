"""Offers an assistant's tools over standard input and output, until the client leaves."""

from __future__ import annotations

import inspect
from base64 import b64encode
from collections.abc import Callable, Coroutine
from contextlib import aclosing
from functools import partial
from importlib.metadata import version
from inspect import Parameter
from typing import Any

from mcp.server.lowlevel import NotificationOptions
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.stdio import stdio_server
from mcp.types import (
    CallToolResult,
    ImageContent,
    InputRequiredResult,
    TextContent,
    Tool,
    ToolAnnotations,
)

from trodden.assistant.state import AssistantState
from trodden.assistant.steps import Steps
from trodden.assistant.tasks import TaskTools
from trodden.core.errors import TroddenError
from trodden.core.outcome import Reply
from trodden.core.urls import is_app
from trodden.mcp import tasklets
from trodden.mcp.calls import BY_ROUNDS, Calls
from trodden.mcp.instructions import instructions_for
from trodden.scheduler.library import open_library
from trodden.solvers.agent.tools import NAMES, StepTools

_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
# The barrier holds what these would write, but a site may change data when a plain link is opened.
_BROWSES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
_WRITES = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=True
)
_HINTS = {
    "list_tasklets": _READS.model_copy(update={"open_world_hint": False}),
    "observe": _READS,
    "explore_site": _BROWSES,
    "open_page": _BROWSES,
    "act": _BROWSES,
}
_MAY_BEGIN = ("run_code", "finish")
_BEGINNING = " With url and task, it needs no open_page before it."
Call = Callable[..., Coroutine[Any, Any, Any]]


class Server(MCPServer[None]):
    def __init__(self, state: AssistantState) -> None:
        super().__init__(
            "trodden",
            instructions=instructions_for(state.programs),
            version=version("trodden"),
            log_level="WARNING",
        )
        self._state, self._calls, self._names = state, Calls(), set[str]()
        self._tasks, steps = TaskTools(state), Steps(state, "call run_task")
        self._listed: list[Tool] | None = None
        for method in ("run_task", "list_tasklets", "replay_tasklet", "explore_site"):
            self._offer(getattr(self._tasks, method), getattr(self._tasks, method))
        self._offer(steps.open_page, steps.open_page)
        for name in NAMES:
            self._offer(partial(steps.step, name), getattr(StepTools, name))

    def _offer(self, call: Call, like: Call) -> None:
        """The tool has the name, the docstring and the arguments of `like`, but for its first."""
        name, signature = like.__name__, inspect.signature(like, eval_str=True)
        is_step = signature.return_annotation is Reply
        own = [own.replace(kind=Parameter.KEYWORD_ONLY) for own in signature.parameters.values()]
        parameters = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=Context), *own[1:]]
        description = " ".join((inspect.getdoc(like) or "").split())
        if name in _MAY_BEGIN:
            description += _BEGINNING
            for more in ("url", "task"):
                parameters.append(
                    Parameter(more, Parameter.KEYWORD_ONLY, default="", annotation=str)
                )

        async def tool(context: Context, **arguments: Any) -> Any:
            try:
                result = await self._calls.attend(context, partial(call, **arguments), is_step)
            except TroddenError as error:  # the SDK would keep its cause back
                raise ToolError(str(error)) from None
            await self._announce_changes(context)
            return as_result(name, result) if isinstance(result, Reply) else result

        returned = (
            CallToolResult if is_step else signature.return_annotation
        ) | InputRequiredResult
        tool.__name__ = name
        tool.__signature__ = inspect.Signature(parameters, return_annotation=returned)  # type: ignore[attr-defined]
        is_unheld = name == "act" and self._state.programs
        hints = _WRITES if is_unheld else _HINTS.get(name, _WRITES)
        self.add_tool(tool, description=description, annotations=hints)
        self._names.add(name)

    async def list_tools(self) -> list[Tool]:
        self._listed = self._tasklet_tools()
        return [*await super().list_tools(), *self._listed]

    def _tasklet_tools(self) -> list[Tool]:
        return [
            Tool(
                name=tasklet.id,
                description=tasklets.description_of(tasklet),
                input_schema=tasklets.schema_of(tasklet),
                annotations=_WRITES if tasklet.writes or is_app(tasklet.url) else _BROWSES,
            )
            for tasklet in self._tasks.offered()
            if tasklets.can_be_a_tool(tasklet) and tasklet.id not in self._names
        ]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """A stored tasklet can be called by its id, whether or not it is listed."""
        if name not in self._names and open_library(self._state.store).find(name):
            given = {"tasklet": name, "values": tasklets.values_of(arguments)}
            return await super().call_tool("replay_tasklet", given, context)
        return await super().call_tool(name, arguments, context)

    async def _announce_changes(self, context: Context) -> None:
        if self._listed is None or self._listed == (tools := self._tasklet_tools()):
            return
        self._listed = tools
        if (context.protocol_version or "") >= BY_ROUNDS:
            await context.notify_tools_changed()
        else:
            await context.session.send_tool_list_changed()

    async def serve(self) -> None:
        lowlevel = self._lowlevel_server
        options = lowlevel.create_initialization_options(NotificationOptions(tools_changed=True))
        async with aclosing(self._state), aclosing(self._calls), stdio_server() as streams:
            await lowlevel.run(streams[0], streams[1], options)


def as_result(tool: str, reply: Reply) -> CallToolResult:
    text = TextContent(text=reply.text)
    if reply.picture:  # some clients drop an image that has structured content beside it
        image = ImageContent(data=b64encode(reply.picture).decode(), mime_type="image/png")
        return CallToolResult(content=[text, image])
    structured = reply.model_dump(include={"result", "url", "page"})
    if reply.outcome:
        outcome = reply.outcome.model_dump(mode="json")
        ended = {"result": reply.outcome.message, "outcome": outcome}
        structured = outcome if tool == "finish" else ended
    return CallToolResult(content=[text], structured_content=structured, is_error=reply.failed)
