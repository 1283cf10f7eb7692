"""The commands for stored tasklets, and for the log of writes."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import trodden
from trodden.cli import options as o
from trodden.cli.models import Describer
from trodden.core.errors import InputError

Id = Annotated[str, Argument(metavar="ID")]


def list_tasklets(home: o.Home = None, as_json: o.Json = False) -> None:
    """List the stored tasklets."""
    from trodden.cli.terminal import out, table

    tasklets = trodden.tasklets(home=home)
    if as_json:
        print(
            json.dumps(
                [
                    each.model_dump(
                        mode="json",
                        include={
                            "id",
                            "sentence",
                            "url",
                            "parameters",
                            "revision",
                            "pinned",
                            "draft",
                        },
                    )
                    for each in tasklets
                ]
            )
        )
    elif tasklets:
        out.print(
            table(
                ("Id", "Task", "Site"),
                ((each.id, each.sentence + " (draft)" * each.draft, each.url) for each in tasklets),
            )
        )
    else:
        print("No tasklets yet: `trodden run` stores one for each task that it does.")


def show(
    tasklet: Id,
    output: o.Output = None,
    revision: Annotated[int | None, Option(metavar="N", help="An earlier revision.")] = None,
    model: Describer = None,
    home: o.Home = None,
    as_json: o.Json = False,
) -> None:
    """Show a tasklet's parameters and program. With -o, write it as a tasklet file."""
    from trodden.cli.terminal import Terminal, out, plain, table
    from trodden.compiler.files import tasklet_file
    from trodden.core.files import write_file
    from trodden.scheduler.direct import fast_path_in_words
    from trodden.store.database import Store

    found = trodden.load_tasklet(tasklet, revision=revision, home=home)
    if output:
        write_file(output, tasklet_file(found))
    elif as_json:
        print(found.dumps(), end="")
    else:
        out.print(plain(found.sentence, "bold"), *map(plain, found.wordings), sep="\n")
        if model:
            from trodden.api.calls import wait
            from trodden.api.describing import summary_of

            summary = wait(summary_of(Store(home), found, model, Terminal().notify))
            found = found.but(summary=summary)
        if found.summary:
            out.print(plain(found.summary))
        out.print(
            plain(f"{found.url}, revision {found.revision}{', pinned' * found.pinned}\n", "dim")
        )
        out.print(plain(fast_path_in_words(Store(home), found)), "", sep="\n")
        out.print(
            table(
                ("Parameter", "Type", "Learned value"),
                ((each.name, each.type, each.default) for each in found.parameters),
            )
        )
        out.print("", *map(plain, found.code.splitlines()), sep="\n", soft_wrap=True)
        if found.outstanding:
            out.print(plain(f"Still to be found, after its first write: {found.outstanding}"))


def forget(tasklet: Id, home: o.Home = None) -> None:
    """Remove a tasklet from the library."""
    trodden.forget(tasklet, home=home)
    print(f"Forgot {tasklet}.")


def rename(
    tasklet: Id, new_id: Annotated[str, Argument(metavar="NEW")], home: o.Home = None
) -> None:
    """Give a tasklet another id. The old one goes on working."""
    print(f"Renamed {tasklet} to {trodden.rename(tasklet, new_id, home=home).id}.")


def pin(
    tasklet: Id,
    off: Annotated[bool, Option("--off", help="Take the pin out.")] = False,
    home: o.Home = None,
) -> None:
    """Spare a tasklet from eviction."""
    trodden.pin(tasklet, not off, home=home)
    print(f"{'Unpinned' if off else 'Pinned'} {tasklet}.")


def export_library(folder: Annotated[Path, Argument(metavar="DIR")], home: o.Home = None) -> None:
    """Write every stored tasklet as a file in this folder."""
    print(f"Wrote {len(trodden.export_library(folder, home=home))} tasklets to {folder}.")


def import_library(source: Annotated[Path, Argument(metavar="PATH")], home: o.Home = None) -> None:
    """Store a tasklet file, or a folder of them."""
    print(f"Stored {len(trodden.import_library(source, home=home))} tasklets.")


def use_library(
    folder: Annotated[Path | None, Argument(metavar="DIR")] = None,
    off: Annotated[bool, Option("--off", help="Keep the tasklets in the home alone.")] = False,
    home: o.Home = None,
) -> None:
    """Make a folder of tasklet files the library. Changes go both ways."""
    if (folder is None) != off:
        raise InputError("Give either a folder or --off.")
    trodden.use_library(folder, home=home)
    print(
        f"The library has {len(trodden.tasklets(home=home))} tasklets, in {folder or 'the home'}."
    )


def log(home: o.Home = None, as_json: o.Json = False) -> None:
    """List every write that was sent, with the old values."""
    from trodden.cli.terminal import changes_table, out, plain

    entries = trodden.write_log(home=home)
    if as_json:
        print(json.dumps([entry.model_dump(mode="json") for entry in entries]))
        return
    for entry in entries:
        when = f"{entry.time.astimezone():%Y-%m-%d %H:%M:%S}"
        out.print(
            plain(f"{entry.id}  {when}  {entry.task}{' (undone)' if entry.undone else ''}", "bold"),
            changes_table([entry.write]),
            "",
        )
    if not entries:
        print("No write has been sent.")
