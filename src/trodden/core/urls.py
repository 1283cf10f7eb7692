"""Addresses: their origins, and their shapes with the record left out."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qsl, unquote, urlsplit

from trodden.core.errors import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}
_WEB_SCHEMES = {"ws": "http", "wss": "https"}
_CREDENTIAL = re.compile(
    r"([?&;#](?:[^=&#]*(?:csrf|xsrf|nonce|sess(?:ion|key|id)\w*|tok(?:en)?|api_?key|secret|password"
    r"|signature)=|key=(?=[0-9a-f]{32})))[^&#]+",
    re.IGNORECASE,
)
_FORGERY_TOKEN = re.compile(r"csrf|xsrf|nonce|sesskey|authenticity|tok(en)?$", re.IGNORECASE)
_SIGNED_COMMAND = re.compile(r"/\d+/[a-z][\w/-]*/[0-9a-f]{48,}$")  # a git hash is shorter
WITHHELD = "withheld"
APP_SCHEME = "app"
_APP = re.compile(rf"{APP_SCHEME}://[a-z0-9-]+")


def is_app(url: str) -> bool:
    """Whether it names a desktop program, as in `app://editor`."""
    return _APP.fullmatch(url) is not None


def checked_url(url: str) -> str:
    url = url.strip()
    if is_app(url):
        return url
    try:
        parts = urlsplit(url)
        sound = (
            parts.scheme in _DEFAULT_PORTS
            and bool(parts.hostname)
            and parts.port != 0
            and not re.search(r"\s", parts.netloc)
        )
    except ValueError as error:
        raise InputError(f"The URL is malformed ({error}).") from None
    if "@" in parts.netloc:
        raise InputError(
            "The URL holds a user name or password: put them under [http_auth] in a --site file."
        )
    if not sound:
        raise InputError(
            f"The URL {url!r} is malformed: it must begin with http:// or https:// and name a host."
        )
    return url


def origin(url: str) -> str:
    """Scheme, host and port; a socket has the origin of its web server.

    A program's URL is its own origin. Empty for what is neither.
    """
    if is_app(url):
        return url
    try:
        parts = urlsplit(url)
        scheme, port = _WEB_SCHEMES.get(parts.scheme, parts.scheme), parts.port
    except ValueError:
        return ""
    if scheme not in _DEFAULT_PORTS:
        return ""
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{scheme}://{host.rpartition(':')[0] if port == _DEFAULT_PORTS[scheme] else host}"


def address(url: str) -> str:
    """The URL without a fragment, unless the fragment is a route."""
    base, _, fragment = url.partition("#")
    return url if fragment.startswith(("/", "!")) else base.removesuffix("?")


@lru_cache(maxsize=10_000)
def route(url: str) -> tuple[str, Mapping[str, str]]:
    """The path, with any route in the fragment, and the query."""
    base, _, fragment = address(url).partition("#")
    parts, (inner, _, inner_query) = urlsplit(base), fragment.partition("?")
    return unquote(parts.path + (f"#{inner}" if inner else "")), dict(
        parse_qsl(parts.query) + parse_qsl(inner_query)
    )


def shape(url: str) -> str:
    """What the pages of one template have in common."""
    path, query = route(url)
    segments = "/".join(
        "*" if re.search(r"\d", segment) else segment for segment in path.split("/")
    )
    names = sorted({re.sub(r"\[[^\]]*\]$", "", name) for name in query})
    return f"{segments}?{'&'.join(names)}" if names else segments


def without_credentials(url: str) -> str:
    """The URL as it may be stored."""
    return _CREDENTIAL.sub(rf"\g<1>{WITHHELD}", url)


def needs_credentials(url: str) -> bool:
    """Whether a stored copy of this URL would not work."""
    return bool(_CREDENTIAL.search(url))


def is_token_name(name: str) -> bool:
    return bool(_FORGERY_TOKEN.search(name))


def carries_token(url: str) -> bool:
    """Whether it has a token against forgery, as only a request that writes needs."""
    if _SIGNED_COMMAND.search(route(url)[0]):
        return True
    names = [name for name, value in route(url)[1].items() if value and is_token_name(name)]
    return any(not re.search("(?i)page|next|continu|access|cursor|sync", name) for name in names)
