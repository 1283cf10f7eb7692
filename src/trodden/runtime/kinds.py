"""Compares requests with a plan's, and with those that a tasklet sent when it was proved."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from trodden.core.rules import operation_of
from trodden.core.tasklet import RequestKind
from trodden.core.urls import origin
from trodden.core.writes import Request
from trodden.text.tokens import squash

IDENTIFIER = re.compile(r"(^|[._\[-])(id|pk|uuid|slug)\]?$|[a-z]Id$")
ONE_OFF = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w=+-]{12,}")
_NAME = re.compile(r"\d|^[A-Z$]|[^\x21-\x7e]")  # a segment that names a record, and no operation


def subject_of(request: Request) -> str:
    """Which record a request is for, without what differs from one sending to the next."""
    path = "/".join("*" if _is_one_off(part) else part for part in segments_of(request.url))
    fields = {
        name: value
        for name, value in request.fields
        if IDENTIFIER.search(name) and not _is_one_off(value) and request.method != "SOCKET"
    }
    listed = [f"{name}={value}" for name, value in sorted((fields | operation_of(request)).items())]
    return " ".join([request.method, origin(request.url) + path, *listed])


def _is_one_off(text: str) -> bool:
    return bool(ONE_OFF.fullmatch(text)) or (text.isdecimal() and len(text) >= 10)


def kind_of(request: Request, values: Iterable[str]) -> RequestKind:
    spelt = {squash(value) for value in values} - {""}

    def varies(text: str) -> bool:
        word = squash(text)
        return bool(word) and any(value in word or word in value for value in spelt)

    parts = [
        "*" if _NAME.search(part) or varies(part) else part for part in segments_of(request.url)
    ]
    operation = {name: value for name, value in operation_of(request).items() if not varies(value)}
    return RequestKind(method=request.method, path="/".join(parts), operation=operation)


def is_of_kind(request: Request, kind: RequestKind) -> bool:
    """The end of a path says what is done. Its beginning may be an owner's name, or have moved."""
    wanted = [part for part in kind.path.split("/") if part][-2:]
    found = [part for part in segments_of(request.url) if part][-max(len(wanted), 1) :]
    return (
        request.method == kind.method
        and len(wanted) == len(found)
        and all(part in ("*", other) for part, other in zip(wanted, found, strict=True))
        and kind.operation.items() <= operation_of(request).items()
    )


def has_moved(request: Request, kind: RequestKind) -> bool:
    return is_of_kind(request, kind) and len(kind.path.split("/")) != len(segments_of(request.url))


def segments_of(url: str) -> list[str]:
    return [unquote(segment) for segment in urlsplit(url).path.split("/")]
