"""Stands in for `table`, where the server sends a list's pages as HTML tables."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from selectolax.lexbor import LexborNode

from trodden.core.frozen import Frozen
from trodden.direct.documents import Document, digest
from trodden.direct.errors import ObstacleError, SurpriseError
from trodden.tasklet.names import fit_of, one_line

_UNSHOWN = "script, style, button, select, textarea, [hidden], [aria-hidden=true]"


class TableRead(Frozen):
    origins: tuple[str, ...]  # its pages
    details: tuple[str, ...]  # arguments, which each row must have
    layout: str  # a digest of its headers and of each page's pager
    markup: frozenset[str]  # each kind of element that its rows have had

    @classmethod
    def of(
        cls, origins: Sequence[str], documents: Mapping[str, Document], details: tuple[str, ...]
    ) -> TableRead | None:
        pages = [documents[name] for name in origins]
        if not pages or not all(map(_main_table, pages)):
            return None
        layout, markup = _layout_of(pages), _markup_of(pages)
        return cls(origins=tuple(origins), details=details, layout=layout, markup=markup)

    def merged(self, later: TableRead) -> TableRead:
        if self.but(markup=later.markup) != later:
            raise ObstacleError("its table has other pages or columns from run to run")
        return self.but(markup=self.markup | later.markup)

    def rows(
        self, documents: Mapping[str, Document], details: Sequence[str]
    ) -> list[dict[str, str]]:
        """A style sheet may hide an element of a kind that no run in the browser has had."""
        pages = [documents[name] for name in self.origins]
        if not all(map(_main_table, pages)) or _layout_of(pages) != self.layout:
            raise SurpriseError("a table has other pages or columns")
        if not _markup_of(pages) <= self.markup:
            raise SurpriseError("a table's rows are made otherwise")
        rows = [row for page in pages for row in _rows_of(page)]
        return [row for row in rows if all(_has(row, detail) for detail in details)]


def _has(row: Mapping[str, str], detail: str) -> bool:
    return any(fit_of(detail, cell, loose=True) for cell in row.values())


def _main_table(page: Document) -> LexborNode | None:
    tables = page.tree.css("table:has(> thead)") if page.tree else []
    return max(tables, key=lambda table: len(table.css("tr")), default=None)


def _lines_of(page: Document, part: str) -> list[LexborNode]:
    table = _main_table(page)
    return table.css(f"{part} > tr") if table else []


def _headers_of(page: Document) -> list[str]:
    cells = (cell for line in _lines_of(page, "thead")[:1] for cell in line.iter())
    return [re.sub(r"^\d+ (?=\D)|[ ▲▼↑↓]+$", "", one_line(cell.text())) for cell in cells]


def _rows_of(page: Document) -> list[dict[str, str]]:
    headers = _headers_of(page)
    lines = ([_text_of(cell) for cell in line.iter()] for line in _lines_of(page, "tbody"))
    return [dict(zip(headers, cells, strict=True)) for cells in lines if len(cells) == len(headers)]


def _text_of(node: LexborNode) -> str:
    pieces = []
    for child in node.iter(include_text=True):
        if child.tag == "-text":
            pieces.append(child.text_content or "")
        elif child.tag == "img":
            pieces.append(child.attributes.get("alt") or "")
        elif child.tag != "-comment" and not child.css_matches(_UNSHOWN):
            pieces.append(_text_of(child))
    return one_line(" ".join(pieces))


def _layout_of(pages: Sequence[Document]) -> str:
    return digest([(_headers_of(page), page.later_pages) for page in pages])


def _markup_of(pages: Sequence[Document]) -> frozenset[str]:
    nodes = (
        node for page in pages for line in _lines_of(page, "tbody") for node in line.traverse()
    )
    kinds = (
        (node.tag, node.attributes.get("class"), node.attributes.get("style")) for node in nodes
    )
    return frozenset(digest(re.sub(r"\d", "", str(kind))) for kind in set(kinds))
