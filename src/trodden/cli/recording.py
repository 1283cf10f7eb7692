"""`record`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from trodden.cli import options as o


@o.on_a_site("sandbox", "reset")
def record(
    task: Annotated[str, Argument(help="The sentence that the tasklet will answer to.")] = "",
    url: Annotated[
        str, Option("--url", metavar="URL", help="Where to start. A script has its own.")
    ] = "",
    script: Annotated[
        Path | None,
        Option(metavar="FILE", help="Play this Python script from `playwright codegen` instead."),
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Approve all that the script writes.")] = False,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: Annotated[
        float, Option(metavar="S", help="Seconds after which the recording ends by itself.")
    ] = 900,
    **shared: Any,
) -> int:
    """Do a task once in a window, and keep it as a tasklet. What you do there is really done."""
    from trodden.api.recording import record_async
    from trodden.cli.terminal import Terminal, enter_pressed, report

    terminal = Terminal()
    if url and script is None:
        terminal.notify(
            "Do the task in the window; for a question, mark the answer. Then close the window,"
            " or press Enter here."
        )
    options = terminal.options(yes=yes, home=home, timeout=timeout, **shared)
    work = record_async(url, task, finished=enter_pressed, script=script, **options)
    return report(terminal.until_done(work), as_json)
