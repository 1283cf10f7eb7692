"""An element's text: as it is served, as it is shown, and as a locator matches it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from trodden.direct.scriptless.dom import Element

Wanted = str | re.Pattern[str]

BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
        "html",
        "legend",
        "li",
        "main",
        "menu",
        "nav",
        "ol",
        "optgroup",
        "option",
        "p",
        "pre",
        "search",
        "section",
        "summary",
        "table",
        "tbody",
        "tfoot",
        "thead",
        "tr",
        "ul",
    ]
)
# These stand in a line, and yet their text does not run on into their neighbours'.
BOXES = frozenset({"td", "th", "br", "button", "input", "select", "textarea"})
_SPACE = re.compile(r"[ \t\n\r\f]+")
_KEPT_SPACE = "\0"  # of preformatted text, while other spaces are collapsed
_PICTURE = "\1"  # it has no text, and yet the spaces beside it stay


def flat(text: str) -> str:
    return " ".join(text.replace("\u200b", "").replace("\xad", "").split())


def matcher(wanted: Wanted, exact: bool | None = False) -> Callable[[str], bool]:
    """A text is a part in any letter case, unless it is `exact`."""
    if isinstance(wanted, re.Pattern):
        return lambda text: wanted.search(text) is not None
    words = flat(wanted)
    if exact:
        return lambda text: flat(text) == words
    return lambda text: words.lower() in flat(text).lower()


def text_of(element: Element) -> str:
    """What a locator matches: hidden text too, and a button's value."""
    known = element.dom.memo.setdefault("texts", {})
    if element not in known:
        if element.tag in ("script", "style", "head", "title"):
            known[element] = ""
        elif element.tag == "input" and element.type in ("submit", "button", "reset"):
            known[element] = element.value
        else:
            parts = (part if isinstance(part, str) else text_of(part) for part in element.children)
            known[element] = "".join(parts)
    return str(known[element])


def inner_text(element: Element) -> str:
    if not element.is_shown:
        return element.node.text()
    text, breaks = "", 0
    for piece in _pieces(element, element.closest("pre") is not None):
        if isinstance(piece, int):
            breaks = max(breaks, piece)
        elif piece.strip(" ") or not breaks:
            text += ("\n" * breaks if text.strip(" ") else "") + piece
            breaks = 0
    text = re.sub(r" *([\n\t]) *", r"\1", re.sub(" +", " ", text)).strip(" ")
    text = re.sub(f"^(?:{_PICTURE}\\n+)+|(?:\\n+{_PICTURE})+$", "", text)
    return text.replace(_KEPT_SPACE, " ").replace(_PICTURE, "")


def _pieces(element: Element, is_preformatted: bool) -> Iterator[str | int]:
    """A number stands for so many line breaks, of which neighbours share the most."""
    for child in element.children:
        if isinstance(child, str):
            yield child.replace(" ", _KEPT_SPACE) if is_preformatted else _SPACE.sub(" ", child)
        elif child.tag == "br" and child.is_shown:
            yield "\n"
        elif child.is_shown and child.tag in ("img", "input", "textarea", "svg"):
            yield _PICTURE
        elif child.is_shown:
            breaks = [2 if child.tag == "p" else 1] if child.tag in BLOCKS else []
            yield from breaks
            yield from _pieces(child, is_preformatted or child.tag == "pre")
            yield from breaks
            if child.tag in ("td", "th") and child is not element.elements[-1]:
                yield "\t"
