"""Runs an agent over a suite.

It is given each task's intent and start URL, and nothing of its grader.
"""

from __future__ import annotations

import asyncio
import json
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from trodden.core.errors import TroddenError
from trodden.core.files import write_file
from trodden.core.outcome import Outcome
from trodden.core.secrets import Secrets
from trodden.core.states import State, read_state, write_state
from trodden.pool.opening import open_pool
from trodden.scheduler.run import Run as TaskRun
from trodden.scheduler.settings import Settings
from trodden.solvers.search.acting.network import NetworkLog
from trodden.solvers.search.language.sentence import Sentence
from trodden.store.database import Store
from trodden.suites.files import NETWORK, RESPONSE, Run, save_run
from trodden.suites.format import AgentResponse, Grade, Grades, Kind, Suite, Task
from trodden.suites.grading import grade_folder, summed
from trodden.suites.volatile import note_secrets, scrubbed


class Errand(NamedTuple):
    intent: str
    url: str


@dataclass
class Contestant:
    """A pool's worker.

    It may be on another machine, so it takes the sign-in as data and returns its run's files.
    """

    settings: Callable[[], Settings]
    state: State | None
    command: str | None
    home: Path | None  # None for an empty memory for each task

    async def work(self, errand: Errand, tell: object) -> dict[str, bytes]:
        with TemporaryDirectory() as scratch:
            folder, settings = Path(scratch), self.settings()
            if self.state:
                write_state(folder / "auth.json", self.state)
            site = settings.site.but(
                storage_state=folder / "auth.json" if self.state else None, reset=None
            )
            settings = replace(settings, url=errand.url, site=site)
            (run := folder / "run").mkdir()
            if self.command:
                await _call(self.command, errand, settings, run)
            else:
                save_run(
                    run, await self._solve(errand, settings, Store(self.home or folder / "home"))
                )
            return {
                name: (run / name).read_bytes()
                for name in (RESPONSE, NETWORK)
                if (run / name).is_file()
            }

    async def _solve(self, errand: Errand, settings: Settings, store: Store) -> Run:
        log, secrets = NetworkLog(), Secrets()
        outcome = await TaskRun(store, replace(settings, opened=log.watch)).task(
            errand.intent, None, None
        )
        note_secrets(self.state or {}, secrets)
        for secret in Sentence(errand.intent).secrets():
            secrets.add(secret)
        return Run(_response(outcome), scrubbed(await log.exchanges(), secrets))

    async def aclose(self) -> None:
        """Each task has had a browser of its own."""


def _response(outcome: Outcome) -> AgentResponse:
    kind: Kind = (
        "retrieve" if outcome.answer is not None else "mutate" if outcome.writes else "navigate"
    )
    status = "SUCCESS" if outcome.status == "done" else "UNKNOWN_ERROR"
    return AgentResponse(
        task_type=kind, status=status, retrieved_data=[*outcome.answer] if outcome.answer else None
    )


async def _call(command: str, errand: Errand, settings: Settings, run: Path) -> None:
    """The task reaches the command in its environment, and never as part of it."""
    given = {
        "TASK": errand.intent,
        "URL": errand.url,
        "RUN": run,
        "STORAGE_STATE": settings.site.storage_state or "",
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
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
    if status and not (run / RESPONSE).exists():
        raise TroddenError(f"The agent's command ended with status {status}.")


async def evaluate(
    suite: Suite,
    settings: Settings,
    own: Callable[[], Settings],
    command: str | None,
    home: Path | None,
    runs: Path,
    jobs: int,
    ray: str | None,
) -> Grades:
    """`own` makes each run's settings, wherever it runs."""
    state = read_state(settings.site.storage_state) if settings.site.storage_state else None
    rows: dict[int, Grade] = {}
    async with open_pool(
        partial(Contestant, own, state, command, home), slots=jobs, ray=ray
    ) as pool:

        async def attempt(task: Task) -> None:
            folder = runs / str(task.task_id)
            for name in (RESPONSE, NETWORK):  # an earlier run must not be graded in its place
                (folder / name).unlink(missing_ok=True)
            try:
                for name, content in (
                    await pool.run(Errand(task.intent, suite.start_url(task)))
                ).items():
                    write_file(folder / name, content, whole=True)
                row = grade_folder(suite, task, runs)
            except TroddenError as error:
                row = Grade(task_id=task.task_id, passed=False, reason=str(error))
            rows[task.task_id] = row
            settings.progress(f"Task {task.task_id}: {'passed' if row.passed else row.reason}")

        try:
            for wave in _waves(suite.tasks, jobs):
                await settings.reset()
                await asyncio.gather(*map(attempt, wave))
        finally:
            await settings.reset()
    grades = summed([rows[task.task_id] for task in suite.tasks])
    write_file(runs / "grades.json", json.dumps(grades.model_dump(), indent=1), whole=True)
    return grades


def _waves(tasks: Sequence[Task], jobs: int) -> Iterator[Sequence[Task]]:
    """A task that changes data has the site to itself."""
    reading = [task for task in tasks if task.kind != "mutate"]
    yield from (reading[at : at + jobs] for at in range(0, len(reading), jobs))
    yield from ([task] for task in tasks if task.kind == "mutate")
