"""Describes a control by stable signals, and finds it again from them."""

from __future__ import annotations

import re

from rapidfuzz.fuzz import ratio

from trodden.core.actions import Target
from trodden.core.errors import StepError
from trodden.core.page import CHROME, Element, Snapshot
from trodden.core.urls import shape
from trodden.solvers.search.language.matching import says
from trodden.solvers.search.language.records import is_echo, records_known_by
from trodden.solvers.search.language.vocabulary import effects
from trodden.text.tokens import squash

_VOTES = {
    "name": 3.0,
    "label": 3.0,
    "field": 3.0,
    "id": 2.0,
    "href": 1.5,
    "hint": 1.0,
    "region": 0.5,
    "path": 1.0,
}
_NAMING = ("name", "label", "field", "id", "hint")
_GENERATED = re.compile(r"\d{2}|[a-z]\d+[a-z]|[:«]|^[a-z]{0,5}-?\d|[0-9a-f]{6}", re.IGNORECASE)


class NotFoundError(StepError):
    """No control on this page is the target; another page of the list may have it."""


class NoRecordError(NotFoundError):
    """The page lists records, and none is the one that a value names."""


def describe(element: Element, says: str = "", record: tuple[str, ...] = ()) -> Target:
    """`says` and `record` stand in for the signals that differ from one record to the next."""
    signals = _signals(element)
    if says or record:
        signals |= {"id": "", "path": re.sub(r"\d+", "", element.path)}
    if says:
        signals |= {"name": "", "label": "", "hint": ""}
    return Target(role=element.role, says=says, record=record, **signals)


def _signals(element: Element) -> dict[str, str]:
    return {
        "name": "" if element.role == "radio" else element.name,
        "label": element.label,
        "field": re.sub(r"\d+", "*", element.field),
        "id": "" if _GENERATED.search(element.id) else element.id,
        "href": shape(element.href) if element.href.startswith("http") else "",
        "hint": element.hint,
        "region": element.region,
        "path": element.path,
    }


def locate(page: Snapshot, target: Target) -> Element:
    pool = [
        element
        for element in page.elements
        if element.role == target.role and (element.role != "radio" or element.options)
    ]
    pool = [
        element
        for element in pool
        if not is_echo(page, element) or shape(element.href) == target.href
    ]
    if target.record:
        aside = tuple(
            each for each in page.records if each.region == target.region and each.region in CHROME
        )
        records = records_known_by(page.but(records=aside) if aside else page, target.record)
        if not records:
            raise (NoRecordError if page.records else NotFoundError)(
                f"No record here is {', '.join(target.record)}."
            )
        pool = [
            element
            for element in pool
            if any(page.within(element.record, record.ref) for record in records)
        ]
    scored = sorted(
        ((score, element) for element in pool if (score := _score(target, element))),
        key=lambda pair: -pair[0],
    )
    if not scored:
        raise (NoRecordError if target.says and page.records else NotFoundError)(
            f"The page has no {target}."
        )
    best, chosen = scored[0]
    rivals = [
        element
        for score, element in scored[1:]
        if score > best - 0.01 and (not chosen.href or element.href != chosen.href)
    ]
    if target.record and not chosen.href:
        rivals += [
            element
            for _, element in scored
            if not any(_same_record(page, element, chosen, each.ref) for each in records)
        ]
    if any(
        rival.record != chosen.record or rival.href != chosen.href or rival.form != chosen.form
        for rival in rivals
    ):
        raise StepError(f"The page has more than one {target}.")
    return chosen


def _same_record(page: Snapshot, one: Element, other: Element, record: str) -> bool:
    return page.within(one.record, record) and page.within(other.record, record)


def _score(target: Target, element: Element) -> float:
    """0 unless something that names the control agrees.

    Its place alone is enough only inside a known record.
    """
    signals = _signals(element)
    agree = {
        name: _agreement(name, wanted, signals[name])
        for name in _VOTES
        if (wanted := getattr(target, name))
    }
    score = sum(_VOTES[name] * share for name, share in agree.items()) - 0.25 * element.hidden
    if target.says:
        fit = max(
            says(target.says, element.name),
            says(target.says, element.hint) if element.name.endswith(("…", "...")) else 0,
        )
        return 10 * fit + score if fit else 0
    if not element.is_field and effects(element.name) != effects(target.name) and not target.record:
        return 0
    named = [name for name in _NAMING if name in agree]
    ticks_row = (
        target.record
        and element.role == "checkbox"
        and target.field.partition("[")[:2] == (element.field.partition("[")[0], "[")
    )
    if (
        target.field
        and signals["field"]
        and not ticks_row
        and not any(agree.get(name) for name in ("field", "name", "label"))
    ):
        return 0  # an id or a placeholder has passed to another field
    if any(agree[name] for name in named):
        return score
    if target.record and element.href:  # a link that bears its record's name
        return score if agree.get("href") and effects(element.name) <= effects(target.name) else 0
    return (
        score
        if (target.record or not named)
        and agree.get("path")
        and effects(element.name) == effects(target.name)
        else 0
    )


def _agreement(signal: str, wanted: str, found: str) -> float:
    if signal == "path":
        return 1.0 if wanted == found else 0.9 if wanted == re.sub(r"\d+", "", found) else 0.0
    if wanted == found or (squash(wanted) and squash(wanted) == squash(found)):
        return 1.0
    if (
        signal in ("name", "label")
        and re.sub(r"[\d.,]+", "", wanted) == re.sub(r"[\d.,]+", "", found)
        and len(wanted.split()) > 1
    ):
        return 0.8  # a count in a label: "Inbox (3)"
    return 0.5 if signal == "label" and ratio(wanted, found) > 90 else 0.0
