"""What the desktop needs of a machine, and what this one lacks."""

from __future__ import annotations

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from trodden.core.errors import SiteError
from trodden.core.extras import missing_extra

_MODULES = ("xa11y", "psutil", "PIL", *(("Xlib", "jeepney") if sys.platform == "linux" else ()))
_A11Y_SERVICE = "dbus-1/services/org.a11y.Bus.service"


def check_needs(headed: bool = False) -> None:
    """Raises an error that names all that is missing."""
    if absent := [name for name in _MODULES if find_spec(name) is None]:
        raise missing_extra("A desktop program", "desktop", f"{absent[0]} is not installed")
    if sys.platform == "linux" and (missing := _missing_on_linux(headed)):
        raise SiteError(
            f"A desktop program needs {' and '.join(missing)}. On Debian or Ubuntu:"
            f" apt install {' '.join(missing.values())}"
        )


def desktop_report() -> str:
    """For `doctor`."""
    check_needs()
    if sys.platform == "linux":
        return "Xvfb, D-Bus and the accessibility bus are installed"
    import xa11y

    try:
        xa11y.App.list()
    except xa11y.PermissionDeniedError as error:
        raise SiteError(
            "Allow your terminal under System Settings, Privacy & Security, Accessibility"
            f" ({error})."
        ) from None
    return "other programs can be read; only Linux has been tested"


def _missing_on_linux(headed: bool) -> dict[str, str]:
    """Each with its package."""
    server, package = ("Xephyr", "xserver-xephyr") if headed else ("Xvfb", "xvfb")
    missing = {}
    if not shutil.which(server):
        missing[f"the display server {server}"] = package
    if not shutil.which("dbus-daemon"):
        missing["D-Bus"] = "dbus-daemon"
    folders = os.environ.get("XDG_DATA_DIRS", "").split(":")
    if not any(Path(folder, _A11Y_SERVICE).is_file() for folder in (*folders, "/usr/share")):
        missing["the accessibility bus"] = "at-spi2-core"
    return missing
