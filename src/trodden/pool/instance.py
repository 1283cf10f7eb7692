"""One copy of an app on loopback, started, reset and stopped by the site file's commands."""

from __future__ import annotations

import asyncio
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from trodden.core.errors import SiteError
from trodden.core.states import SESSION_STORAGE, State, read_state, write_state
from trodden.core.urls import origin
from trodden.scheduler.settings import Settings

HOST = "127.0.0.1"
_PORTS = range(20_000, 30_000)  # below those that the system gives to outgoing connections
_POLL_S = 0.02
_GRACE_S = 5.0  # between asking the app to end and killing it
# It waits for a line, or for trodden's end of the pipe to close, so a killed trodden leaves no app.
_KEEPER = 'read _; (eval "$1"); kill -TERM "-$2" 2>/dev/null'


class Instance:
    """`settings` are those given, moved to this copy. The original's origin is out of bounds."""

    def __init__(self, settings: Settings) -> None:
        """Nothing runs before `start`."""
        assert settings.site.instance
        self._commands, self._original = settings.site.instance, origin(settings.url)
        self._closed, self._busy = threading.Event(), threading.Lock()
        self._running = ExitStack()
        self._app: subprocess.Popen[bytes] | None = None
        self.port, self._reservation = _reserved_port()
        self.origin = f"http://{HOST}:{self.port}"
        self._home = tempfile.TemporaryDirectory(prefix="trodden-", ignore_cleanup_errors=True)
        self._data, self._log = Path(self._home.name, "data"), Path(self._home.name, "log")
        self.settings = self._moved_settings(settings)

    def moved(self, url: str) -> str:
        """The same address on this copy."""
        if origin(url) != self._original:
            return url
        return urlsplit(url)._replace(scheme="http", netloc=f"{HOST}:{self.port}").geturl()

    def start(self) -> None:
        """Returns when the app answers."""
        with self._busy:
            self._restart()

    def reset(self) -> None:
        """An app that does not answer is started anew."""
        with self._busy:
            if self._commands.reset and self._app and self._answers():
                self._run("reset", self._commands.reset)
                self._await_answer(self._app)
            else:
                self._restart()

    def close(self) -> None:
        """Also from another thread, whose wait for the app then ends."""
        self._closed.set()
        with self._busy:
            self._running.close()
            self._home.cleanup()
            self._reservation.release()

    def _restart(self) -> None:
        self._running.close()
        self._app = None
        if self._closed.is_set():
            raise SiteError("The instance has been closed.")
        shutil.rmtree(self._data, ignore_errors=True)
        self._data.mkdir()
        self._log.write_bytes(b"")
        app = self._spawn(self._commands.start)
        stop = self._commands.stop or ""
        keeper = self._spawn(_KEEPER, stop, str(app.pid), stdin=subprocess.PIPE)
        self._running.callback(self._stop, app, keeper)
        self._await_answer(app)
        self._app = app

    def _stop(self, app: subprocess.Popen[bytes], keeper: subprocess.Popen[bytes]) -> None:
        with suppress(subprocess.TimeoutExpired):
            keeper.communicate(b"\n", self._commands.timeout)
            app.wait(_GRACE_S)
        _kill(keeper)
        _kill(app)
        deadline = time.monotonic() + _GRACE_S
        while not _is_free(self.port) and time.monotonic() < deadline:
            time.sleep(_POLL_S)

    def _spawn(
        self, script: str, *arguments: str, stdin: int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        given = {"TRODDEN_PORT": str(self.port), "TRODDEN_DIR": str(self._data)}
        try:
            with self._log.open("ab") as log:
                return subprocess.Popen(
                    ["/bin/sh", "-c", script, "sh", *arguments],
                    cwd=self._commands.folder,
                    env=os.environ | given,
                    stdin=stdin,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        except OSError as error:
            raise SiteError(
                f"The instance's commands cannot run in {self._commands.folder}: {error.strerror}."
            ) from None

    def _run(self, name: str, command: str) -> None:
        process = self._spawn(command)
        try:
            status = process.wait(self._commands.timeout)
        except subprocess.TimeoutExpired:
            _kill(process)
            raise self._fault(f"{name} command took over {self._commands.timeout:g} s") from None
        if status:
            raise self._fault(f"{name} command ended with status {status}")

    def _await_answer(self, app: subprocess.Popen[bytes]) -> None:
        """A start command that ends with status 0 may have left a server behind it."""
        deadline = time.monotonic() + self._commands.timeout
        while not self._answers():
            if app.poll():
                raise self._fault(f"start command ended with status {app.returncode}")
            if self._closed.wait(_POLL_S) or time.monotonic() > deadline:
                raise self._fault(
                    f"app did not answer on {HOST}:$TRODDEN_PORT in {self._commands.timeout:g} s"
                )

    def _answers(self) -> bool:
        with closing(HTTPConnection(HOST, self.port, self._commands.timeout)) as connection:
            try:
                connection.request("GET", "/")
                response = connection.getresponse()
            except (OSError, HTTPException):
                return False
        if origin(response.getheader("Location", "")) == self._original:
            raise self._fault(f"app leads on to {self._original}: give it its own address")
        return response.status < 500

    def _fault(self, what: str) -> SiteError:
        lines = self._log.read_bytes()[-500:].decode(errors="replace").strip().splitlines()
        said = f" Its last output was: {lines[-1]}" if lines else ""
        return SiteError(f"The instance's {what}.{said}")

    def _moved_settings(self, settings: Settings) -> Settings:
        site, url = settings.site, self.moved(settings.url)
        state = Path(self._home.name, "storage-state.json")
        if site.saved_state:
            write_state(state, self._moved_state(read_state(site.saved_state)))
        sign_in = site.sign_in
        site = site.but(
            origins=tuple(map(self.moved, site.origins)),
            off_limits=(*site.off_limits, f"{self._original}/*", f"ws{self._original[4:]}/*"),
            storage_state=site.storage_state and state,
            sign_in=sign_in and sign_in.but(url=self.moved(sign_in.url or settings.url)),
            reset=None,
            instance=None,
        )
        return replace(settings, url=url, site=site, restore=lambda: asyncio.to_thread(self.reset))

    def _moved_state(self, state: State) -> State:
        host = f".{urlsplit(self._original).hostname}"
        cookies = [
            cookie | {"domain": HOST}
            if host.endswith("." + cookie.get("domain", "").lstrip("."))
            else cookie
            for cookie in state.get("cookies", ())
        ]
        origins = [
            stored | {"origin": self.moved(stored.get("origin", ""))}
            for stored in state.get("origins", ())
        ]
        session = {self.moved(url): kept for url, kept in state.get(SESSION_STORAGE, {}).items()}
        return {"cookies": cookies, "origins": origins, SESSION_STORAGE: session}


def _kill(process: subprocess.Popen[bytes]) -> None:
    """With all that it started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def _reserved_port() -> tuple[int, FileLock]:
    """The lock keeps other instances off the port while this one's app is not listening."""
    for port in random.SystemRandom().sample(_PORTS, 100):
        path = Path(tempfile.gettempdir(), f"trodden-port-{port}.lock")
        lock = FileLock(path, timeout=0, thread_local=False)
        with suppress(Timeout, PermissionError):
            lock.acquire()
            if _is_free(port):
                return port, lock
            lock.release()
    raise SiteError(f"No port from {_PORTS[0]} to {_PORTS[-1]} is free for an instance.")
