"""Says what a commit changes, by giving the runtime's watch the little of a page that it needs."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core import page as seen
from trodden.core.writes import Write
from trodden.direct.scriptless.dom import Element
from trodden.direct.scriptless.roles import name_of, role_of
from trodden.direct.scriptless.text import flat, inner_text
from trodden.runtime.act import Act
from trodden.runtime.form_edits import form_edit_of
from trodden.runtime.forms import FormWatch


class Watch:
    def __init__(self, arguments: Sequence[str]) -> None:
        self.forms = FormWatch(tuple(arguments))
        self._acts: list[Act] = []
        self._before_commit = 0

    def note(self, method: str, element: Element, url: str, key: str = "") -> None:
        """An action that is about to be done."""
        page = _snapshot(element, url)
        act = Act(method, (key,), {}, "", page, _described(element))
        self.forms.see(page, id(element.dom), ())
        self.forms.foresee(act)
        self._acts.append(act)

    def begin_commit(self) -> None:
        self._before_commit = len(self._acts)

    def write(self) -> Write:
        form_edit = form_edit_of(self.forms, self._acts, len(self._acts) - self._before_commit)
        changes, record = self.forms.changes(), self.forms.record
        return Write(method="", url="", record=record, changes=changes, form_edit=form_edit)


def is_saved(control: Element) -> bool:
    """Else it is a part of a search."""
    return control.form is not None and control.form.get("method").lower() == "post"


def _snapshot(element: Element, url: str) -> seen.Snapshot:
    dom, form = element.dom, element.form
    controls = dom.css("input, select, textarea") if is_saved(element) else []
    fields = [one for one in controls if one.form is form and one.is_shown]
    headings = (
        seen.Heading(text=flat(inner_text(one)), level=int(one.tag[1]), region=_region_of(one))
        for one in dom.css("h1, h2, h3")
        if one.is_shown
    )
    row = _row_of(element)
    return seen.Snapshot(
        url=url,
        title=dom.title,
        elements=tuple(_described(one, fields) for one in fields),
        records=(_record_of(row),) if row else (),
        headings=tuple(headings),
    )


def _described(element: Element, fields: Sequence[Element] = ()) -> seen.Element:
    name, row = name_of(element), _row_of(element)
    described = seen.Element(
        ref=str(element.order),
        role=role_of(element) or "clickable",
        name=name,
        label=name.strip(" :*"),
        value=element.value if element.tag in ("input", "textarea") else "",
        record=str(row.order) if row else "",
        form=str(element.form.order) if element.form else "",
        tag=element.tag,
        type=element.type,
        field=element.get("name"),
        method="POST" if is_saved(element) else "GET",
        checked="checked" in element.attributes,
        multiple="multiple" in element.attributes,
    )
    group = [one for one in fields if one.type == "radio" and one.get("name") == described.field]
    if element.tag == "select":
        options = [_option(one, flat(one.node.text()), "selected") for one in element.options]
    elif group[:1] == [element]:  # the first of a group speaks for it
        options = [_option(one, name_of(one), "checked") for one in group]
        legend = element.closest("fieldset")
        described = described.but(name="", label=name_of(legend).strip(" :*") if legend else "")
    else:
        return described
    chosen = ", ".join(option.label for option in options if option.selected)
    return described.but(options=tuple(options), value=chosen)


def _option(element: Element, label: str, flag: str) -> seen.Option:
    return seen.Option(label=label, value=element.value, selected=flag in element.attributes)


def _row_of(element: Element) -> Element | None:
    """A table that only lays a form out has no head."""
    row = element.closest("tr")
    table = row and row.closest("table")
    return row if table and any(part.tag == "thead" for part in table.elements) else None


def _record_of(row: Element) -> seen.Record:
    cells = (
        seen.Cell(
            text=inner_text(cell).strip(),
            header=str(place),
            leads=any(part.tag == "a" for part in cell.descendants),
            acts=any(role_of(part) == "button" for part in cell.descendants),
        )
        for place, cell in enumerate(row.elements)
    )
    return seen.Record(ref=str(row.order), group="", cells=tuple(cells))


def _region_of(element: Element) -> str:
    return next((role for role in map(role_of, element.lineage()) if role in seen.CHROME), "")
