"""`run` and `replay`."""

from __future__ import annotations

import gc
from importlib import import_module
from typing import Annotated, Any, Literal

from typer import Argument, Option

import trodden
from trodden.cli import options as o


@o.on_a_site()
def run(
    task: Annotated[str, Argument(help="What to do, in one sentence.")],
    url: Annotated[
        list[str] | None,
        Option(
            "--url",
            metavar="URL",
            help="Where to start. Repeat it to do the task on several sites.",
        ),
    ] = None,
    app: o.App = None,
    yes: o.Yes = False,
    output: o.Rows = None,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.ModelTimeout = None,
    tier: Annotated[
        Literal["library", "graph", "search", "agent"] | None, Option(help="Run this tier alone.")
    ] = None,
    strategy: Annotated[
        str,
        Option(
            metavar="NAME",
            help=(
                "How to find a new task: search, random, hill-climbing, mcts, hierarchical, or a"
                " trained policy's folder."
            ),
        ),
    ] = "search",
    model: o.Model = None,
    max_steps: Annotated[
        int, Option(metavar="N", help="At most this many calls of the model.")
    ] = 30,
    max_tokens: Annotated[
        int, Option(metavar="N", help="No further call once it has used this many tokens.")
    ] = 300_000,
    text_only: Annotated[
        bool, Option("--text-only", help="Send the model no screenshots.")
    ] = False,
    pick: Annotated[
        int | None, Option(metavar="N", help="Take this candidate of an unsure run.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Print the candidates and the parts of each score.")
    ] = False,
    **shared: Any,
) -> int:
    """Do a task: from the library, else by a model if one is named, else by search."""
    from trodden.cli.terminal import Terminal, report, report_each

    _load_api()
    terminal = Terminal()
    options: dict[str, Any] = {
        **terminal.options(yes=yes, home=home, app=app, **shared, **o.timeout_given(timeout)),
        "tier": tier,
        "strategy": strategy,
        "pick": pick,
        "output": output,
    }
    options |= {
        "model": model,
        "max_steps": max_steps,
        "max_tokens": max_tokens,
        "text_only": text_only,
    }
    if url and len(url) > 1:
        return report_each(
            terminal.until_done(trodden.run_each_async(task, url, **options)), as_json, explain
        )
    return report(
        terminal.until_done(trodden.run_async(task, url[0] if url else None, **options)),
        as_json,
        explain,
        shows_rows=output is None,
    )


@o.on_a_site()
def replay(
    tasklet: Annotated[str, Argument(metavar="ID", help="A stored tasklet, or a tasklet file.")],
    settings: o.Values = None,
    url: o.OtherUrl = None,
    app: o.App = None,
    model: o.Model = None,
    yes: o.Yes = False,
    output: o.Rows = None,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.ModelTimeout = None,
    **shared: Any,
) -> int:
    """Do a tasklet again. A model is called only if it has broken, or if it asks one."""
    from trodden.cli.terminal import Terminal, report

    _load_api()
    values, terminal = o.values_of(settings), Terminal()
    ask = terminal.ask_secret
    options = terminal.options(yes=yes, home=home, app=app, **shared, **o.timeout_given(timeout))
    work = trodden.replay_async(
        tasklet, values, url=url, model=model, ask_secret=ask, output=output, **options
    )
    return report(terminal.until_done(work), as_json, shows_rows=output is None)


def _load_api() -> None:
    """What the imports make lives to the end, so no collection need look at it."""
    gc.disable()
    import_module("trodden.api.run")
    gc.freeze()
    gc.enable()
