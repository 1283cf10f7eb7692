"""Opens the library, and keeps it in step with its folder of tasklet files, if it has one.

The files are the truth. The store keeps a copy of each, with what its runs have shown.
"""

from __future__ import annotations

from pathlib import Path

from trodden.compiler.files import as_revision, read_file, tasklet_file
from trodden.compiler.program import is_unfinished, with_program
from trodden.core.errors import InputError
from trodden.core.files import write_file
from trodden.core.tasklet import Tasklet
from trodden.store import ids
from trodden.store.database import Store, digest_of
from trodden.store.library import Library
from trodden.store.library_files import KnownFile, LibraryFiles
from trodden.store.settings import put_setting, setting

_FOLDER = "library folder"


def open_library(store: Store) -> Library:
    """It has the folder's files as they are now, and writes its own changes to them."""
    path = setting(store, _FOLDER)
    if path is None:
        return Library(store)
    folder = _Folder(store, Path(path))
    folder.read()
    return Library(store, changed=folder.write)


def find_program(library: Library, id: str) -> Tasklet | None:
    found = library.find(id)
    return found and with_program(found)


def use_folder(store: Store, path: Path | None) -> None:
    """Each stored tasklet that has no file there gets one. With None, the store alone has them."""
    LibraryFiles(store).forget()
    put_setting(store, _FOLDER, None)
    if path is None:
        return
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {path} cannot be made: {error.strerror}.") from None
    folder = _Folder(store, path.resolve())
    folder.read()
    for tasklet in Library(store).all():
        folder.write(tasklet.id)
    put_setting(store, _FOLDER, str(path.resolve()))


class _Folder:
    def __init__(self, store: Store, path: Path) -> None:
        self._path, self._library, self._files = path, Library(store), LibraryFiles(store)

    def read(self) -> None:
        if not self._path.is_dir():
            raise InputError(
                f"The library's folder {self._path} is gone. Name another with `trodden library"
                " use DIR`, or none with `trodden library use --off`."
            )
        known = self._files.all()
        paths = {path.stem: path for path in self._path.glob("[!_.]*.py")}
        for id, path in sorted(paths.items()):
            if id not in known or known[id].stamp != _stamp(path):
                self._take(path)
        for id in known.keys() - paths.keys():
            self._files.forget(id)
            if self._stored(id):
                self._library.forget(id)

    def _take(self, path: Path) -> None:
        if not ids.is_valid(path.stem):
            raise InputError(f"The name of {path} is its id, so use only letters, digits, - and _.")
        stamp, written = _stamp(path), read_file(path)
        twin = self._library.find(written.id)
        if twin and not self._stored(path.stem) and not self._file_of(twin.id).exists():
            self._library.rename(twin.id, path.stem)  # its file has been renamed
        stored = self._stored(path.stem)
        if stored is None or tasklet_file(stored) != tasklet_file(written):
            revision = as_revision(written, stored).but(id=path.stem)
            stored = self._library.revise(revision, alias=written.id)
        self._files.put(KnownFile(str(path), path.stem, stamp, digest_of(tasklet_file(stored))))

    def write(self, id: str) -> None:
        """A file that somebody has changed since it was read is left as it is."""
        path, known, tasklet = self._file_of(id), self._files.all().get(id), self._stored(id)
        if path.exists() and (known is None or known.stamp != _stamp(path)):
            return
        if tasklet is None:
            path.unlink(missing_ok=True)
            self._files.forget(id)
            return
        text = tasklet_file(tasklet)
        if tasklet.draft or is_unfinished(tasklet) or (known and known.digest == digest_of(text)):
            return
        write_file(path, text, whole=True)
        self._files.put(KnownFile(str(path), id, _stamp(path), digest_of(text)))

    def _stored(self, id: str) -> Tasklet | None:
        """Not by an alias."""
        found = self._library.find(id)
        return with_program(found) if found and found.id == id else None

    def _file_of(self, id: str) -> Path:
        return self._path / f"{id}.py"


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_mtime_ns} {status.st_size}"
