"""Picks a day in a pop-up calendar, for date fields that take no typing."""

from __future__ import annotations

import re
from datetime import date
from typing import TYPE_CHECKING

from trodden.tasklet.elements import click
from trodden.tasklet.errors import NoElement
from trodden.tasklet.values import dates_in

if TYPE_CHECKING:
    from playwright.sync_api import Locator

_POPUPS = "[class*=calendar i], [class*=picker i], [role=dialog]"
_DAY = re.compile(r"^\s*\d\d?\s*$")
_MOST_MONTHS = 240


def pick_day(target: Locator, day: date) -> None:
    page = target.page
    click(target)
    popups = page.locator(_POPUPS).filter(has=page.get_by_text("28", exact=True))
    popup = popups.filter(visible=True).first
    for _ in range(_MOST_MONTHS if popup.count() else 0):
        shown = _month_shown(popup)
        if shown == day.replace(day=1):
            cells = popup.get_by_text(_DAY).filter(visible=True)
            numbers = [int(text) for text in cells.all_inner_texts()]
            click(cells.nth(numbers.index(day.day, numbers.index(1))))
            return
        way = "next" if shown < day else "prev"
        arrows = popup.locator(
            f":is([class*={way} i], [aria-label*={way} i], [title*={way} i])"
            ":not([class*=year i], [class*=super i], [aria-label*=year i])"
        )
        click(arrows.filter(has_not_text=_DAY, visible=True).first)
    raise NoElement(f"The field's calendar could not be turned to {day}.")


def _month_shown(popup: Locator) -> date:
    words = popup.locator("select option:checked").all_text_contents()
    words += [box.input_value() for box in popup.locator("input").all()]
    caption = " ".join([*words, popup.inner_text()])
    year = re.search(r"\d{4}", caption)
    for month in re.findall(r"[^\W\d]{3,10}|\d\d?(?= ?月)", caption) if year else ():
        assert year
        written = f"{year[0]}-{month}-1" if month.isdecimal() else f"1 {month} {year[0]}"
        if days := dates_in(written):
            return days[0][0]
    raise NoElement("The field's calendar does not say which month it shows.")
