"""CSS and XPath selectors, with the meaning that Playwright gives them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from trodden.direct.errors import SurpriseError
from trodden.direct.scriptless.dom import CONCEALED, Dom, Element
from trodden.direct.scriptless.text import matcher, text_of

_SCOPE, _HAS_TEXT = "data-trodden-scope", "data-trodden-text"
_QUOTED = r'"(?:[^"\\]|\\.)*"' r"|'(?:[^'\\]|\\.)*'"
_TOKEN = re.compile(rf""":has-text\((?:"[^"\\]*"|'[^'\\]*')\)|{_QUOTED}|\\.|:[\w-]+|.""", re.DOTALL)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_NAME = re.compile(r"[a-z_][a-z\d_-]*", re.IGNORECASE)


def matches(scope: Element, selector: str) -> list[Element]:
    if selector.startswith(("xpath=", "//", "..", "(")):
        return _by_xpath(scope, selector.removeprefix("xpath="))
    return _by_css(scope, selector.removeprefix("css="))


def alternatives(selector: str) -> Iterator[str]:
    """The parts between its outermost commas."""
    part, depth = "", 0
    for token in _TOKEN.findall(selector):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token == "," and not depth:
            yield part.strip()
            part = ""
        else:
            part += token
    yield part.strip()


def _by_css(scope: Element, selector: str) -> list[Element]:
    """Every part of a selector must match inside the scope, which is marked meanwhile."""
    if re.search(r"(^|,|:scope)\s*[+~]", selector):
        raise SurpriseError("a selector needs the browser")
    marked = [(scope, _SCOPE)]

    def plain(token: str) -> str:
        if token.startswith(":has-text("):
            fits, mark = matcher(token[11:-2]), f"{_HAS_TEXT}{len(marked)}"
            marked.extend((one, mark) for one in scope.descendants if fits(text_of(one)))
            return f"[{mark}]"
        if token == ":visible":
            return f":not([{CONCEALED}], [{CONCEALED}] *)"
        if token in (":focus", ":hover", ":invalid", ":valid"):
            raise SurpriseError("a selector needs the browser")
        return f"[{_SCOPE}]" if token == ":scope" else token

    is_page = scope.parent is None
    parts = (
        one if is_page or ":scope" in one else f":scope {one}" for one in alternatives(selector)
    )
    query = "".join(map(plain, _TOKEN.findall(", ".join(parts))))
    for element, mark in marked:
        element.node.attrs[mark] = ""
    try:
        return scope.dom.css(query, scope)
    finally:
        for element, mark in marked:
            del element.node.attrs[mark]


def _by_xpath(scope: Element, path: str) -> list[Element]:
    dom = scope.dom
    if "mirror" not in dom.memo:
        dom.memo["mirror"] = _mirror_of(dom)
    nodes, elements = dom.memo["mirror"]
    try:
        found = nodes[scope.order].xpath("." + path if path.startswith("/") else path)
        return [elements[node] for node in found]
    except (etree.XPathError, KeyError, TypeError):
        raise SurpriseError("a selector needs the browser") from None


def _mirror_of(dom: Dom) -> tuple[list[etree._Element], dict[etree._Element, Element]]:
    """The page as lxml has it, as the HTML parser knows no XPath."""
    nodes: list[etree._Element] = []
    for element in dom.elements:
        tag = element.tag if _XML_NAME.fullmatch(element.tag) else "unknown"
        attributes = {
            name: _NOT_XML.sub("", value or "")
            for name, value in element.attributes.items()
            if _XML_NAME.fullmatch(name)
        }
        if element.parent is None:
            nodes.append(etree.Element(tag, attributes))
        else:
            nodes.append(etree.SubElement(nodes[element.parent.order], tag, attributes))
    for element, node in zip(dom.elements, nodes, strict=True):
        last = None
        for child in element.children:
            if isinstance(child, Element):
                last = nodes[child.order]
            elif last is None:
                node.text = (node.text or "") + _NOT_XML.sub("", child)
            else:
                last.tail = (last.tail or "") + _NOT_XML.sub("", child)
    return nodes, dict(zip(nodes, dom.elements, strict=True))
