"""What an app offers and what a run has used of it, by the pages' structure and not their words."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from trodden.core.page import Element, Snapshot
from trodden.core.prompts import quoted
from trodden.core.urls import carries_token, origin, shape
from trodden.runtime.act import searches
from trodden.suites.app import Recording
from trodden.suites.format import Suite

Function = tuple[str, ...]  # the kind of page, the role of a control, and its words
_LINK = "link"
_AREAS, _OF_AN_AREA, _SIBLINGS = 20, 12, 12  # that a model is told of


def functions_on(page: Snapshot) -> set[Function]:
    """A control that only one row of a list has is named after its data, and is left out."""
    found = [(_function_of(page, element), element) for element in page.elements]
    counts = Counter(function for function, _ in found)
    return {
        function
        for function, element in found
        if function and (counts[function] > 1 or not _is_in_a_list(page, element))
    }


def _is_in_a_list(page: Snapshot, element: Element) -> bool:
    record = page.record_by_ref.get(element.record)
    return record is not None and len(record.cells) > 1 and not page.destination(element)


def _function_of(page: Snapshot, element: Element) -> Function:
    """The links in a list's rows are one function, whatever record each names."""
    words = re.sub(r"\d+", "", " ".join(element.caption.split()))[:40]
    record = page.record_by_ref.get(element.record)
    if link := page.destination(element):
        if origin(link) != origin(page.url) or element.sorts or carries_token(link):
            return ()
        is_data = element.entitles or element.in_prose or bool(record and len(record.cells) > 1)
        return (shape(link), _LINK, "" if is_data else words)
    if element.disabled or (element.is_field and (element.hidden or searches(element))):
        return ()
    return (shape(page.url), element.role, words) if words != element.role else ()


def used_by(recording: Recording) -> set[Function]:
    worked = {_function_of(act.page, act.element) for act in recording.acts if act.element}
    visited = {(shape(page.url), _LINK, "") for page in recording.pages}
    return (worked | visited) - {()}


def covered_in(suite: Suite) -> set[Function]:
    covered = {function for template in suite.templates for function in template.covers}
    covered |= {note.function for note in suite.notes.values() if note.function}
    visited = {area for area, role, _ in covered if role == _LINK}
    return covered | {seen for seen in suite.seen if seen[1] == _LINK and seen[0] in visited}


def uncovered_in(suite: Suite) -> str:
    """For a model: the pages that no template visits, and the controls that none works."""
    left = sorted(set(suite.seen) - covered_in(suite))
    links = _by_area(function for function in left if function[1] == _LINK and function[2])
    controls = _by_area(function for function in left if function[1] != _LINK)
    lines, siblings = ["Pages that no template visits:"], Counter[str]()
    for area, words in links.items():
        siblings[parent := area.rstrip("/").rpartition("/")[0]] += 1
        if siblings[parent] <= _SIBLINGS and len(lines) <= 2 * _AREAS:
            lines.append(f"  {area} {quoted(words[:3])}")
    lines.append("Controls that no template uses:")
    for area, words in list(controls.items())[:_AREAS]:
        lines.append(f"  on {area}: {quoted(words[:_OF_AN_AREA])}")
    return "\n".join(lines)


def _by_area(functions: Iterable[Function]) -> dict[str, list[str]]:
    """Areas near the root come first. What several pages have is named once."""
    areas, named = defaultdict[str, list[str]](list), set[str]()
    for area, _, words in sorted(functions, key=lambda function: function[0].count("/")):
        if words and words not in named:
            areas[area].append(words)
            named.add(words)
    return areas
