"""`plans`, `approve`, `discard` and `undo`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import trodden
from trodden.cli import options as o

PlanId = Annotated[str, Argument(metavar="PLAN", help="The id that `trodden plans` shows.")]


def plans(home: o.Home = None, as_json: o.Json = False) -> None:
    """List the plans that wait for approval, with their old and new values."""
    from trodden.cli.terminal import out, parts_of, plain

    found = trodden.plans(home=home)
    if as_json:
        listed = [
            waiting.plan.model_dump(mode="json")
            | waiting.model_dump(mode="json", include={"task", "tasklet", "created"})
            for waiting in found
        ]
        print(json.dumps(listed))
        return
    for waiting in found:
        plan = waiting.plan
        out.print(plain(f"{plan.id}  {waiting.task}", "bold"), soft_wrap=True)
        out.print(plain(f"{waiting.created.astimezone():%Y-%m-%d %H:%M}  {plan.url}", "dim"))
        out.print(*parts_of(plan))
    if not found:
        print("No plan waits.")


@o.on_a_site("sandbox", "reset")
def approve(
    plan: PlanId,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.ListTimeout = None,
    **shared: Any,
) -> int:
    """Carry out a plan that waits, once, on its own site and with its own values."""
    from trodden.cli.terminal import Terminal, report

    terminal = Terminal()
    options = terminal.options(home=home, **o.timeout_given(timeout), **shared)
    work = trodden.approve_async(plan, ask_secret=terminal.ask_secret, **options)
    return report(terminal.until_done(work), as_json)


def discard(plan: PlanId, home: o.Home = None) -> None:
    """Remove a plan that waits, so that nothing can carry it out."""
    trodden.discard(plan, home=home)
    print(f"Discarded {plan}. Nothing was changed.")


@o.on_a_site("sandbox", "reset")
def undo(
    entry: Annotated[
        int | None, Argument(help="Its number in `trodden log`. Default: the last.")
    ] = None,
    batch: Annotated[
        Path | None, Option(metavar="FILE", help="Undo the batch that was run on this file.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Approve the reverse edits.")] = False,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: o.ListTimeout = None,
    **shared: Any,
) -> int:
    """Put back the old values of a logged run, where the records have not changed since."""
    from trodden.cli.terminal import Terminal, report

    terminal = Terminal()
    options = terminal.options(yes=yes, home=home, **o.timeout_given(timeout), **shared)
    return report(terminal.until_done(trodden.undo_async(entry, batch=batch, **options)), as_json)
