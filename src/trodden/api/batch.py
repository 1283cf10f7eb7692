"""Running a tasklet for each row of a file."""

from __future__ import annotations

import inspect
import math
import os
import re
import time
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from trodden.api.calls import DEFAULT_TIMEOUT, Options, blocking, settings_for, start_of
from trodden.api.library import load_tasklet
from trodden.batch.cells import DateOrder, DecimalMark, Spelling, read_cell
from trodden.batch.owner import Owner
from trodden.batch.progress import Standing
from trodden.batch.results import results_path, write_results
from trodden.batch.sheet import Layout, Sheet, read_sheet
from trodden.batch.sign_in import shared_sign_in
from trodden.batch.worker import Brief, RowWorker
from trodden.compiler.program import is_unfinished
from trodden.core.errors import InputError
from trodden.core.outcome import BatchOutcome, Preview, RowResult
from trodden.core.states import read_state
from trodden.core.tasklet import Tasklet
from trodden.core.threads import in_background
from trodden.core.urls import is_app, origin
from trodden.direct.replayer import fast_path_of
from trodden.export.tables import format_of
from trodden.pool.opening import open_pool
from trodden.runtime.calls import tasklets_called
from trodden.runtime.program import parse
from trodden.scheduler.direct import save_fast_paths
from trodden.scheduler.library import find_program, open_library
from trodden.scheduler.settings import Settings
from trodden.solvers.arguments import SECRET_PREFIX, check_names
from trodden.store.database import Store
from trodden.store.fast_paths import FastPaths
from trodden.store.journal import Source
from trodden.store.ledger import Ledger
from trodden.store.plans import SiteRules

WORKERS = 4
MAX_WORKERS = 1000
_ROWS_PER_CPU = 2  # at once, on a cluster


async def run_batch_async(
    tasklet: str | Path,
    rows: str | Path,
    values: Mapping[str, str] | None = None,
    *,
    url: str | None = None,
    app: str | Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    url_column: str | None = None,
    sheet: str | None = None,
    dates: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    encoding: str = "utf-8",
    skip_bad_rows: bool = False,
    output: str | Path | None = None,
    workers: int = WORKERS,
    per_site: int = WORKERS,
    rate: float | None = None,
    ray: str | None = None,
    dry_run: bool = False,
    afresh: bool = False,
    mark_done: Collection[int] = (),
    retry: Collection[int] | Literal["unknown"] = (),
    yes: bool = False,
    approve: Callable[[Preview], Awaitable[bool] | bool] | None = None,
    progress: Callable[[RowResult, int, int], None] | None = None,
    storage_state: str | Path | None = None,
    home: str | Path | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    sandbox: bool = False,
    reset: str | None = None,
    headed: bool = False,
    cdp: str | None = None,
    site: str | Path | None = None,
    allow_origins: Sequence[str] = (),
) -> BatchOutcome:
    """Checks every row, then runs those that are not done yet.

    The timeout is for each row; see docs/batches.md.
    """
    began, store, source = time.monotonic(), Store(home), Path(rows)
    found = load_tasklet(tasklet, home=store.home)
    options = Options(
        app=app,
        storage_state=storage_state,
        timeout=timeout,
        headed=headed,
        cdp=cdp,
        site=site,
        allow_origins=allow_origins,
    )
    settings, layout = (
        settings_for(
            start_of(url, options, found.url), options | {"sandbox": sandbox, "reset": reset}
        ),
        Layout(columns or {}, Spelling(dates, decimal), sheet, url_column, encoding, skip_bad_rows),
    )
    check_call(found, settings, layout, ray)
    if not (
        0 < workers <= MAX_WORKERS
        and per_site > 0
        and (rate is None or (rate > 0 and math.isfinite(rate)))
    ):
        raise InputError(
            f"--workers must be from 1 to {MAX_WORKERS:,}, and --per-site and --rate above 0."
        )
    workers = 1 if is_app(settings.url) else workers  # its instances would share their files
    table = read_sheet(
        source, found, settings.url, fixed_values(found, values or {}, layout), layout
    )
    if (
        output := Path(output or results_path(source, spares_results=dry_run))
    ).resolve() == source.resolve():
        raise InputError("The results would replace the rows: name another file with -o.")
    format_of(output)
    if (dry_run or afresh) and (mark_done or retry):
        raise InputError("--mark-done and --retry cannot go with --dry-run or --afresh.")
    ledger = Ledger(store, open_library(store).id_of(found.id), str(source.resolve()), table.digest)
    brief = brief_for(found, settings, store, table)
    rules = parse(found.code).rules
    ledger.source = Source(run="", url=settings.url, access=settings.access, rules=rules)
    with store.sole_use(f"batch-{ledger.id}", f"Another trodden is running the batch of {source}."):
        restores = (
            sandbox and bool(settings.site.reset) and not dry_run
        )  # the site then has none of the earlier rows
        if (
            afresh and found.writes and ledger.interrupted and not restores
        ):  # the call that was stopped would repeat writes
            raise InputError(
                "This batch was stopped before its end: finish it first, without --afresh."
            )
        standing = Standing(table, ledger, afresh or restores, found.writes)
        again = [row.number for row in standing.unknown] if retry == "unknown" else list(retry)
        again = [number for number in again if retry != "unknown" or number not in mark_done]
        standing.check_decision(mark_done, again)
        async with (
            shared_sign_in(store, settings) as sign_in,
            open_pool(partial(RowWorker, brief), workers, ray, _ROWS_PER_CPU) as pool,
        ):
            told = progress or (lambda *_: None)
            owner = Owner(
                pool, standing, found, per_site, rate, told, sign_in, dict(brief.fast_paths)
            )
            await owner.settle_unknown(approves_reads=yes or sandbox)
            standing.decide(mark_done, again)
            may_write = found.writes or is_app(settings.url)
            needs_none = sandbox or dry_run or not may_write or not standing.left
            approved = needs_none or await _is_approved(owner, table, yes, approve)
            ledger.note_preview(table.digest if dry_run or not approved else None)
            if approved:
                write_results(output, table, standing.results)
                if not dry_run and "before" not in parse(found.code).functions:
                    standing.forget_replaced_edits()
                if restores:
                    await settings.reset()
                try:
                    await owner.run(commits=not dry_run)
                finally:
                    write_results(output, table, standing.results)
                    save_fast_paths(store, found, owner.fast_paths)
    seconds = round(time.monotonic() - began, 2)
    return standing.outcome(approved, dry_run).but(
        results=str(output) if approved else None, seconds=seconds
    )


