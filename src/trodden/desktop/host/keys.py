"""Playwright's names of keys, as xa11y's."""

from __future__ import annotations

import re
import sys

_NAMES = {
    "Control": "Ctrl",
    "ControlOrMeta": "Meta" if sys.platform == "darwin" else "Ctrl",
    " ": "Space",
    "\n": "Enter",
    "\t": "Tab",
}


def keys_of(chord: str) -> list[str]:
    """Those that are held, and then the one that is pressed, for a text such as "Control+S"."""
    names = re.findall(r"(?s)(\+|[^+]+)\+?", chord)
    if not names:
        raise RuntimeError("No key was named.")
    return [_key(name) for name in names]


def _key(name: str) -> str:
    name = _NAMES.get(name) or re.sub(r"^(Key|Digit)(?=.$)", "", name)
    return name.lower() if len(name) == 1 else name
