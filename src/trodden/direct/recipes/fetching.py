"""Builds a recipe's requests for one run, and sends each when something is wanted of it."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import httpx2
from pydantic import JsonValue

from trodden.core.urls import origin
from trodden.direct.client import Client
from trodden.direct.documents import Document, digest
from trodden.direct.errors import SurpriseError
from trodden.direct.forms import HtmlForm, Pairs, body_of, with_crlf
from trodden.direct.recipes.learning import shape_of
from trodden.direct.recipes.recipe import Recipe
from trodden.direct.recipes.sources import ARGUMENT, COOKIES, STORAGE, Slot, Source
from trodden.direct.recipes.templates import FormPlace, RequestTemplate, Template, as_sent


async def _refuse(request: httpx2.Request) -> None:
    raise SurpriseError("something is wanted of the commit before it has begun")


@dataclass
class Fetcher:
    recipe: Recipe
    client: Client
    url: str
    storage: Mapping[str, str]
    # Before a link that the barrier takes for a write, and that leads to the real one.
    announce: Callable[[httpx2.Request], Awaitable[None]] = _refuse
    arguments: dict[str, str] = field(default_factory=dict)  # of the calls so far
    documents: dict[str, Document] = field(default_factory=dict)  # by the request's name
    reply: httpx2.Response | None = None  # to the write
    drawn_on: list[tuple[str, str]] = field(
        default_factory=list
    )  # responses and their JSON objects
    _known: dict[str, Document] = field(default_factory=dict)  # by request, since the last write
    _page: str = ""  # the URL of the last one

    def note_write(self, reply: httpx2.Response) -> None:
        if self.reply is None:
            self.reply, self._known, self.drawn_on = reply, {}, []

    @property
    def since_write(self) -> list[Document]:
        return list(self._known.values())

    async def document(self, name: str, is_fresh: bool = False) -> Document:
        """A response that `is_fresh` is the last that was sent for, so no later one has made its
        token old.
        """
        if name == COOKIES:
            if self.recipe.start in self.recipe.usable:  # it may set them
                await self.document(self.recipe.start)
            return Document.of_texts({one.name: one.value or "" for one in self.client.cookies.jar})
        if name == STORAGE:
            return Document.of_texts(self.storage)
        if name == self.recipe.write and name not in self.documents:
            if self.reply is None:
                raise SurpriseError("something is wanted of the write before it is sent")
            self.documents[name] = _document_of(await self.client.follow(self.reply))
        is_last = self.documents.get(name) is next(reversed(self._known.values()), None)
        if name not in self.documents or (is_fresh and not is_last):
            self.documents[name] = await self._fetch(name, is_fresh)
        return self.documents[name]

    async def _fetch(self, name: str, is_fresh: bool) -> Document:
        template = self.recipe.requests[name]
        request = await self.request(template)
        key = digest([request.method, str(request.url), request.read().hex()])
        if key in self._known and (not is_fresh or key == next(reversed(self._known))):
            return self._known[key]
        self._known.pop(key, None)
        if template.is_write:
            await self.announce(request)
        self._known[key] = await self.load(request, template)
        self._page = self._known[key].url if template.is_page else self._page
        return self._known[key]

    async def again(self, name: str) -> Document:
        """As it is now, after the write."""
        return await self._fetch(name, is_fresh=False)

    async def load(self, request: httpx2.Request, template: RequestTemplate) -> Document:
        status = template.status
        first, response = await self.client.read(request, template.is_write)
        last = response.status_code
        if first != status or (last >= 400 and last != first):
            raise SurpriseError(
                f"{self.client.sent[-1]} was answered with {last if last >= 400 else first}"
            )
        document = _document_of(response)
        document.supply(self.recipe.optional)
        return document

    async def value(self, slot: Slot) -> JsonValue:
        slot = self.recipe.narrowed(slot)
        values = [*slot.constant, *[await self._ask(source) for source in slot.asked]]
        if len({digest(value) for value in values}) != 1:
            raise SurpriseError(f"it is not clear where {slot.label or 'a value'} comes from")
        return values[0]

    async def _ask(self, source: Source) -> JsonValue:
        if source.origin == ARGUMENT:
            return source.shaped(self.arguments[source.path])
        document = await self.document(source.origin)
        key = self.arguments[source.key] if source.key else ""
        holder = source.place_in(document, key).rpartition("/")[0]
        if holder in document.objects and source.origin in self.recipe.shapes:
            self.drawn_on.append((source.origin, holder))
        return source.value_in(document, key)

    def check_shapes(self) -> None:
        """A script may send or show a record otherwise if it has a key that was never seen so."""
        for name, holder in set(self.drawn_on):
            if not shape_of(self.documents[name], holder) <= self.recipe.shapes[name]:
                raise SurpriseError("a record has a field, or a kind of value, that is new")

    async def values(self, template: Template) -> list[JsonValue]:
        return [await self.value(slot) for slot in template.slots]

    async def url_of(self, template: Template) -> str:
        return template.filled_url(await self.values(template))

    async def request(self, template: RequestTemplate) -> httpx2.Request:
        if template.url_argument:
            target = self.arguments[template.url_argument]
            if not re.match(r"/|https?:", target):
                raise SurpriseError("a URL is relative to a page that was not loaded")
            url = urljoin(self.url, target)
        else:
            url = await self.url_of(template.url)
        body = template.body.filled(await self.values(template.body))
        if template.encoding in ("urlencoded", "multipart"):
            body = await self._pairs(body, template.form)
        headers = template.headers.filled(await self.values(template.headers))
        headers = {name: str(value) for name, value in headers.items()}
        headers["referer"] = self._page or self.url
        if template.method != "GET":
            headers["origin"] = origin(self.url)
        try:
            return httpx2.Request(template.method, url, headers=headers, **_content(template, body))
        except (httpx2.InvalidURL, UnicodeError):
            raise SurpriseError("a value cannot be sent as it is") from None

    async def _pairs(
        self, fields: Mapping[str, Sequence[object]], place: FormPlace | None
    ) -> Pairs:
        entered = {name: [str(value) for value in values] for name, values in fields.items()}
        if place is None:
            return [(name, value) for name, values in entered.items() for value in values]
        page = await self.document(place.origin, is_fresh=True)
        if page.scripts != place.scripts:
            raise SurpriseError("the form's page has other scripts")
        pairs = form_in(page, place).filled(entered)
        if not page.is_utf8 and not all(value.isascii() for _, value in pairs):
            raise SurpriseError("the form's page does not say that it is UTF-8")
        return pairs


def form_in(page: Document, place: FormPlace) -> HtmlForm:
    forms = [form for form in page.forms if form.schema == place.schema_digest]
    if len(forms) != 1:
        raise SurpriseError("the form has other fields than it had")
    return forms[0]


def _content(template: RequestTemplate, body: Any) -> dict[str, Any]:
    if template.encoding == "none":
        return {}
    if template.encoding == "json":
        return {"content": as_sent(body)}
    is_multipart = template.encoding == "multipart"
    return body_of(with_crlf(body) if template.is_page or is_multipart else body, is_multipart)


def _document_of(response: httpx2.Response) -> Document:
    return Document(str(response.request.url), response.headers, response.content)
