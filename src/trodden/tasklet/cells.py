"""Finds one cell of a row, to click it or to look inside it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trodden.tasklet.errors import NoElement
from trodden.tasklet.names import fit_of, near_matches
from trodden.tasklet.tables import cells_of, headers_of
from trodden.tasklet.tree import tree_of

if TYPE_CHECKING:
    from playwright.sync_api import Locator


def cell(row: Locator, header: str) -> Locator:
    """The cell of this row that stands under this header."""
    node = tree_of(row)
    headers = headers_of(row.page, node)
    for name, found in zip(headers, cells_of(node), strict=False):
        if fit_of(header, name):
            return row.page.get_by_ref(found.ref)
    raise NoElement(f'The list has no column "{header}".{near_matches(header, headers)}')
