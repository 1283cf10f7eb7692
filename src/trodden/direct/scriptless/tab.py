"""The page that a function of a tasklet has open, and the request that its commit would send."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

import greenback
import httpx2

from trodden.core.urls import origin
from trodden.core.writes import Write
from trodden.direct.client import LABEL
from trodden.direct.errors import SurpriseError
from trodden.direct.forms import Pairs
from trodden.direct.scriptless.dom import Dom
from trodden.direct.scriptless.familiar import Observer
from trodden.direct.scriptless.visits import Visit, page_request


class Sending(NamedTuple):
    request: httpx2.Request
    source: Visit | None = None  # the page that it is made from
    write: Write | None = None  # what the log would say, if it is made inside a commit


@dataclass
class Tab:
    start: str
    headers: dict[str, str]  # that the browser sends
    observer: Observer
    load: Callable[[Sending], Awaitable[Visit]]
    has_arrived: bool  # an earlier tab has loaded the start page, which may set up the session
    describe: Callable[[], Write] | None = None  # while a commit is open
    # A commit's request leaves only once the program has ended, and can surprise no more.
    held: Sending | None = None
    _visit: Visit | None = None
    _dom: Dom | None = None

    @property
    def visit(self) -> Visit:
        if self.held and (self.held.request.method != "GET" or self.describe is None):
            raise SurpriseError("the program reads the page after its commit")
        if self.held:  # a link has led to a question
            sending, self.held = self.held, None
            self._open(sending)
        elif self._visit is None:
            self._open(Sending(page_request(self.start, self.headers)))
        assert self._visit
        return self._visit

    @property
    def dom(self) -> Dom:
        visit = self.visit
        self._dom = self._dom or visit.dom(self.observer)
        return self._dom

    @property
    def url(self) -> str:
        return self.visit.url

    @property
    def base_url(self) -> str:
        bases = self.dom.css("base[href]")
        return urljoin(self.url, bases[0].get("href")) if bases else self.url

    def go_to(self, target: str) -> None:
        is_rooted = target.startswith(("/", "http:", "https:")) and self._visit is None
        url = urljoin(self.start if is_rooted and self.has_arrived else self.url, target)
        if urldefrag(url).fragment and urldefrag(url).url == urldefrag(self.url).url:
            raise SurpriseError("a URL is for the page's scripts")
        self._send(page_request(url, self.headers), source=None)

    def follow(
        self, url: str, label: str, pairs: Pairs | None = None, is_multipart: bool = False
    ) -> None:
        """A link, or with `pairs` a form that is posted."""
        headers = self.headers | {"referer": urldefrag(self.url).url}
        if pairs is not None:
            headers["origin"] = origin(self.url)
        request = page_request(url, headers, pairs, is_multipart)
        request.extensions[LABEL] = label
        self._send(request, self.visit)

    def _send(self, request: httpx2.Request, source: Visit | None) -> None:
        if self.held:
            raise SurpriseError("the program goes on after its commit")
        if self.describe:
            self.held = Sending(request, source, self.describe())
        else:
            self._open(Sending(request, source))

    def _open(self, sending: Sending) -> None:
        self._visit = greenback.await_(self.load(sending))
        self._dom = self._visit.dom(self.observer)
