"""Offers the tools that make a suite's templates to an MCP client, until it leaves."""

from __future__ import annotations

import asyncio
import functools
import inspect
from contextlib import aclosing, suppress
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult

from trodden.core.errors import TroddenError
from trodden.core.outcome import Reply
from trodden.core.protocols import Tool
from trodden.mcp.server import as_result
from trodden.scheduler.settings import Settings
from trodden.store.database import Store
from trodden.synthesis.authoring import NAMES
from trodden.synthesis.guide import INSTRUCTIONS
from trodden.synthesis.run import Order, Synthesiser, open_synthesiser

_FILLING_S = 45.0  # some clients cancel a call after a minute


class AuthoringServer(MCPServer[None]):
    def __init__(self, synthesiser: Synthesiser) -> None:
        instructions = f"Call begin first, and fill at the end.\n{INSTRUCTIONS}"
        super().__init__(
            "trodden", instructions=instructions, version=version("trodden"), log_level="WARNING"
        )
        self._synthesiser, self._turn = synthesiser, asyncio.Lock()
        self._author = synthesiser.author_tools()
        for name in ("begin", *NAMES):
            self._offer(getattr(self._author, name))
        self._offer(self.fill)

    def _offer(self, call: Tool) -> None:
        @functools.wraps(call)
        async def tool(**arguments: Any) -> CallToolResult:
            try:
                async with self._turn:
                    return as_result(call.__name__, await call(**arguments))
            except TroddenError as error:  # the SDK would keep its cause back
                raise ToolError(str(error)) from None

        signature = inspect.signature(call, eval_str=True)
        tool.__signature__ = signature.replace(return_annotation=CallToolResult)  # type: ignore[attr-defined]
        self.add_tool(tool, description=" ".join((inspect.getdoc(call) or "").split()))

    async def fill(self) -> Reply:
        """Make tasks of the templates, with other values, for less than a minute.

        Call it again until the suite is full. `trodden synth` with the same options does the same.
        """
        await self._author.aclose()
        ending = "call fill again"
        with suppress(TimeoutError):
            await asyncio.wait_for(self._synthesiser.fill(), _FILLING_S)
            ending = "it needs more templates"
        self._author.wanted = self._synthesiser.wanted
        return Reply(result=self._synthesiser.result(ending).message)

    async def serve(self) -> None:
        async with aclosing(self._author):
            await self.run_stdio_async()
        self._synthesiser.result()


async def serve(store: Store, settings: Settings, order: Order) -> None:
    async with open_synthesiser(store, settings, order) as synthesiser:
        await AuthoringServer(synthesiser).serve()
