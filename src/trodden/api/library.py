"""The calls that read or change what is stored, with no browser."""

from __future__ import annotations

from pathlib import Path

from trodden.compiler.files import read_file, tasklet_file
from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.files import write_file
from trodden.core.graph import SiteMap
from trodden.core.tasklet import Tasklet
from trodden.core.urls import checked_url
from trodden.runtime.calls import ids_called, with_called_renamed
from trodden.scheduler.library import open_library, use_folder
from trodden.store.database import Store
from trodden.store.graph import Graph, mapped_origins
from trodden.store.journal import Journal, LoggedWrite
from trodden.store.notes import Notes
from trodden.store.plans import Plans, SiteRules, WaitingPlan

_SUFFIXES = (".py", ".json")
Home = str | Path | None


def tasklets(*, home: Home = None) -> list[Tasklet]:
    """The stored tasklets, the last used first."""
    return [with_program(tasklet) for tasklet in open_library(Store(home)).all()]


def is_id(tasklet: str | Path) -> bool:
    return isinstance(tasklet, str) and Path(tasklet).stem == tasklet


def load_tasklet(tasklet: str | Path, *, revision: int | None = None, home: Home = None) -> Tasklet:
    """By its id, or from a file: an id has no point and no slash."""
    if is_id(tasklet):
        return with_program(open_library(Store(home)).get(str(tasklet), revision))
    return read_file(Path(tasklet))


def forget(tasklet: str, *, home: Home = None) -> None:
    open_library(Store(home)).forget(tasklet)


def rename(tasklet: str, new_id: str, *, home: Home = None) -> Tasklet:
    """The tasklets that call it are changed too, and the old id goes on working."""
    library = open_library(Store(home))
    old = library.get(tasklet).id
    renamed = library.rename(old, new_id)
    for caller in library.mentioning(old):
        if caller.code and old in ids_called(caller.code):
            library.add(caller.but(code=with_called_renamed(caller.code, old, new_id)))
    return renamed


def pin(tasklet: str, pinned: bool = True, *, home: Home = None) -> None:
    """A pinned tasklet is never evicted."""
    open_library(Store(home)).pin(tasklet, pinned)


def export_library(folder: str | Path, *, home: Home = None) -> list[Path]:
    """Writes a tasklet file for each stored tasklet."""
    stored = [tasklet for tasklet in tasklets(home=home) if not tasklet.draft]
    return [write_file(Path(folder) / f"{item.id}.py", tasklet_file(item)) for item in stored]


def import_library(source: str | Path, *, home: Home = None) -> list[Tasklet]:
    """Stores a tasklet file, or all those of a folder. If one is refused, none is stored."""
    paths = [Path(source)]
    if Path(source).is_dir():
        paths = [
            path for path in sorted(Path(source).iterdir()) if path.suffix.lower() in _SUFFIXES
        ]
    if not paths:
        raise InputError(f"The folder {source} has no tasklet files (*.py or *.json).")
    found = [load_tasklet(path) for path in paths]
    names = {
        tasklet.id: path.stem
        for tasklet, path in zip(found, paths, strict=True)
        if path.suffix.lower() == ".py"
    }
    return open_library(Store(home)).add(*found, names=names)


def use_library(folder: str | Path | None, *, home: Home = None) -> None:
    """From now on, this folder's tasklet files are the library. None ends that."""
    use_folder(Store(home), None if folder is None else Path(folder))


def site_maps(url: str | None = None, *, home: Home = None) -> list[SiteMap]:
    """The abstract graph of this site, or of every site that has one."""
    from trodden.solvers.search.sitemap.abstraction import map_of

    store = Store(home)
    found = [
        map_of(Graph(store, each)).but(notes=tuple(Notes(store, each).all()))
        for each in ([checked_url(url)] if url else mapped_origins(store))
    ]
    return [each for each in found if each.states or each.notes]


def forget_map(url: str, *, home: Home = None) -> None:
    """Removes a site's map, its notes, and the reads that were approved for it."""
    Graph(Store(home), checked_url(url)).forget()
    SiteRules(Store(home), url).forget()


def plans(*, home: Home = None) -> list[WaitingPlan]:
    """The plans that wait for approval, the oldest first."""
    return Plans(Store(home)).waiting()


def discard(plan: str, *, home: Home = None) -> None:
    """Removes a plan that waits, so that nothing can carry it out."""
    Plans(Store(home)).discard(plan)


def write_log(*, home: Home = None) -> list[LoggedWrite]:
    """Every write that was sent, the oldest first, with its old values."""
    return Journal(Store(home)).entries()
