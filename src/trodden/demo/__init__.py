"""`trodden demo`: learns a task on a small bundled app, and replays it with other values."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from trodden.api.run import run
from trodden.core.outcome import Outcome
from trodden.core.protocols import Progress
from trodden.demo.nursery import serving

TASKS = ("Change the price of Silver Birch to $42.50", "Change the price of Woolly Thyme to $6")


def demonstrate(home: Path | None, headed: bool, notify: Progress) -> Iterator[tuple[str, Outcome]]:
    """With no home given, what it learns is thrown away."""
    with serving() as url, TemporaryDirectory() as scratch:
        notify(f"A plant nursery's back office is running at {url}")
        for task in TASKS:
            yield task, run(task, url, yes=True, home=home or scratch, headed=headed, notify=notify)
