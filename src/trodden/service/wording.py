"""Messages name the command line's options. A client has fields and buttons in their place."""

from __future__ import annotations

import re

_ADVICE = {
    r"choose one with --pick N": "pick a candidate",
    r"choose with --pick N": "pick it",
    r": give --set \w+=VALUE.*": ".",
    r"give --decimal point or --decimal comma": "choose the decimal mark",
    r"give --dates dmy or --dates mdy": "choose the order of dates",
    r"--skip-bad-rows runs the others": "Skip the bad rows to run the others",
    r"--afresh runs them again": "start afresh to run them again",
    r"choose one with --sheet": "choose one",
    r"--encoding ": "",
    r"Name the column with --column (\w+)=HEADER.*": r"Choose a column for \1, or give one value.",
    r"is given to both --set and --column": "has both a value and a column",
    r"is given to both --mark-done and --retry": "is both marked as done and to be sent again",
    r"`trodden plans` lists": "The inbox lists",
}


def for_a_client(message: str) -> str:
    for option, words in _ADVICE.items():
        message = re.sub(option, words, message)
    return message
