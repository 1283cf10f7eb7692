"""Registers the tools with their hints, and serves them on standard input and output until the
client leaves.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from trodden.core.errors import TroddenError
from trodden.mcp.instructions import INSTRUCTIONS
from trodden.mcp.state import ServerState
from trodden.mcp.steps import StepTools
from trodden.mcp.tasks import TaskTools
from trodden.solvers.agent.solver import ACTIONS

_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, open_world_hint=True)
# The barrier holds what these would write, but a site may change data when a plain link is opened.
_BROWSES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
_WRITES = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=False, open_world_hint=True
)


async def serve(state: ServerState) -> None:
    server = MCPServer[None](
        "trodden", instructions=INSTRUCTIONS, version=version("trodden"), log_level="WARNING"
    )
    tasks, steps = TaskTools(state), StepTools(state)
    hints: dict[Callable[..., Awaitable[Any]], ToolAnnotations] = {
        tasks.run_task: _WRITES,
        tasks.list_tasklets: _READS.model_copy(update={"open_world_hint": False}),
        tasks.replay_tasklet: _WRITES,
        tasks.explore_site: _BROWSES,
        steps.open_page: _BROWSES,
        steps.observe: _READS,
        steps.act: _BROWSES,
        steps.run_code: _WRITES,  # it may commit
        steps.commit: _WRITES,
        steps.finish: _WRITES,
    }
    for tool, hint in hints.items():
        server.add_tool(
            _explaining(tool),
            description=" ".join((inspect.getdoc(tool) or "").split()).format(actions=ACTIONS),
            annotations=hint,
        )
    async with aclosing(state):
        await server.run_stdio_async()


def _explaining(tool: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """The model is told the cause of a known failure; the SDK would keep it back."""

    @functools.wraps(tool)
    async def call(**arguments: Any) -> Any:
        try:
            return await tool(**arguments)
        except TroddenError as error:
            raise ToolError(str(error)) from None

    return call
