"""Puts text into inputs, editors and date pickers, and reads it back."""

from __future__ import annotations

from datetime import date

from playwright.async_api import ElementHandle

from trodden.browser.window import Window, ask
from trodden.core.errors import StepError
from trodden.core.page import Element, Snapshot
from trodden.solvers.search.acting.calendar import pick_day
from trodden.solvers.search.language.clock import clock_time
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.values import same_value

_PLAIN = ("", "text", "email", "password", "search", "tel", "url")


async def insert(window: Window, field: Element, text: str, leave: bool) -> Snapshot | None:
    """The quickest way, for plain text in a plain field.

    The page afterwards; None where `type_text` is needed.
    """
    plain = (
        field.tag in ("input", "textarea")
        and field.type in _PLAIN
        and not (field.readonly or field.hidden)
    )
    if not (plain and text and not days_in(text) and await window.call(field.ref, "selectText")):
        return None
    await window.page.keyboard.insert_text(text)
    page = await window.at_rest(field.ref * leave)
    return (
        page
        if _shows(window, page, field, "•" * len(text) if field.type == "password" else text)
        else None
    )


async def type_text(
    window: Window, field: Element, handle: ElementHandle, text: str, leave: bool
) -> None:
    """Tries the quickest way first.

    `leave` moves the focus on, which is when many pages check or save a field.
    """
    text = clock_time(text) or text if field.type == "time" else text
    days = sorted(day for day in days_in(text) if len(day) == 10)
    for way in (
        ()
        if field.readonly
        else (_press_keys, _fill)
        if days and field.type == "text"
        else (_fill, _press_keys)
    ):
        await way(window, field, handle, text)
        if leave:
            await handle.evaluate("el => el.blur()")
        await window.settle()
        if await _holds(window, field, handle, text):
            return
    if len(days) == 1:
        await pick_day(window, field, handle, date.fromisoformat(days[0]))
        await window.settle()
        if await _holds(window, field, handle, text):
            return
    raise StepError(f'The field "{field.caption}" did not keep what was typed into it.')


async def _fill(window: Window, field: Element, handle: ElementHandle, text: str) -> None:
    if field.type != "editor":
        await handle.fill(text, force=True)
    elif not await ask(handle, "setCode", text):
        await handle.focus()
        await window.page.keyboard.press("ControlOrMeta+A")
        await window.page.keyboard.insert_text(text)


async def _press_keys(window: Window, field: Element, handle: ElementHandle, text: str) -> None:
    """For masks and pickers that believe only key presses.

    A line break is never a key: it could send the form.
    """
    await handle.focus()
    await window.page.keyboard.press("ControlOrMeta+A")
    await window.page.keyboard.press("Delete")
    await (
        window.page.keyboard.insert_text
        if "\n" in text or "\r" in text
        else window.page.keyboard.type
    )(text)


async def _holds(window: Window, field: Element, handle: ElementHandle, text: str) -> bool:
    if window.gate.sent:  # the field saved itself; it is not typed twice
        return True
    if field.type == "password":
        return await handle.input_value() == text
    return _shows(window, await window.snapshot(), field, text)


def _shows(window: Window, page: Snapshot, field: Element, text: str) -> bool:
    now = page.element_by_ref.get(field.ref)
    if now is None:  # redrawn or replaced as it was typed in
        return bool(window.gate.sent or window.gate.held) or any(
            same_value(each.value, text) for each in page.elements
        )
    return bool(window.gate.sent) or same_value(now.value, text)
