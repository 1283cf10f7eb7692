"""Answers a cookie banner, refusing what can be refused."""

from __future__ import annotations

import re
from contextlib import suppress

from playwright.async_api import Error

from trodden.browser.window import Window
from trodden.core.errors import StepError
from trodden.core.page import Snapshot

_REFUSES = re.compile(
    r"\b(reject|decline|refuse|deny|necessary|essential|ablehnen|rechazar)|拒绝|必要", re.IGNORECASE
)
_ACCEPTS = re.compile(
    r"\b(accept|agree|allow|ok\b|got it|understand|close|dismiss|akzeptieren|zustimmen|aceptar)"
    "|接受|同意|知道了",
    re.IGNORECASE,
)


async def answer_cookie_banner(window: Window, page: Snapshot) -> bool:
    """Returns whether the page had one. Any request that the answer makes stays held."""
    buttons = [
        element
        for element in page.elements
        if element.region == "consent" and not element.hidden and not element.is_field
    ]
    for words in (_REFUSES, _ACCEPTS):
        if button := next((button for button in buttons if words.search(button.name)), None):
            with suppress(Error, StepError):  # the banner left by itself
                await (await window.handle(button.ref)).click()
            await window.settle()
            return True
    return False
