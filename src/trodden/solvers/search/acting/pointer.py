"""Clicking and hovering, as a person would where the control can be reached."""

from __future__ import annotations

from playwright.async_api import ElementHandle

from trodden.browser.window import Window, ask, related
from trodden.core.errors import StepError
from trodden.core.page import Element

_MENU_DEPTH = 4
_DRAG_STEPS = 12


async def click(handle: ElementHandle) -> None:
    """A control under its own label, or under a tooltip or calendar, gets the event directly."""
    if await ask(handle, "aim"):
        await handle.click(force=True, no_wait_after=True)
    else:
        await handle.evaluate("el => el.click()")


async def click_in_view(window: Window, element: Element) -> bool:
    """The quickest way, for a control of the top frame that nothing covers.

    False where it did nothing.
    """
    if point := not element.hidden and await window.call(element.ref, "pointOn"):
        await window.page.mouse.click(*point)
    return bool(point)


async def hover(handle: ElementHandle) -> None:
    await ask(handle, "aim")
    await handle.hover(force=True)


async def drag(window: Window, handle: ElementHandle, row: ElementHandle, above: bool) -> None:
    """Drops it just inside the row's upper or lower edge, or on a column.

    Scripts take only a move in steps for a drag.
    """
    await ask(handle, "aim")
    start, end, mouse = await handle.bounding_box(), await row.bounding_box(), window.page.mouse
    if not (start and end):
        raise StepError("The row to be dragged is hidden.")
    x, y = start["x"] + start["width"] / 2, start["y"] + start["height"] / 2
    await mouse.move(x, y)
    await mouse.down()
    if end["x"] <= x <= end["x"] + end["width"]:
        await mouse.move(x, end["y"] + end["height"] * (0.2 if above else 0.8), steps=_DRAG_STEPS)
    else:  # another column, which may be long or short
        await mouse.move(
            end["x"] + end["width"] / 2,
            min(max(y, end["y"] + 5), end["y"] + end["height"] - 5),
            steps=_DRAG_STEPS,
        )
    await window.settle()
    await mouse.up()


async def reach(window: Window, element: Element) -> ElementHandle:
    """The control's handle.

    A hidden one is first shown by its opener, or by hovering over what holds it.
    """
    handle = await window.handle(element.ref)
    if not element.hidden or element.href.startswith("http"):
        return handle
    if element.opener:
        await click(await window.handle(element.opener))
        await window.settle()
    for _ in range(_MENU_DEPTH):
        if await ask(handle, "isVisible"):
            return handle
        if holder := await related(handle, "nearestVisible"):
            await hover(holder)
            await window.settle()  # many menus open after a delay
    raise StepError(f'The {element.role} "{element.caption}" is hidden.')
