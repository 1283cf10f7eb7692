"""Addresses without their origin, which hold on any copy of an app."""

from __future__ import annotations

import re
from collections.abc import Iterable

from trodden.core.urls import address, needs_credentials, origin, without_credentials


def paths_of(urls: Iterable[str]) -> list[str]:
    """Without any that has a token, as opening that might write."""
    safe = [url for url in urls if origin(url) and not needs_credentials(url)]
    return list(dict.fromkeys(map(path_of, safe)))


def path_of(url: str) -> str:
    return re.sub(r"^\w+://[^/?#]*", "", address(without_credentials(url))) or "/"
