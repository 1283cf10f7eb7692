"""Ties a request to a task: which held request is its write, and which may pass as that write
later.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from trodden.core.stages import Check, RequestPattern
from trodden.core.trace import UNSEEN_ID
from trodden.core.urls import origin
from trodden.core.writes import Request
from trodden.runtime.kinds import segments_of
from trodden.solvers.search.checks.policy import is_noise, operation, sounds_like_noise
from trodden.solvers.search.language.dates import days_in
from trodden.solvers.search.language.values import same_value
from trodden.text.tokens import squash


def carries(request: Request, forms: Sequence[str]) -> bool:
    """Whether the request holds a value in one of these forms, or inside a longer text."""
    sent = [
        *(value for _, value in request.fields),
        *map(unquote, urlsplit(request.url).path.split("/")),
    ]
    if UNSEEN_ID in forms and any(re.fullmatch(r"[\w:-]+", value) for _, value in request.fields):
        return True
    forms = [form for form in forms if form != UNSEEN_ID]
    return any(_holds(value, form) for form in forms if form for value in sent if value)


def _holds(sent: str, form: str) -> bool:
    if same_value(sent, form) or any(day in sent for day in days_in(form) if len(day) == 10):
        return True
    plain = html.unescape(re.sub(r"<[^>]*>", " ", sent))
    if re.fullmatch(r"[\d.]+", form):
        zeros = "0*" if "." in form else r"(\.0*)?"
        return bool(re.search(rf"(?<![\w.]){re.escape(form)}{zeros}(?![\w.])", plain))
    return len(squash(form)) > 1 and squash(form) in squash(plain)


def task_write(held: Iterable[Request], carried: Sequence[Sequence[str]]) -> Request | None:
    """The held request that carries every value. A page load outranks a background call."""
    fitting = [
        request
        for request in held
        if not is_noise(request) and all(carries(request, forms) for forms in carried)
    ]
    fitting.sort(key=lambda request: (request.kind != "Document", sounds_like_noise(request)))
    return fitting[0] if fitting else None


def pattern_of(request: Request, site: str, values: Iterable[str]) -> RequestPattern:
    """What this write has in common with the same write for another record or other values."""
    varying = {squash(value) for value in values} - {""}

    def varies(text: str) -> bool:
        return bool(re.search(r"\d", text)) or any(value in squash(text) for value in varying)

    return RequestPattern(
        method=request.method,
        path="/".join("*" if varies(segment) else segment for segment in segments_of(request.url)),
        navigates=request.kind == "Document",
        origin="" if origin(request.url) == origin(site) else origin(request.url),
        fields={name: value for name, value in operation(request).items() if not varies(value)},
    )


def still_checks(old: Check, new: Check) -> bool:
    """Whether a mended stage proves what the old one did.

    Its pages may have moved, and its labels may read otherwise.
    """
    if old.request and new.request:
        ends = [
            [part for part in pattern.path.split("/") if part][-2:]
            for pattern in (old.request, new.request)
        ]
        size = min(map(len, ends))
        results = {old.result, new.result}
        return (
            (old.request.method, old.request.origin, old.request.fields)
            == (new.request.method, new.request.origin, new.request.fields)
            and ends[0][-size:] == ends[1][-size:]
            and (len(results) == 1 or results == {"asks", "removes"})
        )
    kinds = [check.answer and check.answer.kind.replace("total", "count") for check in (old, new)]
    return old.request == new.request and kinds[0] == kinds[1] and old.downloads == new.downloads


def fits(request: Request, pattern: RequestPattern, site: str) -> bool:
    wanted, found = pattern.path.split("/"), segments_of(request.url)
    return (
        (request.method, request.kind == "Document") == (pattern.method, pattern.navigates)
        and origin(request.url) == (pattern.origin or origin(site))
        and len(wanted) == len(found)
        and all(one in ("*", other) for one, other in zip(wanted, found, strict=True))
        and set(pattern.fields.items()) <= set(request.fields)
        and not is_noise(request)
    )
