"""`plans`, `approve` and `discard`."""

from __future__ import annotations

import json
from typing import Annotated, Any

from typer import Argument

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
    timeout: o.Timeout = 120,
    **shared: Any,
) -> int:
    """Carry out a plan that waits, once, on its own site and with its own values."""
    from trodden.cli.terminal import Terminal, report

    terminal = Terminal()
    options = terminal.options(home=home, timeout=timeout, **shared)
    work = trodden.approve_async(plan, ask_secret=terminal.ask_secret, **options)
    return report(terminal.until_done(work), as_json)


def discard(plan: PlanId, home: o.Home = None) -> None:
    """Remove a plan that waits, so that nothing can carry it out."""
    trodden.discard(plan, home=home)
    print(f"Discarded {plan}. Nothing was changed.")
