"""`observe`, `mcp` and `skill`."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import trodden
from trodden.cli import options as o
from trodden.core.errors import InputError
from trodden.core.extras import missing_extra

Describer = Annotated[
    str | None,
    Option(metavar="NAME", help="Have this language model write descriptions, which are kept."),
]


@o.on_a_site()
def observe(
    url: Annotated[str | None, Argument(help="The page.")] = None,
    app: o.App = None,
    task: Annotated[
        str, Option(metavar="TEXT", help="The task, by which a large page is cut.")
    ] = "",
    budget: Annotated[
        int, Option(metavar="N", help="Characters of text; 0 for the whole page.")
    ] = 12_000,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="Where to save the screenshot.")
    ] = Path("observed.png"),
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.Timeout = 120,
    **shared: Any,
) -> None:
    """Show a page as a model sees it: a numbered tree, and a screenshot with the same numbers."""
    from trodden.cli.terminal import Terminal, out, plain
    from trodden.core.files import write_file

    terminal = Terminal()
    seen = terminal.until_done(
        trodden.observe_async(
            url,
            task,
            budget=budget or None,
            **terminal.options(home=home, timeout=timeout, app=app, **shared),
        )
    )
    saved = str(write_file(output, seen.screenshot)) if seen.screenshot else None
    if as_json:
        print(json.dumps(seen.model_dump() | {"screenshot": saved}))
    else:
        out.print(*map(plain, seen.text.split("\n")), sep="\n", soft_wrap=True)
        terminal.notify(
            f"The screenshot is {saved}."
            if saved
            else "The page would not hold still for a screenshot."
        )


@o.on_a_site("allow_origins")
def mcp(
    app: Annotated[
        list[str] | None,
        Option(metavar="COMMAND", help="A desktop program that clients may start. Repeatable."),
    ] = None,
    yes: o.Yes = False,
    files: Annotated[
        Path | None, Option(metavar="DIR", help="The only folder from which files may be uploaded.")
    ] = None,
    home: o.Home = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each call.")] = 120,
    allow_origin: Annotated[
        list[str] | None, Option(metavar="URL", help="Open only these origins. Repeatable.")
    ] = None,
    **shared: Any,
) -> None:
    """Serve trodden's tools to an MCP client, on standard input and output."""
    from asyncio import CancelledError

    from trodden.assistant.state import AssistantState
    from trodden.cli.terminal import Terminal, until_stopped

    if files and not files.is_dir():
        raise InputError(f"--files names {files}, which is not a folder.")
    try:
        from trodden.mcp.server import Server
    except ImportError as error:
        raise missing_extra("The MCP server", "mcp", error) from None
    options = Terminal().options(
        yes=yes, home=home, timeout=timeout, allow_origins=allow_origin or (), app=app, **shared
    )
    state = AssistantState(options | {"approve": None, "progress": None}, (files,) if files else ())
    with suppress(CancelledError):
        until_stopped(Server(state).serve())


def skill(
    install: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write it into this folder of skills, such as .claude/skills."),
    ] = None,
) -> None:
    """Print the Agent Skill that teaches a coding assistant `trodden session`."""
    from trodden.assistant.skill import NAME, SKILL
    from trodden.core.files import write_file

    if install:
        print(f"Wrote {write_file(install.expanduser() / NAME / 'SKILL.md', SKILL)}.")
    else:
        print(SKILL, end="")
