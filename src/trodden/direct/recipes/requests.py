"""Makes the template of one request that the browser sent."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from typing import Any

from trodden.browser.bodies import body_fields
from trodden.core.tape import Exchange
from trodden.direct.documents import Document
from trodden.direct.errors import ObstacleError
from trodden.direct.forms import HtmlForm
from trodden.direct.recipes.templates import (
    FormPlace,
    RequestTemplate,
    Template,
    json_template,
    url_template,
)
from trodden.direct.recipes.tracing import Scene

# The client works these out, or they say nothing to an app.
_OWN_HEADERS = re.compile(
    "cookie|host|origin|referer|connection|content-length|accept-encoding|priority|pragma"
    "|cache-control|upgrade-insecure-requests|if-none-match|if-modified-since|sec-ch-.*|:.*"
)


def request_template(
    exchange: Exchange, scene: Scene, entered: Collection[str], url_argument: str, is_chosen: bool
) -> RequestTemplate:
    """`entered` has the names of the fields that the program has used."""
    headers: dict[str, Any] = {
        name: value
        for name, value in sorted(exchange.headers.items())
        if not _OWN_HEADERS.fullmatch(name)
    }
    content_type = exchange.headers.get("content-type", "").lower()
    if content_type.startswith("multipart/"):
        del headers["content-type"]
    own = {name: value for name, value in headers.items() if _is_the_browsers(name)}
    template = RequestTemplate(
        method=exchange.method,
        is_page=exchange.is_page,
        url=Template() if url_argument else url_template(exchange.url, scene, is_chosen),
        url_argument=url_argument,
        headers=json_template(
            headers, scene, "sent", lambda _, name: None if name in own else name
        ),
        status=exchange.status,
        is_write=exchange.is_write,
    )
    if not exchange.body and "form" not in content_type:
        return template
    if "form" in content_type:
        return _with_fields(template, exchange, scene, entered)
    try:
        data = json.loads(exchange.body)
    except (ValueError, RecursionError):
        raise ObstacleError(f"the body of its {exchange.method} is no form and no JSON") from None
    return template.but(encoding="json", body=json_template(data, scene, "sent", copies_lists=True))


def _is_the_browsers(header: str) -> bool:
    return header.startswith(("sec-", "accept")) or header in ("user-agent", "content-type")


def _with_fields(
    template: RequestTemplate, exchange: Exchange, scene: Scene, entered: Collection[str]
) -> RequestTemplate:
    content_type = exchange.headers["content-type"]
    is_multipart = content_type.lower().startswith("multipart/")
    if is_multipart and (not exchange.body or re.search(rb'filename="[^"]', exchange.body)):
        raise ObstacleError("it uploads a file")
    sent: dict[str, Any] = {}
    for name, value in body_fields(content_type, exchange.body):
        sent.setdefault(name, []).append(value.replace("\r\n", "\n"))
    template = template.but(encoding="multipart" if is_multipart else "urlencoded")
    pages = [(origin, page) for origin, page in reversed(scene.documents.items()) if page.tree]
    for origin, page in pages:
        if form := _form_sent(page, sent):
            served = form.as_served()
            names = [name for name in {**sent, **served} if sent.get(name) != served.get(name)]
            names += [control.name for control in form.controls if control.name in entered]
            own: dict[str, Any] = {name: sent.get(name, []) for name in sorted(names)}
            place = FormPlace(origin=origin, schema_digest=form.schema, scripts=page.scripts)
            return template.but(form=place, body=json_template(own, scene, "sent"))
    return template.but(body=json_template(sent, scene, "sent"))


def _form_sent(page: Document, sent: Collection[str]) -> HtmlForm | None:
    """None for a row's form that is one of many, whose values can each be traced."""

    def shared(form: HtmlForm) -> int:
        return len({control.name for control in form.controls} & set(sent))

    best = max(page.forms, key=lambda form: (shared(form), -len(form.controls)), default=None)
    if best is None or 2 * shared(best) <= len(sent):
        return None
    if sum(form.schema == best.schema for form in page.forms) == 1:
        return best
    if any(control.kind in ("checkbox", "radio", "select") for control in best.controls):
        raise ObstacleError("its form is one of several alike, and has choices")
    return None
