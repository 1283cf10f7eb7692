"""The public Python API. The command line is a thin front for it."""

from __future__ import annotations

import asyncio
import math
import os
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack

from trodden.browser import storage
from trodden.browser.session import sign_in
from trodden.core.errors import InputError
from trodden.core.outcome import Outcome, Tier
from trodden.core.protocols import Approver, Progress
from trodden.core.site import Site
from trodden.core.tasklet import Parameter, Tasklet
from trodden.core.urls import checked_url
from trodden.language.sentence import checked_task
from trodden.language.values import read_value
from trodden.memory.journal import Journal, LoggedWrite
from trodden.memory.library import Library
from trodden.memory.store import Store, home_folder
from trodden.scheduler.run import Run
from trodden.scheduler.settings import Settings

DEFAULT_TIMEOUT = 120.0
SECRET_PREFIX = "TRODDEN_SECRET_"
Result = TypeVar("Result")


class Options(TypedDict, total=False):
    """What `run` and `replay` share. Each is the command's option of the same name; see docs/python.md."""

    storage_state: str | Path | None
    yes: bool
    approve: Approver | None
    home: str | Path | None
    timeout: float
    sandbox: bool
    reset: str | None
    headed: bool
    cdp: str | None
    site: str | Path | None
    allow_origins: Sequence[str]
    progress: Progress | None
    notify: Progress | None


async def run_async(
    task: str,
    url: str,
    *,
    tier: Tier | None = None,
    model: str | None = None,
    pick: int | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Does the task. Raises `InputError` for a bad call; every other end is an `Outcome`."""
    task, settings = checked_task(task), _settings(url, options)
    if tier not in (None, "library", "graph", "search"):
        raise InputError(f"This version has the tiers library, graph and search, and not {tier}.")
    if model:
        raise InputError("This version calls no language model: leave out --model.")
    if pick is not None and pick < 1:
        raise InputError("--pick counts from 1.")
    return await Run(_store(options.get("home")), settings).task(task, tier, pick)


async def replay_async(
    tasklet: str | Path,
    values: Mapping[str, str] | None = None,
    *,
    url: str | None = None,
    ask_secret: Callable[[str], str] | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """Does a stored tasklet, or one in a file, again. Values left out are those of a plan that waits, or the learned ones."""
    store = _store(options.get("home"))
    found = load_tasklet(tasklet, home=store.home)
    if unknown := set(values or ()) - {parameter.name for parameter in found.parameters}:
        names = ", ".join(parameter.name for parameter in found.parameters) or "none"
        raise InputError(f"The tasklet has no parameter {min(unknown)!r}; it has {names}.")
    planned, shown = (None if values else Library(store).held_plan(found.id)) or ({}, None)
    given = planned | dict(values or {})
    arguments = {parameter.name: read_value(parameter, _argument(parameter, given, ask_secret)) for parameter in found.parameters}
    return await Run(store, _settings(url or found.url, options)).replay(found, arguments, shown, _is_id(tasklet))


def run(
    task: str,
    url: str,
    *,
    tier: Tier | None = None,
    model: str | None = None,
    pick: int | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """`run_async` for code that is not async. It also works in a notebook."""
    return _wait(run_async(task, url, tier=tier, model=model, pick=pick, **options))


def replay(
    tasklet: str | Path,
    values: Mapping[str, str] | None = None,
    *,
    url: str | None = None,
    ask_secret: Callable[[str], str] | None = None,
    **options: Unpack[Options],
) -> Outcome:
    """`replay_async` for code that is not async."""
    return _wait(replay_async(tasklet, values, url=url, ask_secret=ask_secret, **options))


def login(
    url: str, storage_state: str | Path, finished: Callable[[], object], *, cdp: str | None = None, site: str | Path | None = None
) -> None:
    """Opens a window at the URL and, when `finished` returns, saves its cookies and storage."""
    settings = (Site.load(Path(site)) if site else Site()).but(origins=(checked_url(url),))
    storage.write_state(Path(storage_state), _wait(sign_in(settings, lambda: asyncio.to_thread(finished), cdp)))


def tasklets(*, home: str | Path | None = None) -> list[Tasklet]:
    """The stored tasklets, the last used first."""
    return Library(_store(home)).all()


def load_tasklet(tasklet: str | Path, *, revision: int | None = None, home: str | Path | None = None) -> Tasklet:
    """By its id, or from a file: an id has no point and no slash."""
    if _is_id(tasklet):
        return Library(_store(home)).get(str(tasklet), revision)
    try:
        return Tasklet.loads(Path(tasklet).read_bytes(), str(tasklet))
    except OSError as error:
        raise InputError(f"The tasklet file {tasklet} cannot be read: {error.strerror}.") from None


def forget(tasklet: str, *, home: str | Path | None = None) -> None:
    Library(_store(home)).forget(tasklet)


def write_log(*, home: str | Path | None = None) -> list[LoggedWrite]:
    """Every write that was sent, the oldest first, with its old values."""
    return Journal(_store(home)).entries()


def _is_id(tasklet: str | Path) -> bool:
    return isinstance(tasklet, str) and Path(tasklet).stem == tasklet


def _store(home: str | Path | None) -> Store:
    return Store(home_folder(home))


def _argument(parameter: Parameter, given: Mapping[str, str], ask_secret: Callable[[str], str] | None) -> str:
    variable = SECRET_PREFIX + parameter.name.upper()
    value = given.get(parameter.name, os.environ.get(variable) if parameter.type == "secret" else parameter.default)
    if value is None and parameter.type == "secret" and ask_secret:
        value = ask_secret(parameter.name)
    if value is None:
        raise InputError(
            f"The parameter {parameter.name} needs a value" + (f": set {variable}." if parameter.type == "secret" else ".")
        )
    return str(value)


def _settings(url: str, options: Options) -> Settings:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}.")
    url, timeout = checked_url(url), options.get("timeout", DEFAULT_TIMEOUT)
    if not (timeout > 0 and math.isfinite(timeout)):
        raise InputError("The timeout must be a number of seconds above 0.")
    if options.get("reset") and not options.get("sandbox"):
        raise InputError("--reset needs --sandbox, which declares the site disposable.")
    site = Site.load(Path(path)) if (path := options.get("site")) else Site()
    state = options.get("storage_state")
    site = site.but(
        origins=(url, *map(checked_url, (*site.origins, *options.get("allow_origins", ())))),
        storage_state=Path(state) if state else site.storage_state,
        reset=options.get("reset") or site.reset,
    )
    if site.storage_state:
        storage.read_state(site.storage_state)
    return Settings(
        url, site, timeout, options.get("yes", False), options.get("approve"), options.get("sandbox", False),
        options.get("headed", False), options.get("cdp"), options.get("progress") or _ignore, options.get("notify") or _ignore,
    )  # fmt: skip


def _ignore(text: str) -> None:
    pass


def _wait(work: Coroutine[Any, Any, Result]) -> Result:
    """Runs on a thread of its own, as the caller's may have a loop. Ctrl-C cancels it, and waits for the browser to close."""
    started: Future[asyncio.Task[Any]] = Future()

    async def main() -> Result:
        started.set_result(task := asyncio.ensure_future(work))
        return await task

    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(asyncio.run, main())
        try:
            return result.result()
        except KeyboardInterrupt:
            task = started.result()
            task.get_loop().call_soon_threadsafe(task.cancel)
            raise
