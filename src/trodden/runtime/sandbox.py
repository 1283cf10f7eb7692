"""Runs a tasklet's code in Monty, which has no files and no network, and serves its calls."""

from __future__ import annotations

import ast
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from pydantic_monty import (
    AsyncFunctionSnapshot,
    AsyncMonty,
    AsyncMontySession,
    AsyncNameLookupSnapshot,
    ClassInstance,
    MontyComplete,
    MontyCrashedError,
    MontyError,
    MontyRuntimeError,
    ResourceLimits,
)

from trodden.core.errors import InputError, SiteError
from trodden.runtime.program import parse
from trodden.tasklet.errors import Ambiguous, NotFound

MAX_OUTPUT = 100_000  # characters printed
_LIMITS = ResourceLimits(
    max_suspensions=5_000_000, max_turn_duration_secs=10, max_memory=512 * 2**20
)
# Monty has no subclasses of exceptions, so ours are two that it cannot otherwise raise.
_STAND_INS: dict[type[BaseException], type[BaseException]] = {
    NotFound: FileNotFoundError,
    Ambiguous: FileExistsError,
}
_PRELUDE = """
NotFound, Ambiguous, Error = FileNotFoundError, FileExistsError, Exception
Secret = File = str

class commit:
    def __init__(self, reply=None):
        self.reply = reply
    def __enter__(self):
        _begin_commit(self.reply)
    def __exit__(self, kind, error, trace):
        return _end_commit(kind is not None)
"""
_PROVIDED_MODULES = ("trodden.tasklet", "playwright.sync_api")
_PATTERN = re.compile(r"""re\.compile\((['"].*['"])(?:, ([\w.|]+))?\)""", re.DOTALL)
# What a call to the host may raise for the program to see. Anything else ends the program.
_CATCHABLE = (
    LookupError, RuntimeError, ValueError, TypeError, AttributeError, ArithmeticError, NameError,
    SystemExit,
)  # fmt: skip


class Handle:
    """An object of the host, such as a locator, that a program holds and calls."""

    number: int | None = None  # of the call that gave it, where calls are counted

    def has_attribute(self, name: str) -> bool:
        raise NotImplementedError


class Call(NamedTuple):
    """To read a handle's attribute is one too."""

    receiver: Handle | None
    name: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]
    span: tuple[int, int] | None  # in bytes of the program; None for a call from elsewhere

    @property
    def handles(self) -> list[Handle]:
        given = (self.receiver, *self.arguments, *self.options.values())
        return [value for value in given if isinstance(value, Handle)]

    @property
    def signature(self) -> str:
        """The same for the same call of the program, on the same handles."""
        return f"{self.name} {self.span} {[handle.number for handle in self.handles]}"

    @property
    def texts(self) -> dict[str, str]:
        """Its other arguments, by place or by name."""
        given = {str(place): value for place, value in enumerate(self.arguments)} | self.options
        return {
            name: f"{value:f}" if isinstance(value, Decimal) else str(value)
            for name, value in given.items()
            if not isinstance(value, Handle)
        }


class SandboxError(Exception):
    """The code raised."""

    def __init__(self, kind: str, message: str, lines: list[tuple[int, str]]) -> None:
        self.kind, self.message, self.lines = kind, message, lines


class WaitError(RuntimeError):
    """Reaches the program as a `TimeoutError`. The host keeps that class for a run's own limit."""


