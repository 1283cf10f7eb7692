"""What a map may keep of a page: its structure and its labels, and none of its records' data.

A text is a label by where it stands. Whatever stands anywhere else is left out.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from trodden.core.actions import Action, Target
from trodden.core.graph import ANY_NAME, Outline
from trodden.core.page import CHROME, Cell, Element, Record, Snapshot
from trodden.core.urls import route, shape, without_credentials

_DATA = re.compile(r"\d\D{0,2}\d\D{0,2}\d|@|%40|\w{25}")  # a number, an address or a key
_BLANK = {"value": "", "options": (), "hint": "", "id": "", "action": ""}
_SAMPLES = 3  # links to records, of one kind, by which an exploration can go on
_SAMPLES_OF_A_LIST = 15


def labels_of(page: Snapshot) -> set[str]:
    """Captions, column headers, and the names of the controls that belong to no record."""
    labels = {fact.label for fact in page.facts if not (fact.implied or fact.record)}
    labels -= {heading.text for heading in page.headings}  # one may be a record's name
    labels |= {cell.header for record in page.records for cell in record.cells}
    repeated = Counter(
        element.caption for element in page.elements if element.record and not element.href
    )
    for element in page.elements:
        if _is_structure(page, element) or (element.record and repeated[element.caption] > 1):
            labels |= {element.caption, element.name}
    values = _values_of(page)
    return {label for label in labels if label and not (_DATA.search(label) or label in values)}


def _is_structure(page: Snapshot, element: Element) -> bool:
    is_listed = bool(element.record) and element.region not in CHROME
    is_a_choice = element.role in ("option", "radio", "clickable", "treeitem")
    if is_listed or is_a_choice or element.in_prose:
        return False
    return not _names_a_record(page.destination(element))


def _names_a_record(url: str) -> bool:
    path, query = route(url)
    return re.search(r"\d|@", " ".join([path, *query.values()])) is not None


def _values_of(page: Snapshot) -> set[str]:
    typed = {element.value for element in page.elements if element.role == "textbox"}
    return (typed | {fact.value for fact in page.facts}) - {""}


def outline_without_data(outline: Outline, page: Snapshot, is_listed: bool) -> Outline:
    """`is_listed` says that a row of a list has led to the page."""
    labels = labels_of(page)
    texts = (*outline.fields, *outline.buttons, *outline.words)
    others = {*texts, *(element.caption for element in page.elements)} - labels
    others |= {fact.label for fact in page.facts} - labels
    is_a_records = _names_a_record(page.url) or (is_listed and not outline.columns)
    says_data = _DATA.search(outline.title) or any(
        value in outline.title for value in _values_of(page) if len(value) > 2
    )

    def kept(texts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(text for text in texts if text in labels)

    def tells_data(operation: str) -> bool:
        parts = re.split(r'"|, |^(?:fill in|filter by|read(?: a list of)?) | and press ', operation)
        return bool(_DATA.search(operation)) or any(part in others for part in parts if part)

    return outline.but(
        url=without_credentials(outline.url),
        title=ANY_NAME if is_a_records or says_data else outline.title,
        fields=kept(outline.fields),
        buttons=kept(outline.buttons),
        columns=kept(outline.columns),
        words=kept(outline.words),
        can=tuple(operation for operation in outline.can if not tells_data(operation)),
    )


def action_without_data(action: Action, labels: set[str]) -> Action:
    """With the labels of the page on which it was done."""
    value = without_credentials(action.value) if action.kind in ("goto", "press") else ""
    target = action.target
    if target is not None:
        name, label = (text if text in labels else "" for text in (target.name, target.label))
        target = Target(role=target.role, name=name, label=label, path=target.path)
    return Action(kind=action.kind, target=target, value=value)


def skeleton_of(page: Snapshot) -> Snapshot:
    """The page's controls, and a few links to its records, without their names."""
    labels = labels_of(page)
    elements = [
        element.but(href=without_credentials(element.href), **_BLANK)
        for element in page.elements
        if _is_structure(page, element) and {element.name, element.label} <= {"", *labels}
        if element.name or element.label
    ]
    elements += _samples(page)
    owners = {element.record for element in elements}
    records = [
        record.but(parent="", cells=_headers_alone(record, labels))
        for record in page.records
        if record.ref in owners
    ]
    url = without_credentials(page.url)
    return Snapshot(url=url, elements=tuple(elements), records=tuple(records))


def _headers_alone(record: Record, labels: set[str]) -> tuple[Cell, ...]:
    return tuple(
        Cell(text="", header=cell.header) for cell in record.cells if cell.header in labels
    )


def _samples(page: Snapshot) -> list[Element]:
    kinds, lists = Counter[str](), defaultdict[str, int](int)
    samples = []
    for link in page.elements:
        record, url = page.record_by_ref.get(link.record), page.destination(link)
        if not (record and url) or _is_structure(page, link) or re.search("@|%40", url):
            continue
        kinds[shape(url)] += 1
        if kinds[shape(url)] <= _SAMPLES and lists[record.group] < _SAMPLES_OF_A_LIST:
            lists[record.group] += 1
            href = without_credentials(url)
            samples.append(
                Element(ref=link.ref, role="link", href=href, path=link.path, record=record.ref)
            )
    return samples
