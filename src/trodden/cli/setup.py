"""`login`, `sign-in`, `demo` and `doctor`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import trodden
from trodden.cli import options as o
from trodden.core.errors import InputError, TroddenError


def login(
    url: Annotated[str, Argument(help="The site's sign-in page.")],
    storage_state: Annotated[
        Path, Option("--storage-state", "-o", metavar="FILE", help="Where to save it.")
    ] = Path("auth.json"),
    cdp: o.Cdp = None,
    site: o.SiteFile = None,
    home: o.Home = None,
) -> None:
    """Open a window to sign in, and save the state for --storage-state."""

    def finished() -> None:
        print("Sign in, then press Enter here.", file=sys.stderr, flush=True)
        if not sys.stdin.readline():
            raise InputError(
                "Standard input ended before Enter was pressed, so the sign-in was not saved."
            )

    trodden.login(url, storage_state, finished, cdp=cdp, site=site)
    print(f"Saved {storage_state}. It holds your session: keep it out of git.")


@o.on_a_site("sandbox", "reset")
def sign_in(home: o.Home = None, timeout: o.Timeout = 120, **shared: Any) -> None:
    """Sign in by the site file's tasklet, also after a refusal, and save the state."""
    from trodden.cli.terminal import Terminal

    terminal = Terminal()
    work = trodden.sign_in_async(**terminal.options(home=home, timeout=timeout, **shared))
    print("Signed in." if terminal.until_done(work) else "The saved sign-in still holds.")


def demo(home: o.Home = None, headed: o.Headed = False) -> int:
    """Learn a task on a small bundled app, replay it with other values, and show both times."""
    from trodden.cli.terminal import changes_table, out, plain
    from trodden.demo import demonstrate

    outcomes = []
    for task, outcome in demonstrate(home, headed, lambda text: out.print(plain(text, "dim"))):
        outcomes.append(outcome)
        out.print("", plain(f'trodden run "{task}" --yes', "bold"), changes_table(outcome.writes))
        out.print(
            plain(
                f"{outcome.status} in {outcome.seconds:.1f} s by {outcome.tier},"
                f" {outcome.pages_loaded} pages loaded"
            )
        )
        if outcome.status != "done":
            out.print(plain(outcome.message))
            return 1
    out.print(
        f"\nLearned in {outcomes[0].seconds:.1f} s; replayed in {outcomes[1].seconds:.1f} s,"
        " with no search.",
        highlight=False,
    )
    return 0


def doctor(home: o.Home = None, as_json: o.Json = False) -> int:
    """Report what is there and what is missing."""
    import asyncio

    from trodden.browser.chromium import chromium_report
    from trodden.cli.terminal import out, table
    from trodden.core.extras import install_command
    from trodden.desktop.needs import desktop_report
    from trodden.store.database import home_folder
    from trodden.text.embeddings import local_files

    def attempt(look: Callable[[], str]) -> tuple[bool, str]:
        try:
            return True, look()
        except TroddenError as error:
            return False, str(error)

    model = local_files()
    needed = {
        "python": (True, sys.version.split()[0]),
        "browser": attempt(lambda: asyncio.run(chromium_report())),
        "home": attempt(
            lambda: f"{len(trodden.tasklets(home=home))} tasklets in {home_folder(home)}"
        ),
    }
    rows = needed | {
        "matching model": (
            bool(model),
            str(model[0].parent) if model else "optional; the first search downloads it",
        ),
        "desktop": attempt(desktop_report),
    }
    for extra, module in {
        "llm": "pydantic_ai",
        "mcp": "mcp",
        "serve": "fastapi",
        "rl": "sb3_contrib",
        "cluster": "ray",
        "keyring": "keyring",
    }.items():
        rows[f"{extra} extra"] = (
            (True, "installed")
            if find_spec(module)
            else (False, f"optional; {install_command(extra)}")
        )
    if as_json:
        print(
            json.dumps({name: {"ok": ok, "detail": detail} for name, (ok, detail) in rows.items()})
        )
    else:
        out.print(
            table(
                ("Part", "State", "Detail"),
                ((name, "ok" if ok else "missing", detail) for name, (ok, detail) in rows.items()),
            )
        )
    return 0 if all(ok for ok, _ in needed.values()) else 1
