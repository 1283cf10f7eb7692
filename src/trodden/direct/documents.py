"""A response as a flat list of values, each under a path, whether it is HTML or JSON."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from pydantic import JsonValue
from selectolax.lexbor import LexborHTMLParser, LexborNode

from trodden.direct.errors import SurpriseError
from trodden.direct.forms import HtmlForm, forms_in

MAX_BYTES = 5_000_000
_ATTRIBUTES = ("href", "action", "value", "content", "id", "title", "colspan")
_UNSEEN = frozenset({"style", "svg", "template", "noscript", "link", "-comment"})
_HEAD = "thead, tr:first-child:has(> th + th):not(:has(> td))"
_LONGEST_MIXED = 200  # characters of an element that has both text and elements
_INDEX = re.compile(r"\[\d+\]")
_NUMBER = re.compile(r"-?\d{1,20}(\.\d{1,20})?")
_NEXT = re.compile(r"\W*(next( page)?|older|(load|show) more)\W*|[›»>→]+", re.IGNORECASE)
_IDENTIFIES = re.compile(r"@href$|^/(id|pk|uuid)$", re.IGNORECASE)
_HAS_MORE = re.compile(r"/(next|has_?(more|next))\w*$", re.IGNORECASE)


class Row(NamedTuple):
    identity: str  # its link or id, or else its text
    texts: frozenset[str]  # the gist of each cell


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def general(path: str) -> str:
    """The same for each row of a list."""
    return _INDEX.sub("[]", path)


def gist(value: JsonValue) -> str:
    """The same for a value however it is typed, spaced or capitalised."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | dict):
        return json.dumps(value, sort_keys=True)
    text = " ".join(str("" if value is None else value).casefold().split())
    return f"{Decimal(text).normalize():f}" if _NUMBER.fullmatch(text) else text


def is_utf8(content_type: str, body: bytes) -> bool:
    return "utf-8" in content_type.lower() or b"utf-8" in body[:1024].lower()


def scripts_of(tree: LexborHTMLParser) -> str:
    """It differs after a release of the app."""
    scripts = tree.css("script[src]")
    return digest([(script.attributes["src"] or "").partition("?")[0] for script in scripts])


