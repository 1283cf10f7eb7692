"""What a tasklet imports. See docs/tasklets.md.

The helpers use only the part of Playwright's sync API that a tasklet has, and nothing else of
trodden, so that an exported script can carry its own copy of them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trodden.tasklet.cells import cell
    from trodden.tasklet.choices import choose
    from trodden.tasklet.dragging import drag, stands
    from trodden.tasklet.edits import (
        items_in,
        shifted,
        with_amount,
        with_item,
        with_line,
        without_item,
    )
    from trodden.tasklet.elements import click, element, field
    from trodden.tasklet.errors import Ambiguous, NotFound
    from trodden.tasklet.fields import field_value, holds, set_field, type_in
    from trodden.tasklet.labels import value_of
    from trodden.tasklet.names import search_words
    from trodden.tasklet.readback import (
        digest,
        expect_title,
        kept,
        mentions,
        shows,
        shows_in_a_section,
    )
    from trodden.tasklet.records import exists, find, row
    from trodden.tasklet.rows import column, only, where
    from trodden.tasklet.runner import (
        File,
        Secret,
        ask,
        call,
        call_before,
        call_check,
        commit,
        download,
        open_result,
        reopen,
        skip,
    )
    from trodden.tasklet.tables import stated_count, table
    from trodden.tasklet.urls import quote
    from trodden.tasklet.values import parse_date, parse_number

__all__ = [
    "Ambiguous",
    "File",
    "NotFound",
    "Secret",
    "ask",
    "call",
    "call_before",
    "call_check",
    "cell",
    "choose",
    "click",
    "column",
    "commit",
    "digest",
    "download",
    "drag",
    "element",
    "exists",
    "expect_title",
    "field",
    "field_value",
    "find",
    "holds",
    "items_in",
    "kept",
    "mentions",
    "only",
    "open_result",
    "parse_date",
    "parse_number",
    "quote",
    "reopen",
    "row",
    "search_words",
    "set_field",
    "shifted",
    "shows",
    "shows_in_a_section",
    "skip",
    "stands",
    "stated_count",
    "table",
    "type_in",
    "value_of",
    "where",
    "with_amount",
    "with_item",
    "with_line",
    "without_item",
]

_MODULES = (
    "errors", "values", "names", "edits", "urls", "rows", "runner", "elements", "choices", "fields",
    "labels", "records", "tables", "readback", "dragging", "cells",
)  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'trodden.tasklet' has no attribute {name!r}")
    modules = (import_module(f"trodden.tasklet.{module}") for module in _MODULES)
    globals()[name] = next(getattr(module, name) for module in modules if hasattr(module, name))
    return globals()[name]
