"""What a browser would send for an HTML form, and whether it would send it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from selectolax.lexbor import LexborHTMLParser, LexborNode

from trodden.direct.errors import SurpriseError

Pairs = list[tuple[str, str]]

_CONTROLS = "input[name], select[name], textarea[name], button"
_BUTTONS = ("submit", "button", "image", "reset")
_RULES = ("required", "disabled", "readonly", "multiple", "pattern", "maxlength", "step")
_EMAIL = re.compile(r"[\w.+-]+@[a-z\d]+([.-][a-z\d]+)*", re.IGNORECASE | re.ASCII)
_SPELLINGS = {
    "email": _EMAIL,
    "url": re.compile(r"https?://[\w.-]+(:\d+)?(/\S*)?"),
    "date": re.compile(r"\d{4}-\d\d-\d\d"),
    "number": re.compile(r"-?\d+(\.\d+)?"),
}
_TEXTS = ("text", "search", "tel", "hidden", "select", "checkbox", "radio", "textarea", *_BUTTONS)


@dataclass(frozen=True)
class Control:
    name: str
    kind: str
    attributes: Mapping[str, str | None]
    sent: tuple[str, ...]  # if it is left as it is
    shown: str | bool


@dataclass(frozen=True)
class HtmlForm:
    controls: tuple[Control, ...]
    is_validated: bool

    @cached_property
    def schema(self) -> str:
        """A digest of its fields and their rules."""
        return _digest_of((control.name, control) for control in self.controls)

    @property
    def outline(self) -> str:
        """The same, however many numbered rows it has."""
        return _digest_of((re.sub(r"\d+", "*", one.name), one) for one in self.controls)

    def shown(self) -> Iterator[tuple[str, str | bool]]:
        """Of each field that has a name of its own."""
        names = [control.name for control in self.controls]
        for control in self.controls:
            if control.kind not in _BUTTONS and names.count(control.name) == 1:
                yield control.name, control.shown

    def as_served(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for control in self.controls:
            found.setdefault(control.name, []).extend(control.sent)
        return {name: values for name, values in found.items() if values}

    def filled(self, entered: Mapping[str, Sequence[str]]) -> Pairs:
        """In the order of its controls. Raises where the browser would cut or refuse a value."""
        pairs, left = Pairs(), dict(entered)
        for control in self.controls:
            values = left.pop(control.name, ()) if control.name in entered else control.sent
            pairs += [(control.name, value) for value in values]
            if control.name in entered and not all(_is_valid(control, text) for text in values):
                raise SurpriseError(f"the form may not take the value of {control.name}")
        pairs += [(name, value) for name, values in left.items() for value in values]
        filled = {name for name, value in pairs if value}
        for control in self.controls if self.is_validated else ():
            is_needed = "required" in control.attributes and "disabled" not in control.attributes
            if is_needed and control.name not in filled:
                raise SurpriseError(f"the form needs a value for {control.name}")
        return pairs


def with_crlf(pairs: Pairs) -> Pairs:
    """As a browser sends a form's line breaks."""
    return [(name, re.sub(r"\r?\n", "\r\n", value)) for name, value in pairs]


def body_of(pairs: Pairs, is_multipart: bool) -> dict[str, Any]:
    """The argument of a request that carries them."""
    if is_multipart:
        return {"files": [(name, (None, value.encode())) for name, value in pairs]}
    return {"content": urlencode(pairs).encode()}


def forms_in(tree: LexborHTMLParser) -> list[HtmlForm]:
    """Those that are not for a search."""
    nodes = tree.css("form:not([method=get i])")
    return [form_of(node, tree) for node in nodes]


def form_of(node: LexborNode, tree: LexborHTMLParser) -> HtmlForm:
    id = node.attributes.get("id")
    controls = [inner for inner in node.css(_CONTROLS) if "form" not in inner.attributes]
    controls += [one for one in tree.css("[form]") if id and one.attributes["form"] == id]
    return HtmlForm(tuple(map(_control_of, controls)), "novalidate" not in node.attributes)


def _digest_of(controls: Iterable[tuple[str, Control]]) -> str:
    parts = {
        (name, control.kind, *(str(control.attributes.get(rule, "-")) for rule in _RULES))
        for name, control in controls
    }
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()[:12]


def _control_of(node: LexborNode) -> Control:
    attributes = dict(node.attributes)
    usual = {"input": "text", "button": "submit"}.get(node.tag or "")
    kind = (attributes.get("type") or usual).lower() if usual else str(node.tag)
    value = attributes.get("value") or ""
    shown: str | bool = value
    sent: tuple[str, ...] = (value,)
    if kind == "select":
        chosen = chosen_in(node)
        labels = [" ".join(option.text().split()) for option in chosen]
        pairs = zip(chosen, labels, strict=True)
        sent = tuple(option.attributes.get("value", label) or "" for option, label in pairs)
        shown = ", ".join(labels)
    elif kind == "textarea":
        shown, sent = node.text(), (node.text(),)
    elif kind in ("checkbox", "radio"):
        shown = "checked" in attributes
        sent = (attributes.get("value", "on") or "",) if shown else ()
    if kind in _BUTTONS or "disabled" in attributes or _is_in_disabled_fieldset(node):
        sent = ()
    return Control(attributes.get("name") or "", kind, attributes, sent, shown)


def chosen_in(select: LexborNode) -> list[LexborNode]:
    options = [option for option in select.css("option") if "disabled" not in option.attributes]
    chosen = [option for option in options if "selected" in option.attributes]
    return chosen if "multiple" in select.attributes else chosen[-1:] or options[:1]


def _is_in_disabled_fieldset(node: LexborNode) -> bool:
    outer = node.parent
    while outer and outer.tag != "form":
        if outer.tag == "fieldset" and "disabled" in outer.attributes:
            return True
        outer = outer.parent
    return False


def _is_valid(control: Control, text: str) -> bool:
    """False also where it cannot tell."""
    rules = control.attributes
    longest, shortest = rules.get("maxlength") or "", rules.get("minlength") or ""
    units = len(text.encode("utf-16-le", "surrogatepass")) // 2
    if (longest.isdecimal() and units > int(longest)) or (
        shortest.isdecimal() and units < int(shortest)
    ):
        return False
    if control.kind != "textarea" and control.kind != "hidden" and "\n" in text:
        return False
    if pattern := rules.get("pattern"):
        try:
            return re.fullmatch(pattern, text, re.ASCII) is not None
        except re.error:
            return False
    if control.kind in _TEXTS or not text:
        return True
    spelling = _SPELLINGS.get(control.kind)
    return bool(spelling and spelling.fullmatch(text)) and _is_in_range(control, text)


def _is_in_range(control: Control, text: str) -> bool:
    low, high = control.attributes.get("min"), control.attributes.get("max")
    if control.kind == "date":
        return (low or text) <= text <= (high or text)
    if control.kind != "number":
        return True
    step = control.attributes.get("step") or "1"
    try:
        number, base = Decimal(text), Decimal(low or control.attributes.get("value") or 0)
        is_on_step = step == "any" or (number - base) % Decimal(step) == 0
        return is_on_step and Decimal(low or text) <= number <= Decimal(high or text)
    except InvalidOperation:
        return False
