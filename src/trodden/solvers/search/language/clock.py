"""Times of day."""

from __future__ import annotations

import re

_TIME = re.compile(r"(\d\d?)(?::(\d\d))? ?([ap])m", re.IGNORECASE)


def clock_time(text: str) -> str:
    """`3:48 PM` as `15:48`, which is what a time field takes.

    Empty for what is no time of the 12-hour clock.
    """
    found = _TIME.fullmatch(text.strip())
    return (
        f"{int(found[1]) % 12 + 12 * (found[3].lower() == 'p'):02}:{found[2] or '00'}"
        if found
        else ""
    )
