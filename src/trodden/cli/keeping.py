"""`list`, `show`, `forget` and `log`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import trodden
from trodden.cli import options as o
from trodden.core.errors import InputError

Id = Annotated[str, Argument(metavar="ID")]


def list_tasklets(home: o.Home = None, as_json: o.Json = False) -> None:
    """List the stored tasklets."""
    from trodden.cli.terminal import out, table

    tasklets = trodden.tasklets(home=home)
    if as_json:
        print(json.dumps([each.model_dump(mode="json", include={"id", "sentence", "url", "parameters"}) for each in tasklets]))
    elif tasklets:
        out.print(table(("Id", "Task", "Site"), ((each.id, each.sentence, each.url) for each in tasklets)))
    else:
        print("No tasklets yet: `trodden run` stores one for each task that it does.")


def show(
    tasklet: Id,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write the tasklet file here.")] = None,
    home: o.Home = None,
    as_json: o.Json = False,
) -> None:
    """Show a tasklet's parameters, steps and check. With --json or -o, as a tasklet file."""
    from trodden.cli.terminal import out, plain, table

    found = trodden.load_tasklet(tasklet, home=home)
    if output:
        try:
            output.write_text(found.dumps(), "utf-8")
        except OSError as error:
            raise InputError(f"{output} cannot be written: {error.strerror}.") from None
    elif as_json:
        print(found.dumps(), end="")
    else:
        out.print(plain(found.sentence, "bold"), plain(found.url), "", sep="\n")
        out.print(
            table(("Parameter", "Type", "Learned value"), ((each.name, each.type, each.default) for each in found.parameters))
        )
        for stage in found.stages:
            out.print("", table(("#", "Step"), [*enumerate(stage.steps, 1), ("✓", stage.check)]))
        if found.outstanding:
            out.print(plain(f"Still to be found, after its first write: {found.outstanding}"))


def forget(tasklet: Id, home: o.Home = None) -> None:
    """Remove a tasklet from the library."""
    trodden.forget(tasklet, home=home)
    print(f"Forgot {tasklet}.")


def log(home: o.Home = None, as_json: o.Json = False) -> None:
    """List every write that was sent, with the old values."""
    from trodden.cli.terminal import changes_table, out, plain

    entries = trodden.write_log(home=home)
    if as_json:
        print(json.dumps([entry.model_dump(mode="json") for entry in entries]))
        return
    for entry in entries:
        out.print(plain(f"{entry.time.astimezone():%Y-%m-%d %H:%M:%S}  {entry.task}", "bold"), changes_table([entry.write]), "")
    if not entries:
        print("No write has been sent.")
