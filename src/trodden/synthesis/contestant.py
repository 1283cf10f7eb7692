"""Runs one agent on one task. It gets the intent and the start URL, and nothing of the grader."""

from __future__ import annotations

import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from trodden.core.errors import TroddenError
from trodden.core.outcome import Outcome
from trodden.core.page import Snapshot
from trodden.core.secrets import Secrets
from trodden.core.states import read_state
from trodden.runtime.act import Act
from trodden.runtime.errors import MissingRecordError, RejectedError
from trodden.runtime.runner import Runner
from trodden.runtime.session import Session
from trodden.scheduler.run import Run as TaskRun
from trodden.scheduler.settings import Settings
from trodden.solvers.search.acting.network import NetworkLog
from trodden.solvers.search.language.sentence import Sentence
from trodden.store.database import Store
from trodden.suites.files import RESPONSE, Run, save_run
from trodden.suites.format import AgentResponse, Kind
from trodden.suites.steps import save_steps, steps_of
from trodden.suites.volatile import note_secrets, scrubbed


class _WatchedRun(TaskRun):
    """Keeps why it has ended."""

    ending: Exception | None = None

    async def ended(self, ending: Exception | None, keeps: bool = True) -> Outcome:
        self.ending = ending
        return await super().ended(ending, keeps)


class _Steps:
    """Of the window that acted last."""

    def __init__(self) -> None:
        self.acts: list[Act] = []
        self.last: Snapshot | None = None
        self._runner: Runner | None = None

    def watch(self, session: Session) -> None:
        session.stepped = self._note

    async def _note(self, runner: Runner) -> None:
        earlier = self.acts if runner is self._runner else []
        self.acts, self._runner = [*earlier, *runner.acts[-1:]], runner
        with suppress(RuntimeError):  # the page has closed
            self.last = await runner.driver.look()


async def run_trodden(intent: str, settings: Settings, home: Path, folder: Path) -> None:
    log, secrets, steps = NetworkLog(), Secrets(), _Steps()
    run = _WatchedRun(Store(home), replace(settings, opened=log.watch, watch=steps.watch))
    outcome = await run.task(intent, None, None)
    if state := settings.site.saved_state:
        note_secrets(read_state(state), secrets)
    for secret in Sentence(intent).secrets():
        secrets.add(secret)
    response = _response(outcome, run.ending)
    save_run(folder, Run(response, scrubbed(await log.exchanges(), secrets)))
    if steps.last:
        save_steps(folder, steps_of(steps.acts, steps.last, response), secrets)


def _response(outcome: Outcome, ending: Exception | None) -> AgentResponse:
    """A search that finds no way has not shown that there is none."""
    kind: Kind = (
        "retrieve" if outcome.answer is not None else "mutate" if outcome.writes else "navigate"
    )
    if outcome.status == "done":
        answer = [*outcome.answer] if outcome.answer else None
        return AgentResponse(task_type=kind, retrieved_data=answer)
    status = "UNKNOWN_ERROR"
    if outcome.status == "failed" and isinstance(ending, MissingRecordError):
        status = "NOT_FOUND_ERROR"
    elif outcome.status == "failed" and isinstance(ending, RejectedError):
        status = "DATA_VALIDATION_ERROR"
    return AgentResponse(task_type=kind, status=status, error_details=outcome.message)


async def run_command(command: str, intent: str, settings: Settings, folder: Path) -> None:
    """The task reaches the command in its environment, and never as part of it."""
    given = {
        "TASK": intent,
        "URL": settings.url,
        "RUN": folder,
        "STORAGE_STATE": settings.site.saved_state or "",
    }
    environment = os.environ | {f"TRODDEN_{name}": str(value) for name, value in given.items()}
    process = await asyncio.create_subprocess_shell(
        command, env=environment, stdin=asyncio.subprocess.DEVNULL, stdout=2, start_new_session=True
    )
    try:
        status = await asyncio.wait_for(process.wait(), settings.timeout)
    except TimeoutError:
        raise TroddenError(
            f"The agent was stopped at the timeout of {settings.timeout:g} s."
        ) from None
    finally:
        _end_all_of(process.pid)
        await process.wait()
    if status and not (folder / RESPONSE).exists():
        raise TroddenError(f"The agent's command ended with status {status}.")


def _end_all_of(pid: int) -> None:
    """The command, and whatever it has started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
