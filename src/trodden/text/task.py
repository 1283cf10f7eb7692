"""The sentence that a user gives."""

from __future__ import annotations

import re

from trodden.core.errors import InputError
from trodden.text.tokens import tokenize

MAX_LENGTH = 4000


def checked_task(task: str) -> str:
    if len(task) > MAX_LENGTH:
        raise InputError(f"The task has {len(task):,} characters, and the limit is {MAX_LENGTH:,}.")
    if not tokenize(task):
        raise InputError("The task is empty: say in one sentence what to do.")
    if re.search("[\ud800-\udfff]", task):
        raise InputError("The task is not valid Unicode text: check the terminal's encoding.")
    return task.strip()
