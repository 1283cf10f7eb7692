"""The calls that read or change what is stored, with no browser."""

from __future__ import annotations

from pathlib import Path

from trodden.core.errors import InputError
from trodden.core.files import write_file
from trodden.core.graph import SiteMap
from trodden.core.tasklet import Tasklet
from trodden.core.urls import checked_url
from trodden.export.script import Format, script_of
from trodden.store.database import Store
from trodden.store.graph import Graph, mapped_origins
from trodden.store.journal import Journal, LoggedWrite
from trodden.store.library import Library

Home = str | Path | None


def tasklets(*, home: Home = None) -> list[Tasklet]:
    """The stored tasklets, the last used first."""
    return Library(Store(home)).all()


def is_id(tasklet: str | Path) -> bool:
    return isinstance(tasklet, str) and Path(tasklet).stem == tasklet


def load_tasklet(tasklet: str | Path, *, revision: int | None = None, home: Home = None) -> Tasklet:
    """By its id, or from a file: an id has no point and no slash."""
    if is_id(tasklet):
        return Library(Store(home)).get(str(tasklet), revision)
    try:
        return Tasklet.loads(Path(tasklet).read_bytes(), str(tasklet))
    except OSError as error:
        raise InputError(f"The tasklet file {tasklet} cannot be read: {error.strerror}.") from None


def forget(tasklet: str, *, home: Home = None) -> None:
    Library(Store(home)).forget(tasklet)


def pin(tasklet: str, pinned: bool = True, *, home: Home = None) -> None:
    """A pinned tasklet is never evicted."""
    Library(Store(home)).pin(tasklet, pinned)


def export_library(folder: str | Path, *, home: Home = None) -> list[Path]:
    """Writes a tasklet file for each stored tasklet."""
    return [
        write_file(Path(folder) / f"{each.id}.json", each.dumps()) for each in tasklets(home=home)
    ]


def import_library(source: str | Path, *, home: Home = None) -> list[Tasklet]:
    """Stores a tasklet file, or all those of a folder. If one is refused, none is stored."""
    paths = (
        sorted(Path(source).glob("*.[jJ][sS][oO][nN]")) if Path(source).is_dir() else [Path(source)]
    )
    if not paths:
        raise InputError(f"The folder {source} has no tasklet files (*.json).")
    found = [load_tasklet(path) for path in paths]
    Library(Store(home)).add(*found)
    return found


def export_script(tasklet: str | Path, format: Format = "script", *, home: Home = None) -> str:
    """The source of a Playwright script, or of a pytest test, that does the task without trodden."""
    if format not in ("script", "pytest"):
        raise InputError(f"The format must be script or pytest, and is {format!r}.")
    return script_of(load_tasklet(tasklet, home=home), format)


def site_maps(url: str | None = None, *, home: Home = None) -> list[SiteMap]:
    """The abstract graph of this site, or of every site that has one."""
    store = Store(home)
    found = [
        Graph(store, each).abstract()
        for each in ([checked_url(url)] if url else mapped_origins(store))
    ]
    return [each for each in found if each.states]


def forget_map(url: str, *, home: Home = None) -> None:
    Graph(Store(home), checked_url(url)).forget()


def write_log(*, home: Home = None) -> list[LoggedWrite]:
    """Every write that was sent, the oldest first, with its old values."""
    return Journal(Store(home)).entries()
