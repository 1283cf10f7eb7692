"""Gets at more of a list: through its pager, by scrolling, or by its search box."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urljoin, urlsplit

from trodden.tasklet.elements import click
from trodden.tasklet.tree import FRAME_ROLES, Node, front_of, tree_of

if TYPE_CHECKING:
    from playwright.sync_api import Page

MAX_PAGES = 200
_NEXT = re.compile(
    r"((go |move )?to |view |show )?(the )?"
    r"(next( page| results)?|older|(load|show) more|more results|weiter|nächste( seite)?"
    r"|(page )?suivante?|(página )?siguiente|下一页|加载更多)\W*|[›>→]",
    re.IGNORECASE,
)
_NEXT_OR_LAST = ("»", ">>")
_SEARCH = re.compile(
    r"search|\bfind\b|filter|such|cherch|filtr|buscar|搜索|查找|查询", re.IGNORECASE
)
_CURRENT = "[aria-current=page], [aria-current=true], [class*=pagina] .active, .pager .active"
_ARROWS = (  # with no words: a button around an icon, or an icon that is its own button
    ":is([class*=pagina], .pager) :is(a[href], button:enabled):not(.disabled *)"
    ":has([class*=right]:not([class*=double]), [class*=next]):visible",
    ":is([class*=pagina], .pager) :is([class*=arrow-right], [class*=next]):empty"
    ":not([class*=double], [class*=disabled], [class*=disabled] *, :disabled, :disabled *):visible",
)
_ROWS = ("row", "listitem", "article")
_SHORTEST_SCROLLED = 10


def pages_of(page: Page, most: int = MAX_PAGES) -> Iterator[Node]:
    """The tree of each page of the list, from the one that is open."""
    tree, seen = tree_of(page), {page.url}
    for _ in range(most):
        yield tree
        url = page.url
        if pager := next_page(page, tree):
            click(page.get_by_ref(pager.ref))
        elif not _scroll_on(page, tree):
            return
        before, tree = tree, tree_of(page)
        has_come_round = page.url != url and page.url in seen
        if has_come_round or tree.text == before.text:
            return
        seen.add(page.url)
    raise RuntimeError(f"The list has more than {most:,} pages, which is the limit.")


def next_page(page: Page, tree: Node) -> Node | None:
    url = page.url
    controls = [
        node
        for node in front_of(tree).walk()
        if node.is_clickable
        and not node.facts.get("disabled")
        and urljoin(url, node.facts.get("url", "#")) != url + "?"
    ]
    named = [node for node in controls if _NEXT.fullmatch(node.label)]
    if named:
        return named[-1]
    numbered = {int(node.label): node for node in controls if re.fullmatch(r"\d{1,4}", node.label)}
    counted = [node for node in controls if node.label in _NEXT_OR_LAST]
    for link in [*numbered.values(), *counted]:
        if _leads_one_page_on(url, link):
            return link
    for arrow in () if all(node.label for node in controls) else _ARROWS:
        if page.locator(arrow).count() == 1:
            return tree_of(page.locator(arrow))
    marked = page.locator(_CURRENT).filter(visible=True).all_inner_texts() if numbered else []
    shown = [int(text) for text in marked if text.strip().isdecimal()]
    return numbered.get(shown[0] + 1) if len(set(shown)) == 1 else None


def _leads_one_page_on(url: str, link: Node) -> bool:
    here, target = urlsplit(url), urlsplit(urljoin(url, link.facts.get("url", "")))
    for name, (number, *_) in parse_qs(target.query).items():
        current = parse_qs(here.query).get(name, ["1"])[0]
        is_its_number = link.label == number or link.label in _NEXT_OR_LAST
        if is_its_number and current.isdecimal() and number == str(int(current) + 1):
            return target.path == here.path
    return False


def _scroll_on(page: Page, tree: Node) -> bool:
    """Scrolls past the last row of a long list, which may then draw or fetch more."""
    lists = [node for node in front_of(tree).walk() if len(node.children) >= _SHORTEST_SCROLLED]
    lists = [node for node in lists if not node.inside(*FRAME_ROLES, "combobox", "paragraph")]
    if not lists:
        return False
    longest = max(lists, key=lambda node: (node.children[-1].role in _ROWS, len(node.children)))
    scroll_past(page, longest.children[-1])
    return True


def scroll_past(page: Page, row: Node) -> None:
    last = page.get_by_ref(row.ref)
    last.scroll_into_view_if_needed()
    if last.count() and (box := last.bounding_box()):
        page.mouse.move(box["x"] + min(box["width"] / 2, 20), box["y"] + box["height"] / 2)
        page.mouse.wheel(0, 4 * box["height"])


def search_box(tree: Node) -> Node | None:
    """The list's own box comes before the one that searches the whole site."""
    nodes = list(front_of(tree).walk())
    boxes = []
    for place, node in enumerate(nodes):
        if node.role not in ("textbox", "searchbox") or node.facts.get("disabled"):
            continue
        buttons = [later.label for later in nodes[place + 1 : place + 4] if later.role == "button"]
        words = " ".join([node.name, node.facts.get("placeholder", ""), *buttons[:1]])
        if node.role == "searchbox" or node.inside("search") or _SEARCH.search(words):
            boxes.append(node)
    boxes = [box for box in boxes if box.inside("search") or not box.inside("navigation")]
    return min(
        boxes,
        key=lambda box: (not box.inside("main"), bool(box.inside(*FRAME_ROLES))),
        default=None,
    )
