"""A page's elements, and which of them are shown."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from trodden.direct.errors import SurpriseError
from trodden.direct.forms import chosen_in

CONCEALED = "data-trodden-concealed"  # so that a selector can ask for it
_NEVER_SHOWN = "head, script, style, datalist, input[type=hidden i]"
_SHOWN_ON_DEMAND = "[hidden], dialog:not([open]), details:not([open]) > :not(summary)"
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_LABELLED = ("input", "select", "textarea", "button")


class Element:
    __slots__ = ("attributes", "children", "dom", "end", "node", "order", "parent", "tag", "typed")

    def __init__(self, dom: Dom, node: LexborNode, parent: Element | None) -> None:
        self.dom, self.node, self.parent = dom, node, parent
        self.tag, self.attributes = node.tag or "", node.attributes
        self.children: list[Element | str] = []
        self.order = self.end = len(dom.elements)  # its descendants stand between the two
        self.typed: str | None = None

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    def set_flag(self, name: str, is_on: bool) -> None:
        """An attribute such as `checked`, which a selector must see too."""
        if is_on:
            self.attributes[name] = self.node.attrs[name] = ""
        elif name in self.attributes:
            del self.attributes[name], self.node.attrs[name]

    @property
    def elements(self) -> list[Element]:
        return [child for child in self.children if isinstance(child, Element)]

    @property
    def descendants(self) -> list[Element]:
        return self.dom.elements[self.order + 1 : self.end]

    def lineage(self) -> Iterator[Element]:
        """Itself, and then each element around it."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def closest(self, *tags: str) -> Element | None:
        return next((element for element in self.lineage() if element.tag in tags), None)

    @property
    def is_shown(self) -> bool:
        return self.dom.shown[self.order]

    @property
    def type(self) -> str:
        usual = {"input": "text", "button": "submit"}.get(self.tag, "")
        return usual and (self.get("type").lower() or usual)

    @property
    def is_disabled(self) -> bool:
        if self.get("aria-disabled") == "true":
            return True
        holders = (one for one in self.lineage() if one is self or one.tag == "fieldset")
        is_control = self.tag in (*_LABELLED, "option")
        return is_control and any("disabled" in holder.attributes for holder in holders)

    @property
    def options(self) -> list[Element]:
        return [element for element in self.descendants if element.tag == "option"]

    @property
    def chosen(self) -> list[Element]:
        return [option for option in self.options if "selected" in option.attributes]

    @property
    def value(self) -> str:
        if self.typed is not None:
            return self.typed
        if self.tag == "select":
            return next((option.value for option in self.chosen), "")
        if self.tag == "textarea":
            return self.node.text()
        if "value" in self.attributes:
            return self.get("value")
        if self.tag == "option":
            return " ".join(self.node.text().split())
        return "on" if self.type in ("checkbox", "radio") else ""

    @property
    def form(self) -> Element | None:
        if "form" in self.attributes:
            return self.dom.by_id.get(self.get("form"))
        return self.closest("form")


class Dom:
    def __init__(self, tree: LexborHTMLParser, hiding: Iterable[str]) -> None:
        """`hiding` has the selectors of the style sheets' rules that hide an element."""
        tree.strip_tags(["noscript", "template"])
        assert tree.root
        self.tree = tree
        self.elements: list[Element] = []
        self.by_node: dict[int, Element] = {}
        self.is_changed = False  # since it was served
        self.memo: dict[str, Any] = {}  # what has been worked out since the last change
        try:
            self.root = self._grown(tree.root, None)
        except RecursionError:
            raise SurpriseError("a page is nested too deeply") from None
        for select in self.css("select:not([multiple])"):
            chosen = [node.mem_id for node in chosen_in(select.node)]
            for option in select.options:
                option.set_flag("selected", option.node.mem_id in chosen)
        styled = [one for one in self.css("[style]") if _HIDING_STYLE.search(one.get("style"))]
        self._never_shown = set(self.css(_NEVER_SHOWN))
        self._concealed = {*styled, *self.css(", ".join([_NEVER_SHOWN, _SHOWN_ON_DEMAND, *hiding]))}
        if (panels := self.css("[role=tabpanel]")) and self._concealed.issuperset(panels):
            self._concealed.remove(panels[0])  # as any script for tabs does
        for element in self._concealed:
            element.node.attrs[CONCEALED] = ""
        self.shown = self._shown()

    def _grown(self, node: LexborNode, parent: Element | None) -> Element:
        element = self.by_node[node.mem_id] = Element(self, node, parent)
        self.elements.append(element)
        for child in node.iter(include_text=True):
            if child.is_element_node:
                element.children.append(self._grown(child, element))
            elif child.is_text_node:
                element.children.append(child.text_content or "")
        element.end = len(self.elements)
        return element

    def _shown(self) -> list[bool]:
        shown = [True] * len(self.elements)
        for element in self._concealed:
            shown[element.order : element.end] = [False] * (element.end - element.order)
        return shown

    def css(self, selector: str, within: Element | None = None) -> list[Element]:
        """In the page's order. It may have `within` itself."""
        try:
            nodes = (within or self.root).node.css(selector)
        except SelectolaxError:
            raise SurpriseError("a selector needs the browser") from None
        return in_order(self.by_node[node.mem_id] for node in nodes)

    def reveal(self, elements: Iterable[Element]) -> None:
        """As a script would, on a click that opens a menu or a dialog."""
        for element in self._concealed.intersection(elements) - self._never_shown:
            self._concealed.remove(element)
            del element.node.attrs[CONCEALED]
        self.shown = self._shown()
        self.note_change()

    def note_change(self) -> None:
        self.is_changed, self.memo = True, {}

    @cached_property
    def by_id(self) -> dict[str, Element]:
        return {element.get("id"): element for element in reversed(self.css("[id]"))}

    @cached_property
    def labels(self) -> dict[Element, list[Element]]:
        """By the control that they are for."""
        labels = defaultdict(list)
        for label in self.css("label"):
            if control := self.control_of(label):
                labels[control].append(label)
        return dict(labels)

    def control_of(self, label: Element) -> Element | None:
        named = [self.by_id.get(label.get("for"))] if "for" in label.attributes else None
        controls = (one for one in named or label.descendants if one and one.tag in _LABELLED)
        return next((control for control in controls if control.type != "hidden"), None)

    @property
    def title(self) -> str:
        return " ".join("".join(one.node.text() for one in self.css("head > title")[:1]).split())


def in_order(elements: Iterable[Element]) -> list[Element]:
    return sorted(set(elements), key=lambda element: element.order)
