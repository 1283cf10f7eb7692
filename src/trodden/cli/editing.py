"""`edit`."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

import trodden
from trodden.cli import options as o
from trodden.cli.library import Id
from trodden.core.errors import InputError


@o.on_a_site("sandbox", "reset")
def edit(
    tasklet: Id,
    settings: o.Values = None,
    home: o.Home = None,
    timeout: o.Timeout = 120,
    **shared: Any,
) -> None:
    """Open a tasklet in your editor. It is stored once its types and a rehearsal are right."""
    from trodden.cli.terminal import Terminal
    from trodden.compiler.files import read_file, tasklet_file
    from trodden.core.files import write_file
    from trodden.store.database import home_folder

    old, terminal = trodden.load_tasklet(tasklet, home=home), Terminal()
    path = home_folder(home) / "edits" / f"{old.id}.{old.revision}.py"
    if not path.exists():  # else it holds an edit that was refused
        write_file(path, tasklet_file(old))
    _run_editor(path)
    options = terminal.options(home=home, timeout=timeout, **shared)
    try:
        code = read_file(path).code
        if code == tasklet_file(old):
            print("Nothing was changed.")
        else:
            work = trodden.edit_async(old.id, code, o.values_of(settings), **options)
            print(f"Stored revision {terminal.until_done(work).revision} of {old.id}.")
    except InputError as error:
        raise InputError(
            f"{error}\nNothing was stored. Your text is kept in {path}, and the same command"
            " opens it again."
        ) from None
    path.unlink()


def _run_editor(path: Path) -> None:
    usual = "notepad" if os.name == "nt" else "vi"
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    try:
        subprocess.run([*shlex.split(editor, posix=os.name != "nt"), path], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise InputError(f"The editor has failed ({error}). EDITOR names another.") from None