@dataclass
class Sandbox:
    """Its variables last from one `feed` to the next."""

    _session: AsyncMontySession
    serve: Callable[[Call], Awaitable[Any]]
    output: str = ""
    _handles: dict[UUID, Handle] = field(default_factory=dict)
    _feeds: int = 0
    _program: str = ""  # Monty's name for the code whose lines are reported

    async def load(self, code: str, inputs: Mapping[str, object]) -> Any:
        """Runs a program. Calls and errors are placed in it from now on."""
        self._program = f"<python-input-{self._feeds}>"
        return await self.feed(without_our_imports(code), inputs)

    async def call(self, function: str, page: Handle, url: str, given: Mapping[str, object]) -> Any:
        """Of the program that has been loaded."""
        inputs = {"URL": url, "_page": page, "_given": dict(given)}
        return await self.feed(f"{function}(_page, **_given)", inputs)

    async def feed(self, code: str, inputs: Mapping[str, object]) -> Any:
        self._feeds += 1
        given = {name: self._inward(value) for name, value in inputs.items()}
        try:
            state = await self._session.feed_start(code, inputs=given, print_callback=self._print)
            while not isinstance(state, MontyComplete):
                if isinstance(state, AsyncFunctionSnapshot):
                    state = await self._answer_call(state)
                elif isinstance(state, AsyncNameLookupSnapshot):
                    state = await self._answer_lookup(state)
                else:
                    raise SandboxError("TypeError", "A tasklet cannot await.", [])
            return state.output
        except MontyCrashedError:
            raise SiteError("The process of the tasklet's sandbox has ended.") from None
        except MontyError as error:
            raise self._explained(error) from None

    def _print(self, stream: str, text: str) -> None:
        self.output += text[: MAX_OUTPUT - len(self.output)]

    async def _answer_call(self, state: AsyncFunctionSnapshot) -> Any:
        if state.is_os_function:
            return await state.resume_not_handled()
        place = state.position
        call = Call(
            self._handles[state.object_id] if state.object_id else None,
            str(state.function_name),
            tuple(map(_outward, state.args)),
            {name: _outward(value) for name, value in state.kwargs.items()},
            (place.start, place.end) if place.filename == self._program else None,
        )
        try:
            value = await self.serve(call)
        except _CATCHABLE as error:
            return await state.resume({"exception": _as_built_in(error)})
        return await state.resume({"return_value": self._inward(value)})

    async def _answer_lookup(self, state: AsyncNameLookupSnapshot) -> Any:
        handle = self._handles.get(state.object_id) if state.object_id else None
        if handle is None or not handle.has_attribute(state.variable_name):
            return await state.resume()
        value = await self.serve(Call(handle, state.variable_name, (), {}, None))
        return await state.resume(value=self._inward(value))

    def _inward(self, value: object) -> object:
        if isinstance(value, list):
            return [self._inward(item) for item in value]
        if not isinstance(value, Handle):
            return value
        instance = ClassInstance(value)
        self._handles[instance.id] = value
        return instance

    def _explained(self, error: MontyError) -> SandboxError:
        frames = error.traceback() if isinstance(error, MontyRuntimeError) else []
        lines = [
            (frame.line, (frame.source_line or "").strip())
            for frame in frames
            if frame.filename == self._program
        ]
        cause = error.exception()
        kinds = {stand_in: ours.__name__ for ours, stand_in in _STAND_INS.items()}
        message = str(cause)
        if "cannot suspend in this synchronous context" in message:
            message = "The page and the helpers cannot be used in `map` or a `key`: use a loop."
        return SandboxError(kinds.get(type(cause), type(cause).__name__), message, lines)


@asynccontextmanager
async def open_sandbox(
    serve: Callable[[Call], Awaitable[Any]], shared: AsyncMonty | None = None
) -> AsyncIterator[Sandbox]:
    """A `shared` pool spares it the start of a process."""
    offset = datetime.now().astimezone().utcoffset()
    zone = {"offset_seconds": int(offset.total_seconds()) if offset else 0}
    policy: Any = {"timezone": zone}
    processes = nullcontext(shared) if shared else AsyncMonty()
    async with processes as pool, pool.checkout(limits=_LIMITS, os_policy=policy) as session:
        sandbox = Sandbox(session, serve)
        await sandbox.feed(_PRELUDE, {})
        yield sandbox


def _as_built_in(error: BaseException) -> BaseException:
    if isinstance(error, WaitError):
        return TimeoutError(str(error))
    if type(error) in _STAND_INS:
        return _STAND_INS[type(error)](str(error))
    built_in: type[BaseException] = next(
        kind for kind in type(error).__mro__ if kind.__module__ == "builtins"
    )
    return built_in(str(error))


def _outward(value: Any) -> Any:
    """Monty hands a compiled pattern over as its `repr`."""
    found = _PATTERN.fullmatch(value) if isinstance(value, str) else None
    if found is None:
        return value
    flags = re.NOFLAG
    for name in re.findall(r"re\.(\w+)", found[2] or ""):
        flags |= re.RegexFlag[name]
    return re.compile(ast.literal_eval(found[1]), flags)


@lru_cache(maxsize=64)
def without_our_imports(code: str) -> str:
    """The host provides these names. Every other byte keeps its place."""
    lines = code.encode().split(b"\n")
    for node in ast.walk(parse(code).tree):
        if not isinstance(node, ast.ImportFrom) or node.module not in _PROVIDED_MODULES:
            continue
        if any(alias.asname for alias in node.names):
            raise InputError(f"Line {node.lineno}: import from {node.module} without `as`.")
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        for number in range(first, last + 1):
            line = lines[number]
            start = node.col_offset if number == first else 0
            end = node.end_col_offset or 0 if number == last else len(line)
            filler = (b"pass" if number == first else b"").ljust(end - start)
            lines[number] = line[:start] + filler + line[end:]
    return b"\n".join(lines).decode()
