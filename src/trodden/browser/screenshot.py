"""A picture of the window, with numbers on its elements and no secret in it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Locator, Page

from trodden.browser.window import Window
from trodden.core.errors import StepError
from trodden.core.secrets import Secrets


async def screenshot_of(
    window: Window,
    secrets: Secrets,
    refs: Mapping[int, str] | None = None,
    own_refs: Mapping[str, int] | None = None,
) -> bytes:
    """`refs` are Playwright's, and `own_refs` a snapshot's. Empty where the page would not rest."""
    layer = None
    try:
        page = window.page
        masks = await _showing_secrets(page, secrets)
        marks = await _marks(page, refs) if refs else []
        marks += [[number, ref] for ref, number in (own_refs or {}).items()]
        layer = await page.evaluate_handle("marks => __trodden.drawMarks(marks)", marks)
        return await page.screenshot(mask=masks, mask_color="#000")
    except (Error, StepError):
        return b""
    finally:
        with suppress(Error):  # its page has gone
            if layer:
                await layer.evaluate("layer => layer.remove()")


async def _showing_secrets(page: Page, secrets: Secrets) -> list[Locator]:
    """No secret is handed to the page's own scripts."""
    masks = []
    for frame in page.frames if any(True for _ in secrets) else ():
        masks += [frame.get_by_text(secret) for secret in secrets]
        fields = frame.locator("input:not([type=password]), textarea")
        texts = await fields.evaluate_all("all => all.map(el => el.value + el.placeholder)")
        masks += [
            fields.nth(place) for place, text in enumerate(texts) if secrets.mask(text) != text
        ]
    return masks


async def _marks(page: Page, refs: Mapping[int, str]) -> list[list[object]]:
    """A number and a box for each element of the top frame, where boxes are the window's own."""
    numbers = {ref: number for number, ref in refs.items()}
    nodes: list[Any] = list(await page.aria_snapshot_json(mode="ai", boxes=True))
    marks: list[list[object]] = []
    for node in nodes:
        if isinstance(node, dict):
            nodes += node.get("children", ()) if node["role"] != "iframe" else ()
            if node.get("ref") in numbers and "box" in node:
                marks.append([numbers[node["ref"]], node["box"]])
    return marks
