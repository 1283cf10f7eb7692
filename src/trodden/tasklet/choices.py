"""Chooses an option by its name: in a select, a radio group or a scripted dropdown."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from trodden.tasklet.elements import click, has_tag
from trodden.tasklet.errors import NotFound
from trodden.tasklet.names import one_line, option_index, search_words
from trodden.tasklet.paging import MAX_PAGES, scroll_past
from trodden.tasklet.tree import INPUT_ROLES, Node, tree_of

if TYPE_CHECKING:
    from playwright.sync_api import Locator, Page

_OPTION_ROLES = ("option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem")
MOVES_ACROSS = re.compile(r"^\W*((choose|add)(?!.*\ball\b)|选择|[>→›]$)", re.IGNORECASE)


def choose(target: Locator, name: object) -> None:
    """Chooses the one option with this name. A field that takes several keeps its others."""
    if (radios := radios_of(target)).count():
        radio = radios.nth(option_index(name, [radio_label(radio) for radio in radios.all()]))
        if not radio.is_checked():
            click(radio)
    elif (stars := stars_of(target)).count():
        click(stars.nth(option_index(name, [str(n + 1) for n in range(stars.count())])))
    elif not has_tag(target, "select"):
        _choose_in_dropdown(target, name)
    elif _is_filled_by_search(target):
        _choose_in_dropdown(target.locator("xpath=following-sibling::*").filter(visible=True), name)
    else:
        _choose_in_select(target, name)


def radios_of(target: Locator) -> Locator:
    return target.locator("xpath=descendant-or-self::*[@type='radio' or @role='radio']")


def stars_of(target: Locator) -> Locator:
    """Those of a rating that sets a hidden input."""
    star = "*[contains(@class, 'star')]"
    return target.locator(f"xpath=self::*[count({star}) > 2]/{star}")


def radio_label(radio: Locator) -> str:
    labels = radio.locator("xpath=ancestor::label[1]")
    if not labels.count() and (key := radio.get_attribute("id")) and '"' not in key:
        labels = radio.locator(f'xpath=//label[@for="{key}"]')
    texts = [*labels.all_inner_texts(), radio.get_attribute("aria-label"), radio.inner_text()]
    text = next((text for text in texts if text and text.strip()), radio.get_attribute("value"))
    return (text or "").strip().split("\n")[0]


def _is_filled_by_search(select: Locator) -> bool:
    """A script hides such a select, and fetches its options as one types."""
    box = select.bounding_box()
    return select.locator("option").count() < 3 and (box is None or box["width"] < 4)


def _choose_in_select(select: Locator, name: object) -> None:
    options = select.locator("option")
    labels = [one_line(text) for text in options.all_text_contents()]
    places = [0 if name == "" else option_index(name, labels)]
    takes_several = select.get_attribute("multiple") is not None
    if takes_several:
        kept = select.locator("option:checked").all_text_contents()
        places += [labels.index(one_line(text)) for text in kept]
    select.select_option(index=sorted(set(places)) if takes_several else places[0], force=True)
    if takes_several:
        _move_across(select)


def pair_around(select: Locator) -> Locator:
    """What holds a list of the options on offer, and a second one of those chosen."""
    return select.locator(
        "xpath=self::*[@multiple]/ancestor::*[position() < 4]"
        "[count(.//select[@multiple]) = 2][.//button or .//a][1]"
    )


def _move_across(select: Locator) -> None:
    """In a pair of lists, an option counts only once the button between them has moved it."""
    pair = pair_around(select)
    movers = pair.get_by_role("button", name=MOVES_ACROSS)
    movers = movers.or_(pair.get_by_role("link", name=MOVES_ACROSS))
    if movers.count():
        click(movers.first)


def _choose_in_dropdown(faces: Locator, name: object) -> None:
    page, face = faces.page, faces.first
    shown = {node.facts.get("ref") for node in tree_of(page).walk()}
    click(face)
    queries = [str(name), max(search_words(str(name)).split(), key=len), ""]
    missing = NotFound(f'There is no option "{name}".')
    for query in dict.fromkeys(queries):
        box = page.locator("input:focus:not([readonly], [type=checkbox], [type=button])")
        if box.count():
            box.last.fill(query, force=True)
        try:
            option = _scroll_to_option(page, name, shown)
        except NotFound as error:
            missing = error
            if box.count():
                continue
            break
        chosen = page.get_by_ref(option.ref)
        click(chosen)
        if chosen.is_visible() and not option.inside("dialog"):
            page.locator("body").dispatch_event("click")  # a list that stays open saves on closing
        return
    raise missing


def _scroll_to_option(page: Page, name: object, shown_before: set[str | None]) -> Node:
    """A long list may draw only the options that are in view."""
    seen: list[list[str]] = []
    while True:
        offered = _offered(tree_of(page), shown_before)
        labels = [_option_label(node) for node in offered]
        try:
            option = offered[option_index(name, labels)]
        except NotFound:
            is_list = len(offered) > 4 and offered[0].role == "option"
            if not is_list or labels in seen or len(seen) == MAX_PAGES:
                raise
            seen.append(labels)
            scroll_past(page, offered[-1])
            continue
        if not seen:
            return option
        page.get_by_ref(option.ref).scroll_into_view_if_needed()  # which may draw it anew
        seen = []


def _offered(root: Node, shown_before: set[str | None]) -> list[Node]:
    nodes = list(root.walk())
    new = [node for node in nodes if node.facts.get("ref") not in {None, *shown_before}]
    if options := [node for node in new if node.role in _OPTION_ROLES]:
        return options
    if links := [node for node in new if node.is_clickable and node.role not in INPUT_ROLES]:
        return links
    return [node for node in new if node.children and node.children[0].role == "text"] or [
        node for node in nodes if node.role == "option" and "ref" in node.facts
    ]


def _option_label(option: Node) -> str:
    """Its parts are kept apart, as one may be a description."""
    return " | ".join(option.pieces()) or option.name
