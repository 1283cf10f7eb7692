"""`run`, `replay` and `record`."""

from __future__ import annotations

import asyncio
import signal
from collections.abc import Coroutine
from contextlib import suppress
from getpass import getpass
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer
from typer import Argument, Option

from trodden.cli import options as o

if TYPE_CHECKING:
    from trodden.api.calls import Options
    from trodden.cli.terminal import Terminal

Result = TypeVar("Result")


def run(
    task: Annotated[str, Argument(help="What to do, in one sentence.")],
    url: Annotated[list[str], Option("--url", metavar="URL", help="Where to start. Repeat it to do the task on several sites.")],
    storage_state: o.StorageState = None,
    yes: o.Yes = False,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.Timeout = 120,
    tier: Annotated[Literal["library", "graph", "search", "agent"] | None, Option(help="Run this tier alone.")] = None,
    strategy: Annotated[
        str,
        Option(
            metavar="NAME",
            help="How to find a new task: search, random, hill-climbing, mcts, hierarchical, or a trained policy's folder.",
        ),
    ] = "search",
    model: Annotated[
        str | None, Option(metavar="NAME", help="A language model, as PROVIDER:NAME. Default: TRODDEN_MODEL.")
    ] = None,
    max_steps: Annotated[int, Option(metavar="N", help="At most this many calls of the model.")] = 30,
    max_tokens: Annotated[int, Option(metavar="N", help="No further call once it has used this many tokens.")] = 300_000,
    text_only: Annotated[bool, Option("--text-only", help="Send the model no screenshots.")] = False,
    sandbox: o.Sandbox = False,
    reset: o.Reset = None,
    headed: o.Headed = False,
    cdp: o.Cdp = None,
    site: o.SiteFile = None,
    allow_origin: o.AllowOrigin = None,
    pick: Annotated[int | None, Option(metavar="N", help="Take this candidate of an unsure run.")] = None,
    explain: Annotated[bool, Option("--explain", help="Print the candidates and the parts of each score.")] = False,
) -> int:
    """Do a task: from the library if it is known, else by search, else by a model if one is named."""
    from trodden.api.doing import run_async
    from trodden.cli.terminal import Terminal, report, report_each

    terminal = Terminal()
    options: dict[str, Any] = {**shared_options(terminal, locals()), "tier": tier, "strategy": strategy, "pick": pick}
    options |= {"model": model, "max_steps": max_steps, "max_tokens": max_tokens, "text_only": text_only}
    if len(url) > 1:
        from trodden.api.spreading import run_each_async

        return report_each(until_done(terminal, run_each_async(task, url, **options)), as_json, explain)
    return report(until_done(terminal, run_async(task, url[0], **options)), as_json, explain)


def replay(
    tasklet: Annotated[str, Argument(metavar="ID", help="A stored tasklet, or a tasklet file.")],
    settings: o.Values = None,
    url: o.OtherUrl = None,
    storage_state: o.StorageState = None,
    yes: o.Yes = False,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.Timeout = 120,
    sandbox: o.Sandbox = False,
    reset: o.Reset = None,
    headed: o.Headed = False,
    cdp: o.Cdp = None,
    site: o.SiteFile = None,
    allow_origin: o.AllowOrigin = None,
) -> int:
    """Do a tasklet again, with no search."""
    from trodden.api.doing import replay_async
    from trodden.cli.terminal import Terminal, report

    values, terminal = o.values_of(settings), Terminal()
    ask = (lambda name: getpass(f"{name}: ")) if terminal.interactive else None
    return report(
        until_done(terminal, replay_async(tasklet, values, url=url, ask_secret=ask, **shared_options(terminal, locals()))),
        as_json,
    )


def record(
    url: o.Url,
    task: Annotated[str, Argument(help="The sentence that the tasklet will answer to.")] = "",
    storage_state: o.StorageState = None,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.Timeout = 900,
    headed: o.Headed = False,
    cdp: o.Cdp = None,
    site: o.SiteFile = None,
    allow_origin: o.AllowOrigin = None,
) -> int:
    """Do a task once in a window, and keep it as a tasklet. What you do there is really done."""
    from trodden.api.doing import record_async
    from trodden.cli.terminal import Terminal, enter_pressed, report

    terminal = Terminal()
    terminal.notify("Do the task in the window; for a question, mark the answer. Then close the window, or press Enter here.")
    return report(
        until_done(terminal, record_async(url, task, finished=enter_pressed, **shared_options(terminal, locals()))), as_json
    )


def shared_options(terminal: Terminal, arguments: dict[str, Any]) -> Options:
    """The API's options, from a command's arguments of the same names."""
    names = ("storage_state", "yes", "home", "timeout", "sandbox", "reset", "headed", "cdp", "site")
    options: Any = {name: arguments[name] for name in names if name in arguments}
    options |= {"allow_origins": arguments["allow_origin"] or (), "progress": terminal.progress, "notify": terminal.notify}
    result: Options = options | {"approve": terminal.approve if terminal.interactive else None}
    return result


def until_done(terminal: Terminal, work: Coroutine[Any, Any, Result]) -> Result:
    """Ctrl-C and SIGTERM cancel the work, which closes the browser."""

    async def main() -> Result:
        task = asyncio.ensure_future(work)
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        with terminal.working():
            return await task

    try:
        return asyncio.run(main())
    except (asyncio.CancelledError, KeyboardInterrupt):
        raise typer.Abort from None
