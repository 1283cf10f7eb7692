"""What a person sees: progress, the plan, and the outcome.

Page text is printed as text, never as markup or control codes.
"""

from __future__ import annotations

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from getpass import getpass
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

import typer
from rich.console import Console, RenderableType
from rich.prompt import Confirm
from rich.table import Table
from rich.text import Text

from trodden.cli.output import EXIT_STATUS, without_controls
from trodden.core.threads import in_background

if TYPE_CHECKING:
    from trodden.api.calls import Options
    from trodden.core.outcome import Outcome, Outcomes, Plan
    from trodden.core.writes import Write

Result = TypeVar("Result")
out = Console()
_COLOURS = {"done": "green", "failed": "red"}


def plain(text: object, style: str = "") -> Text:
    return Text(without_controls("" if text is None else str(text)), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    built = Table(box=None, pad_edge=False, header_style="bold")
    for header in headers:
        built.add_column(plain(header), overflow="fold", no_wrap=header == "Id")
    for row in rows:
        built.add_row(*map(plain, row))
    return built


def changes_table(writes: Iterable[Write]) -> Table:
    rows = (
        (write.state, write.record, *cells)
        for write in writes
        for cells in [
            (each.field, each.old, "(removed)" if each.new is None else each.new)
            for each in write.changes
        ]
        or [(f"{write.method} {write.url}", "", "")]
    )
    return table(("Write", "Record", "Field", "Old", "New"), rows)


def parts_of(plan: Plan) -> list[RenderableType]:
    parts: list[RenderableType] = [table(("#", "Step"), enumerate(plan.steps, 1)), ""]
    parts += [changes_table([plan.write, *plan.further]), ""]
    if plan.is_begun:
        parts.append(plain("It has been begun. To approve it again does only the rest."))
    if plan.outstanding:
        parts.append(plain(f"Left for after this write: {plan.outstanding}"))
    return [*parts, *(plain(f"Take care: {doubt}.", "yellow") for doubt in plan.doubts)]


class Terminal:
    """Progress and questions go to standard error."""

    def __init__(self) -> None:
        self._console = Console(stderr=True)
        self._status = self._console.status("")
        self.interactive = sys.stdin.isatty() and self._console.is_terminal

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._status:
            yield

    def options(self, **given: Unpack[Options]) -> Options:
        """The API's options, with this terminal to tell and to ask."""
        return given | {
            "progress": self.progress,
            "notify": self.notify,
            "approve": self.approve if self.interactive else None,
        }

    def until_done(self, work: Coroutine[Any, Any, Result]) -> Result:
        with self.working():
            try:
                return until_stopped(work)
            except (asyncio.CancelledError, KeyboardInterrupt):
                raise typer.Abort from None

    def progress(self, text: str) -> None:
        if self._console.is_terminal:
            self._status.update(plain(text[:200]))
        else:
            self.notify(text)

    def notify(self, text: str) -> None:
        self._console.print(plain(text), soft_wrap=True)

    def approve(self, plan: Plan) -> bool:
        question = "Remember this for the site?" if plan.reads else "Make this change?"
        return self.confirm(parts_of(plan), question)

    @property
    def ask_secret(self) -> Callable[[str], str] | None:
        return (lambda name: getpass(f"{name}: ")) if self.interactive else None

    def confirm(self, shown: Iterable[RenderableType], question: str) -> bool:
        """Where nobody can be asked, it only shows."""
        self._status.stop()
        for part in shown:
            self._console.print(part)
        try:
            return self.interactive and Confirm.ask(
                plain(question), default=False, console=self._console
            )
        except EOFError:
            return False
        finally:
            self._status.start()


def until_stopped(work: Coroutine[Any, Any, Result]) -> Result:
    """Ctrl-C and SIGTERM cancel the work, which closes the browser."""

    async def main() -> Result:
        task = asyncio.ensure_future(work)
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        return await task

    return asyncio.run(main())


async def enter_pressed() -> None:
    """Never returns if standard input has ended."""
    if not await in_background(lambda: os.read(0, 1)):
        await asyncio.Event().wait()


def report(outcome: Outcome, as_json: bool, explain: bool = False, shows_rows: bool = True) -> int:
    """Prints the outcome and returns the exit status."""
    console = Console(stderr=as_json)
    if outcome.candidates and (
        explain or (not as_json and outcome.status in ("unsure", "failed") and not outcome.writes)
    ):
        for number, each in enumerate(outcome.candidates, 1):
            parts = (
                ["  ".join(f"{name} {value:+.2f}" for name, value in each.parts.items())]
                if explain
                else []
            )
            notes = [
                plain(f"         {note}", "dim")
                for note in (*parts, "; ".join(each.doubts))
                if note
            ]
            for line in (plain(f"{number}. {each.score:.2f}  {each.reading}"), *notes):
                whole = (
                    number == 1 or not explain or not console.is_terminal
                )  # so that it all fits on a screen
                console.print(line, no_wrap=not whole, overflow="fold" if whole else "ellipsis")
    if as_json:
        print(outcome.model_dump_json(ensure_ascii=True))
    else:
        if outcome.writes:
            console.print(changes_table(outcome.writes))
        console.print(
            plain(outcome.status, f"bold {_COLOURS.get(outcome.status, 'yellow')}"),
            plain(outcome.message),
            soft_wrap=True,
        )
        if outcome.data and shows_rows:
            headers = list(dict.fromkeys(key for row in outcome.data for key in row))
            console.print(
                table(headers, ([row.get(key) for key in headers] for row in outcome.data))
            )
        if outcome.status == "done":
            where = f", at {outcome.final_url}" if not outcome.writes else ""
            how = "direct replay" if outcome.path == "direct" else outcome.tier or "hand"
            kept = f"tasklet {outcome.tasklet}" if outcome.tasklet else "no tasklet kept"
            console.print(
                plain(f"{outcome.seconds:.1f} s by {how}; {kept}{where}", "dim"),
                soft_wrap=True,
            )
        if outcome.model_calls:
            console.print(plain(_usage_of(outcome), "dim"))
    return EXIT_STATUS[outcome.status]


def _usage_of(outcome: Outcome) -> str:
    cached = f" ({outcome.model_cached_tokens:,} cached)" if outcome.model_cached_tokens else ""
    cost = "" if outcome.model_cost is None else f", about ${outcome.model_cost:.3f}"
    return f"{outcome.model_calls} model calls, {outcome.model_tokens:,} tokens{cached}{cost}"


def report_each(outcomes: Outcomes, as_json: bool, explain: bool = False) -> int:
    """The same, for one task on several sites."""
    if as_json:
        print(outcomes.model_dump_json(ensure_ascii=True))
    else:
        for each in outcomes.sites:
            out.print(plain(each.url, "bold"))
            report(each, False, explain)
        out.print(plain(outcomes.message))
    return EXIT_STATUS[outcomes.status]
