"""A picture of the window, with numbers on its controls and no secret in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from playwright.async_api import Error, Frame, JSHandle

from trodden.core.secrets import Secrets
from trodden.solvers.search.acting.tab import Tab


async def marked_screenshot(tab: Tab, numbers: Mapping[str, int], secrets: Secrets) -> bytes:
    """`numbers` are by ref. Empty where the page would not hold still. No secret is handed to the page's own scripts."""
    window, labels = tab.window, defaultdict[Frame, list[tuple[str, int | None]]](list)
    covered = [
        (each.ref, None)
        for each in tab.page.elements
        if secrets.mask(each.value + each.hint) != each.value + each.hint
    ]
    for ref, number in [*covered, *numbers.items()]:
        labels[window.frame_of(ref)].append((ref.partition(":")[2], number))
    layers: list[JSHandle] = []
    try:
        for frame, marks in labels.items():
            layers.append(
                await frame.evaluate_handle(
                    "marks => __trodden.drawMarks(marks)", [*map(list, marks)]
                )
            )
        texts = [frame.get_by_text(secret) for frame in window.page.frames for secret in secrets]
        return await window.page.screenshot(mask=texts, mask_color="#000")
    except Error:
        return b""
    finally:
        for layer in layers:
            with suppress(Error):  # its page has gone
                await layer.evaluate("layer => layer.remove()")
