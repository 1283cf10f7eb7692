"""Goes to a record again after its write, to see what the server now has."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from trodden.browser.contexts import Session
from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import Element
from trodden.core.stages import Check
from trodden.core.trace import Step
from trodden.core.urls import address
from trodden.solvers.search.acting.locate import NotFoundError, locate
from trodden.solvers.search.acting.playing import bring_up, play
from trodden.solvers.search.acting.tab import Tab, foresee
from trodden.solvers.search.checks.pages import asks_to_sign_in
from trodden.solvers.search.checks.proof import (
    Verdict,
    address_in_reply,
    shows_change,
    shows_choice,
    states_differ,
)
from trodden.solvers.search.language.choices import choose, is_blank
from trodden.solvers.search.language.ordering import drop_of
from trodden.solvers.search.language.values import labelled_part, same_value


async def look_again(
    session: Session, tab: Tab, trace: Sequence[Step], check: Check, so_far: Verdict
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
    """Whether the change stands on the page that the reply names, on the write's own page, or on the one before that."""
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
    """Whether the row whose button was pressed, or else its page, now has another word under one of its labels."""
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
    """Whether the page that listed the record no longer does. None where the way to that page cannot be retraced."""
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
    found = []
    for action, made in ((step.action, step.change) for step in trace[first:]):
        try:
            element = locate(tab.page, action.target) if action.sets and action.target else None
        except StepError:
            continue
        if element is None or element.type in ("password", "file") or element.role == "radio":
            continue
        if action.kind == "select" and not action.value:
            found.append(all(is_blank(each) for each in element.options if each.selected))
        elif made and (not action.value or action.edit in ("remove", "raise", "lower")):
            found.append(same_value(element.value, made.new or ""))
        elif action.kind == "select" and made and element.value == made.new:
            found.append(True)
        elif not (element.value or element.options or action.kind == "check"):
            continue
        elif action.edit == "append":
            found.append(action.value in element.value)
        elif action.edit == "labelled":
            found.append(
                (part := labelled_part(element.value, action.anchor)) is not None
                and same_value(part[1], action.value)
            )
        elif element.type == "picker" or element.multiple:
            found += [True] * bool(
                (option := choose(action.value, element.options)) and option.selected
            )
        elif change := foresee(tab.page, action, element).change:
            found.append(same_value(change.old or "", change.new or ""))
    return all(found) if found else None


async def _retrace(tab: Tab, trace: Sequence[Step], until: int) -> bool:
    """Comes to the page on which that step was done, from the last one on the way that an address loads."""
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
