"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from trodden.core.errors import InputError

Home = Annotated[
    Path | None, Option(metavar="DIR", help="Holds all that is learned. Default: TRODDEN_HOME, or the user's data folder.")
]
Json = Annotated[bool, Option("--json", help="Print JSON on standard output.")]
Yes = Annotated[bool, Option("--yes", help="Approve the writes that the sentence accounts for.")]
StorageState = Annotated[Path | None, Option(metavar="FILE", help="A signed-in state, in Playwright's format. It is only read.")]
Timeout = Annotated[float, Option(metavar="S", help="Seconds for the whole run.")]
Sandbox = Annotated[bool, Option("--sandbox", help="The site is disposable: writes need no approval.")]
Reset = Annotated[str | None, Option(metavar="COMMAND", help="Restores the sandbox.")]
Headed = Annotated[bool, Option("--headed", help="Show the browser.")]
Cdp = Annotated[str | None, Option(metavar="URL", help="Attach to a running Chromium, and use its sign-in.")]
SiteFile = Annotated[Path | None, Option("--site", metavar="FILE", help="The site's settings, as TOML.")]
AllowOrigin = Annotated[list[str] | None, Option(metavar="URL", help="Another origin that may be visited. Repeatable.")]
Url = Annotated[str, Option("--url", metavar="URL", help="Where to start.")]
OtherUrl = Annotated[str | None, Option("--url", metavar="URL", help="Where to start. Default: the learned URL.")]
Values = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter's value. Repeatable.")]
Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write it to this file.")]


def values_of(settings: list[str] | None) -> dict[str, str]:
    if any("=" not in setting for setting in settings or ()):
        raise InputError("--set takes NAME=VALUE.")
    return {name.strip(): value for name, _, value in (setting.partition("=") for setting in settings or ())}
