"""Rules that name requests, as a site file and a tasklet write them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from trodden.core.errors import InputError
from trodden.core.frozen import Frozen
from trodden.core.writes import Request

_OPERATION = re.compile(r"[_@:]?(action|do|op|cmd|command|method|operationName)", re.IGNORECASE)
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "SOCKET")
_MESSAGE_TYPE = re.compile("type|event|0")


class Rules(Frozen):
    """Requests that only read, and background writes of interface state that need not be sent."""

    reads: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.reads or self.ignored)

    def __or__(self, other: Rules) -> Rules:
        return Rules(
            reads=tuple(dict.fromkeys(self.reads + other.reads)),
            ignored=tuple(dict.fromkeys(self.ignored + other.ignored)),
        )

    def __sub__(self, other: Rules) -> Rules:
        return Rules(
            reads=tuple(rule for rule in self.reads if rule not in other.reads),
            ignored=tuple(rule for rule in self.ignored if rule not in other.ignored),
        )

    def __and__(self, other: Rules) -> Rules:
        return self - (self - other)

    def in_words(self) -> tuple[str, ...]:
        return (
            *(f"let {rule} through, as a read" for rule in self.reads),
            *(f"answer {rule} with success, and do not send it" for rule in self.ignored),
        )

    def checked(self) -> Rules:
        """Raises `InputError` for a proposed rule that is malformed or plainly too wide."""
        for text in (*self.reads, *self.ignored):
            rule = _parse(checked_rule(text))
            if not rule.method:
                raise InputError(f'The rule "{text}" must be like "POST /api/search [name=value]".')
            if text in self.reads and rule.method not in ("GET", "POST", "SOCKET"):
                raise InputError(f'The rule "{text}" is refused: a {rule.method} is no read.')
            if "*" in rule.glob and not rule.glob.strip("/*?") and not rule.fields:
                raise InputError(f'The rule "{text}" is refused: it would match every write.')
        return self


class _Rule(NamedTuple):
    method: str
    glob: str
    fields: tuple[tuple[str, str], ...]


@lru_cache(maxsize=1000)
def _parse(text: str) -> _Rule:
    words = text.split() or [""]
    method = words.pop(0).upper() if len(words) > 1 and words[0].isalpha() else ""
    fields = tuple((word.partition("=")[0], word.partition("=")[2]) for word in words[1:])
    return _Rule(method, words[0], fields)


def checked_rule(text: str) -> str:
    """Raises `InputError` for a rule that can match no request."""
    if cause := _fault_of(text):
        raise InputError(f'The rule "{text}" can never match: {cause}.')
    return text


def _fault_of(text: str) -> str:
    rule = _parse(text)
    if re.match(r"\s*[A-Za-z]+ *[,|/] *[A-Za-z]+\S*\s+[/*]", text):
        return "give each method a rule of its own"
    if rule.method not in ("", *_METHODS):
        return f"the methods are {', '.join(_METHODS)}"
    if not re.match(r"[/*]|(https?|wss?|http\*)://", rule.glob):
        return 'it must be like "POST /api/search [name=value]", with a path that begins with /'
    if re.search(r"\{[^}]*\}|<[^>]*>|/:\w|\\[dw]|\.[*+]\??[/$)]|\$$", rule.glob):
        return "write * for a part that varies"
    if "#" in rule.glob:
        return "what follows # in a URL is not sent"
    if any("=" not in word for word in text.split()[2 if rule.method else 1 :]):
        return "after its path it may only have fields, as name=value, with ? for a space"
    return ""


def rule_naming(rules: Iterable[str], request: Request) -> str | None:
    """The first rule that matches.

    A rule is a method, which may be left out; a glob for the path, the path and query, or the
    whole URL; and any fields of the query or body, as `name=glob`.
    """
    parts = urlsplit(request.url)
    forms = (parts.path, unquote(parts.path), f"{parts.path}?{parts.query}", request.url)
    for text in rules:
        rule = _parse(text)
        if rule.method not in ("", request.method):
            continue
        if any(fnmatchcase(form, rule.glob) for form in forms) and all(
            _has_field(request, name, glob) for name, glob in rule.fields
        ):
            return text
    return None


def _has_field(request: Request, name: str, glob: str) -> bool:
    """In a batch of calls, each must match."""
    values = [value for key, value in request.fields if re.sub(r"^\d+\.", "", key) == name]
    return bool(values) and all(fnmatchcase(value, glob) for value in values)


def operation_of(request: Request) -> dict[str, str]:
    """The fields that say which operation it is, where one endpoint serves many."""
    return {
        name: value
        for name, value in request.fields
        if _OPERATION.fullmatch(name)
        or (request.method == "SOCKET" and _MESSAGE_TYPE.fullmatch(name))
        if re.fullmatch(r"[A-Za-z][\w.:/-]{0,59}", value)
    }


def rule_for(request: Request) -> str:
    """A rule for this request, and for the same one about another record."""
    segments = (urlsplit(request.url).path or "/").split("/")
    path = "/".join("*" if re.search(r"\d\d|^\d$|[\[?]", part) else part for part in segments)
    fields = [f"{name}={value}" for name, value in operation_of(request).items()]
    return " ".join([request.method, path, *fields])


def rule_apart(read: Request, write: Request) -> str | None:
    """A rule for the read that does not match the write. None if no field tells them apart."""
    rule = rule_for(read)
    written = {name for name, _ in write.fields}
    own = [
        name for name, _ in read.fields if name not in written and re.fullmatch(r"[^\s=]+", name)
    ]
    narrower = (f"{rule} {name}=*" for name in own)
    return next((text for text in (rule, *narrower) if not rule_naming([text], write)), None)
