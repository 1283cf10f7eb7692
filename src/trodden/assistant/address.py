"""Where a named session listens, and one call to it. It imports nothing that is slow."""

from __future__ import annotations

import json
import re
import socket
from pathlib import Path
from typing import Any

from trodden.core.errors import InputError, SiteError

HOST = "127.0.0.1"
MAX_MESSAGE = 4_000_000  # bytes of a call


class NotRunningError(InputError):
    pass


def file_of(home: Path, name: str) -> Path:
    """It has the session's port, and the token without which no call is taken."""
    if not re.fullmatch(r"[\w-]{1,60}", name):
        raise InputError("A session's name may have only letters, digits, - and _.")
    return home / "sessions" / f"{name}.json"


def names_in(home: Path) -> list[str]:
    return sorted(path.stem for path in (home / "sessions").glob("*.json"))


def call(home: Path, name: str, tool: str, **message: Any) -> dict[str, Any]:
    try:
        address = json.loads(file_of(home, name).read_bytes())
        connection = socket.create_connection((HOST, address["port"]))
    except (OSError, ValueError):
        raise _not_running(name) from None
    with connection, connection.makefile("rwb") as stream:
        line = json.dumps({"token": address["token"], "tool": tool, **message}).encode()
        if len(line) >= MAX_MESSAGE:
            raise InputError(f"A call may have at most {MAX_MESSAGE:,} bytes.")
        try:
            if not _greets(connection, stream, address["greeting"]):
                raise _not_running(name)
            stream.write(line + b"\n")
            stream.flush()
            answer: dict[str, Any] = json.loads(stream.readline())
        except (OSError, ValueError):
            raise SiteError(
                f"The session {name} has ended; `trodden log` shows any write that was sent."
            ) from None
    if "error" in answer:
        raise (InputError if answer["is_bad_call"] else SiteError)(answer["error"])
    return answer


def _greets(connection: socket.socket, stream: Any, greeting: str) -> bool:
    """The port of a session that was killed may be another program's by now."""
    connection.settimeout(10)
    try:
        return bool(stream.readline(200).strip() == greeting.encode())
    except OSError:
        return False
    finally:
        connection.settimeout(None)


def _not_running(name: str) -> NotRunningError:
    return NotRunningError(f"No session {name} is open: `trodden session open URL TASK` opens one.")
