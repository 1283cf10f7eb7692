"""Starts the program, knows whether it still runs, and ends it without saving."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil
import xa11y

from trodden.desktop.host.errors import FaultError, QuitError
from trodden.desktop.host.screen import Screen
from trodden.desktop.processes import MARK, is_alive, processes_of, wait_until_idle

_SETTLE_S = 5.0  # a program that never rests is read after this long
_EXIT_S = 3.0  # for which a launcher may outlive its program
_POLL_S = 0.05
_MOST_WINDOWS = 8
_DISCARDS = re.compile(
    r"don.t save|do not save|.*without saving|discard.*|no"
    r"|nicht speichern|.*ohne (zu )?speichern.*|verwerfen|nein"
    r"|ne pas enregistrer|.*sans enregistrer|non|no guardar|.*sin guardar|descartar|不保存.*|否.*",
    re.IGNORECASE,
)


class Program:
    def __init__(self, command: Sequence[str], folder: str, screen: Screen, log: Path) -> None:
        """Returns once it shows a window."""
        self._screen, self._name, self._log = screen, Path(command[0]).name, log
        try:
            with log.open("wb") as output:
                self._launched = subprocess.Popen(
                    command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
                )
        except OSError as error:
            raise FaultError(f"{command[0]} could not be started: {error.strerror}.") from None
        self._app = self._await_window()
        self._process = psutil.Process(self._app.pid)

    def _await_window(self) -> xa11y.Element:
        ended = None
        while True:
            own = {process.pid for process in processes_of(os.environ[MARK])}
            with suppress(xa11y.PlatformError):  # one has ended while it was listed
                for app in xa11y.App.list():
                    if app.pid in own and self._screen.shows_a_window(app.as_element()):
                        return app.as_element()
            if (status := self._launched.poll()) is not None:
                ended = ended or time.monotonic()
                if status or time.monotonic() - ended > _EXIT_S:  # it may have detached itself
                    raise FaultError(self._why_no_window(status))
            time.sleep(_POLL_S)

    def _why_no_window(self, status: int) -> str:
        if not status:
            return f"{self._name} ended without showing a window. If it is open already, close it."
        lines = self._log.read_text(errors="replace").strip().splitlines()[-1:]
        said = "".join(f' It said: "{line[:200]}"' for line in lines)
        return f"{self._name} ended before it showed a window ({_in_words(status)}).{said}"

    def check(self) -> None:
        """Raises unless it runs. The tree of one that has ended looks like an empty one."""
        if is_alive(self._process):
            return
        try:
            status = self._launched.wait(_EXIT_S)
        except subprocess.TimeoutExpired:
            raise FaultError(f"{self._name} has crashed.") from None
        if status:
            raise FaultError(f"{self._name} has crashed ({_in_words(status)}).")
        raise QuitError

    def windows(self) -> list[xa11y.Element]:
        """Those that can be worked, the one in front last."""
        shown = [window for window in self._app.children() if window.visible and window.bounds]
        windows = self._screen.in_order(shown)
        modal = [place for place, window in enumerate(windows) if window.modal]
        popups = [window for window in windows if not self._screen.is_framed(window)]
        framed = [window for window in windows[max(modal, default=0) :] if window not in popups]
        return framed + popups

    def settle(self) -> None:
        """Returns when the program is idle, and its front window has the keyboard."""
        self._await_idle()
        self.check()
        self.take_keyboard()

    def take_keyboard(self) -> None:
        front = self._front()
        if front and self._screen.bring_forward(front):
            self._await_idle()

    def _await_idle(self) -> None:
        wait_until_idle([self._process, *psutil.Process().children()], _SETTLE_S)

    def _front(self) -> xa11y.Element | None:
        return next(filter(self._screen.is_framed, reversed(self.windows())), None)

    def quit(self) -> None:
        """As a person would, so that it writes its settings and leaves nothing to be recovered."""
        with suppress(QuitError, FaultError, xa11y.XA11yError):
            for _ in range(_MOST_WINDOWS):
                if (window := self._front()) is None:
                    break
                known = {other.stable_id for other in self._app.children()}
                window.close()
                self.settle()
                question = self._front()
                if window.role == "window" and question and question.stable_id not in known:
                    self._discard(question)
        with suppress(subprocess.TimeoutExpired):
            self._launched.wait(_EXIT_S)

    def _discard(self, question: xa11y.Element) -> None:
        """A question with no such answer ends the attempt, and the program is killed."""
        waiting = [question]
        for element in waiting:
            if element.role == "button" and _DISCARDS.fullmatch(element.name or ""):
                element.press()
                return self.settle()
            waiting += element.children() if element.role != "table" else ()
        raise QuitError


def _in_words(status: int) -> str:
    with suppress(ValueError):
        return f"signal {signal.Signals(-status).name}"
    return f"status {status}"
