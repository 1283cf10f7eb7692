"""Checks what a model asks for against the page, and makes an `Action` of it."""

from __future__ import annotations

from collections.abc import Mapping
from urllib.parse import urljoin

from trodden.core.actions import Action, Kind, Target
from trodden.core.errors import StepError
from trodden.core.page import CHOICE_ROLES, TEXT_ROLES, TOGGLE_ROLES, Element, Snapshot
from trodden.core.urls import origin
from trodden.solvers.search.acting.locate import describe, locate
from trodden.solvers.search.checks.policy import is_search_box
from trodden.solvers.search.generalising import name_of
from trodden.solvers.search.language.sentence import Sentence

_ROLES = {"type": TEXT_ROLES | {"combobox"}, "select": CHOICE_ROLES, "check": TOGGLE_ROLES}
_KEYS = (
    "Enter",
    "Escape",
    "Tab",
    "Space",
    "ArrowUp",
    "ArrowDown",
    "ArrowLeft",
    "ArrowRight",
    "PageUp",
    "PageDown",
    "Home",
    "End",
)


def placeholders(sentence: Sentence) -> dict[str, str]:
    """What a model sees, and types, in place of each secret."""
    return {f"<secret-{number}>": secret for number, secret in enumerate(sentence.secrets(), 1)}


def action_for(
    page: Snapshot, sentence: Sentence, kind: Kind, control: Element | None, value: str
) -> Action:
    """Raises `StepError`, in words for the model."""
    if kind == "press" and value not in _KEYS:
        raise StepError(f"The key must be one of {', '.join(_KEYS)}.")
    if control is None or kind in ("goto", "back"):
        return _on_the_page(page, kind, value)
    if control.role == "option":
        raise StepError(
            "That is an option: use select on its combobox, with the option's words as the value."
        )
    if control.role == "radio" and kind in ("click", "check", "select"):
        group = next(
            each
            for each in page.elements
            if any(option.ref == control.ref for option in each.options)
        )
        own = next(option.label for option in group.options if option.ref == control.ref)
        kind, control, value = "select", group, value if kind == "select" and value else own
    elif control.role in TOGGLE_ROLES and kind == "click":
        kind, value = "check", "off" if control.checked else "on"
    if (kind in _ROLES and control.role not in _ROLES[kind]) or (kind == "upload") != (
        control.type == "file"
    ):
        raise StepError(
            f"One cannot {kind} a {control.type if control.type == 'file' else control.role}."
        )
    if kind == "check" and value not in ("on", "off"):
        raise StepError('The value of check must be "on" or "off".')
    if kind == "upload" and not any(each.value == value for each in sentence.literals):
        raise StepError("Only a file that the task names may be uploaded.")
    if kind not in ("type", "select", "check", "upload"):
        return Action(kind=kind, target=_target(page, control), value=value * (kind == "press"))
    finds = control.method == "GET" or is_search_box(page, control)
    ticks_row = kind == "check" and bool(control.record) and not control.label
    typed = _with_secret(sentence, placeholders(sentence), control, value)
    return Action(
        kind=kind, target=_target(page, control), value=typed, sets=not (finds or ticks_row)
    )


def _on_the_page(page: Snapshot, kind: Kind, value: str) -> Action:
    if kind == "goto":
        try:
            value = urljoin(page.url, value)
        except ValueError:
            value = ""
        if not origin(value) or not value.startswith("http"):
            raise StepError("Only an http or https address can be opened.")
    elif kind == "scroll" and value and not value.removeprefix("-").isdecimal():
        raise StepError("The value of scroll is a number of pixels.")
    elif kind not in ("back", "press", "scroll"):
        raise StepError(f"The action {kind} needs the number of a control.")
    return Action(kind=kind, value=value * (kind != "back"))


def _with_secret(sentence: Sentence, secrets: Mapping[str, str], field: Element, value: str) -> str:
    if field.type != "password":
        if any(placeholder in value for placeholder in secrets):
            raise StepError("A secret may be typed only into a password field.")
        return value
    if value not in secrets and (not value or value not in sentence.text):
        raise StepError("A password field takes only a secret that the task gives.")
    return secrets.get(value, value)


def _target(page: Snapshot, control: Element) -> Target:
    """Signals that find this very control, and not its like in another row."""
    row = page.record_by_ref.get(control.record)
    keys = (name_of(row),) if row and row.region in ("", "dialog") and name_of(row) else ()
    for target in (
        (describe(control, record=keys), describe(control))
        if keys and not control.href
        else (describe(control),)
    ):
        try:
            found = locate(page, target)
        except StepError:
            continue
        if found is control or (control.href and found.href == control.href):
            return target
    raise StepError("That control cannot be told from others like it; narrow the page first.")
