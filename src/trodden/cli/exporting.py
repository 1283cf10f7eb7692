"""`export`."""

from __future__ import annotations

from typing import Annotated, Literal

from typer import Argument, Option

import trodden
from trodden.cli import options as o


def export(
    tasklet: Annotated[str, Argument(metavar="ID", help="A stored tasklet, or a tasklet file.")],
    output: o.Output = None,
    form: Annotated[
        Literal["script", "pytest"], Option("--format", help="A script with options, or a test.")
    ] = "script",
    settings: o.Values = None,
    answer: Annotated[
        list[str] | None,
        Option(
            metavar="VALUE",
            help="The answer that a test asserts. Repeatable. Default: what the site says now.",
        ),
    ] = None,
    storage_state: o.StorageState = None,
    home: o.Home = None,
) -> None:
    """Write a tasklet as a Playwright script that needs no trodden."""
    from trodden.core.files import write_file

    source = trodden.export_script(
        tasklet,
        form,
        home=home,
        values=o.values_of(settings),
        answer=answer or None,
        storage_state=storage_state,
    )
    print(f"Wrote {write_file(output, source)}." if output else source.rstrip())
