"""Plays a stage's steps, and looks for a record that is not where it was when the stage was
learned.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import Element, Snapshot
from trodden.core.stages import Lookup, split_keys
from trodden.core.trace import Step
from trodden.solvers.search.acting.locate import NoRecordError, NotFoundError, locate
from trodden.solvers.search.acting.tab import Tab
from trodden.solvers.search.checks.answers import chosen_rows, look_up
from trodden.solvers.search.finding import search_boxes, searching, turning
from trodden.solvers.search.language.criteria import ranks
from trodden.solvers.search.language.records import records_known_by
from trodden.solvers.search.language.values import keywords

MAX_LIST_PAGES = 50
Found = TypeVar("Found")


async def play(tab: Tab, actions: Sequence[Action], trace: list[Step]) -> None:
    """Adds each step to the trace as it is done, so that the trace also tells where a failure
    came.
    """
    for action in actions:
        await bring_up(tab, action, trace)
        trace.append(step := await tab.act(action))
        if any(request.kind == "Document" for request in step.held) and not action.sets:
            raise StepError(
                f"The step to {action} looks like a write, so it was held; "
                "a --site file can name it as a read."
            )


async def bring_up(tab: Tab, action: Action, trace: list[Step]) -> Element | None:
    """The action's target, after any searching or paging that it takes to show it."""
    if (target := action.target) is None:
        return None
    if ranks(target.record) and turning(tab.page):
        await _go_to_extreme(tab, target.record, trace)
    if split_keys(target.record)[1]:
        return locate(tab.page, target)
    keys = target.record or ((target.says,) if target.says and target.role == "link" else ())
    return await _seek(tab, keys, lambda page: locate(page, target), trace)


async def gather(tab: Tab, lookup: Lookup, trace: list[Step]) -> list[str]:
    """The answer, from as many pages of the list as it takes."""

    def has_record(page: Snapshot) -> None:
        if not records_known_by(page, lookup.record):
            raise NoRecordError(f"No record here is {', '.join(lookup.record)}.")

    if lookup.kind == "value" and lookup.record and not ranks(lookup.record):
        await _seek(tab, lookup.record, has_record, trace)
    pages = await _whole_list(tab) if spans_pages(lookup) else [tab.page]
    if (answer := look_up(pages, lookup)) is None:
        raise StepError(
            f'The page gives no single answer for "{lookup.label or ", ".join(lookup.record)}".'
        )
    return answer


def spans_pages(lookup: Lookup) -> bool:
    return lookup.kind not in ("value", "total") or ranks(lookup.record)


async def _whole_list(tab: Tab) -> list[Snapshot]:
    pages = [tab.page]
    while step := await _turn_page(tab):
        if step.after.url != step.before.url and any(each.url == step.after.url for each in pages):
            break  # the pager has come round
        if len(pages) == MAX_LIST_PAGES:
            raise StepError(f"The list has more than {MAX_LIST_PAGES} pages, which is the limit.")
        had, has = (
            {record.ref: record.cells for record in page.records}.items()
            for page in (step.before, step.after)
        )
        if had <= has:  # it has grown
            pages[-1] = step.after
        else:
            again = {cells for _, cells in had} if step.action.kind == "scroll" else set()
            pages.append(
                step.after.but(
                    records=tuple(each for each in step.after.records if each.cells not in again)
                )
            )
    return pages


async def _go_to_extreme(tab: Tab, keys: Sequence[str], trace: list[Step]) -> None:
    """Reads the whole list, and comes back to the page of the record that the keys rank first."""
    # it is the same record's next step
    if trace and (last := trace[-1].action.target) and last.record == tuple(keys):
        return
    pages = await _whole_list(tab)
    if len(found := chosen_rows(pages, keys)) != 1:
        raise StepError(f"{len(found) or 'No'} records are {', '.join(keys)}.")
    page, row = found[0]
    if page.text != tab.page.text:
        trace.append(await tab.act(Action(kind="goto", value=pages[0].url)))
        for _ in range(pages.index(page)):
            trace.extend(filter(None, [await _turn_page(tab)]))
    if [each.cells for _, each in chosen_rows([tab.page], keys)] != [row.cells]:
        raise StepError("The list changed while it was read.")


async def _seek(
    tab: Tab, keys: Sequence[str], find: Callable[[Snapshot], Found], trace: list[Step]
) -> Found:
    try:
        return find(tab.page)
    except NotFoundError as error:
        if not keys:
            raise
        missing = error
    listing = tab.page
    queries = dict.fromkeys([keys[0], keywords(keys[0]), max(keywords(keys[0]).split(), key=len)])
    tried = {step.action.value for step in trace if step.action.kind == "type"}
    ways = [query for query in queries if query not in tried and search_boxes(listing)]
    # the list as it stands: a search box may be for something else
    ways.insert(0 if tried & queries.keys() else 1, "")
    for query in ways:
        if not query and tab.page is not listing:
            if not turning(listing):
                continue
            trace.append(await tab.act(Action(kind="goto", value=listing.url)))
        if query and (boxes := search_boxes(tab.page)):
            await play(tab, searching(boxes[0], query), trace)
        for _ in range(MAX_LIST_PAGES):
            try:
                return find(tab.page)
            except NotFoundError:
                if not (step := await _turn_page(tab)):
                    break
                trace.append(step)
    raise missing


async def _turn_page(tab: Tab) -> Step | None:
    if turn := turning(tab.page):
        step = await tab.act(turn)
        if step.after.text != step.before.text:
            return step
    return None
