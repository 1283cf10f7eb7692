"""Runs an agent over a suite, and grades each run while the app still has its data."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from trodden.browser import contexts
from trodden.core.errors import InputError, TroddenError
from trodden.core.files import write_file
from trodden.core.states import State, read_state, write_state
from trodden.core.urls import origin
from trodden.pool.instances import Instances
from trodden.pool.opening import open_pool
from trodden.scheduler.settings import Settings
from trodden.suites.app import App, open_app
from trodden.suites.files import MAX_BYTES, NETWORK, RESPONSE, STATE, load_run, save_verdict
from trodden.suites.format import Grade, Grades, Suite, Task
from trodden.suites.grading import grade_folder, summed, verdict
from trodden.suites.paths import path_of
from trodden.suites.state import grade_by_state
from trodden.suites.steps import STEPS
from trodden.synthesis.contestant import run_command, run_trodden

Files = dict[str, bytes]  # of one run, by name


@dataclass
class Examiner:
    """A pool's worker.

    It may be on another machine, so it takes the sign-in as data and returns its run's files. Where
    the site has instances, it keeps its own, and so it also reads their state.
    """

    suite: Suite
    make_settings: Callable[[], Settings]
    state: State | None
    command: str | None
    home: Path | None  # None for an empty memory for each task
    _stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    def __post_init__(self) -> None:
        scratch = Path(self._stack.enter_context(TemporaryDirectory()))
        settings, saved = self.make_settings(), scratch / "auth.json" if self.state else None
        if saved and self.state:
            write_state(saved, self.state)
        self._site = settings.site.but(storage_state=saved, reset=None)
        self._reader = contexts.Guarded(settings.headed, settings.cdp)
        self._instances = Instances(replace(settings, site=self._site, warm=self._reader))
        self._stack.push_async_callback(self._reader.aclose)
        self._stack.push_async_callback(self._instances.aclose)

    async def work(self, task: Task, tell: object) -> Files:
        async with self._instances.lease(writes=False) as copy:
            if copy.restore is None:
                return await self._run(task, copy)
            async with open_app(copy, self.suite.tasklets) as app:
                return await examined(app, self.suite, task, partial(self._run, task, copy))

    async def _run(self, task: Task, copy: Settings) -> Files:
        """The agent cannot reset the app, which would undo what the task builds on."""
        url = origin(copy.url) + path_of(self.suite.start_url(task))
        settings = replace(self.make_settings(), url=url, site=copy.site)
        with TemporaryDirectory() as scratch:
            (folder := Path(scratch, "run")).mkdir()
            if self.command:
                await run_command(self.command, task.intent, settings, folder)
            else:
                await run_trodden(task.intent, settings, self.home or Path(scratch), folder)
            return _files_in(folder)

    async def aclose(self) -> None:
        await self._stack.aclose()


def _files_in(run: Path) -> Files:
    """A HAR's bodies may be attached beside it. A verdict is not the agent's to give."""
    paths = [path for path in run.iterdir() if path.is_file() and path.name.lower() != STATE]
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise InputError(f"The run's files have more than {MAX_BYTES:,} bytes, which is the limit.")
    return {path.name: path.read_bytes() for path in paths}


async def examined(
    app: App, suite: Suite, task: Task, run_agent: Callable[[], Awaitable[Files]]
) -> Files:
    """The run's files, with the verdict of the grader of state. Nobody else may use the app."""
    await app.restore(suite.note(task).setup)
    app.spoil()
    files = await run_agent()
    if suite.note(task).state is None or not {RESPONSE, NETWORK} <= files.keys():
        return files
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, content in files.items():
            write_file(folder / name, content)
        save_verdict(folder, await grade_by_state(app, suite, task, load_run(folder)))
        return files | {STATE: (folder / STATE).read_bytes()}


@dataclass(frozen=True)
class Contest:
    """Who does the tasks, and where."""

    settings: Callable[[], Settings]  # makes each run's, wherever it runs
    command: str | None
    home: Path | None
    jobs: int
    ray: str | None


async def evaluate(
    suite: Suite, tasks: Sequence[Task], settings: Settings, contest: Contest, runs: Path
) -> Grades:
    state = read_state(settings.site.saved_state) if settings.site.saved_state else None
    examiner = partial(Examiner, suite, contest.settings, state, contest.command, contest.home)
    rows: dict[int, Grade] = {}

    async def attempt(task: Task, work: Callable[[], Awaitable[Files]]) -> None:
        rows[task.task_id] = row = await _graded(suite, task, runs, work)
        settings.progress(f"Task {task.task_id}: {'passed' if row.passed else row.reason}")

    async with open_pool(examiner, slots=contest.jobs, ray=contest.ray) as pool:
        if settings.has_instances:
            await asyncio.gather(*(attempt(task, partial(pool.run, task)) for task in tasks))
        else:
            async with _own_app(settings, suite) as app:
                for wave in _waves(suite, tasks, contest.jobs):
                    works = [partial(pool.run, task) for task in wave]
                    if len(wave) == 1:
                        works = [partial(examined, app, suite, wave[0], works[0])]
                    else:
                        await app.restore()
                        app.spoil()
                    await asyncio.gather(*map(attempt, wave, works))
    grades = summed([rows[task.task_id] for task in tasks])
    write_file(runs / "grades.json", json.dumps(grades.model_dump(), indent=1), whole=True)
    return grades


@asynccontextmanager
async def _own_app(settings: Settings, suite: Suite) -> AsyncIterator[App]:
    async with open_app(settings, suite.tasklets) as app:
        try:
            yield app
        finally:
            await app.restore()


async def _graded(
    suite: Suite, task: Task, runs: Path, work: Callable[[], Awaitable[Files]]
) -> Grade:
    folder = runs / str(task.task_id)
    for name in (RESPONSE, NETWORK, STEPS, STATE):  # an earlier run must not be graded in its place
        (folder / name).unlink(missing_ok=True)
    try:
        for name, content in (await work()).items():
            write_file(folder / name, content, whole=True)
    except TroddenError as error:
        return verdict(task, str(error))
    return grade_folder(suite, task, runs)


def _waves(suite: Suite, tasks: Sequence[Task], jobs: int) -> Iterator[Sequence[Task]]:
    """A task that changes data, or builds on a change, has the site to itself."""
    alone = [task for task in tasks if task.kind == "mutate" or suite.note(task).setup]
    reading = [task for task in tasks if task not in alone]
    yield from (reading[at : at + jobs] for at in range(0, len(reading), jobs))
    yield from ([task] for task in alone)