class Document:
    """A path has `[n]` for each place among siblings, and `[n]*` where that is a list's row."""

    def __init__(self, url: str, headers: Mapping[str, str], body: bytes) -> None:
        self.url, self.content_type = url, headers.get("content-type", "").lower()
        self.values: dict[str, JsonValue] = {"@url": url, "@etag": headers.get("etag", "")}
        self.objects: dict[str, dict[str, JsonValue]] = {}  # of JSON, by path
        self.optional: Collection[str] = ()  # see `supply`
        self.tree: LexborHTMLParser | None = None
        self.is_utf8 = is_utf8(self.content_type, body)
        if len(body) > MAX_BYTES:
            raise SurpriseError("a response is too large")
        try:
            if "json" in self.content_type and body:
                self._add_json("", json.loads(body))
            elif "html" in self.content_type:
                self._add_page(body.decode())
        except (ValueError, RecursionError):
            raise SurpriseError("a response is not UTF-8 HTML or JSON") from None

    @classmethod
    def of_texts(cls, texts: Mapping[str, str]) -> Document:
        """For cookies and storage, whose values may be JSON."""
        document = cls("", {}, b"")
        for name, text in texts.items():
            try:
                document._add_json(f"/{name}", json.loads(text) if text[:1] in '{["' else text)
            except (ValueError, RecursionError):
                document.values[f"/{name}"] = text
        return document

    def supply(self, optional: Collection[str]) -> None:
        """Gives an empty value for each of these general paths that an object leaves out."""
        self.optional = optional
        for holder, _, key in (path.rpartition("/") for path in optional):
            for path, data in self.objects.items():
                if general(path) == holder and key not in data:
                    self.values[f"{path}/{key}"] = None

    def _add_json(self, path: str, value: JsonValue) -> None:
        if isinstance(value, dict):
            self.objects[path] = value
            for key, inner in value.items():
                self._add_json(f"{path}/[{key}]*" if key.isdecimal() else f"{path}/{key}", inner)
            return
        self.values[path] = value
        for place, inner in enumerate(value if isinstance(value, list) else ()):
            self._add_json(f"{path}/[{place}]*", inner)

    def _add_page(self, text: str) -> None:
        self.tree = LexborHTMLParser(text)
        assert self.tree.root
        self._add_element(self.tree.root, "", is_list=False)
        for form in self.forms:
            self.values |= {f"form:{form.schema}/{name}": value for name, value in form.shown()}

    def _add_element(self, node: LexborNode, path: str, is_list: bool) -> str:
        """Returns its text."""
        pieces, places = list[str](), Counter[str]()
        for child in node.iter(include_text=True):
            tag = child.tag or ""
            if tag == "-text":
                pieces.append(child.text_content or "")
            elif tag not in _UNSEEN:
                text = self._add_child(child, tag, path, places, is_list)
                pieces.append("" if tag == "script" else text)
        text = "".join(pieces)
        if not places:
            self.values[path] = " ".join(text.split())
        elif len(text) < _LONGEST_MIXED and node.text(deep=False, strip=True):
            self.values[path + "+"] = " ".join(text.split())
        return text

    def _add_child(
        self, node: LexborNode, tag: str, parent: str, places: Counter[str], is_list: bool
    ) -> str:
        """An id or a name that is no record's, and a table's headers, are part of its path."""
        attributes = node.attributes
        mark = attributes.get("id") or attributes.get("name") or ""
        step = f"{tag}#{mark}" if re.fullmatch(r"[A-Za-z_-]+", mark) else tag
        if tag == "table" and (head := node.css_first(_HEAD)):
            step += ":" + digest(re.sub(r"[\W\d]", "", head.text()))
            is_list = True
        is_row = tag in ("li", "option", "article") or (tag == "tr" and is_list)
        path = f"{parent}/{step}[{places[step]}]{'*' if is_row else ''}"
        places[step] += 1
        for name, value in attributes.items():
            if value is not None and (name in _ATTRIBUTES or name.startswith("data-")):
                self.values[f"{path}@{name}"] = value
        return self._add_element(node, path, is_list and tag in ("table", "tbody"))

    @cached_property
    def forms(self) -> list[HtmlForm]:
        return forms_in(self.tree) if self.tree else []

    @cached_property
    def scripts(self) -> str:
        return scripts_of(self.tree) if self.tree else digest([])

    @cached_property
    def paths_by_gist(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, value in self.values.items():
            found[gist(value)].append(path)
        return dict(found)

    @cached_property
    def _earlier_text(self) -> dict[str, str]:
        found, last = {}, ""
        for path, value in self.values.items():
            found[path] = last
            last = last if "@" in path or not value else str(value)
        return found

    def caption_of(self, path: str) -> str:
        """A digest of the text before it, which may be its label."""
        return digest(self._earlier_text[path])

    @cached_property
    def later_pages(self) -> str:
        """What says that a list goes on, or nothing."""
        if self.tree is None:
            is_cut = any(value and _HAS_MORE.search(path) for path, value in self.values.items())
            return "next" if is_cut else ""
        found = set()
        for link in self.tree.css("a[href]"):
            label, target = link.text(strip=True), link.attributes["href"] or ""
            is_page = label.isdecimal() and re.search(rf"(p|page)[=/]{label}(&|/?$)", target)
            if is_page or _NEXT.fullmatch(label):
                found.add(label)
        return " ".join(sorted(found))

    @cached_property
    def rows(self) -> dict[str, list[Row]]:
        """Of each table, and each array of objects."""
        cells: dict[str, dict[str, JsonValue]] = defaultdict(dict)
        for path, value in self.values.items():
            row, star, rest = path.partition("*")
            if star and rest and (self.tree is None or row.rpartition("/")[2].startswith("tr")):
                cells[row][rest] = value
        found = defaultdict(list)
        for row, values in cells.items():
            if any(rest.endswith("@colspan") for rest in values):  # a pager, or a group's title
                continue
            ids = [str(value) for rest, value in values.items() if _IDENTIFIES.search(rest)]
            texts = frozenset(gist(value) for rest, value in values.items() if "@" not in rest)
            found[general(row)].append(Row(ids[0] if ids else " ".join(sorted(texts)), texts))
        return dict(found)
