"""Opens the record's list and its page, where the check has not, and runs the comparisons."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

import greenback

from trodden.core.page import Snapshot
from trodden.core.urls import address, needs_credentials
from trodden.runtime.blocks import Commit
from trodden.runtime.comparison.jobs import failed_job, unfinished_job
from trodden.runtime.comparison.lists import ListComparison
from trodden.runtime.comparison.record import RecordComparison
from trodden.runtime.comparison.rows import rows_of, view_of
from trodden.runtime.errors import OutOfActionsError, UnfinishedJobError
from trodden.runtime.forms import Form
from trodden.runtime.runner import Runner
from trodden.tasklet.records import exists

_MOST_ACTIONS = 6  # to load a list, and to search it or turn its pages


async def flaw_of(
    reader: Runner,
    commits: Sequence[Commit],
    arguments: Sequence[str],
    before: Sequence[Snapshot],
    may_repeat: bool,
) -> str:
    """What is wrong with the last save, or nothing. The reader's check has just been true."""
    last = commits[-1]
    seen = [*before, *(act.page for act in last.acts)]
    lists = ListComparison(last.form, last.acts, arguments, seen)
    after = await reader.pages()
    if any(commit.is_queued for commit in commits):
        if state := unfinished_job(after[-1:], arguments):
            raise UnfinishedJobError(state)
        if state := failed_job(seen, after[-1:], arguments):
            return state
    if lists.list_page and not _has_seen_list(lists, after):
        name = "" if last.form.removes else lists.name
        after += await _visit(reader, lists.list_page.url, name)
    if RecordComparison(last.form, arguments, after).has_unseen:
        after += await _visit(reader, _record_url(last.form, after, reader))
    is_only_change = len(commits) == 1 and reader.session.is_alone
    return (
        RecordComparison(last.form, arguments, after).damage()
        or lists.doubled(after, len(commits), may_repeat)
        or lists.copied(after)
        or (lists.harmed(after) if is_only_change else "")
    )


def _has_seen_list(lists: ListComparison, after: Sequence[Snapshot]) -> bool:
    assert lists.list_page
    if view_of(lists.list_page) not in map(view_of, after):
        return False
    is_listed = any(row.bears([lists.name]) for page in after for row in rows_of(page))
    return is_listed or lists.form.removes or not lists.name


def _record_url(form: Form, after: Sequence[Snapshot], reader: Runner) -> str:
    """An edit's form, or else a new record's link or the page that its save led to."""
    urls = [form.url]
    if form.name in form.typed:
        urls = [row.link for page in after for row in rows_of(page) if row.name == form.name]
        urls += [ended for began, ended in reader.session.saves[-1:] if ended != began]
    url = next(filter(None, urls), "")
    return "" if address(url) in (address(page.url) for page in after) else url


async def _visit(reader: Runner, url: str, name: str = "") -> list[Snapshot]:
    """The pages that are seen on opening the URL, and on looking there for the name."""
    links = [write.url for write in reader.session.log.writes if write.method == "GET"]
    if not url or needs_credentials(url) or address(url).partition("?")[0] in links:
        return []
    page = reader.driver.page
    steps: list[Callable[[], object]] = [lambda: page.goto(url)]
    steps += [lambda: exists(page, name)] if name else []  # type: ignore[arg-type]
    reader.acts, reader.most_actions = [], reader.actions + _MOST_ACTIONS
    with suppress(RuntimeError, OutOfActionsError):  # what cannot be opened is not compared
        for step in steps:
            await greenback.with_portal_run_sync(step)
    return (await reader.pages())[1:]
