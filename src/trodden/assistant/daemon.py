"""The process behind a named session. It keeps the browser warm between commands.

It reads its name and options from standard input, and prints a line when it listens.
"""

from __future__ import annotations

import asyncio
import json
import secrets
import signal
import sys
from base64 import b64encode
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

from trodden.assistant import address
from trodden.assistant.state import AssistantState, Caller
from trodden.assistant.steps import Steps
from trodden.core.errors import InputError, TroddenError
from trodden.core.files import write_file
from trodden.solvers.agent.tools import NAMES

IDLE_S = 30 * 60.0
_REPEAT = "do it with `trodden run SENTENCE --url URL --tier library`"


class Daemon:
    def __init__(self, name: str, options: Any) -> None:
        self._name, self._options = name, options
        self._state = AssistantState(options, uploads=None, is_confined=False)
        self._steps = Steps(self._state, _REPEAT)
        self._token, self._greeting = secrets.token_hex(), secrets.token_hex()
        self._calls: set[asyncio.Task[Any]] = set()
        self._closers: list[asyncio.StreamWriter] = []  # are answered when all has ended
        self._called, self._is_closing = asyncio.Event(), False

    async def serve(self) -> None:
        store = self._state.store
        path = address.file_of(store.home, self._name)
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._close)
        with store.sole_use(f"session-{self._name}", f"The session {self._name} is starting."):
            server = await asyncio.start_server(
                self._answer, address.HOST, 0, limit=address.MAX_MESSAGE
            )
            port = server.sockets[0].getsockname()[1]
            write_file(
                path, json.dumps({"port": port, "token": self._token, "greeting": self._greeting})
            )
            try:
                async with aclosing(self._state):
                    print("{}", flush=True)
                    await self._until_idle()
                    server.close()
                    for call in self._calls:
                        call.cancel()
                    await asyncio.gather(*self._calls, return_exceptions=True)
            finally:
                path.unlink(missing_ok=True)
        for writer in self._closers:
            with suppress(OSError):
                writer.write(b"{}\n")
                await writer.drain()

    async def _until_idle(self) -> None:
        while not self._is_closing:
            self._called.clear()
            try:
                await asyncio.wait_for(self._called.wait(), IDLE_S)
            except TimeoutError:
                self._is_closing = not self._calls

    def _close(self) -> None:
        self._is_closing = True
        self._called.set()

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """A command that is interrupted cancels its work, so that it sends nothing more."""
        writer.write(f"{self._greeting}\n".encode())
        with suppress(ValueError, TypeError, KeyError, OSError):  # it is no call of ours
            message = json.loads(await reader.readline())
            if not secrets.compare_digest(message["token"], self._token):
                raise ValueError("token")
            if message["tool"] == "close":
                self._closers.append(writer)
                self._close()
                return
            self._calls.add(work := asyncio.ensure_future(self._reply_to(message)))
            work.add_done_callback(self._calls.discard)
            hangs_up = asyncio.ensure_future(reader.read())
            await asyncio.wait([work, hangs_up], return_when=asyncio.FIRST_COMPLETED)
            if not work.cancel() and not work.cancelled():
                writer.write(json.dumps(work.result()).encode() + b"\n")
                await writer.drain()
            self._called.set()
        writer.close()

    async def _reply_to(self, message: dict[str, Any]) -> dict[str, Any]:
        tool, caller = message["tool"], Caller(yes=message.get("yes", False))
        try:
            if tool == "open_page":
                reply = await self._steps.open_page(caller, **message["arguments"])
            elif tool in NAMES:
                reply = await self._steps.step(tool, caller, **message["arguments"])
            else:
                return {"options": self._options, "folder": str(Path.cwd())}
        except TroddenError as error:
            return {"error": str(error), "is_bad_call": isinstance(error, InputError)}
        except Exception as error:  # noqa: BLE001 - the edge of a call
            cause = f"trodden met an unexpected {type(error).__name__}"
            return {"error": f"{cause}; `trodden log` shows any write.", "is_bad_call": False}
        return reply.model_dump(mode="json") | {"picture": b64encode(reply.picture).decode()}


def main() -> None:
    given = json.load(sys.stdin)
    try:
        asyncio.run(Daemon(given["name"], given["options"]).serve())
    except TroddenError as error:
        print(json.dumps({"error": str(error)}), flush=True)


if __name__ == "__main__":
    main()
