"""Goes to a record again after its write, to see what the server now has."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urljoin

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import Element, Snapshot
from trodden.core.stages import Check
from trodden.core.trace import Step
from trodden.core.urls import address, origin
from trodden.solvers.search.acting.locate import NotFoundError, locate
from trodden.solvers.search.acting.playing import bring_up, play
from trodden.solvers.search.acting.tab import Tab, Tabs, foresee
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.checks.proof import Verdict, count_in, shows_change
from trodden.solvers.search.language.choices import choose, is_blank
from trodden.solvers.search.language.ordering import drop_of
from trodden.solvers.search.language.records import records_known_by
from trodden.solvers.search.language.values import same_value
from trodden.tasklet.edits import labelled_part

_TIMELY = re.compile(r"\d|\b(ago|now)\b")
_ONWARD = re.compile(r'"(?:redirect|location|next)(?:_?(?:to|url))?" *: *"([^"]+)"', re.IGNORECASE)


async def look_again(
    session: Tabs, tab: Tab, trace: Sequence[Step], check: Check, so_far: Verdict
) -> Verdict:
    """Goes to the record anew, in another context, and reads what the server now has."""
    other = await session.open_tab(await tab.storage())
    try:
        if check.result == "removes":
            agrees = await is_gone(other, trace)
        elif trace[-1].action.kind == "drag":
            agrees = await stands_there(other, trace)
        else:
            agrees = (
                await holds_values(other, trace)
                if check.result == "edits" or _only_chooses(trace)
                else None
            )
            if (
                agrees is None
                and so_far.state == "sent"
                and {step.action.kind for step in trace if step.change} <= {"check", "select"}
            ):
                agrees = await holds_values(other, trace) or None  # a form of settings alone
            agrees = (
                await shows_up(other, trace)
                if agrees is None and so_far.state == "sent"
                else agrees
            )
    finally:
        await other.close()
    if agrees is None:
        return so_far
    return (
        Verdict("confirmed")
        if agrees
        else Verdict("sent", "the site still shows the record as it was")
    )


def _only_chooses(trace: Sequence[Step]) -> bool:
    """A box or a list that saves itself is a field of its record."""
    return trace[-1].action.sets and trace[-1].action.kind in ("check", "select")


async def shows_up(tab: Tab, trace: Sequence[Step]) -> bool | None:
    """Whether the change stands on the page that the reply names, on the write's own page, or on
    the one before that.
    """
    last = trace[-1]
    passed = [*dict.fromkeys(step.before.url for step in reversed(trace))][:2]
    for url in dict.fromkeys(filter(None, [address_in_reply(last), *passed])):
        with suppress(StepError):
            await tab.act(Action(kind="goto", value=url))
            if tab.page.status < 400 and shows_change((*trace[:-1], last.but(after=tab.page))):
                return True
    if any(step.change for step in trace) or not await _retrace(tab, trace, len(trace) - 1):
        return None
    if shows_choice(last, tab.page) or shows_change(
        (last.but(after=tab.page),)
    ):  # it was pressed in a dialog or a panel
        return True
    return await _has_new_state(tab, trace) or None


async def _has_new_state(tab: Tab, trace: Sequence[Step]) -> bool:
    """Whether the row whose button was pressed, or else its page, now has another word under one of
    its labels.
    """
    first = next(
        (at for at, step in enumerate(trace) if step.action.target and step.action.target.record),
        None,
    )
    first = (
        first
        if first is not None and address(trace[first].before.url) == address(trace[-1].before.url)
        else None
    )
    stayed = next(
        at
        for at, step in enumerate(trace)
        if address(step.before.url) == address(trace[-1].before.url)
    )
    step = trace[stayed if first is None else first]
    if not await _retrace(tab, trace, trace.index(step)):
        return False
    keys = step.action.target.record if step.action.target else ()
    return states_differ(step.before, tab.page, keys)


async def is_gone(tab: Tab, trace: Sequence[Step]) -> bool | None:
    """Whether the page that listed the record no longer does.

    None where the way to that page cannot be retraced.
    """
    naming = [
        at
        for at, step in enumerate(trace)
        if (target := step.action.target) and (target.record or target.says)
    ]
    if not naming or not await _retrace(tab, trace, naming[-1]):
        return None
    step = trace[naming[-1]]
    assert step.action.target
    try:
        locate(tab.page, step.action.target)
    except NotFoundError:
        return (
            True
            if tab.page.status < 400 and tab.page.title == step.before.title
            else await _is_nowhere(tab, step.action)
        )
    except StepError:
        return None
    return False


async def _is_nowhere(tab: Tab, action: Action) -> bool | None:
    if tab.page.status >= 400:
        return None
    try:
        await bring_up(tab, action, [])
    except StepError as error:
        return isinstance(error, NotFoundError) or None
    return False


async def stands_there(tab: Tab, trace: Sequence[Step]) -> bool | None:
    """Whether a dragged row has kept its new place."""
    with suppress(StepError):
        if await _retrace(tab, trace, len(trace) - 1):
            return drop_of(tab.page, trace[-1].action).is_there
    return None


async def holds_values(tab: Tab, trace: Sequence[Step]) -> bool | None:
    first = next((at for at, step in enumerate(trace) if step.action.sets), 0)
    if not await _retrace(tab, trace, first):
        return None
    try:
        await bring_up(tab, trace[first].action, [])
    except StepError:
        return None
    found = [
        verdict
        for step in trace[first:]
        if step.action.sets and (verdict := _holds_value(tab.page, step)) is not None
    ]
    return all(found) if found else None


def _holds_value(page: Snapshot, step: Step) -> bool | None:
    """None where the field cannot tell."""
    action, made = step.action, step.change
    try:
        element = locate(page, action.target) if action.target else None
    except StepError:
        return None
    if element is None or element.type in ("password", "file") or element.role == "radio":
        return None
    if action.kind == "select" and not action.value:
        return all(is_blank(option) for option in element.options if option.selected)
    if made and (not action.value or action.edit in ("remove", "raise", "lower")):
        return same_value(element.value, made.new or "")
    if action.kind == "select" and made and element.value == made.new:
        return True
    if not (element.value or element.options or action.kind == "check"):
        return None
    return _shows_value(page, action, element)


def _shows_value(page: Snapshot, action: Action, element: Element) -> bool | None:
    if action.edit == "append":
        return action.value in element.value
    if action.edit == "labelled":
        part = labelled_part(element.value, action.anchor)
        return part is not None and same_value(part[1], action.value)
    if element.type == "picker" or element.multiple:
        option = choose(action.value, element.options)
        return True if option and option.selected else None
    change = foresee(page, action, element).change
    return same_value(change.old or "", change.new or "") if change else None


async def _retrace(tab: Tab, trace: Sequence[Step], until: int) -> bool:
    """Comes to the page on which that step was done, from the last one on the way that an address
    loads.
    """
    start = max(
        (at + 1 for at, step in enumerate(trace[:until]) if _loads_address(step)), default=0
    )
    try:
        await tab.revisit(trace[start].before.url, ())
        await play(tab, [step.action for step in trace[start:until]], [])
    except StepError:
        return False
    return not asks_to_sign_in(tab.page)


def _loads_address(step: Step) -> bool:
    target, moved = step.action.target, address(step.after.url) != address(step.before.url)
    return moved and bool(step.link or (target and _is_plain(locate(step.before, target), step)))


def _is_plain(control: Element, step: Step) -> bool:
    """A form that gets, or a script that has only changed the address."""
    return control.method == "GET" or (
        not control.method and step.action.kind == "click" and not (step.sent or step.after.modal)
    )


def shows_choice(step: Step, afresh: Snapshot) -> bool:
    """What was chosen from a menu such as "Add to" now stands on the page, which was loaded
    anew.
    """
    chosen = step.action.target.says if step.action.target else ""
    return count_in(afresh, chosen) > count_in(step.before, chosen)


def states_differ(before: Snapshot, afresh: Snapshot, keys: Sequence[str]) -> bool:
    """A figure may be a clock or a counter of visits, so only words count."""

    def states(page: Snapshot) -> dict[str, str]:
        rows = records_known_by(page, keys) if keys else []
        cells = {
            cell.header: cell.text
            for row in rows[:1]
            for cell in row.cells
            if cell.header and not cell.acts
        }
        stated = (
            cells
            if keys
            else {
                each.label: each.value for each in page.facts if not (each.implied or each.record)
            }
        )
        return {
            label: text
            for label, text in stated.items()
            if len(rows) < 2 and not _TIMELY.search(text)
        }

    old, new = states(before), states(afresh)
    return any(new[label] != text for label, text in old.items() if label in new)


def address_in_reply(step: Step) -> str:
    """Where a reply to a script tells the page to go."""
    found = _ONWARD.search(step.response.body) if step.response else None
    url = urljoin(step.before.url, found[1].replace("\\/", "/")) if found else ""
    return url if origin(url) == origin(step.before.url) else ""