run_batch = blocking(run_batch_async)


def check_call(tasklet: Tasklet, settings: Settings, layout: Layout, ray: str | None) -> None:
    if is_unfinished(tasklet):
        raise InputError(
            "The tasklet has not been carried out to its end: do it once with `trodden"
            f" replay {tasklet.id}`."
        )
    if layout.spelling.dates not in (None, "dmy", "mdy") or layout.spelling.decimal not in (
        None,
        "point",
        "comma",
    ):
        raise InputError("--dates takes dmy or mdy, and --decimal takes point or comma.")
    if layout.url_column and settings.site.http_auth:
        raise InputError(
            "--url-column cannot go with [http_auth], as every site in the column would get"
            " the password."
        )
    if is_app(settings.url) and (ray or layout.url_column):
        raise InputError("A desktop program cannot go with --ray or --url-column.")
    moves_files = tasklet.uploads or re.search(r"\b(download|set_input_files)\(", tasklet.code)
    if ray and (moves_files or settings.headed or settings.cdp):
        raise InputError(
            "--ray cannot go with --headed, --cdp, or a tasklet that uploads or downloads:"
            " those need this machine."
        )


def fixed_values(tasklet: Tasklet, given: Mapping[str, str], layout: Layout) -> dict[str, str]:
    """The values that every row shares: those given, and the secrets in the environment."""
    check_names(tasklet, [*given, *layout.columns])
    if both := given.keys() & layout.columns.keys():
        raise InputError(f"The parameter {min(both)} is given to both --set and --column.")
    secrets = {
        each.name: os.environ.get(SECRET_PREFIX + each.name.upper())
        for each in tasklet.parameters
        if each.type == "secret"
    }
    texts = {name: value for name, value in secrets.items() if value} | dict(given)
    return {
        each.name: read_cell(each, texts[each.name], layout.spelling)
        for each in tasklet.parameters
        if each.name in texts
    }


def brief_for(tasklet: Tasklet, settings: Settings, store: Store, table: Sheet) -> Brief:
    urls = {row.url for row in table.rows}
    site = settings.site.but(origins=settings.site.origins[1:], storage_state=None)
    known = SiteRules(store, settings.url).all()
    site = site.but(reads=site.reads + known.reads, ignored=site.ignored + known.ignored)
    state = read_state(path) if (path := settings.site.saved_state) else None
    return Brief(
        tasklet,
        site,
        state,
        settings.timeout,
        store.home / "downloads",
        settings.headed,
        settings.cdp,
        tasklets_called(tasklet.code, partial(find_program, open_library(store))),
        {url: fast_path_of(FastPaths(store).get(tasklet, url)) for url in urls},
        settings.uploads,
        settings.shut_out,
        settings.warm,
    )


async def _is_approved(
    owner: Owner,
    table: Sheet,
    yes: bool,
    approve: Callable[[Preview], Awaitable[bool] | bool] | None,
) -> bool:
    """After a preview, `--yes` is for the rows that it showed. A corrected row needs one."""
    if owner.standing.ledger.previewed not in (None, table.digest):
        owner.standing.notes.append("The rows have changed since their preview: here is a new one.")
    elif yes and (owner.standing.ledger.previewed or not owner.standing.corrections):
        return True
    return await _ask(owner, table, approve)


async def _ask(
    owner: Owner, table: Sheet, approve: Callable[[Preview], Awaitable[bool] | bool] | None
) -> bool:
    standing, left = owner.standing, owner.standing.left
    await owner.do(left[0], commits=False)
    sites = tuple(dict.fromkeys(origin(row.url) for row in left))
    preview = Preview(
        rows=tuple(map(standing.of, left)),
        columns=table.columns,
        sites=sites,
        notes=tuple(standing.notes),
    )
    if approve is None:
        return False
    reply = await in_background(partial(approve, preview))
    return await reply if inspect.isawaitable(reply) else reply
