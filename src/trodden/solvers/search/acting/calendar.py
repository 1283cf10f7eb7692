"""Picks a day in a pop-up calendar, for date fields that take no typing."""

from __future__ import annotations

import re
from datetime import date

from playwright.async_api import ElementHandle

from trodden.browser.window import Window
from trodden.core.errors import StepError
from trodden.core.page import Element
from trodden.solvers.search.acting.pointer import click
from trodden.solvers.search.language.dates import days_in

_MOST_MONTHS = 240


async def pick_day(window: Window, field: Element, handle: ElementHandle, day: date) -> None:
    frame, prefix = window.frame_of(field.ref), field.ref.partition(":")[0]
    await click(handle)
    for _ in range(_MOST_MONTHS):
        await window.settle()
        shown = await frame.evaluate("__trodden.calendar()")
        caption = re.sub(r"\s*([年月])\s*", r"\1", shown["caption"]) if shown else ""
        month = next(
            (value for value in days_in(caption) if re.fullmatch(r"\d{4}-\d\d", value)), None
        )
        if month is None:
            break
        here = month == f"{day:%Y-%m}"
        ref = (
            "".join(shown["days"][day.day - 1 : day.day])
            if here
            else shown["on" if month < f"{day:%Y-%m}" else "back"]
        )
        if not ref:
            break
        await click(await window.handle(f"{prefix}:{ref}"))
        if here:
            return
    raise StepError(f'The calendar of "{field.caption}" could not be turned to {day}.')
