"""Chooses an option in a select, a radio group, a custom dropdown or a pair of lists, and reads it
back.
"""

from __future__ import annotations

from contextlib import suppress
from functools import partial

from playwright.async_api import ElementHandle, Error

from trodden.browser.window import Window, ask, related
from trodden.core.errors import StepError
from trodden.core.page import Element, Option, Snapshot
from trodden.solvers.search.acting.pointer import click
from trodden.solvers.search.language.choices import choose
from trodden.solvers.search.language.matching import says
from trodden.solvers.search.language.values import keywords
from trodden.solvers.search.language.vocabulary import begins, has


class NoOptionError(StepError):
    """The field does not offer this value."""


async def select(window: Window, field: Element, handle: ElementHandle, value: str) -> Option:
    option = choose(value, field.options)
    # another click would take it off again
    if option and option.selected and field.type == "picker":
        raise StepError(f'"{field.caption}" has "{option.label}" already.')
    if option and option.ref:
        await click(await window.handle(option.ref))
    elif option and field.tag == "select":
        kept = [each.value for each in field.options if each.selected and field.multiple]
        await handle.select_option([*kept, option.value], force=True)
    elif field.type == "chooser":
        return await _from_dialog(window, field, handle, value)
    elif option or field.open_ended:
        option = await _from_dropdown(window, field, handle, value)
    else:
        raise NoOptionError(f'"{field.caption}" has no single option "{value}".')
    await window.settle()
    if window.gate.sent or window.gate.held:
        return option
    page = await window.snapshot()
    now = page.element_by_ref.get(field.ref)
    chosen = (
        [each for each in now.options if each.selected and each.label == option.label]
        if now
        else []
    )
    if (
        now
        and value
        and not chosen
        and not says(option.label, now.value)
        and not _shares(option.label, now.value)
    ):
        raise StepError(f'"{field.caption}" did not keep the option "{option.label}".')
    if now and now.multiple:
        await _move_across(window, page, now)
    return chosen[0] if chosen else option


async def _from_dropdown(
    window: Window, field: Element, handle: ElementHandle, value: str
) -> Option:
    before = await window.snapshot()
    await click(await related(handle, "faceOf") or handle)
    await window.settle()
    box = await related(handle, "focusedInput")
    for typed in dict.fromkeys(
        [value, keywords(value), max(keywords(value).split(), key=len), ""] if box else [""]
    ):
        if box:
            await box.fill(typed, force=True)
            await window.settle()
        offered = _offered(before, await window.snapshot())
        if option := choose(value, offered) or _by_full_name(value, offered):
            await click(chosen := await window.handle(option.ref))
            if field.type == "picker":
                await _close(window, handle, chosen)
            return option.but(ref="")
    await window.page.keyboard.press("Tab" if field.region == "dialog" else "Escape")
    raise NoOptionError(f'"{field.caption}" offers no single "{value}".')


async def _from_dialog(window: Window, field: Element, handle: ElementHandle, value: str) -> Option:
    before = await window.snapshot()
    await click(handle)
    page = await window.at_rest()
    known = {each.ref for each in before.elements if not each.hidden}
    boxes = (
        each
        for each in page.elements
        if each.ref not in known and not each.hidden and each.type in ("text", "search")
    )
    if box := next(
        (
            each
            for each in boxes
            if has(f"{each.type} {each.caption} {each.hint}", "interface.search")
        ),
        None,
    ):
        await (entry := await window.handle(box.ref)).fill(value)
        await entry.press("Enter")
        page = await window.at_rest()
    if not (option := choose(value, _offered(before, page))):
        await window.page.keyboard.press("Escape")
        raise NoOptionError(f'"{field.caption}" offers no single "{value}".')
    await click(await window.handle(option.ref))
    page = await window.at_rest()
    if page.modal != before.modal or page.text.count(option.label) <= before.text.count(
        option.label
    ):
        raise StepError(f'"{field.caption}" did not keep the option "{option.label}".')
    return option.but(ref="")


def _shares(label: str, shown: str) -> bool:
    return label in shown or (bool(shown) and f" {shown} " in f" {label} ")


def _by_full_name(value: str, options: list[Option]) -> Option | None:
    """A person is often offered with a handle or an address beside the name."""
    named = [
        each.but(label=" ".join(word for word in each.label.split() if not word.islower()))
        for each in options
    ]
    return (
        options[named.index(found)] if value.istitle() and (found := choose(value, named)) else None
    )


async def _close(window: Window, field: ElementHandle, option: ElementHandle) -> None:
    """A list that stays open for more choices saves them as it closes."""
    with suppress(Error):  # the choice has loaded another page
        for leave in (partial(ask, option, "clickAway"), partial(field.press, "Escape")):
            await window.settle()
            if window.gate.wrote.is_set() or not await ask(option, "isVisible"):
                return
            await leave()


def _offered(before: Snapshot, now: Snapshot) -> list[Option]:
    shown = [each for each in now.elements if not each.hidden and not each.is_field]
    were_shown = {each.ref for each in before.elements if not each.hidden}
    offered = [each for each in shown if each.role == "option"] or [
        each for each in shown if each.ref not in were_shown
    ]
    return [Option(label=each.name, value=each.value, ref=each.ref) for each in offered]


async def _move_across(window: Window, page: Snapshot, source: Element) -> None:
    """In a pair of lists, an option counts only once the button between them has moved it."""
    after = [each for each in page.elements[page.elements.index(source) + 1 :] if not each.hidden][
        :8
    ]
    second = next((at for at, each in enumerate(after) if each.multiple), 0)
    for button in after[:second]:
        words = f"{button.name} {button.hint}"
        moves = begins(words, "interface.choose") or button.name in (">", "→", "›")
        if (
            moves
            and not button.is_field
            and not button.submits
            and not has(words, "grammar.everything", "interface.dismiss")
        ):
            await click(await window.handle(button.ref))
            await window.settle()
            return
