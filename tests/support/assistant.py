"""The real MCP client, talking to `trodden mcp` over stdio."""

import asyncio
import functools
import os
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from support.command import COMMAND
from support.model import number_of


def in_a_loop(test):
    @functools.wraps(test)
    def plain(**fixtures):
        asyncio.run(asyncio.wait_for(test(**fixtures), 150))

    return plain


class Assistant:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        """The structured result, or the text of an error."""
        result = await self.client.call_tool(tool, arguments)
        if result.is_error:
            return result.content[0].text
        return result.structured_content

    async def act(self, action, name=None, value=""):
        target = name and number_of((await self("observe"))["page"], name)
        return await self("act", action=action, target=target, value=value)


@asynccontextmanager
async def assistant(home, *flags, **options):
    server = StdioServerParameters(
        command=COMMAND[0],
        args=[*COMMAND[1:], "mcp", "--home", *map(str, (home, *flags))],
        env=dict(os.environ),
    )
    async with Client(server, **options) as client:
        yield Assistant(client)
