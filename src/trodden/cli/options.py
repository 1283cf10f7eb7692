"""Options that several commands share."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Option

from trodden.core.errors import InputError

Home = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="Holds all that is learned. Default: TRODDEN_HOME, or the user's data folder.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON on standard output.")]
Yes = Annotated[bool, Option("--yes", help="Approve the writes that the sentence accounts for.")]
StorageState = Annotated[
    Path | None,
    Option(metavar="FILE", help="A signed-in state, in Playwright's format. It is only read."),
]
Timeout = Annotated[float, Option(metavar="S", help="Seconds for the whole run.")]
ModelTimeout = Annotated[
    float | None, Option(metavar="S", help="Seconds for the whole run: 120, or 600 with a model.")
]
ListTimeout = Annotated[
    float | None,
    Option(metavar="S", help="Seconds for the whole run: 120, and 20 for each further write."),
]
Headed = Annotated[bool, Option("--headed", help="Show the browser.")]
Cdp = Annotated[
    str | None, Option(metavar="URL", help="Attach to a running Chromium, and use its sign-in.")
]
SiteFile = Annotated[
    Path | None, Option("--site", metavar="FILE", help="The site's settings, as TOML.")
]
Url = Annotated[str, Option("--url", metavar="URL", help="Where to start.")]
OtherUrl = Annotated[
    str | None, Option("--url", metavar="URL", help="Where to start. Default: the learned URL.")
]
App = Annotated[
    str | None,
    Option("--app", metavar="COMMAND", help="Start this desktop program, in place of a URL."),
]
Values = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter's value. Repeatable.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write it to this file.")
]
Rows = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write the rows as .csv, .xlsx or .jsonl."),
]
Model = Annotated[
    str | None,
    Option(metavar="NAME", help="A language model, as PROVIDER:NAME. Default: TRODDEN_MODEL."),
]
Command = TypeVar("Command", bound=Callable[..., object])

_OTHER_ORIGIN = Option(
    "--allow-origin", metavar="URL", help="Another origin that may be visited. Repeatable."
)
_SITE_OPTIONS = {  # by their names in the API, each with its default
    "storage_state": (StorageState, None),
    "sandbox": (
        Annotated[
            bool, Option("--sandbox", help="The site is disposable: writes need no approval.")
        ],
        False,
    ),
    "reset": (Annotated[str | None, Option(metavar="COMMAND", help="Restores the sandbox.")], None),
    "headed": (Headed, False),
    "cdp": (Cdp, None),
    "site": (SiteFile, None),
    "allow_origins": (Annotated[list[str], _OTHER_ORIGIN], ()),
}


def on_a_site(*left_out: str) -> Callable[[Command], Command]:
    """Gives a command the options of all that open a browser.

    They arrive in its last parameter, `**shared`.
    """

    def extended(command: Command) -> Command:
        *own, _ = inspect.signature(command, eval_str=True).parameters.values()
        shared = (
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default
            )
            for name, (annotation, default) in _SITE_OPTIONS.items()
            if name not in left_out
        )
        command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        return command

    return extended


def timeout_given(timeout: float | None) -> dict[str, Any]:
    """Where none is given, the call has its own default."""
    return {} if timeout is None else {"timeout": timeout}


def values_of(settings: list[str] | None) -> dict[str, str]:
    if any("=" not in setting for setting in settings or ()):
        raise InputError("--set takes NAME=VALUE.")
    return {
        name.strip(): value
        for name, _, value in (setting.partition("=") for setting in settings or ())
    }
