"""An element's role and accessible name, by the parts of HTML-AAM and AccName that pages use."""

from __future__ import annotations

from trodden.direct.scriptless.dom import Element
from trodden.direct.scriptless.text import BLOCKS, BOXES, flat

_BY_TAG = {
    "article": "article",
    "aside": "complementary",
    "blockquote": "blockquote",
    "button": "button",
    "caption": "caption",
    "code": "code",
    "dd": "definition",
    "del": "deletion",
    "details": "group",
    "dfn": "term",
    "dialog": "dialog",
    "dt": "term",
    "em": "emphasis",
    "fieldset": "group",
    "figure": "figure",
    "hr": "separator",
    "ins": "insertion",
    "li": "listitem",
    "main": "main",
    "mark": "mark",
    "menu": "list",
    "nav": "navigation",
    "ol": "list",
    "optgroup": "group",
    "option": "option",
    "output": "status",
    "p": "paragraph",
    "progress": "progressbar",
    "search": "search",
    "strong": "strong",
    "sub": "subscript",
    "sup": "superscript",
    "svg": "img",
    "table": "table",
    "tbody": "rowgroup",
    "td": "cell",
    "textarea": "textbox",
    "tfoot": "rowgroup",
    "thead": "rowgroup",
    "time": "time",
    "tr": "row",
    "ul": "list",
} | {f"h{level}": "heading" for level in range(1, 7)}
_BY_TYPE = {
    "checkbox": "checkbox",
    "hidden": "",
    "number": "spinbutton",
    "radio": "radio",
    "range": "slider",
    "search": "searchbox",
} | dict.fromkeys(["button", "file", "image", "reset", "submit"], "button")
_IF_NAMED = {"form": "form", "section": "region"}
_IF_OUTERMOST = {"header": "banner", "footer": "contentinfo"}
_SECTIONS = ("article", "aside", "main", "nav", "section")
_SECTION_ROLES = ("article", "complementary", "main", "navigation", "region")
NAMED_BY_CONTENT = frozenset(
    [
        "button",
        "cell",
        "checkbox",
        "columnheader",
        "gridcell",
        "heading",
        "link",
        "menuitem",
        "menuitemcheckbox",
        "menuitemradio",
        "option",
        "radio",
        "row",
        "rowheader",
        "switch",
        "tab",
        "tooltip",
        "treeitem",
    ]
)
_NAMELESS = frozenset(
    [
        "caption",
        "code",
        "definition",
        "deletion",
        "emphasis",
        "insertion",
        "mark",
        "paragraph",
        "strong",
        "subscript",
        "superscript",
        "term",
        "time",
    ]
)
_CAPTIONS = {"fieldset": "legend", "figure": "figcaption", "table": "caption", "svg": "title"}


def role_of(element: Element) -> str:
    """Empty where it has none."""
    stated = element.get("role").lower().split()
    if stated and stated[0] not in ("none", "presentation"):
        return stated[0]
    tag = element.tag
    if stated and tag not in ("a", "button", "input", "select", "textarea"):
        return "none"
    if tag in _BY_TAG:
        return _BY_TAG[tag]
    if tag in _IF_NAMED:
        is_named = element.attributes.keys() & {"aria-label", "aria-labelledby"}
        return _IF_NAMED[tag] if is_named else ""
    if tag in _IF_OUTERMOST:
        around = element.lineage()
        is_inner = any(one.tag in _SECTIONS or one.get("role") in _SECTION_ROLES for one in around)
        return "" if is_inner else _IF_OUTERMOST[tag]
    return _role_by_attributes(element)


def _role_by_attributes(element: Element) -> str:
    tag, attributes = element.tag, element.attributes
    if tag == "a":
        return "link" if "href" in attributes else ""
    if tag == "input":
        return _BY_TYPE.get(element.type, "combobox" if "list" in attributes else "textbox")
    if tag == "select":
        is_list = "multiple" in attributes or element.get("size") not in ("", "0", "1")
        return "listbox" if is_list else "combobox"
    if tag == "img":
        is_ornament = "alt" in attributes and not (element.get("alt") or element.get("title"))
        return "none" if is_ornament else "img"
    return _role_of_header(element) if tag == "th" else ""


def _role_of_header(cell: Element) -> str:
    if scope := cell.get("scope")[:3]:
        return "rowheader" if scope == "row" else "columnheader"
    cells = cell.parent.elements if cell.parent else [cell]
    place = cells.index(cell)
    beside = (one for one in cells[max(place - 1, 0) : place + 2] if one.tag == "td")
    has_data = any(one.elements or one.node.text().strip() for one in beside)
    return "rowheader" if has_data else "columnheader"


def is_exposed(element: Element) -> bool:
    """Whether assistive software is told of it."""
    return element.is_shown and all(one.get("aria-hidden") != "true" for one in element.lineage())


def name_of(element: Element, with_hidden: bool = False) -> str:
    role = role_of(element)
    if role in _NAMELESS:
        return ""
    naming = _Naming(element, with_hidden)
    is_by_content = role in NAMED_BY_CONTENT or element.tag == "summary"
    content = naming.content(element) if is_by_content else ""
    return given_name(element, with_hidden) or flat(content) or flat(element.get("title"))


def given_name(element: Element, with_hidden: bool = False) -> str:
    """By a label or an attribute, and not by what it holds."""
    return flat(_Naming(element, with_hidden).given(element))


def labellers_of(element: Element) -> list[Element]:
    found = map(element.dom.by_id.get, element.get("aria-labelledby").split())
    return [labeller for labeller in found if labeller]


class _Naming:
    def __init__(self, target: Element, with_hidden: bool) -> None:
        self._target, self._with_hidden = target, with_hidden

    def given(self, element: Element) -> str:
        is_target = element is self._target
        if is_target and (named := self._said_by(labellers_of(element))).strip():
            return named
        if element.get("aria-label").strip():
            return element.get("aria-label")
        if element.tag == "input" and element.type in ("submit", "reset", "button"):
            return element.value or ("" if element.type == "button" else element.type.title())
        if is_target and element in element.dom.labels:
            return self._said_by(element.dom.labels[element])
        if element.tag == "img" or element.type == "image":
            return element.get("alt")
        if element.tag in ("input", "textarea"):
            return element.get("title") or element.get("placeholder")
        caption = _CAPTIONS.get(element.tag)
        return self._said_by([one for one in element.elements if one.tag == caption][:1])

    def _said_by(self, labels: list[Element]) -> str:
        """A label counts even where it is hidden."""
        namings = (_Naming(self._target, self._with_hidden or not one.is_shown) for one in labels)
        return " ".join(naming.content(one) for naming, one in zip(namings, labels, strict=True))

    def content(self, element: Element) -> str:
        return "".join(
            child if isinstance(child, str) else self._of_part(child) for child in element.children
        )

    def _of_part(self, part: Element) -> str:
        is_hidden = not part.is_shown or part.get("aria-hidden") == "true"
        is_silent = part is self._target or part.tag in ("script", "style") or part.type == "hidden"
        if is_silent or (is_hidden and not self._with_hidden):
            return ""
        if part.tag == "select":
            text = " ".join(option.node.text() for option in part.chosen)
        elif part.tag in ("input", "textarea") and role_of(part) not in NAMED_BY_CONTENT:
            text = part.value
        else:
            text = self.given(part) or self.content(part) or part.get("title")
        return f" {text} " if part.tag in BLOCKS or part.tag in BOXES else text
