"""For a check that cannot name a field: whether a page shows what was saved."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from pathlib import PurePath
from typing import TYPE_CHECKING
from urllib.parse import urljoin, urlsplit

from trodden.tasklet.elements import click, field
from trodden.tasklet.errors import Ambiguous, NoElement, NotFound
from trodden.tasklet.fields import field_value, holds
from trodden.tasklet.names import fit_of, one_line, spelling, stems_of
from trodden.tasklet.records import listed_row
from trodden.tasklet.tree import FRAME_ROLES, TOGGLE_ROLES, Node, tree_of
from trodden.tasklet.values import dates_in, numbers_in

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

_SECTIONS = 8
_RATINGS = ("one", "two", "three", "four", "five")


def mentions(scope: Page | Locator, *values: object) -> list[int]:
    """How often each value stands in the text, or as a field's value. Notices do not count."""
    lines = list(_lines(tree_of(scope)))
    return [_count(lines, value) or _count_ratings(scope, value) for value in values]


def digest(page: Page) -> str:
    """Equal for two loads of a page that show the same, clocks aside. It holds none of the text."""
    tree = tree_of(page)
    lines = [line for line in _lines(tree) if not re.search(r"\bago\b|\d:\d\d", line)]
    states = [
        str(node.facts.get(state)) for node in tree.walk() for state in ("checked", "pressed")
    ]
    text = "\n".join([*lines, *(state for state in states if state != "None")])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def expect_title(page: Page, name: object) -> None:
    """Raises unless the page's title, a heading or its chosen tab is about this name."""
    nodes = [
        node
        for node in tree_of(page).walk()
        if node.role == "heading" or node.facts.get("selected")
    ]
    titles = " ".join([page.title(), *(node.label for node in nodes)])
    wanted = set(stems_of(str(name)))
    has_the_words = 2 * len(wanted & set(stems_of(titles))) > len(wanted)
    if not has_the_words and spelling(str(name)) not in spelling(titles):
        raise NoElement(f'The page "{page.title()}" is not about {name}.')


def shows_in_a_section(page: Page, *values: object) -> bool:
    """Whether a page of the site's menu has a row with all these values.

    One of them may instead name a link there, to the page that has the row.
    """
    menu = [node for node in _links(page) if node.inside(*FRAME_ROLES)]
    owners: dict[str, object] = {}
    for url in _own_urls(page, menu)[:_SECTIONS]:
        page.goto(url)
        if _has_row_with(page, values[0], values[1:]):
            return True
        links = _links(page)
        for value in values[1:]:
            named = [link for link in links if isinstance(value, str) and fit_of(value, link.label)]
            owners |= dict.fromkeys(_own_urls(page, named), value)
    for url, owner in list(owners.items())[:_SECTIONS]:
        page.goto(url)
        if _has_row_with(page, values[0], [value for value in values[1:] if value is not owner]):
            return True
    return False


def _links(page: Page) -> list[Node]:
    return [node for node in tree_of(page).walk() if node.role == "link"]


def _own_urls(page: Page, links: Sequence[Node]) -> list[str]:
    urls = dict.fromkeys(urljoin(page.url, link.facts.get("url", "#")) for link in links)
    site = urlsplit(page.url).netloc
    return [url for url in urls if "#" not in url and urlsplit(url).netloc == site]


def shows(page: Page, name: object, *values: object) -> bool:
    """Whether the page is a record's with all these values, or lists one that has them."""
    tree = tree_of(page)
    is_list = sum(node.role == "row" for node in tree.walk()) > 2
    is_titled = any(node.role == "heading" and _count([node.label], name) for node in tree.walk())
    if (is_titled or not is_list) and all(mentions(page, name, *values)):
        return True
    if _has_row_with(page, name, values):
        return True
    try:
        record = listed_row(page, name)
    except Ambiguous:
        return _has_row_with(page, name, values)
    except NotFound:
        return False
    if all(mentions(record, *values)):
        return True
    links = record.get_by_role("link").filter(has_text=str(name))
    if links.count():
        click(links.first)
        return all(mentions(page, name, *values))
    return False


def _has_row_with(page: Page, name: object, values: Sequence[object]) -> bool:
    for node in tree_of(page).walk():
        if node.role in ("row", "listitem", "article"):
            holds_rows = any(inner.role == "row" for inner in list(node.walk())[1:])
            lines = [] if holds_rows else _lines(node)
            if all(_count(lines, value) for value in (name, *values)):
                return True
    return False


def kept(page: Page, value: object, label: str, name: str = "") -> bool:
    """Whether a field holds the value. One that saving empties or removes leaves it as text."""
    try:
        target = field(page, label, name)
    except NoElement:
        return all(mentions(page, value))
    if holds(target, value):
        return True
    return field_value(target) == "" and all(mentions(page, value))


def _lines(node: Node) -> list[str]:
    if node.role in ("alert", "status", "searchbox", "search"):
        return []
    if node.role == "option":
        return [node.label] if node.facts.get("selected") else []
    if node.role in TOGGLE_ROLES:
        return []
    unchosen = {
        box.name
        for box in node.children
        if box.role in TOGGLE_ROLES and not box.facts.get("checked")
    }
    inner = [line for child in node.children for line in _lines(child) if line not in unchosen]
    if inner or unchosen or node.role in ("textbox", "spinbutton", "combobox"):
        return inner
    return [node.name] if node.name else []


def _count_ratings(scope: Page | Locator, value: object) -> int:
    """Stars are pictures. Their number is in their element's class or label."""
    words = {str(number): word for number, word in enumerate(_RATINGS, 1)}
    if (number := str(value)) not in words:
        return 0
    says = [f"[class~={words[number]} i]", f"[class$='-{number}']", f"[data-rating='{number}']"]
    says += [f"[{attribute}^='{number} ']" for attribute in ("aria-label", "title")]
    return scope.locator(f":is([class*=rating], [class*=star]):is({', '.join(says)})").count()


def _count(lines: Sequence[str], value: object) -> int:
    if isinstance(value, date):
        return sum(value in days for line in lines for days in dates_in(line))
    if isinstance(value, Decimal | int):
        return sum(numbers_in(line).count(abs(Decimal(value))) for line in lines)
    text = one_line(value.name if isinstance(value, PurePath) else str(value))
    letters = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]", text)))
    if not spelling(text):
        return " ".join(lines).count(text)
    whole = rf"(?<![^\W_\u3400-\u9fff]){letters}(?![^\W_\u3400-\u9fff])"
    if count := len(re.findall(whole, " ".join(lines), re.IGNORECASE)):
        return count
    words = set(stems_of(text))  # an option's name, as a sentence inflects it
    return sum(text.islower() and bool(words) and words <= set(stems_of(line)) for line in lines)
