"""What every command's output keeps to."""

from __future__ import annotations

import re

EXIT_STATUS = {"done": 0, "unsure": 1, "partial": 1, "failed": 1, "needs_approval": 3}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def without_controls(line: str) -> str:
    return _CONTROL.sub(" ", line)
