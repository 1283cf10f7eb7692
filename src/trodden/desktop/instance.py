"""One running instance of a program, reached through its host."""

from __future__ import annotations

import asyncio
import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from trodden.core.apps import App
from trodden.core.errors import SiteError, TroddenError
from trodden.desktop.processes import MARK, kill_all

_ANSWER_S = 30.0  # after which a program is taken to hang
_SLOW_CALLS = ("start", "rows")  # may take three times as long
_LEAST_S = 3.0  # a call that had less time than this says nothing about the program
_RESERVE_S = 1.5  # of the run's time, to end the program and to report
_QUIT_S = 15.0
_POLL_S = 0.1
_MOST_BYTES = 2**28


class HasQuitError(RuntimeError):
    """The program has ended in good order."""


class Instance:
    def __init__(self, app: App, headed: bool, time_left: Callable[[], float]) -> None:
        self.app, self._headed, self._time_left = app, headed, time_left
        self.is_closed = self.has_quit = False
        self._mark, self._folder = secrets.token_hex(8), ""
        self._host: asyncio.subprocess.Process | None = None
        self._fault = ""  # why it can no longer be used
        # Many programs hand a second start over to the first, or lock their files.
        self._turn = FileLock(user_cache_path("trodden") / f"{app.name}.lock", thread_local=False)

    async def start(self) -> None:
        await self._await_turn()
        self._folder = tempfile.mkdtemp(prefix="trodden-")
        self._host = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "trodden.desktop.host", self._folder),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=os.environ | {MARK: self._mark},
            start_new_session=True,
            limit=_MOST_BYTES,
        )
        app = self.app.model_dump(mode="json", exclude={"name"})
        try:
            await self.call("start", headed=self._headed, **app)
        except RuntimeError as error:
            raise self._failed(f"{self.app.name} did not start: {error}") from None

    async def _await_turn(self) -> None:
        while True:
            with suppress(Timeout):
                self._turn.acquire(blocking=False)
                return
            if self._time_left() < _RESERVE_S:
                raise SiteError(f"Another run of trodden has {self.app.name} open.")
            await asyncio.sleep(_POLL_S)

    async def call(self, method: str, **arguments: object) -> Any:
        """Raises `RuntimeError` for what cannot be done, and `SiteError` for a crash or a hang."""
        if self._fault:
            raise SiteError(self._fault)
        most, left = _ANSWER_S * (3 if method in _SLOW_CALLS else 1), self._time_left() - _RESERVE_S
        seconds = left if _LEAST_S <= left < most else most
        self._fault = f"{self.app.name} was stopped in the middle of a step."
        try:
            async with asyncio.timeout(seconds):
                reply = await self._exchange(method, arguments)
        except TimeoutError:
            how = "showed no window that can be read" if method == "start" else "did not respond"
            advice = " If it is only slow, raise --timeout." if seconds < most else ""
            fault = f"{self.app.name} {how} for {seconds:.0f} s, and was ended.{advice}"
            raise self._failed(fault) from None
        self._fault = ""
        if "fault" in reply:
            raise self._failed(reply["fault"])
        if "quit" in reply:
            self.has_quit = True
            raise HasQuitError(f"{self.app.name} has quit.")
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["value"]

    async def _exchange(self, method: str, arguments: dict[str, object]) -> dict[str, Any]:
        assert self._host and self._host.stdin and self._host.stdout
        self._host.stdin.write(json.dumps([method, arguments]).encode() + b"\n")
        line = await self._host.stdout.readline()
        return json.loads(line) if line else {"fault": f"The link to {self.app.name} has broken."}

    def _failed(self, fault: str) -> SiteError:
        self._fault = fault
        kill_all(self._mark)
        return SiteError(fault)

    async def close(self) -> None:
        """Nothing is saved, and no process is left. A run that is being stopped does not wait."""
        if self.is_closed:
            return
        self.is_closed, task = True, asyncio.current_task()
        try:
            if self._host and not (self._fault or (task and task.cancelling())):
                with suppress(RuntimeError, TroddenError, TimeoutError):
                    async with asyncio.timeout(_QUIT_S):
                        await self.call("quit")
        finally:
            self._failed(f"{self.app.name} has been closed.")
            shutil.rmtree(self._folder, ignore_errors=True)
            self._turn.release()
        if self._host:
            await self._host.wait()
