"""Responses that a browser saves as a file, and never shows."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from fastapi import Response

from trodden.service.refusal import documented

_TYPE = "application/octet-stream"
A_FILE = documented(404)
A_FILE[200] = {"content": {_TYPE: {}}}


def attachment(name: str, content: bytes | str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=_TYPE, headers={"Content-Disposition": disposition})


def written_attachment(name: str, write: Callable[[Path], None]) -> Response:
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        write(path)
        return attachment(name, path.read_bytes())
