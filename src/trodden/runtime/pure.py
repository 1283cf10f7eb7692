"""The helpers that never touch the page, so that any replay simply runs them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from trodden.tasklet import edits, names, rows, urls, values

PURE: dict[str, Callable[..., Any]] = {
    function.__name__: function
    for function in (
        edits.items_in,
        edits.shifted,
        edits.with_amount,
        edits.with_item,
        edits.with_line,
        edits.without_item,
        names.search_words,
        rows.column,
        rows.only,
        rows.where,
        urls.quote,
        values.parse_date,
        values.parse_number,
    )
}
