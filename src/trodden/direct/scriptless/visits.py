"""The pages that a run has been served."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import httpx2
from selectolax.lexbor import LexborHTMLParser

from trodden.direct.client import as_the_barrier_sees
from trodden.direct.documents import MAX_BYTES, Document, digest, is_utf8, scripts_of
from trodden.direct.errors import SurpriseError
from trodden.direct.forms import body_of
from trodden.direct.scriptless.dom import Dom
from trodden.direct.scriptless.familiar import Observer
from trodden.runtime.kinds import kind_of
from trodden.tasklet.names import spelling

OWN_HEADERS = ("user-agent", "accept", "accept-language")


@dataclass(eq=False)
class Visit:
    request: httpx2.Request
    url: str  # at the end of its redirects
    status: int  # likewise
    content_type: str
    body: bytes
    _dom: Dom | None = field(default=None, init=False)

    @property
    def is_utf8(self) -> bool:
        return is_utf8(self.content_type, self.body)

    @property
    def is_plain(self) -> bool:
        """Its URL alone says what it shows."""
        return self.request.method == "GET"

    @property
    def own_headers(self) -> dict[str, str]:
        return {name: text for name, text in self.request.headers.items() if name in OWN_HEADERS}

    @cached_property
    def spelling(self) -> str:
        """Of its text, and of what its fields hold."""
        tree = LexborHTMLParser(self.body)
        values = (box.attributes["value"] or "" for box in tree.css("input[value]"))
        return spelling(" ".join([tree.text(), *values]))

    @cached_property
    def text(self) -> str:
        if "html" not in self.content_type or self.status >= 500:
            raise SurpriseError(f"{self.request.url.path} was answered with no page")
        if len(self.body) > MAX_BYTES:
            raise SurpriseError("a response is too large")
        try:
            return self.body.decode()
        except UnicodeDecodeError:
            raise SurpriseError("a page is not UTF-8") from None

    @cached_property
    def document(self) -> Document:
        return Document(self.url, {"content-type": self.content_type}, self.body)

    def dom(self, observer: Observer) -> Dom:
        """As it was served."""
        if self._dom is None or self._dom.is_changed:
            tree = LexborHTMLParser(self.text)
            self._dom = Dom(tree, observer.hiding(kind_of_page(tree, self.status), self.text))
        return self._dom


def visit_of(request: httpx2.Request, response: httpx2.Response) -> Visit:
    content_type = response.headers.get("content-type", "")
    url = str(response.request.url)
    return Visit(request, url, response.status_code, content_type, response.content)


def note_post(observer: Observer, request: httpx2.Request, values: Iterable[str]) -> None:
    """A form's request, or a commit's, must do what it has done in the browser."""
    kind = kind_of(as_the_barrier_sees(request), values)
    observer.step("a request", kind.method, kind.path.rstrip("/").split("/")[-1], kind.operation)


def kind_of_page(tree: LexborHTMLParser, status: int) -> str:
    """It differs after a release of the app, for an error, and for a page that asks to sign in."""
    sheets = [link.attributes.get("href") or "" for link in tree.css("link[rel=stylesheet]")]
    signs = [bool(tree.css(one)) for one in ("[type=password]", "meta[http-equiv=refresh i]")]
    return digest([status, scripts_of(tree), [href.partition("?")[0] for href in sheets], signs])


def page_request(
    url: str,
    headers: dict[str, str],
    pairs: list[tuple[str, str]] | None = None,
    is_multipart: bool = False,
) -> httpx2.Request:
    """A GET, or with `pairs` a form's POST."""
    try:
        if pairs is None:
            return httpx2.Request("GET", url, headers=headers)
        if not is_multipart:
            headers = headers | {"content-type": "application/x-www-form-urlencoded"}
        return httpx2.Request("POST", url, headers=headers, **body_of(pairs, is_multipart))
    except (httpx2.InvalidURL, UnicodeError):
        raise SurpriseError("a value cannot be sent as it is") from None
