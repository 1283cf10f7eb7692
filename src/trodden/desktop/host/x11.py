"""On Linux each instance has a display and a session bus of its own.

So no key can go astray, and no program that is open already takes the work over by the bus. The
display has no window manager, and so no menu that starts other programs.
"""

from __future__ import annotations

import os
import secrets
import socket
import struct
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import xa11y
from Xlib import X, display
from Xlib.error import XError

from trodden.desktop.host.errors import FaultError
from trodden.desktop.host.screen import Box, Screen, box_of

_SCREEN = Box(0, 0, 1600, 1000)
_SIZE = f"{_SCREEN.width}x{_SCREEN.height}x24"
_FILLS_THE_SCREEN = ("MAXIMIZED_VERT", "MAXIMIZED_HORZ", "FULLSCREEN")
_LOCAL = 256  # the family of an entry in an authority file
_UNICODE = 0x01000000  # marks a keysym that is a code point
_OF_ANOTHER_SESSION = ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "SESSION_MANAGER")
_FOR_TOOLKITS = {
    "GDK_BACKEND": "x11",
    "QT_QPA_PLATFORM": "xcb",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    "ACCESSIBILITY_ENABLED": "1",
}


class PrivateScreen(Screen):
    box = _SCREEN

    def __init__(self, folder: Path, headed: bool) -> None:
        """Sets this process's environment, which the program then inherits."""
        authority, cookie = folder / "authority", secrets.token_bytes(16)
        _write_authority(authority, "0", cookie)  # the server reads only the cookie
        server = ["Xephyr", "-screen", _SIZE] if headed else ["Xvfb", "-screen", "0", _SIZE]
        options = ["-displayfd", "1", "-auth", str(authority), "-nolisten", "tcp", "-noreset"]
        self._server, number = _started([*server, *options])
        _write_authority(authority, number, cookie)
        for name in _OF_ANOTHER_SESSION:
            os.environ.pop(name, None)
        os.environ |= _FOR_TOOLKITS | {"DISPLAY": f":{number}", "XAUTHORITY": str(authority)}
        os.environ["XDG_RUNTIME_DIR"] = str(folder)
        bus = ["dbus-daemon", "--session", "--print-address", f"--address=unix:dir={folder}"]
        _, os.environ["DBUS_SESSION_BUS_ADDRESS"] = _started(bus)
        self._display = display.Display()
        self._display.set_error_handler(lambda *_: None)  # a window may close at any time
        self._fitted: set[int] = set()
        first = self._display.display.info.min_keycode
        keys = self._display.get_keyboard_mapping(first, 256 - first)
        self._spare_keys = [code for code, symbols in enumerate(keys, first) if not any(symbols)]

    def in_order(self, windows: list[xa11y.Element]) -> list[xa11y.Element]:
        stack = self._windows()
        places = {window: _place_in(stack, window) for window in windows}
        return sorted(windows, key=places.__getitem__)

    def is_framed(self, window: xa11y.Element) -> bool:
        return _place_in(self._windows(), window) >= 0

    def bring_forward(self, window: xa11y.Element) -> bool:
        stack = self._windows()
        if (place := _place_in(stack, window)) < 0:  # a pop-up, which has the keyboard already
            return False
        (own, box, _), focus = stack[place], self._display.get_input_focus().focus
        is_moved = self._fit(own, box)
        has_focus = not isinstance(focus, int) and own in (focus, focus.query_tree().parent)
        is_covered = place < len(stack) - 1
        if is_covered:
            own.configure(stack_mode=X.Above)
        if not has_focus:
            own.set_input_focus(X.RevertToNone, X.CurrentTime)
        self._display.sync()
        return is_covered or is_moved or not has_focus

    def _fit(self, window: Any, box: Box) -> bool:
        """Onto the screen, or to all of it if it asks for that. Returns whether it had to move."""
        place = box
        if any(self._has(window, "_NET_WM_STATE", state) for state in _FILLS_THE_SCREEN):
            place = _SCREEN
        elif box.within(_SCREEN) != box:
            place = Box(0, 0, min(box.width, _SCREEN.width), min(box.height, _SCREEN.height))
        if place == box or window.id in self._fitted:  # one may insist on its size
            return False
        self._fitted.add(window.id)
        window.configure(**place._asdict())
        return True

    def _has(self, window: Any, name: str, value: str) -> bool:
        atom = self._display.get_atom
        values = window.get_full_property(atom(name), X.AnyPropertyType)
        return bool(values) and atom(f"{name}_{value}") in values.value

    def typable(self, text: str) -> Iterator[str]:
        part, mapped = "", set[str]()
        for letter in text:
            if not letter.isascii() and letter not in mapped:
                if len(mapped) == len(self._spare_keys):
                    yield part
                    part, mapped = "", set()
                symbols = (_UNICODE | ord(letter),) * 2
                self._display.change_keyboard_mapping(self._spare_keys[len(mapped)], [symbols])
                self._display.sync()
                mapped.add(letter)
            part += letter
        yield part

    def close(self) -> None:
        """A server that is killed leaves its socket behind."""
        self._server.terminate()
        self._server.wait()

    def _windows(self) -> list[tuple[Any, Box, str]]:
        """Each with its place and title, the one in front last. Pop-ups and splashes are none."""
        atom, found = self._display.get_atom, []
        for window in self._display.screen().root.query_tree().children:
            with suppress(XError):
                state = window.get_attributes()
                if state.map_state != X.IsViewable or state.override_redirect:
                    continue
                if self._has(window, "_NET_WM_WINDOW_TYPE", "SPLASH"):
                    continue
                title = window.get_full_property(atom("_NET_WM_NAME"), X.AnyPropertyType)
                shape = window.get_geometry()
                box = Box(shape.x, shape.y, shape.width, shape.height)
                found.append((window, box, title.value.decode(errors="replace") if title else ""))
        return found


def _place_in(stack: list[tuple[Any, Box, str]], window: xa11y.Element) -> int:
    """The tree does not name a window's id, so it is known by its place and title. -1 for none."""
    fits = [(box == box_of(window), title == window.name) for _, box, title in stack]
    places = [place for place, fit in enumerate(fits) if any(fit)]
    return max(places, key=lambda place: (fits[place], place), default=-1)


def _write_authority(path: Path, number: str, cookie: bytes) -> None:
    fields = (socket.gethostname().encode(), number.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
    counted = b"".join(struct.pack(">H", len(field)) + field for field in fields)
    path.write_bytes(struct.pack(">H", _LOCAL) + counted)


def _started(command: list[str]) -> tuple[subprocess.Popen[str], str]:
    """A server, and the line that it prints once it listens."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    assert process.stdout
    if line := process.stdout.readline().strip():
        return process, line
    raise FaultError(f"{command[0]} did not start (status {process.wait()}).")
