"""What the apps in this folder share: a list of tasks, and facts as lines of cells."""

from __future__ import annotations

import hashlib
import re
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from bed import Task
from playwright.sync_api import Locator, Page

Reference = Callable[..., list[str] | None]
Register = Callable[[Reference], Reference]
ANY = re.compile(r"[^|]*")


class Tasks(list[Task]):
    """Decorators that make a task of a reference script.

    The script's name is the family; `given` are its arguments.
    """

    def navigate(self, query: str, url: str, given: Sequence[object] = ()) -> Register:
        return self._register("navigate", query, given, url=url)

    def retrieve(self, query: str, *answer: str, given: Sequence[object] = ()) -> Register:
        return self._register(
            "retrieve", query, given, answer=[f"(?i)(?:{value})" for value in answer]
        )

    def mutate(
        self,
        query: str,
        adds: Sequence[str] = (),
        removes: Sequence[str] = (),
        given: Sequence[object] = (),
    ) -> Register:
        return self._register("mutate", query, given, adds=adds, removes=removes)

    def impossible(self, family: str, query: str) -> None:
        self.append(Task(family, "impossible", query))

    def _register(
        self, kind: str, query: str, given: Sequence[object], **outcome: object
    ) -> Register:
        def register(script: Reference) -> Reference:
            self.append(
                Task(
                    script.__name__.replace("_", "-"),
                    kind,
                    query,
                    lambda page: script(page, *given),
                    **outcome,
                )
            )
            return script

        return register


def fact(*cells: object) -> str:
    return " | ".join("" if cell is None else " ".join(str(cell).split()) for cell in cells)


def line(*cells: object) -> str:
    """The pattern of one fact. A compiled cell is a regex; any other is matched as it is."""
    parts = (
        f"(?:{cell.pattern})" if isinstance(cell, re.Pattern) else re.escape(fact(cell))
        for cell in cells
    )
    return "^" + r" \| ".join(parts) + "$"


def prose(text: str) -> re.Pattern[str]:
    """A cell of text that a person might type in another letter case, or end with a full stop."""
    return re.compile(rf"(?i:{re.escape(text)})\.?")


def day(when: date) -> str:
    """The pattern of a date in ISO or English spelling."""
    month, number = f"({when:%b}|{when:%B})", f"0?{when.day}"
    return rf"{when}(T.*)?|{month} {number},? {when.year}|{number} {month},? {when.year}"


def digest(content: str | bytes | None) -> str:
    return hashlib.sha1(
        content if isinstance(content, bytes) else (content or "").encode()
    ).hexdigest()[:8]


def records(database: Path, selects: Mapping[str, str]) -> set[str]:
    """A fact for each row of each query, led by the query's name."""
    with closing(sqlite3.connect(database)) as db:
        db.create_function("digest", 1, digest)
        return {fact(kind, *row) for kind, select in selects.items() for row in db.execute(select)}


def fields(database: Path, kind: str, select: str) -> set[str]:
    """A fact for each column of each row: the kind, the row's first cell, the column's name and its
    value.
    """
    with closing(sqlite3.connect(database)) as db:
        db.create_function("digest", 1, digest)
        cursor = db.execute(select)
        names = [column[0] for column in cursor.description][1:]
        return {
            fact(kind, key, name, value)
            for key, *values in cursor
            for name, value in zip(names, values, strict=True)
        }


def follow(control: Locator) -> None:
    """Click, and wait for the page that the click loads."""
    with control.page.expect_navigation():
        control.click()


def write(control: Locator) -> None:
    """Click, and wait for the server to answer the write that the click sends."""
    with control.page.expect_response(lambda response: response.request.method != "GET"):
        control.click()


def until(page: Page, holds: Callable[[], object], seconds: float = 15) -> None:
    """Wait for an app that saves in the background."""
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing was saved in {seconds} s")
        page.wait_for_timeout(50)
