"""Answers each line of JSON on standard input with one on standard output."""

from __future__ import annotations

import json
import os
import shutil
import sys
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from trodden.desktop.host.errors import FaultError, QuitError
from trodden.desktop.host.host import Host
from trodden.desktop.processes import MARK, kill_all


def _reply(host: Host, method: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"value": host.serve(method, arguments)}
    except QuitError:
        return {"quit": True}
    except FaultError as error:
        return {"fault": str(error)}
    except Exception as error:  # noqa: BLE001 - the process's edge
        return {"error": str(error).partition("\n")[0] or repr(error)}


def _serve(calls: SimpleQueue[str], folder: Path) -> None:
    host, replies = Host(folder), os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library may print
    while True:
        print(json.dumps(_reply(host, *json.loads(calls.get()))), file=replies, flush=True)


def main(folder: Path) -> None:
    """Standard input also ends when trodden is killed, and nothing is left then either."""
    calls: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_serve, args=(calls, folder), daemon=True).start()
    for line in sys.stdin:
        calls.put(line)
    kill_all(os.environ[MARK])
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


main(Path(sys.argv[1]))
