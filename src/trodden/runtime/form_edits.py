"""Notes how an edit was made, while its page is there, so that it can be undone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from trodden.core.edits import Control, FieldEdit, FormEdit
from trodden.core.page import CHROME, Element, Snapshot
from trodden.core.urls import address, is_app, needs_credentials
from trodden.runtime.act import Act, searches
from trodden.runtime.forms import FormWatch, WatchedField

_CLICKS = ("click", "dispatch_event")


def form_edit_of(forms: FormWatch, acts: Sequence[Act], in_commit: int) -> FormEdit:
    """The last `in_commit` of the acts are the commit's own."""
    changed = [field for field in forms.sent_fields() if field.old != field.new]
    if obstacle := _obstacle(forms, changed, acts):
        return FormEdit(obstacle=obstacle)
    page = acts[-1].page
    on_page = list(takewhile(lambda act: _is_at(act, page), reversed(acts)))[::-1]
    opening = takewhile(lambda act: not _enters(act), on_page)
    saving = acts[len(acts) - in_commit :]
    focused = [act.element for act in on_page if act.element and act.element.is_field]
    name = forms.name_field()
    is_identity = name is not None and name.old == name.new
    return FormEdit(
        url=page.url,
        opening=_clicked(list(opening)),
        fields=tuple(_edit_of(field, page) for field in changed),
        identity=_edit_of(name, page) if name and is_identity else None,
        saving=_clicked(saving),
        key=next((act.value for act in saving if act.method == "press"), ""),
        key_in=_control_of(focused[-1], page) if focused else None,
    )


def _obstacle(forms: FormWatch, changed: Sequence[WatchedField], acts: Sequence[Act]) -> str:
    if acts and is_app(acts[-1].page.url):
        return "it was made in a desktop program"
    if forms.removes:
        return "it removed a record"
    if not changed or not acts:
        return "it changed no field, so no old value is known"
    if (name := forms.name_field()) and not name.old:
        return "it added a record or a text, and replaced none"
    if needs_credentials(acts[-1].page.url):
        return "the URL of its form holds a token"
    for field in changed:
        element = field.element
        if element.type in ("password", "file", "editor") or element.multiple:
            return f"the old content of {element.caption} is not known in full"
    return ""


def _is_at(act: Act, page: Snapshot) -> bool:
    return address(act.page.url) == address(page.url)


def _enters(act: Act) -> bool:
    return bool(act.element and act.element.is_field and not searches(act.element))


def _clicked(acts: Sequence[Act]) -> tuple[Control, ...]:
    return tuple(
        _control_of(act.element, act.page)
        for act in acts
        if act.method in _CLICKS and act.element
        if not act.element.is_field and act.element.role != "option"
    )


def _edit_of(field: WatchedField, page: Snapshot) -> FieldEdit:
    return FieldEdit(control=_control_of(field.element, page), old=field.old, new=field.new)


def _control_of(element: Element, page: Snapshot) -> Control:
    row = _row_of(element, page)
    if not element.is_field:
        role = "generic" if element.role == "clickable" else element.role
        return Control(role=role, name=element.name or element.hint, row=row)
    field = re.sub(r"\d+", "*", element.field) if row else element.field
    return Control(role=element.role, name=element.caption, field=field, row=row)


def _row_of(element: Element, page: Snapshot) -> str:
    """A table that only lays a form out has no headers."""
    record = page.record_by_ref.get(element.record)
    if record is None or record.region in CHROME:
        return ""
    if element.is_field and not any(cell.header for cell in record.cells):
        return ""
    named = [cell for cell in record.cells if cell.text and not (cell.acts or cell.hidden)]
    named.sort(key=lambda cell: not cell.leads)
    return named[0].text.partition("\n")[0] if named else ""
