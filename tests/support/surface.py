"""The public surface as text, a line for each call, result, command and route."""

import asyncio
import inspect
from tempfile import TemporaryDirectory

from pydantic import BaseModel
from typer.main import get_command

import trodden
from trodden.api.calls import Options
from trodden.assistant.state import AssistantState
from trodden.cli import app
from trodden.mcp.server import Server
from trodden.service.app import make_app
from trodden.service.bounds import Bounds
from trodden.service.guards import Access


def surface():
    return "".join(
        f"{owner}: {' '.join(parts)}".rstrip() + "\n"
        for owner, parts in (*_python(), *_commands(), *_served())
    )


def _arguments(call):
    return [
        each.name for each in inspect.signature(call).parameters.values() if each.name != "self"
    ]


def _python():
    yield "options", Options.__annotations__
    for name in trodden.__all__:
        value = getattr(trodden, name)
        is_model = isinstance(value, type) and issubclass(value, BaseModel)
        yield (
            f"trodden.{name}",
            value.model_fields
            if is_model
            else []
            if isinstance(value, type)
            else _arguments(value),
        )


def _commands(group=None, path="trodden"):
    for name, command in (group or get_command(app)).commands.items():
        yield (
            f"{path} {name}",
            sorted(flag for each in command.params for flag in each.opts if flag.startswith("-")),
        )
        yield from _commands(command, f"{path} {name}") if hasattr(command, "commands") else ()


def _served():
    with TemporaryDirectory() as home:
        tools = asyncio.run(Server(AssistantState({"home": home})).list_tools())
        yield from ((f"tool {tool.name}", tool.input_schema["properties"]) for tool in tools)
        document = make_app(Bounds({"home": home}, 1, 1, None), Access("token", [])).openapi()
    yield from ((f"route {path}", sorted(methods)) for path, methods in document["paths"].items())
    yield from (
        (f"json {name}", each.get("properties", ()))
        for name, each in document["components"]["schemas"].items()
    )
