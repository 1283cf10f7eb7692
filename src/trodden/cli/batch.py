"""`batch`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from trodden.cli import options as o
from trodden.core.errors import InputError

if TYPE_CHECKING:
    from rich.console import Console

    from trodden.cli.terminal import Terminal
    from trodden.core.outcome import Preview, RowResult

_SHOWN = 10  # rows of a preview
_LISTED = 50  # rows that were not done; the unknown are all listed


@o.on_a_site()
def batch(
    tasklet: Annotated[str, Argument(metavar="ID", help="A stored tasklet, or a tasklet file.")],
    rows: Annotated[
        Path,
        Argument(metavar="FILE", help="CSV, XLSX or JSON Lines, with a column for each parameter."),
    ],
    settings: o.Values = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=HEADER", help="A parameter's column. Repeatable.")
    ] = None,
    url_column: Annotated[
        str | None, Option(metavar="HEADER", help="The column with each row's start URL.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")] = None,
    dates: Annotated[Literal["dmy", "mdy"] | None, Option(help="How to read 03/04/2026.")] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal mark, by which to read 1,250.")
    ] = None,
    encoding: Annotated[
        str, Option(metavar="NAME", help="Of a text file, such as cp1252 or utf-16.")
    ] = "utf-8",
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Run the other rows, and list these as failed.")
    ] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="The results. Default: beside the rows."),
    ] = None,
    workers: Annotated[int, Option(metavar="N", help="Rows at once.")] = 4,
    per_site: Annotated[int, Option(metavar="N", help="Rows at once on one site.")] = 4,
    rate: Annotated[
        float | None, Option(metavar="N", help="At most this many rows a second on one site.")
    ] = None,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run the rows on this Ray cluster, given as HOST:PORT."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Play every row up to its write, and send nothing.")
    ] = False,
    afresh: Annotated[
        bool, Option("--afresh", help="Forget what was done, and run every row again.")
    ] = False,
    mark_done: Annotated[
        str,
        Option(metavar="ROWS", help="Unknown rows that the site shows as written, such as 7,12."),
    ] = "",
    retry: Annotated[
        str,
        Option(
            metavar="ROWS",
            help="Unknown or rejected rows to run again; `unknown` for all of those.",
        ),
    ] = "",
    url: o.OtherUrl = None,
    app: o.App = None,
    yes: Annotated[bool, Option("--yes", help="Approve the write of every row.")] = False,
    as_json: o.Json = False,
    home: o.Home = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each row.")] = 120,
    **shared: Any,
) -> int:
    """Do a tasklet for each row of a file. The same call resumes it, and never repeats a write."""
    from rich.console import Console

    from trodden.api.batch import run_batch_async
    from trodden.cli.output import EXIT_STATUS
    from trodden.cli.terminal import Terminal, plain

    if any("=" not in each for each in column or ()):
        raise InputError("--column takes NAME=HEADER.")
    terminal, meter = Terminal(), _Meter()
    work = run_batch_async(
        tasklet,
        rows,
        o.values_of(settings),
        url=url,
        app=app,
        columns=o.values_of(column),
        url_column=url_column,
        sheet=sheet,
        dates=dates,
        decimal=decimal,
        encoding=encoding,
        skip_bad_rows=skip_bad_rows,
        output=output,
        workers=workers,
        per_site=per_site,
        rate=rate,
        ray=ray,
        dry_run=dry_run,
        afresh=afresh,
        mark_done=_numbers(mark_done),
        retry="unknown" if retry == "unknown" else _numbers(retry),
        yes=yes,
        home=home,
        timeout=timeout,
        approve=lambda preview: _approve(terminal, preview),
        progress=lambda *state: terminal.progress(meter.line(*state)),
        **shared,
    )
    outcome = terminal.until_done(work)
    if as_json:
        print(outcome.model_dump_json(ensure_ascii=True))
        return EXIT_STATUS[outcome.status]
    console = Console()
    if outcome.results:
        troubled = [
            each for each in outcome.rows if each.status in ("failed", "rejected", "partial")
        ][:_LISTED]
        _print_rows(
            console,
            [*troubled, *(each for each in outcome.rows if each.status == "unknown")],
            outcome.notes,
        )
    console.print(
        plain(outcome.status, "bold green" if outcome.status == "done" else "bold yellow"),
        plain(outcome.message),
        soft_wrap=True,
    )
    if outcome.results:
        console.print(
            plain(f"{outcome.seconds:.1f} s; the results are in {outcome.results}", "dim"),
            soft_wrap=True,
        )
    return EXIT_STATUS[outcome.status]


class _Meter:
    def __init__(self) -> None:
        self._first: float | None = None
        self._troubled = 0

    def line(self, result: RowResult, ended: int, total: int) -> str:
        from datetime import timedelta
        from time import monotonic

        self._first = self._first or monotonic()
        self._troubled += result.status not in ("done", "held")
        left = timedelta(
            seconds=round((monotonic() - self._first) / max(ended - 1, 1) * (total - ended))
        )
        parts = [
            f"{ended:,} of {total:,}",
            *[f"{self._troubled:,} not done"] * bool(self._troubled),
            *[f"{left} left"] * (ended > 4),
        ]
        return f"{', '.join(parts)}. Row {result.row}: {result.status}"


def _approve(terminal: Terminal, preview: Preview) -> bool:
    from trodden.cli.terminal import changes_table, plain, table

    first, count = preview.rows[0], len(preview.rows)
    shown = [
        table(("Parameter", "Column"), preview.columns.items()),
        "",
        table(("Row", "Task"), ((each.row, each.task) for each in preview.rows[:_SHOWN])),
        *[plain(f"… and {count - _SHOWN:,} more", "dim")] * (count > _SHOWN),
        "",
        plain(f"Row {first.row}, played up to its write:"),
        changes_table(first.writes) if first.writes else plain(first.message, "red"),
        "",
        *(plain(note, "yellow") for note in preview.notes),
    ]
    return terminal.confirm(shown, f"Run {count:,} rows on {', '.join(preview.sites)}?")


def _print_rows(console: Console, rows: list[RowResult], notes: Iterable[str]) -> None:
    from trodden.cli.terminal import plain, table

    if rows:
        console.print(
            table(
                ("Row", "Status", "Task", "Why"),
                ((each.row, each.status, each.task, each.message) for each in rows),
            )
        )
    for note in notes:
        console.print(plain(note, "yellow"), soft_wrap=True)


def _numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(
            f"Rows are given by their numbers, such as 7,12; {text!r} is not that."
        ) from None
