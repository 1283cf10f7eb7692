"""URLs, bodies and whole requests, with a slot for each value."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal
from urllib.parse import quote, quote_plus, unquote, unquote_plus, urlsplit

from pydantic import JsonValue

from trodden.core.frozen import Frozen
from trodden.direct.errors import ObstacleError, SurpriseError
from trodden.direct.recipes.sources import Role, Slot
from trodden.direct.recipes.tracing import Scene

_HOLE = "\0"
_DELIMITERS = re.compile(r"([/?&=#])")


class Template(Frozen):
    skeleton: JsonValue = None  # with `_HOLE` for each slot
    slots: tuple[Slot, ...] = ()

    def merged(self, later: Template) -> Template:
        if self.skeleton != later.skeleton:
            raise ObstacleError("its requests differ in their parts from run to run")
        pairs = zip(self.slots, later.slots, strict=True)
        return self.but(slots=tuple(slot.merged(other) for slot, other in pairs))

    def filled(self, values: Sequence[JsonValue]) -> Any:
        return _filled(self.skeleton, iter(values))

    def filled_url(self, values: Sequence[JsonValue]) -> str:
        """A value stays inside its part of the URL."""
        first, *delimiters = str(self.skeleton).split(_HOLE)
        url = first
        for value, delimiter in zip(map(str, values), delimiters, strict=True):
            if value in (".", ".."):
                raise SurpriseError("a value would lead to another path")
            url += (quote_plus(value) if "?" in url else quote(value, safe=":@,;+")) + delimiter
        return url


def url_template(url: str, scene: Scene, is_chosen: bool = False) -> Template:
    parts = urlsplit(url)
    skeleton = f"{parts.scheme}://{parts.netloc}"
    slots, label = [], ""
    for piece in _DELIMITERS.split(url[len(skeleton) :]):
        if _DELIMITERS.fullmatch(piece) or (not piece and not skeleton.endswith("=")):
            skeleton += piece
            continue
        text = unquote_plus(piece) if "?" in skeleton else unquote(piece)
        slots.append(scene.slot(text, "url", label if skeleton.endswith("=") else "", is_chosen))
        skeleton, label = skeleton + _HOLE, text
    return Template(skeleton=skeleton, slots=tuple(slots))


def json_template(
    data: JsonValue,
    scene: Scene,
    role: Role,
    label_of: Callable[[dict[str, JsonValue], str], str | None] = lambda _, key: key,
    copies_lists: bool = False,
) -> Template:
    """`label_of` an object's key gives None for a value that is a part of the skeleton.

    With `copies_lists`, a list that a response has whole is one value.
    """
    slots: list[Slot] = []

    def emptied(value: JsonValue, label: str | None) -> JsonValue:
        if isinstance(value, dict):
            return {key: emptied(inner, label_of(value, key)) for key, inner in value.items()}
        if isinstance(value, list):
            whole = scene.slot(value, role, label or "") if copies_lists else None
            if whole is None or (value and not whole.sources):
                return [emptied(inner, label) for inner in value]
            slots.append(whole)
        elif label is None:
            return value
        else:
            slots.append(scene.slot(value, role, label))
        return _HOLE

    skeleton = emptied(data, "")
    return Template(skeleton=skeleton, slots=tuple(slots))


def _filled(skeleton: JsonValue, values: Iterator[JsonValue]) -> JsonValue:
    if isinstance(skeleton, dict):
        return {key: _filled(inner, values) for key, inner in skeleton.items()}
    if isinstance(skeleton, list):
        return [_filled(inner, values) for inner in skeleton]
    return next(values) if skeleton == _HOLE else skeleton


class FormPlace(Frozen):
    """The form that a request sends, of which its body has only what was entered."""

    origin: str
    schema_digest: str
    scripts: str


class RequestTemplate(Frozen):
    method: str
    is_page: bool
    url: Template
    url_argument: str = ""  # the argument of a `goto`, in place of the URL
    headers: Template
    encoding: Literal["none", "json", "urlencoded", "multipart"] = "none"
    body: Template = Template()
    form: FormPlace | None = None
    status: int  # of the first response
    is_write: bool = False

    def merged(self, later: RequestTemplate) -> RequestTemplate:
        blank = {"url": Template(), "headers": Template(), "body": Template()}
        if self.but(**blank) != later.but(**blank):
            raise ObstacleError(f"its {self.method} differs in kind from run to run")
        return self.but(
            **{name: getattr(self, name).merged(getattr(later, name)) for name in blank}
        )

    @property
    def slots(self) -> tuple[Slot, ...]:
        return (*self.url.slots, *self.headers.slots, *self.body.slots)


def as_sent(value: JsonValue) -> bytes:
    """As a script's `JSON.stringify` writes it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
