"""Pages that are not what was asked for: errors, sign-in forms and questions."""

from __future__ import annotations

from trodden.core.page import Element, Snapshot
from trodden.solvers.search.checks.policy import has_effect
from trodden.solvers.search.language.records import titles
from trodden.solvers.search.language.vocabulary import begins, has


def is_missing(page: Snapshot) -> bool:
    return page.status >= 400 or any(has(title, "interface.missing") for title in titles(page))


def asks_to_sign_in(page: Snapshot) -> bool:
    """A sign-in form that is the page's purpose, not a box at its side."""
    forms = {
        each.form
        for each in page.elements
        if each.type == "password" and not each.hidden and each.region in ("", "dialog")
    }
    signs_in = any(
        each.form in forms and each.role == "button" and has(each.name, "interface.signin")
        for each in page.elements
    )
    titled = any(has(title, "interface.signin") for title in titles(page))
    few_ways_on = sum(bool(each.href) and not each.hidden for each in page.elements) < 8
    return page.status == 401 or (bool(forms) and (titled or (signs_in and few_ways_on)))


def confirmation_button(page: Snapshot) -> Element | None:
    """The button of a page that only asks whether one is sure."""
    forms = {
        each.form
        for each in page.elements
        if each.role in ("textbox", "searchbox", "spinbutton") and not each.hidden
    }
    content = [each for each in page.elements if each.region in ("", "dialog") and not each.hidden]
    buttons = [each for each in content if each.role == "button" and each.method != "GET"]
    posting = [each for each in buttons if each.submits and not has(each.name, "interface.dismiss")]
    is_alone = (
        len(posting) == 1
        and len(content) < 6
        and any(begins(each.name, "interface.dismiss") for each in content)
    )
    asking = "?" in page.text or "？" in page.text
    sure = (
        each for each in buttons if each.form not in forms and (not each.record or len(content) < 6)
    )
    agreeing = (
        each
        for each in sure
        if begins(each.name, "interface.confirm") or (asking and _deletes(each))
    )
    return next(agreeing, posting[0] if is_alone and (asking or _deletes(posting[0])) else None)


def _deletes(button: Element) -> bool:
    return (
        has_effect(button)
        and has(button.name, "effects.delete")
        and not has(button.name, "grammar.everything")
    )
