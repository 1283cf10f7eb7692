"""A page's tree, in the shape of Playwright's `aria_snapshot_json(mode="ai")`."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby
from typing import Any
from urllib.parse import urljoin, urlsplit

from trodden.direct.scriptless.dom import Element
from trodden.direct.scriptless.roles import NAMED_BY_CONTENT, given_name, name_of, role_of
from trodden.direct.scriptless.text import BLOCKS, BOXES, flat

Node = dict[str, Any]

_ALWAYS_NAMED = ("columnheader", "rowheader")
_FLAGS = ("checked", "selected", "pressed", "expanded")
_NAMING = frozenset({"aria-label", "aria-labelledby", "title"})


@dataclass
class _Content:
    """What an element gives to the node around it."""

    parts: list[Node | str] = field(default_factory=list)
    has_nodes: bool = False  # some of its text stands in a node of its own
    has_loose_text: bool = False  # such a node has no role, and may be left out


def snapshot_of(element: Element, url: str) -> list[Node]:
    parts = _merged(_content_of(element, url).parts)
    return [{"role": "text", "text": part} if isinstance(part, str) else part for part in parts]


def _content_of(element: Element, url: str) -> _Content:
    if not element.is_shown:
        return _Content()
    role, inner = role_of(element), _inside(element, url)
    space = [" "] if element.tag in BLOCKS or element.tag in BOXES else []
    is_plain_text = len(element.children) == 1 and isinstance(element.children[0], str)
    if role == "none" or (not role and not space and is_plain_text):
        inner.parts = [*space, *inner.parts, *space]
        return inner
    children = _merged(inner.parts)
    name = _name_for(element, role, inner)
    has_content = bool(name or children)
    if name:
        inner.has_loose_text = False
        children = [
            child for child in children if _text_in(child) != name or isinstance(child, str)
        ]
    children = [] if children == [name] else children
    if not role:
        inner.has_loose_text |= has_content and all(isinstance(one, str) for one in children)
    inner.has_nodes |= has_content
    inner.parts = _nodes_for(element, role or "generic", name, children, url)
    return inner


def _inside(element: Element, url: str) -> _Content:
    if element.tag in ("input", "textarea"):
        return _Content([] if element.type in ("checkbox", "radio", "file") else [element.value])
    inner = _Content()
    for child in element.children if element.tag != "svg" else ():
        if isinstance(child, str):
            inner.parts.append(child)
            continue
        content = _content_of(child, url)
        inner.parts += content.parts
        inner.has_nodes |= content.has_nodes and element.tag != "select"
        inner.has_loose_text |= content.has_loose_text
    return inner


def _name_for(element: Element, role: str, inner: _Content) -> str:
    """A name that its children spell out is left out."""
    if not role and element.tag != "summary" and _NAMING.isdisjoint(element.attributes):
        return ""
    is_spelt_out = inner.has_nodes and not inner.has_loose_text and role not in _ALWAYS_NAMED
    return given_name(element) if role in NAMED_BY_CONTENT and is_spelt_out else name_of(element)


def _nodes_for(
    element: Element, role: str, name: str, children: list[Node | str], url: str
) -> list[Node | str]:
    if role == "generic" and len(children) == 1 and (text := _text_in(children[0])):
        children = [text]
    is_wrapper = len(children) < 2 and all(isinstance(child, dict) for child in children)
    if not name and is_wrapper and (role == "generic" or (role == "img" and not children)):
        return children
    node: Node = {"role": role} | ({"name": name} if name else {}) | _facts_of(element, role, url)
    if "placeholder" in node and node["placeholder"] == name:
        del node["placeholder"]
    if len(children) == 1 and isinstance(children[0], str):
        node["text"] = children[0]
    elif children:
        node["children"] = children
    return [node]


def _facts_of(element: Element, role: str, url: str) -> Node:
    attributes, select = element.attributes, element.tag == "option" and element.closest("select")
    facts: Node = {} if select and role_of(select) == "combobox" else {"ref": f"e{element.order}"}
    if not attributes:
        return facts
    for flag in _FLAGS:
        if flag in attributes or attributes.get(f"aria-{flag}") == "true":
            facts[flag] = True
    if element.is_disabled:
        facts["disabled"] = True
    if role == "link" and "href" in attributes:
        facts["url"] = _shortened(element.get("href"), url)
    if role == "textbox" and "placeholder" in attributes:
        facts["placeholder"] = element.get("placeholder")
    return facts


def _shortened(href: str, url: str) -> str:
    if href.startswith("#"):
        return href
    try:
        target, site = urljoin(url, href.strip()), urlsplit(url)
    except ValueError:
        return href
    rest = target.removeprefix(url)
    if rest != target and urljoin(url, rest) == target:
        return rest
    root = f"{site.scheme}://{site.netloc}"
    return target.removeprefix(root) if target.startswith(f"{root}/") else target


def _text_in(part: Node | str) -> str:
    """Of a text, or of a node that has no role and nothing but a text."""
    if isinstance(part, str):
        return part
    is_bare = part["role"] == "generic" and "children" not in part and "name" not in part
    return str(part.get("text", "")) if is_bare else ""


def _merged(parts: list[Node | str]) -> list[Node | str]:
    merged: list[Node | str] = []
    for is_text, group in groupby(parts, key=lambda part: isinstance(part, str)):
        if not is_text:
            merged += group
        elif text := flat("".join(map(str, group))):
            merged.append(text)
    return merged
