"""Finds buttons, links and fields by the words beside them, and clicks what a person could."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from trodden.tasklet.errors import NoElement
from trodden.tasklet.names import fit_of
from trodden.tasklet.tree import INPUT_ROLES, TOGGLE_ROLES, page_of, tree_of

if TYPE_CHECKING:
    from playwright.sync_api import Frame, Locator, Page

_FIELDS = (
    "input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false]),"
    " [role=textbox], [role=combobox], [role=listbox], [role=checkbox], [role=switch],"
    " [role=radiogroup], [role=slider], [role=spinbutton]"
)
_DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]"
_IN_DIALOG = "xpath=self::*[ancestor::dialog or ancestor::*[@aria-modal='true']]"
_OPENERS = "summary, [aria-expanded=false], [aria-haspopup], [data-toggle], [data-bs-toggle]"
_CLICK_MS = 1500


def element(scope: Page | Locator, role: str, name: str = "", css: str = "") -> Locator:
    """The one element with this role and name, in any frame, also in a closed menu.

    `css` tells it from others of the same name. Links to one URL count as one, and so do the
    buttons of one form.
    """
    for found in _by_role(scope, role, name):
        if found.count():
            in_front = found.filter(visible=True).locator(_IN_DIALOG)
            return _single(in_front if in_front.count() else found, css, f'{role} "{name}"')
    raise NoElement(f'The page has no {role} "{name}".')


def field(scope: Page | Locator, label: str, name: str = "") -> Locator:
    """The field with this label or placeholder, or the one that is sent under `name`."""
    for part in _parts_of(scope) if name else ():
        named = part.locator(f":is({_FIELDS}){_name_selector(name)}")
        labelled = named.and_(part.get_by_label(_whole(label)))
        if named.count() == 1 or named.and_(part.locator("[type=radio]")).count():
            return named
        for found in (labelled, labelled.filter(visible=True), named.filter(visible=True)):
            if found.count() == 1:
                return found
    for found in _by_label(scope, label) if label else ():
        if found.count():
            return _single(found, "", f'field "{label}"')
    raise NoElement(f'The page has no field "{label}".')


def click(target: Locator) -> None:
    """Clicks, also where a closed menu hides the element or a banner covers it."""
    if not target.is_visible():
        href = target.get_attribute("href") or "#"
        is_plain = target.get_attribute("data-method") is None
        if is_plain and not href.startswith(("#", "javascript:")):
            target.page.goto(urljoin(target.page.url, href))
            return
        reveal(target)
    if target.is_visible() and target.is_disabled():
        raise NoElement(f"{target} is disabled.")
    if target.is_visible() and _can_be_hit(target):
        target.click()
    else:
        target.dispatch_event("click")


def _can_be_hit(target: Locator) -> bool:
    try:
        target.click(trial=True, timeout=_CLICK_MS)
    except _timeout_error():
        return False
    return True


def _timeout_error() -> type[Exception]:
    """Imported only once something has been raised, as a direct replay loads no Playwright."""
    from playwright.sync_api import TimeoutError as PlaywrightTimeout

    return PlaywrightTimeout


def reveal(target: Locator) -> None:
    """Shows a hidden element, by hovering over what holds it or by opening its menu."""
    if target.is_visible():
        return
    holder = target.locator("xpath=ancestor::*").filter(visible=True).last
    holder.hover(force=True)
    openers = holder.locator(_OPENERS).filter(visible=True)
    if not target.is_visible() and openers.count() == 1:
        openers.click(force=True)


def has_tag(target: Locator, tag: str) -> bool:
    return target.locator(f"xpath=self::{tag}").count() > 0


def _whole(text: str) -> re.Pattern[str]:
    """Matches the text beside icons, colons and asterisks, and with any count in it."""
    words = [re.escape(word).replace("/", r"\/") for word in text.split()]
    if len(words) > 1:
        words = [re.sub(r"\d+", r"\\d+", word) for word in words]
    marks = r"[^0-9A-Za-z\u00c0-\u1fff\u3040-\ud7ff]*"
    return re.compile(f"^{marks}" + r"[\s_]*".join(words) + f"{marks}$", re.IGNORECASE)


def _name_selector(name: str) -> str:
    """A `*` stands for the part that differs between records."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", name)
    if "*" not in name:
        return f'[name="{escaped}"]'
    start, end = escaped.partition("*")[0], escaped.rpartition("*")[2]
    return (f'[name^="{start}"]' if start else "") + (f'[name$="{end}"]' if end else "[name]")


def _parts_of(scope: Any) -> list[Frame | Locator]:
    """An open dialog comes before the page under it."""
    if not hasattr(scope, "frames"):
        return [scope]
    dialogs = scope.locator(_DIALOGS).filter(visible=True)
    return [dialogs.last, *scope.frames] if dialogs.count() else list(scope.frames)


def _by_role(scope: Page | Locator, role: Any, name: str) -> Iterator[Locator]:
    parts = _parts_of(scope)
    if not name:
        yield from (part.get_by_role(role) for part in parts)
        return
    whole = _whole(name)
    for part in parts:
        named = part.get_by_role(role, name=name, exact=True)
        titled = part.get_by_role(role).and_(part.get_by_title(name, exact=True))
        if named.and_(titled).count() == named.count() == titled.count():
            yield titled  # its name may change under the mouse
        yield named
        yield part.get_by_role(role, name=whole)
        yield part.get_by_role(role).filter(has_text=whole)
        yield part.get_by_role(role).and_(part.get_by_title(whole))
    for part in parts:
        yield part.get_by_role(role, name=whole, include_hidden=True)
        if role in ("button", "generic"):  # many buttons are plain elements with a script
            yield part.get_by_text(whole).or_(part.get_by_title(whole)).filter(visible=True)


def _by_label(scope: Page | Locator, label: str) -> Iterator[Locator]:
    whole, parts = _whole(label), _parts_of(scope)
    for part in parts:
        named = part.get_by_label(whole).or_(part.get_by_placeholder(whole))
        fields = named.and_(part.locator(_FIELDS))
        yield fields.filter(visible=True)
        yield fields
    nodes = list(tree_of(scope).walk())
    for place, node in enumerate(nodes):
        if node.role in INPUT_ROLES + TOGGLE_ROLES and fit_of(label, node.name):
            yield page_of(scope).get_by_ref(node.ref)
        if node.children or not fit_of(label, node.name) or node.inside("link", "columnheader"):
            continue
        for later in nodes[place + 1 : place + 60]:  # a caption that is no label of its field
            if later.role in INPUT_ROLES + TOGGLE_ROLES:
                yield page_of(scope).get_by_ref(later.ref)
                break


def _single(found: Locator, css: str, description: str) -> Locator:
    if found.count() == 1:
        return found
    if css and (told := found.locator(f":scope:is({css})")).count() == 1:
        return told
    hrefs = {match.get_attribute("href") for match in found.all()[:20]}
    is_one_link = len(hrefs) == 1 and hrefs.isdisjoint({None, "", "#"})
    forms = found.locator("xpath=ancestor::form[1]")
    rows = found.locator("xpath=ancestor::*[self::tr or self::li or @role='row'][1]")
    submits = found.locator("xpath=self::*[@type='submit' or (self::button and not(@type))]")
    is_one_button = forms.count() == 1 and rows.count() < 2 and submits.count() == found.count()
    if is_one_link or is_one_button:
        return found.first
    raise NoElement(f"The page has {found.count()} of the {description}, and one was expected.")
