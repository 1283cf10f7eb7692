"""The controls by which one gets about a site: links and buttons that change nothing, search boxes
and pagers.
"""

from __future__ import annotations

import re

from trodden.core.actions import LIST, Action
from trodden.core.page import Element, Snapshot
from trodden.core.urls import address, origin, route
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.checks.policy import (
    acting_menu,
    changes_data,
    may_be_a_command,
    searches,
)
from trodden.solvers.search.language.vocabulary import begins, has, is_just
from trodden.text.tokens import tokenize

_NOT_CLICKED = ("option", "handle", "lane")
_GO_TO = re.compile(r"^(go ?to|move to|view|show) (the )?(?=next)", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"(?:(?:go ?to )?page )?(\d{1,4})", re.IGNORECASE)
_FILES = (".pdf", ".zip", ".csv", ".xml", ".rss", ".png", ".jpg", ".gz", ".txt", ".ics", ".xlsx")


def is_file(link: str) -> bool:
    return link.startswith("http") and route(link)[0].lower().endswith(_FILES)


def is_explorable(page: Snapshot, control: Element, origins: set[str], named: bool = False) -> bool:
    """Whether a control may show something new, and changes nothing.

    A toolbar's, or a link that may be a command, counts only if the task `named` it.
    """
    if (
        control.is_field
        or control.disabled
        or control.sorts
        or control.role in _NOT_CLICKED
        or changes_data(control)
    ):
        return False
    if "#" in control.href and begins(control.name, "interface.jump"):
        return False
    if acting_menu(page, control) or (
        _PAGE_NUMBER.fullmatch(control.name) and not control.name.isdecimal()
    ):
        return False
    if link := page.destination(control):
        if not named and may_be_a_command(page, control):
            return False
        # a script takes the click as a choice
        if _in_dropdown(page, control) and route(link)[0] != route(page.url)[0]:
            return False
        return origin(link) in origins and address(link) != address(page.url)
    if control.href and not control.href.startswith(("http", "javascript")):
        return False
    fields = [each for each in page.elements if each.is_field and each.form == control.form]
    sends = control.submits and (control.method != "GET" or bool(fields))
    hinted = begins(control.hint, "interface.menu", "interface.new", "interface.editing") or has(
        control.hint, "interface.drawer"
    )
    editors = [each for each in page.elements if each.tag == "textarea" or each.type == "editor"]
    tools = [control, *filter(None, [page.element_by_ref.get(control.opener)])]
    formats = control.region != "dialog" and any(
        each in fields or _is_just_above(tool, each) for each in editors for tool in tools
    )
    if (
        sends
        or (formats and not (named or has(control.name, "interface.actions")))
        or not (tokenize(control.name) or control.record or hinted)
    ):
        return False
    return not control.current and (not control.hidden or bool(control.opener or control.record))


def _is_just_above(control: Element, editor: Element) -> bool:
    (x, y, _, height), (left, top, width, _) = control.box, editor.box
    return (
        not editor.hidden
        and control.role != "tab"
        and left <= x < left + width
        and -5 < top - y - height < 50
    )


def search_boxes(page: Snapshot) -> list[Element]:
    """Those of the content first: they search the list at hand, and the others the whole site."""
    boxes = [
        each
        for each in page.elements
        if each.tag == "input"
        and each.type in ("text", "search")
        and not (each.disabled or each.readonly)
        if (not each.hidden or (each.opener and not _in_dropdown(page, each)))
        and searches(page, each)
        if not has(each.caption, "synonyms.date")
        and not (each.region == "navigation" and not each.method and not each.field)
    ]
    return sorted(
        boxes,
        key=lambda box: (
            box.region not in ("", "search"),
            not has(box.caption, "synonyms.name"),
            box.method == "GET" and box.box[1] < 120,
        ),
    )


def _in_dropdown(page: Snapshot, control: Element) -> bool:
    return (opener := page.element_by_ref.get(control.opener)) is not None and opener.is_field


def searching(box: Element, query: str) -> tuple[Action, Action]:
    target = describe(box)
    return Action(kind="type", target=target, value=query), Action(
        kind="press", target=target, value="Enter"
    )


def turning(page: Snapshot) -> Action | None:
    """What shows more of the same list."""
    if control := next_page(page):
        return Action(kind="click", target=describe(control))
    return Action(kind="scroll", value=LIST) if page.scrolls else None


def next_page(page: Snapshot) -> Element | None:
    """The control that shows more of the same list."""
    here = route(page.url)
    usable = [
        each
        for each in page.elements
        if not (each.is_field or each.disabled or each.hidden or each.current)
    ]
    usable = [
        each for each in usable if address(each.href) != address(page.url) or "#" in each.href
    ]
    for each in usable:
        if any(
            is_just(_GO_TO.sub("", label), "interface.next_page")
            for label in (each.name, each.hint)
        ):
            if each.method != "POST" or searches(page, each):
                return [
                    other for other in usable if (other.name, other.hint) == (each.name, each.hint)
                ][-1]
    numbered = {
        int(each.name): each
        for each in usable
        if each.name.isdecimal()
        and len(each.name) < 5
        and each.href
        and route(each.href)[0] == here[0]
    }
    for name in {
        name
        for link in numbered.values()
        for name, value in route(link.href)[1].items()
        if value == link.name
    }:
        current = here[1].get(name, "1")
        if current.isdecimal() and (link := numbered.get(int(current) + 1)):
            return link
    return _next_number(page, usable)


def _next_number(page: Snapshot, usable: list[Element]) -> Element | None:
    """In a row of numbered buttons, the one after the marked one."""

    def number(control: Element) -> int:
        found = _PAGE_NUMBER.fullmatch(control.name)
        return (
            int(found[1]) if found and not control.is_field and not page.destination(control) else 0
        )

    marked = [each for each in page.elements if each.current and number(each) and not each.hidden]
    beside = (
        each
        for each in usable
        for one in marked[:1]
        if each.role == one.role and abs(each.box[1] - one.box[1]) < 5
    )
    return (
        next(
            (
                each
                for each in beside
                if number(each) == number(marked[0]) + 1 and each.role != "tab"
            ),
            None,
        )
        if page.records
        else None
    )
