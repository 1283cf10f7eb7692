"""Whether the site plainly refused a write. An acceptance proves nothing, so none is looked for."""

from __future__ import annotations

from contextlib import suppress
from urllib.parse import urljoin

from playwright.async_api import Error

from trodden.browser.gate import Sent
from trodden.browser.window import Window
from trodden.core.errors import StepError
from trodden.core.page import Snapshot
from trodden.core.urls import address
from trodden.runtime.refusals import json_error


async def refusal_of(sent: Sent, window: Window) -> str:
    """The reason, or nothing."""
    response = sent.response
    if response is None or response.status >= 500 or response.location:
        return ""
    if response.status < 400 and sent.request.kind != "Document":
        return json_error(response.body)
    page = Snapshot(url="")
    with suppress(Error, StepError):  # it has closed
        page = await window.snapshot()
    complaints = " ".join([notice.text for notice in page.notices if notice.kind == "error"][:3])
    if response.status >= 400:
        said = complaints or response.body[:200] or (page.text if len(page.text) < 200 else "")
        return f"the server answered {response.status}" + (f' ("{said}")' if said else "")
    return f'the page says "{complaints}"' if complaints and sent.request.method != "GET" else ""


async def leads_to_sign_in(sent: Sent, window: Window) -> bool:
    """Whether the write itself was answered so, and not a page that it led to."""
    response = sent.response
    if response is None or not response.location:
        return response is not None and response.status == 401
    with suppress(Error, StepError):  # the page has closed
        if address(urljoin(sent.request.url, response.location)) == address(window.page.url):
            has_password = await window.page.locator("input[type=password]").count()
            return bool(has_password) and asks_to_sign_in(await window.snapshot(), redirected=True)
    return False


def asks_to_sign_in(page: Snapshot, redirected: bool = False) -> bool:
    """A form for one password that is the page's purpose, and not a box at its side."""
    shown = [element for element in page.elements if not element.hidden]
    passwords = [element for element in shown if element.type == "password"]
    if len(passwords) != 1 or passwords[0].region not in ("", "dialog"):
        return page.status == 401
    boxes = sum(element.role == "textbox" and not element.takes_a_secret for element in shown)
    links = sum(bool(element.href) for element in shown)
    return boxes <= 1 and not page.records[8:] and (redirected or links < 8)
