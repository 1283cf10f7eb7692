"""An instance's processes. They are known by a variable that they inherit, even when detached."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

MARK = "TRODDEN_INSTANCE"
_QUIET_S = 0.2  # longer than a search box puts its search off
_POLL_S = 0.025
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


def processes_of(mark: str) -> list[psutil.Process]:
    """Without the caller's own."""
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):  # it has ended, or is another user's
            if process.environ().get(MARK) == mark:
                found |= {process, *process.children()}
    return [process for process in found if process.pid != os.getpid() and is_alive(process)]


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill_all(mark: str) -> None:
    """One may have started another meanwhile."""
    deadline = time.monotonic() + 2
    while (left := processes_of(mark)) and time.monotonic() < deadline:
        for process in left:
            with suppress(psutil.Error):
                process.kill()


def wait_until_idle(processes: Sequence[psutil.Process], most_s: float) -> None:
    """One that only waits for a processor counts as busy, so a loaded machine is waited for."""
    began = quiet_since = time.monotonic()
    used = None
    while (now := time.monotonic()) - quiet_since < _QUIET_S and now - began < most_s:
        before, (used, is_busy) = used, _activity(processes)
        if is_busy or used != before:
            quiet_since = now
        time.sleep(_POLL_S)


def _activity(processes: Sequence[psutil.Process]) -> tuple[float, bool]:
    used, is_busy = 0.0, False
    for process in processes:
        with suppress(psutil.Error), process.oneshot():
            used += sum(process.cpu_times()[:2])
            is_busy |= psutil.LINUX and process.status() in _BUSY  # elsewhere all are "running"
    return used, is_busy
