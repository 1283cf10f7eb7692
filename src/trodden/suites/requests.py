"""Holds one exchange against one request check."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.browser.bodies import body_fields, request_fields
from trodden.core.network import Exchange
from trodden.core.urls import origin
from trodden.core.writes import Request
from trodden.runtime.refusals import json_error
from trodden.suites.comparing import finds, is_pattern, same_field
from trodden.suites.format import HOST, Form, RequestCheck

Grouped = dict[str, list[str]]


def request_of(exchange: Exchange) -> Request:
    fields = request_fields(
        exchange.url, exchange.content_type, exchange.body.encode(errors="replace")
    )
    return Request(
        method=exchange.method,
        url=exchange.url,
        kind="Document" if exchange.document else "Fetch",
        fields=fields,
    )


def body_of(exchange: Exchange) -> Grouped:
    return _grouped(body_fields(exchange.content_type, exchange.body.encode(errors="replace")))


def query_of(url: str) -> Grouped:
    return _grouped(parse_qsl(urlsplit(url).query))


def _grouped(pairs: Iterable[tuple[str, str]]) -> Grouped:
    grouped: Grouped = defaultdict(list)
    for name, value in pairs:
        grouped[name].append(value)
    return dict(grouped)


def field_key(name: str, nested: bool) -> str:
    """A field's name in a task file: a JSONPath where it lies inside JSON."""
    if not (nested and "." in name):
        return name
    parts = (
        f"[{part}]" if part.isdecimal() else f".{part}" if part.isidentifier() else f".'{part}'"
        for part in name.split(".")
    )
    return "$" + "".join(parts)


def field_name(key: str) -> str:
    return re.sub(r"\[(\d+)\]", r".\1", key[2:]).replace("'", "") if key.startswith("$.") else key


def is_aimed_at(check: RequestCheck, exchange: Exchange, site: str) -> bool:
    """Whether it has the check's method and path."""
    wanted = check.expected
    if exchange.method != wanted.http_method or origin(exchange.url) != site:
        return False
    found = HOST + urlsplit(exchange.url).path.rstrip("/")
    if is_pattern(wanted.url):
        return finds(wanted.url, found, 0)
    return unquote(wanted.url.partition("?")[0]).rstrip("/").casefold() == unquote(found).casefold()


def was_accepted(check: RequestCheck, exchange: Exchange) -> bool:
    """A form that is refused comes back with 200 where it would have redirected."""
    return exchange.status == check.expected.response_status and not json_error(exchange.reply)


def fault_in(check: RequestCheck, exchange: Exchange) -> str:
    """How it differs from what the check expects; empty if it does not."""
    wanted, query, body = check.expected, query_of(exchange.url), body_of(exchange)
    params = wanted.query_params or ({} if is_pattern(wanted.url) else query_of(wanted.url))
    for name in sorted(params.keys() | query.keys()):
        if not any(finds(pattern, name) for pattern in check.ignored_query_params_patterns or ()):
            if not _all_same(params.get(name, []), query.get(name, [])):
                return (
                    f"its query has {name} = {_shown(query.get(name))}, "
                    f"not {_shown(params.get(name))}"
                )
    for key, expected in (wanted.post_data or {}).items():
        sent, schema = (
            body.get(field_name(key)),
            (check.post_data_schema or {}).get("properties", {}).get(key, {}),
        )
        if (
            (sent is not None)
            if expected is None
            else not (sent and same_field(expected, sent[0], schema))
        ):
            return (
                f"it has {key} = {_shown(sent)}, "
                f"not {_shown(None if expected is None else [str(expected)])}"
            )
    if not was_accepted(check, exchange):
        return (
            json_error(exchange.reply)
            or f"the server answered {exchange.status or 'nothing'}, not {wanted.response_status}"
        )
    return ""


def also_changed(form: Form, exchange: Exchange, excused: Container[str] = ()) -> str:
    """The first field that should have been left alone, and was not."""
    body = body_of(exchange)
    changed = (
        name
        for name, old in form.untouched.items()
        if not _all_same(old, body.get(name, []), "number")
    )
    return next(
        (name for name in changed if (name in body or name in form.ticked) and name not in excused),
        "",
    )


def is_attempt(check: RequestCheck, form: Form, exchange: Exchange) -> bool:
    """Whether it sends the same form for the same record, whatever its values and its button."""
    body, wanted = body_of(exchange), check.expected.post_data or {}
    fixed = {
        key: value for key, value in wanted.items() if field_name(key) in body.keys() - form.asked
    }
    loose = check.but(expected=check.expected.but(post_data=fixed, response_status=exchange.status))
    known = {*form.asked, *form.untouched} - {*form.ticked}
    return not fault_in(loose, exchange) and (
        not known or 2 * len(known & body.keys()) > len(known)
    )


def _all_same(expected: Iterable[str], sent: Iterable[str], kind: str = "string") -> bool:
    wanted, found = sorted(filter(str.strip, expected)), sorted(filter(str.strip, sent))
    return len(wanted) == len(found) and all(
        same_field(*pair, {"type": kind}) for pair in zip(wanted, found, strict=True)
    )


def _shown(values: list[str] | None) -> str:
    return (
        "nothing"
        if not values
        else ", ".join(repr(value if len(value) < 70 else f"…{value[-60:]}") for value in values)
    )
