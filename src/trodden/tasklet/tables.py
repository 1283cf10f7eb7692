"""Reads a list over its pages."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

from trodden.tasklet.errors import NoElement
from trodden.tasklet.names import one_line, stems_of
from trodden.tasklet.paging import next_page, pages_of
from trodden.tasklet.records import has_detail
from trodden.tasklet.rows import Row
from trodden.tasklet.tree import CELL_ROLES, FRAME_ROLES, Node, front_of, page_of, tree_of
from trodden.tasklet.values import parse_number

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

_MAX_TABLE_PAGES = 10_000
_RANGE = re.compile(r"(\d[\d,]*) ?(?:[-–]|to) ?(\d[\d,]*) of (\d[\d,]*)")


def table(scope: Page | Locator, *details: object, pages: bool = True) -> list[Row]:
    """The rows of the main table, by header, over all its pages. Cards give `name` and `text`.

    With `details`, only the rows that have a cell for each. A locator says which table.
    """
    page, start = page_of(scope), page_of(scope).url
    rows: list[Row] = []
    shown: set[tuple[str, ...]] = set()  # a list that scrolls or grows shows a row again
    scrolled: list[str] = []  # the rows that were last drawn, if no pager leads on from them
    count, stated, headers = 0, 0, None
    for tree in pages_of(page, _MAX_TABLE_PAGES) if pages else [tree_of(page)]:
        records = _records_in(page, front_of(tree) if hasattr(scope, "frames") else tree_of(scope))
        if headers is None and records:
            headers, stated = records[0][1].keys(), _rows_stated(tree, len(records))
        elif records and records[0][1].keys() != headers:
            break  # the list has ended, and this is something else on its page
        texts = [node.text for node, _ in records]
        for node, cells in records[_overlap(scrolled, texts) :]:
            if (page.url, node.ref, node.text) not in shown:
                count += 1
                if all(has_detail(node, key, loose=True) for key in details):
                    rows.append(cells)
        shown |= {(page.url, node.ref, node.text) for node, _ in records}
        scrolled = [] if next_page(page, tree) else texts
    if pages and count < stated:
        raise RuntimeError(
            f"The list was cut short: it has {stated:,} rows, and {count:,} were read."
        )
    if page.url != start:
        page.goto(start)
    return rows


def _rows_stated(tree: Node, on_page: int) -> int:
    """From this page on, by a text such as "26-50 of 300" that counts this page's rows."""
    for found in _RANGE.findall(front_of(tree).text):
        first, last, total = (int(number.replace(",", "")) for number in found)
        if last - first + 1 == on_page:
            return total - first + 1
    return 0


def _overlap(before: list[str], after: list[str]) -> int:
    """How many rows at the end of one view begin the next."""
    sizes = range(min(len(before), len(after)), 0, -1)
    return next((size for size in sizes if before[-size:] == after[:size]), 0)


def headers_of(page: Page, row: Node) -> list[str]:
    """Those of the row's table. Their text is read from the page, without sort buttons' names."""
    grid = row.inside("table", "grid", "treegrid")
    heads = [node for node in grid.walk() if _is_header_row(node)] if grid else []
    if not heads:
        return []
    width = len(cells_of(row))
    head = next((node for node in heads if len(cells_of(node)) == width), heads[0])
    names = [cell.text for cell in cells_of(head)]
    if any(len(cell.pieces()) > 1 for cell in cells_of(head)):
        texts = page.get_by_ref(head.ref).get_by_role("columnheader").all_text_contents()
        names = texts if len(texts) == len(names) else names
    return [re.sub(r"^\d+ (?=\D)|[ ▲▼↑↓]+$", "", one_line(name)) for name in names]


def cells_of(row: Node) -> list[Node]:
    return [node for node in row.walk() if node.role in CELL_ROLES and node.inside("row") is row]


def cell_text(cell: Node) -> str:
    held = [node for node in cell.walk() if node.role in ("textbox", "spinbutton")]
    return " ".join(cell.pieces(buttons=False)) or " ".join(
        [part.name for node in held for part in node.children] or cell.pieces()
    )


def _is_header_row(node: Node) -> bool:
    """A grid may give its head the role of plain cells."""
    if node.role != "row":
        return False
    group, grid = node.parent, node.inside("grid")
    is_head = group and grid and grid.children[:-1] == [group] and group.children == [node]
    return bool(is_head) or any(cell.role == "columnheader" for cell in cells_of(node))


def _records_in(page: Page, root: Node) -> list[tuple[Node, Row]]:
    """Tables with the same headers are one list, as when rows are grouped."""
    by_headers: dict[tuple[str, ...], list[tuple[Node, Row]]] = {}
    known: dict[tuple[Node | None, int], list[str]] = {}
    for node in root.walk():
        if node.role != "row" or _is_header_row(node) or node.inside(*FRAME_ROLES):
            continue
        cells = cells_of(node)
        key = node.inside("table", "grid", "treegrid"), len(cells)
        if key not in known:
            known[key] = headers_of(page, node)
        headers = known[key] or [str(place) for place in range(1, len(cells) + 1)]
        if len(cells) == len(headers) > 1 and not _is_footer(node):
            values = {name: cell_text(cell) for name, cell in zip(headers, cells, strict=True)}
            by_headers.setdefault(tuple(known[key]), []).append((node, values))
    if by_headers:
        return max(by_headers.items(), key=lambda pair: (bool(pair[0]), len(pair[1])))[1]
    return [] if any(map(_is_header_row, root.walk())) else _cards_in(root)


def _is_footer(row: Node) -> bool:
    return re.fullmatch(r"(grand |sub)?totals?:?", "".join(row.pieces()[:1]), re.I) is not None


def _cards_in(root: Node) -> list[tuple[Node, Row]]:
    groups = []
    for node in root.walk():
        cards = [child for child in node.children if len(child.pieces()) > 1]
        if cards and not node.inside(*FRAME_ROLES):
            role, count = Counter(card.role for card in cards).most_common(1)[0]
            if role in ("listitem", "article") or count > 2:
                groups.append([card for card in cards if card.role == role])
    largest = max(groups, key=len, default=[])
    return [(card, {"name": _title_of(card), "text": card.text}) for card in largest]


def _title_of(card: Node) -> str:
    for role in ("heading", "link"):
        if titles := [node.label for node in card.walk() if node.role == role and node.label]:
            return titles[0]
    return card.pieces()[0]


def stated_count(page: Page, noun: str = "") -> int:
    """The number in "1-10 of 12", "12 results" or "12 invoices"."""
    root = front_of(tree_of(page))
    text = " ".join(
        node.name
        for node in root.walk()
        if not node.children and not node.inside("cell", "gridcell", "combobox", "complementary")
    )
    if ranged := _RANGE.search(text):
        return int(parse_number(ranged[3]))
    counts = re.findall(r"(?<![\w.#/:-])(\d[\d,]*) ?(?:[个张条] ?)?([^\W\d]+)", text)
    results = [count for count, word in counts if re.match("(?i)result|match|结果", word)]
    nouns = [
        count for count, word in counts if set(stems_of(word)) & set(stems_of(noun)) or word in noun
    ]
    if not results + nouns:
        raise NoElement(f"The page states no count of {noun or 'results'}.")
    return int(parse_number((results + nouns)[0]))
