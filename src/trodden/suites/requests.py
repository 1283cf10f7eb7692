"""Holds one exchange against one request check."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.browser.bodies import body_fields, request_fields
from trodden.core.network import Exchange
from trodden.core.urls import origin
from trodden.core.writes import Request
from trodden.runtime.refusals import json_error
from trodden.suites.comparing import finds, is_pattern, same_field, text_of
from trodden.suites.format import HOST, Form, RequestCheck

Grouped = dict[str, list[str]]
_SITE = re.compile(r"__[A-Z_]+?__")  # what stands for a site's origin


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
    if exchange.method != check.expected.http_method or origin(exchange.url) != site:
        return False
    return any(_has_path(url, exchange) for url in check.expected.urls)


def _has_path(wanted: str, exchange: Exchange) -> bool:
    wanted, found = _SITE.sub(HOST, wanted, 1), HOST + urlsplit(exchange.url).path.rstrip("/")
    if is_pattern(wanted):
        return finds(wanted, found, 0)
    return unquote(wanted.partition("?")[0]).rstrip("/").casefold() == unquote(found).casefold()


def was_accepted(check: RequestCheck, exchange: Exchange) -> bool:
    """A form that is refused comes back with 200 where it would have redirected."""
    return exchange.status == check.expected.response_status and not json_error(exchange.reply)


def fault_in(check: RequestCheck, exchange: Exchange) -> str:
    """How it differs from what the check expects; empty if it does not."""
    wanted = check.expected
    urls = [url for url in wanted.urls if _has_path(url, exchange)] or wanted.urls
    faults = [_query_fault(check, url, exchange) for url in urls]
    if fault := (faults[0] if all(faults) else "") or _body_fault(check, exchange):
        return fault
    if not was_accepted(check, exchange):
        return (
            json_error(exchange.reply)
            or f"the server answered {exchange.status or 'nothing'}, not {wanted.response_status}"
        )
    return ""


def _query_fault(check: RequestCheck, url: str, exchange: Exchange) -> str:
    query = query_of(exchange.url)
    params = check.expected.query_params or ({} if is_pattern(url) else query_of(url))
    for name in sorted((params.keys() | query.keys()) - {*(check.ignored_query_params or ())}):
        if any(finds(pattern, name) for pattern in check.ignored_query_params_patterns or ()):
            continue
        schema = _schema_of(check.query_params_schema, name).get("items", {})
        if not _all_same(params.get(name, []), query.get(name, []), schema):
            return (
                f"its query has {name} = {_shown(query.get(name))}, not {_shown(params.get(name))}"
            )
    return ""


def _body_fault(check: RequestCheck, exchange: Exchange) -> str:
    body = body_of(exchange)
    for key, expected in (check.expected.post_data or {}).items():
        if any(finds(pattern, key) for pattern in check.ignored_post_data_params_patterns or ()):
            continue
        name, schema = field_name(key), _schema_of(check.post_data_schema, key)
        sent = body.get(name)
        if expected is None:
            is_right = sent is None
        elif isinstance(expected, list) and schema.get("type") == "array":
            items = [values[0] for item, values in body.items() if item.startswith(f"{name}.")]
            is_right = _all_same(map(text_of, expected), sent or items, schema.get("items", {}))
        else:
            choices = expected if isinstance(expected, list) else [expected]
            is_right = any(sent and same_field(choice, sent[0], schema) for choice in choices)
        if not is_right:
            wanted = _shown(None if expected is None else [str(expected)])
            return f"it has {key} = {_shown(sent)}, not {wanted}"
    return ""


def _schema_of(schema: Mapping[str, Any] | None, name: str) -> dict[str, Any]:
    return dict((schema or {}).get("properties", {}).get(name, {}))


def also_changed(form: Form, exchange: Exchange, excused: Container[str] = ()) -> str:
    """The first field that should have been left alone, and was not."""
    body = body_of(exchange)
    changed = (
        name
        for name, old in form.untouched.items()
        if not _all_same(old, body.get(name, []), {"type": "number"})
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


def _all_same(expected: Iterable[str], sent: Iterable[str], schema: Mapping[str, Any]) -> bool:
    wanted, found = sorted(filter(str.strip, expected)), sorted(filter(str.strip, sent))
    return len(wanted) == len(found) and all(
        same_field(*pair, schema) for pair in zip(wanted, found, strict=True)
    )


def _shown(values: list[str] | None) -> str:
    return (
        "nothing"
        if not values
        else ", ".join(repr(value if len(value) < 70 else f"…{value[-60:]}") for value in values)
    )
