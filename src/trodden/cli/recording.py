"""`record`."""

from __future__ import annotations

from typing import Annotated, Any

from typer import Argument

from trodden.cli import options as o


@o.on_a_site("sandbox", "reset")
def record(
    url: o.Url,
    task: Annotated[str, Argument(help="The sentence that the tasklet will answer to.")] = "",
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.Timeout = 900,
    **shared: Any,
) -> int:
    """Do a task once in a window, and keep it as a tasklet. What you do there is really done."""
    from trodden.api.recording import record_async
    from trodden.cli.terminal import Terminal, enter_pressed, report

    terminal = Terminal()
    terminal.notify(
        "Do the task in the window; for a question, mark the answer. Then close the window,"
        " or press Enter here."
    )
    return report(
        terminal.until_done(
            record_async(
                url,
                task,
                finished=enter_pressed,
                **terminal.options(home=home, timeout=timeout, **shared),
            )
        ),
        as_json,
    )
