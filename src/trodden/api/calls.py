"""What the API's calls share: their options, their store, and running async work from sync code."""

from __future__ import annotations

import asyncio
import functools
import math
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, ParamSpec, TypedDict, TypeVar

from trodden.core.apps import App
from trodden.core.errors import InputError
from trodden.core.protocols import Person, Progress
from trodden.core.site import Access, Site
from trodden.core.states import read_state
from trodden.core.urls import checked_url, is_app, origin
from trodden.scheduler.settings import Settings

DEFAULT_TIMEOUT = 120.0
_PER_WRITE_S = 20.0
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Options(TypedDict, total=False):
    """What the calls that open a browser share.

    Each is the command's option of the same name; see docs/python.md.
    """

    app: str | App | Sequence[str | App] | None
    storage_state: str | Path | None
    yes: bool
    approve: Person | None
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


def start_of(url: str | None, options: Options, default: str = "") -> str:
    """Where a call begins that is given a URL, or an `app` in its place."""
    apps = _apps_in(options)
    if len(apps) + bool(url) > 1:
        raise InputError("Give one --url or one --app.")
    if start := apps[0].url if apps else url or default:
        return start
    raise InputError("Give --url for a web site, or --app for a desktop program.")


def _apps_in(options: Options) -> tuple[App, ...]:
    given = options.get("app") or ()
    listed = [given] if isinstance(given, str | App) else given
    apps = tuple(App.of(app, Path.cwd()) if isinstance(app, str) else app for app in listed)
    if len({app.name for app in apps}) < len(apps):
        raise InputError("Two programs have one name: name them under [apps] in a --site file.")
    return apps


def site_of(options: Options) -> Site:
    site = Site.load(Path(path)) if (path := options.get("site")) else Site()
    return site.but(apps=(*_apps_in(options), *site.apps))


def settings_for(url: str, options: Options) -> Settings:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}.")
    url, timeout = checked_url(url), options.get("timeout", DEFAULT_TIMEOUT)
    if not (timeout > 0 and math.isfinite(timeout)):
        raise InputError("The timeout must be a number of seconds above 0.")
    if options.get("reset") and not options.get("sandbox"):
        raise InputError("--reset needs --sandbox, which declares the site disposable.")
    site = site_of(options)
    if is_app(url):
        site.app_at(url)
    state = options.get("storage_state")
    site = site.but(
        origins=(url, *map(checked_url, (*site.origins, *options.get("allow_origins", ())))),
        storage_state=Path(state) if state else site.storage_state,
        reset=options.get("reset") or site.reset,
    )
    if site.sign_in and not site.storage_state:
        raise InputError(
            "A site file with [sign_in] needs a storage_state, to save the sign-in in."
        )
    if site.saved_state:
        read_state(site.saved_state)
    return Settings(
        url,
        site,
        timeout,
        options.get("yes", False),
        options.get("approve"),
        options.get("sandbox", False),
        options.get("headed", False),
        options.get("cdp"),
        _access(options),
        options.get("progress") or _ignore,
        options.get("notify") or _ignore,
    )


def timeout_for(writes: int) -> float:
    """The default for a run whose writes are known before it starts."""
    return DEFAULT_TIMEOUT + _PER_WRITE_S * (writes - 1)


def _access(options: Options) -> Access:
    """A browser's URL is left out if it has a path or a query, where a key may stand."""
    state, site, cdp = options.get("storage_state"), options.get("site"), options.get("cdp")
    return Access(
        storage_state=Path(state).absolute() if state else None,
        site=Path(site).absolute() if site else None,
        allow_origins=tuple(options.get("allow_origins", ())),
        cdp=cdp if cdp and cdp.rstrip("/") == origin(cdp) else None,
        apps=_apps_in(options),
    )


def with_access(options: Options, access: Access) -> Options:
    """What the call itself gives comes first."""
    return options | {
        "storage_state": options.get("storage_state") or access.storage_state,
        "site": options.get("site") or access.site,
        "allow_origins": options.get("allow_origins") or access.allow_origins,
        "cdp": options.get("cdp") or access.cdp,
        "app": options.get("app") or access.apps,
    }


def named_origins(options: Options) -> list[str]:
    """The sites that a server's operator has named. Its clients choose among them."""
    site = Site.load(Path(path)) if (path := options.get("site")) else Site()
    origins = sorted(
        {origin(checked_url(url)) for url in (*site.origins, *options.get("allow_origins", ()))}
    )
    if site.http_auth and len(origins) != 1:
        raise InputError(
            "A site file with [http_auth] must name that one origin, so that no other site"
            " gets the password."
        )
    return origins


def _ignore(text: str) -> None:
    pass


def wait(work: Coroutine[Any, Any, Result]) -> Result:
    """Runs on a thread of its own, as the caller's may have a loop.

    Ctrl-C cancels it, and waits for the browser to close.
    """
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


def blocking(
    function: Callable[Arguments, Coroutine[Any, Any, Result]],
) -> Callable[Arguments, Result]:
    """The same call for code that is not async. It also works in a notebook."""

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        return wait(function(*arguments, **named))

    call.__name__ = call.__qualname__ = function.__name__.removesuffix("_async")
    return call
