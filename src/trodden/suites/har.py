"""Traffic to and from HAR files."""

from __future__ import annotations

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from pydantic import BaseModel, Field

from trodden.core.errors import InputError
from trodden.core.network import Exchange, Traffic


class _Pair(BaseModel):
    name: str
    value: str = ""


class _Content(BaseModel):
    mimeType: str = ""
    text: str = ""
    params: list[_Pair] = []
    file: str = Field(default="", alias="_file")  # where Playwright has attached the body

    def read(self, folder: Path) -> str:
        if self.text or not self.file:
            return self.text
        path = (folder / self.file).resolve()
        if not (path.is_relative_to(folder.resolve()) and path.is_file()):
            raise InputError(f"The HAR's attached body {self.file!r} is not in {folder}.")
        return path.read_bytes().decode(errors="replace")


class _Request(BaseModel):
    method: str
    url: str
    headers: list[_Pair] = []
    postData: _Content | None = None


class _Response(BaseModel):
    status: int
    content: _Content = _Content()
    redirectURL: str = ""


class _Entry(BaseModel):
    request: _Request
    response: _Response


class _Log(BaseModel):
    entries: list[_Entry]


class Har(BaseModel):
    log: _Log

    def traffic(self, folder: Path) -> Traffic:
        """`folder` has the bodies that are attached as files."""
        return tuple(_exchange(entry.request, entry.response, folder) for entry in self.log.entries)


def _exchange(request: _Request, response: _Response, folder: Path) -> Exchange:
    headers, sent = (
        {each.name.lower(): each.value for each in request.headers},
        request.postData or _Content(),
    )
    return Exchange(
        method=request.method.upper(),
        url=request.url,
        document=headers.get("accept", "").startswith("text/html")
        and headers.get("sec-fetch-dest", "document") == "document",
        content_type=sent.mimeType,
        body=sent.read(folder) or urlencode([(each.name, each.value) for each in sent.params]),
        status=max(response.status, 0),
        reply=response.content.read(folder) if "json" in response.content.mimeType else "",
        location=response.redirectURL,
    )


def har_of(traffic: Iterable[Exchange]) -> str:
    """HAR 1.2 with no cookies, and no headers but those by which a grader tells pages from
    calls.
    """
    log = {
        "version": "1.2",
        "creator": {"name": "trodden", "version": version("trodden")},
        "entries": [*map(_entry, traffic)],
    }
    return json.dumps({"log": log}, indent=1, ensure_ascii=False)


def _entry(exchange: Exchange) -> dict[str, object]:
    blank = {
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": [],
        "headersSize": -1,
        "bodySize": -1,
    }
    request = blank | {
        "method": exchange.method,
        "url": exchange.url,
        "headers": [{"name": "Accept", "value": "text/html" if exchange.document else "*/*"}],
        "queryString": [
            {"name": name, "value": value}
            for name, value in parse_qsl(urlsplit(exchange.url).query)
        ],
    }
    if exchange.body:
        request["postData"] = {"mimeType": exchange.content_type, "text": exchange.body}
    content = {
        "size": -1,
        "mimeType": "application/json" if exchange.reply else "x-unknown",
        "text": exchange.reply,
    }
    return {
        "startedDateTime": datetime.now(UTC).isoformat(),
        "time": 0,
        "request": request,
        "response": blank
        | {
            "status": exchange.status,
            "statusText": "",
            "content": content,
            "redirectURL": exchange.location,
        },
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
    }
