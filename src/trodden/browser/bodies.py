"""Reads the fields of a request, whatever its encoding."""

from __future__ import annotations

import json
from collections.abc import Iterator
from email import message_from_bytes, policy
from urllib.parse import parse_qsl, urlsplit

MAX_DEPTH = 30

Fields = tuple[tuple[str, str], ...]


def request_fields(url: str, content_type: str, body: bytes) -> Fields:
    """The query's fields, then the body's. A body that has none is one field with no name."""
    return (
        *parse_qsl(urlsplit(url).query, keep_blank_values=True),
        *body_fields(content_type, body),
    )


def body_fields(content_type: str, body: bytes) -> Fields:
    if not body:
        return ()
    if content_type.lower().startswith("multipart/"):
        return tuple(_parts(content_type, body))
    text = body.decode(errors="replace")
    try:
        return tuple(
            _flat("", json.loads(text.lstrip("0123456789") or text), 0)
        )  # Socket.IO puts digits first
    except (ValueError, RecursionError):
        if "urlencoded" in content_type.lower():
            return tuple(parse_qsl(text, keep_blank_values=True))
        return (("", text),)


def _flat(name: str, value: object, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list) and depth < MAX_DEPTH:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(f"{name}.{key}" if name else str(key), inner, depth + 1)
    else:
        yield (
            name,
            value.encode(errors="replace").decode()
            if isinstance(value, str)
            else json.dumps(value),
        )


def _parts(content_type: str, body: bytes) -> Iterator[tuple[str, str]]:
    message = message_from_bytes(
        f"Content-Type: {content_type}\r\n\r\n".encode() + body, policy=policy.compat32
    )
    for part in message.walk():
        name, content = (
            part.get_param("name", header="content-disposition"),
            part.get_payload(decode=True),
        )
        if not (isinstance(name, str) and isinstance(content, bytes)):
            continue
        if part.get_filename() == "blob" and "json" in part.get_content_type():
            for inner, value in body_fields(part.get_content_type(), content):
                yield ".".join(filter(None, [name, inner])), value
        else:
            yield name, part.get_filename() or content.decode(errors="replace")
