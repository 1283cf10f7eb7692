"""Sets a field and reads it back, whatever its widget."""

from __future__ import annotations

import re
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING

from trodden.tasklet.calendar import pick_day
from trodden.tasklet.choices import choose, pair_around, radio_label, radios_of, stars_of
from trodden.tasklet.elements import click, has_tag, reveal
from trodden.tasklet.errors import Ambiguous, NotFound
from trodden.tasklet.names import one_line, option_index, spelling
from trodden.tasklet.values import dates_in, is_same_value

if TYPE_CHECKING:
    from playwright.sync_api import Locator

_CODE_EDITOR = (
    "xpath=ancestor-or-self::*[contains(concat(' ', @class, ' '), ' CodeMirror ')"
    " or contains(@class, 'ace_editor') or contains(@class, 'cm-editor')][1]"
)
_CODE_LINES = ".CodeMirror-line, .ace_line, .cm-line"


def set_field(target: Locator, value: object) -> None:
    """Types a text, number or date, ticks a box (True or False), or chooses an option."""
    if isinstance(value, bool):
        _tick(target, value)
    elif is_choice(target):
        choose(target, value)
    elif target.get_attribute("type") == "file":
        target.set_input_files(str(value))
    else:
        _type(target, value)


def type_in(target: Locator, value: object) -> None:
    """Types and stays in the field, so that Enter can follow, as in a search box."""
    reveal(target)
    target.fill(_written_for(target, target.get_attribute("type") or "text", value))


def field_value(target: Locator) -> str | bool:
    """A box's state, the label of the chosen option, or the text."""
    if (radios := radios_of(target)).count():
        return next((radio_label(radio) for radio in radios.all() if radio.is_checked()), "")
    if has_tag(target, "select"):
        return ", ".join(map(one_line, target.locator("option:checked").all_text_contents()))
    if _is_toggle(target):
        return target.is_checked()
    if stars_of(target).count():
        return target.locator("xpath=..//input").first.input_value()
    if (editor := target.locator(_CODE_EDITOR)).count():
        return "\n".join(editor.locator(_CODE_LINES).all_text_contents()).replace("\u200b", "")
    if not (has_tag(target, "input") or has_tag(target, "textarea")):
        return re.sub(r"(?m)^[×✕✖]\n|\n[×✕✖]$", "", target.inner_text().strip())  # a chip's button
    text = target.input_value()
    if not text and target.get_attribute("role") == "combobox":  # it is shown beside the input
        around = target.locator("xpath=ancestor::*[normalize-space()][1]")
        return one_line(around.inner_text())
    return text


def holds(target: Locator, value: object) -> bool:
    """Whether a field has this value. Text is compared exactly; numbers and dates by meaning."""
    shown = field_value(target)
    if isinstance(shown, bool) or isinstance(value, bool):
        return shown == value
    if not is_choice(target):
        return is_same_value(shown, value)
    if value == "":
        is_first = target.locator("option").first.and_(target.locator(":checked")).count() > 0
        return is_first or not target.input_value()
    labels = target.locator("option:checked").all_text_contents() or shown.split("\n")
    if (pair := pair_around(target)).count():
        labels = pair.locator("select").last.locator("option").all_text_contents()
    try:
        option_index(value, labels)
    except (NotFound, Ambiguous):
        return False
    return True


def is_choice(target: Locator) -> bool:
    if radios_of(target).count() or has_tag(target, "select") or stars_of(target).count():
        return True
    takes_any_text = target.get_attribute("list") is not None
    is_dropdown = target.get_attribute("role") in ("combobox", "listbox", "button")
    return (is_dropdown and not takes_any_text) or has_tag(target, "button")


def _is_toggle(target: Locator) -> bool:
    return (
        target.get_attribute("type") == "checkbox"
        or target.get_attribute("aria-checked") is not None
    )


def _tick(target: Locator, wanted: bool) -> None:
    if target.is_checked() == wanted:
        return
    if target.is_visible():
        click(target)
    else:  # its label is drawn in its place
        target.dispatch_event("click")


def _type(target: Locator, value: object) -> None:
    """Tries the quickest way first. Masks and date pickers believe only key presses."""
    kind = target.get_attribute("type") or "text"
    text = _written_for(target, kind, value)
    days = [days[0] for days in dates_in(text) if len(text) < 32]
    ways = [_press_keys, _fill] if days and kind == "text" else [_fill, _press_keys]
    if target.locator(_CODE_EDITOR).count():
        ways = [_insert]
    else:
        reveal(target)
    for way in ways if target.get_attribute("readonly") is None else ():
        way(target, text)
        if not target.count():  # it saved itself, or was redrawn
            return
        target.blur()
        if not target.count() or _has_taken(target, text):
            return
    if days:
        pick_day(target, value if isinstance(value, date) else days[0])
        if _has_taken(target, text):
            return
    raise RuntimeError(f"{target} did not keep what was typed into it.")


def _written_for(target: Locator, kind: str, value: object) -> str:
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    is_number_as_text = isinstance(value, Decimal) and kind != "number"
    if is_number_as_text and re.search(r"\d,\d\d?$", str(field_value(target))):
        return text.replace(".", ",")
    if kind == "time" and (clock := re.fullmatch(r"(\d\d?)(?::(\d\d))? ?([ap])m", text.lower())):
        hours = int(clock[1]) % 12 + (12 if clock[3] == "p" else 0)
        return f"{hours:02}:{clock[2] or '00'}"
    return text


def _has_taken(target: Locator, text: str) -> bool:
    """A mask or a picker may write it in its own way."""
    shown = str(field_value(target))
    days = {day for days in dates_in(text) for day in days}
    is_same_day = any(days.intersection(others) for others in dates_in(shown))
    return is_same_day or spelling(shown) == spelling(text) or is_same_value(shown, text)


def _fill(target: Locator, text: str) -> None:
    target.fill(text, force=True)


def _insert(target: Locator, text: str) -> None:
    target.focus()
    target.page.keyboard.press("ControlOrMeta+A")
    target.page.keyboard.insert_text(text)


def _press_keys(target: Locator, text: str) -> None:
    if "\n" in text or "\r" in text:  # as a key, a line break could send the form
        _insert(target, text)
        return
    target.press("ControlOrMeta+A")
    target.press("Delete")
    target.press_sequentially(text)
