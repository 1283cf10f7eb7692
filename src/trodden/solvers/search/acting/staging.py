"""What an environment needs of a window beside actions: its size, a script of its own, and a
changed layout.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from playwright.async_api import Error

from trodden.browser.chromium import reason
from trodden.browser.window import MAX_NODES, MAX_TEXT, page_script
from trodden.core.errors import SiteError, StepError
from trodden.core.page import Element, Snapshot
from trodden.core.writes import Gesture
from trodden.solvers.search.acting.tab import Tab

if TYPE_CHECKING:
    from playwright import sync_api


async def evaluate(tab: Tab, script: str, argument: object = None) -> Any:
    """Raises `SiteError` where the page has crashed, or the browser has."""
    try:
        return await tab.window.page.evaluate(script, argument)
    except Error as error:
        if "context was destroyed" in error.message:  # the page left by itself
            return None
        raise SiteError(f"The page cannot be used: {reason(error)}.") from None
    except StepError as error:
        raise SiteError(str(error)) from None


async def start_page(tab: Tab, url: str, script: str, argument: object) -> Any:
    """Loads a page that is complete at its load event and that a script then starts, and reads it
    only after that.
    """
    window = tab.window
    tab.gate.begin(Gesture())
    tab.gate.known_reads.add(url)
    window.alerts.clear()
    try:
        await window.page.goto(url)
    except Error as error:
        raise SiteError(f"The page cannot be loaded: {reason(error)}.") from None
    except StepError as error:
        raise SiteError(str(error)) from None
    window.take_as_still()
    result = await evaluate(
        tab, f"async (argument) => (await __trodden.quiet(0), ({script})(argument))", argument
    )
    await look(tab)
    return result


async def look(tab: Tab) -> None:
    """Reads the page anew, once it is still."""
    try:
        tab.page = await tab.window.at_rest()
    except Error as error:
        raise SiteError(f"The page cannot be used: {reason(error)}.") from None
    except StepError as error:
        raise SiteError(str(error)) from None


async def control_at(
    tab: Tab, point: tuple[float, float]
) -> tuple[Element | None, tuple[float, float]]:
    """The control at a point of the window, and where that point is in the document."""
    script = "([x, y]) => [__trodden.refsAround(document.elementFromPoint(x, y)), scrollX, scrollY]"
    refs, left, top = await evaluate(tab, script, point) or ((), 0, 0)
    control = next(filter(None, map(tab.page.element_by_ref.get, refs)), None)
    return control, (point[0] + left, point[1] + top)


def snapshot_of(page: sync_api.Page) -> Snapshot:
    """Of the top frame of a page that has the page script, once it is still."""
    limits = {"prefix": "0:", "maxNodes": MAX_NODES, "maxText": MAX_TEXT}
    for _ in range(3):
        with suppress(Error):  # it was leaving
            page.wait_for_load_state()
            if read := page.evaluate(
                "given => window.__trodden?.readAtRest('', 1500, given)", limits
            ):
                return Snapshot.model_validate_json(read[1])
    return Snapshot(url=page.url)


async def resize(tab: Tab, width: int, height: int) -> None:
    await tab.window.page.set_viewport_size({"width": width, "height": height})


async def redesign(
    tab: Tab, seed: int, order: bool, styles: bool, labels: Mapping[str, str]
) -> None:
    """Changes how the page looks, once for each document, and not what it does.

    `labels` has the new wording of each.
    """
    await evaluate(tab, page_script(("redesign",)))
    await evaluate(
        tab,
        "look => __troddenRedesign(look)",
        {"seed": seed, "order": order, "styles": styles, "labels": dict(labels)},
    )
    await look(tab)
