"""Says where a program failed, and what the page has instead."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from contextlib import suppress

from trodden.core.errors import SiteError
from trodden.core.page import Snapshot
from trodden.core.rules import rule_for
from trodden.core.urls import without_credentials
from trodden.core.writes import Request
from trodden.runtime.driver import Driver
from trodden.runtime.errors import EXPIRED, MissingRecordError, ProgramError
from trodden.runtime.sandbox import SandboxError

_LISTED = 8


async def explained(error: SandboxError, driver: Driver, signs_in: bool) -> Exception:
    """`signs_in` says that a form for a password is what the program expects."""
    page = Snapshot(url="")
    with suppress(RuntimeError):  # the page has closed
        page = await driver.look()
    held = doubtful(driver.gate.held)
    if not signs_in and driver.is_signed_out(page):
        return SiteError(EXPIRED + held_note(held))
    if any(status >= 500 or status == 429 for status in driver.statuses[-1:]):
        return SiteError(f"The site answered {driver.statuses[-1]} at {_url(page)}.")
    place = ""
    if error.lines:
        (number, line), callers = error.lines[-1], error.lines[:-1]
        called = f", called from line {callers[-1][0]}" if callers else ""
        place = f"Line {number}{called}, `{line[:200]}`"
    if error.kind == "SystemExit":  # a rehearsal has left its block, as that waits
        return ProgramError(f"{place}: The commit sent no request before this line.")
    if error.kind in ("NotFound", "Ambiguous"):
        return MissingRecordError(f"{error.message} ({place or error.kind}){held_note(held)}")
    is_about_page = error.kind in ("TimeoutError", "RuntimeError")
    cause = error.message if is_about_page else f"{error.kind}: {error.message}"
    if "aria-ref=" in cause:
        cause += " The element has been redrawn: look for it again."
    if "'Proxy' object has no attribute" in cause:
        cause += ". A method cannot be kept in a variable: call it where it is named."
    instead = _instead(page, error.message) if is_about_page else ""
    return ProgramError(f"{place}: {cause}{instead}{held_note(held)}".removeprefix(": "))


def doubtful(held: Sequence[Request]) -> list[Request]:
    """Those that may have been reads, so that the page may lack what they would have fetched."""
    return [
        request
        for request in held
        if request.method in ("GET", "POST", "SOCKET")
        and request.is_call
        and request.kind != "Ping"
    ]


def held_note(held: Sequence[Request]) -> str:
    if not held:
        return ""
    return (
        f" {held[-1]} was held, as {held[-1].rule}: if it changes no data, name"
        f' "{rule_for(held[-1])}" under the reads.'
    )


def _url(page: Snapshot) -> str:
    return without_credentials(page.url)[:200]


def _instead(page: Snapshot, message: str) -> str:
    """The page's elements whose names are nearest to the words that were looked for."""
    wanted = " ".join(re.findall(r"""["']([^"']+)["']""", message)[-2:]).casefold()
    shown = [element for element in page.elements if not element.hidden]
    if re.search("label|placeholder|field", message):
        shown = [element for element in shown if element.is_field]
    names = dict.fromkeys(f'{element.role} "{element.caption[:50]}"' for element in shown)
    near = sorted(
        names, key=lambda name: -difflib.SequenceMatcher(None, wanted, name.casefold()).ratio()
    )
    listed = f" The page {_url(page)} has: {', '.join(near[:_LISTED]) or 'no such elements'}."
    if "exact=True" in message and any(repr(element.name) in message for element in shown):
        listed += " An icon may be part of the name: element(page, role, name) allows for that."
    return listed
