"""Fingerprints, and the element or label that has taken the place of one.

Likeness of wording alone makes no successor: "Archive" must never stand in for "Delete".
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from trodden.browser.policy import says_remove
from trodden.core.page import Element, Snapshot
from trodden.core.tasklet import Fingerprint
from trodden.core.urls import shape

_PRESSED = ("button", "link", "menuitem", "tab", "clickable")
_GENERATED = re.compile(r"\d{2}|[a-z]\d+[a-z]|[:«]|^[a-z]{0,5}-?\d|[0-9a-f]{6}", re.IGNORECASE)
_WEIGHTS = {"name": 3, "field": 3, "href": 3, "action": 3, "id": 2, "path": 1, "region": 0.5}
_WEAK = ("path", "region")  # these only tell equals apart


def stable_id(element: Element) -> str:
    return "" if _GENERATED.search(element.id) else element.id


def fingerprint_of(page: Snapshot, element: Element) -> Fingerprint:
    others = [
        other
        for other in page.elements
        if other.submits and other.form == element.form and other is not element
    ]
    return Fingerprint(
        role=element.role,
        name=(element.label or element.name or element.hint)[:100],
        field=re.sub(r"\d+", "*", element.field),
        id=stable_id(element),
        href=shape(element.href) if element.href.startswith("http") else "",
        action=shape(element.action) if element.submits and not others else "",
        region=element.region,
        path=element.path,
    )


def successor_of(old: Fingerprint, page: Snapshot, pool: Sequence[Element]) -> Element | None:
    """The one element that the page's markup ties to the old one."""
    prints = [(fingerprint_of(page, element), element) for element in pool]
    is_one_record = all(element.record for element in pool) and len(pool) < len(page.elements)
    scored = [
        (_score(old, new), element)
        for new, element in prints
        if is_one_record or not _may_be_anothers(old, new, element, prints)
    ]
    best = max((score for score, _ in scored), default=0)
    tied = [element for score, element in scored if score == best]
    is_one = len(tied) == 1 or (tied and tied[0].href and len({link.href for link in tied}) == 1)
    return tied[0] if best and is_one else None


def _may_be_anothers(
    old: Fingerprint,
    new: Fingerprint,
    element: Element,
    prints: Sequence[tuple[Fingerprint, Element]],
) -> bool:
    """Where markup differs between records only by a number, the name alone tells them apart."""
    if old.name == new.name:
        return False
    for signal in ("href", "field", "action"):
        pattern = getattr(new, signal)
        if not (pattern and _agrees(signal, old, new)):
            continue
        names = {other.name for other, _ in prints if getattr(other, signal) == pattern}
        varies = "*" in pattern or "?" in pattern
        if varies and (element.record or len(names) > 1 or pattern.rstrip("/").endswith("*")):
            return True
    return False


def _score(old: Fingerprint, new: Fingerprint) -> float:
    if old.role != new.role and not (old.role in _PRESSED and new.role in _PRESSED):
        return 0
    if old.role in _PRESSED and says_remove(old.name) != says_remove(new.name):
        return 0
    agreeing = {signal for signal in _WEIGHTS if _agrees(signal, old, new)}
    if old.role in _PRESSED and "name" not in agreeing:
        agreeing.discard("field")  # the buttons of a form often share one
    conflicts = any(
        getattr(old, signal) and getattr(new, signal) and signal not in agreeing
        for signal in ("field", "href", "action")
    )
    if agreeing <= set(_WEAK) or (conflicts and "name" not in agreeing):
        return 0
    return sum(_WEIGHTS[signal] for signal in agreeing)


def _agrees(signal: str, old: Fingerprint, new: Fingerprint) -> bool:
    wanted, found = getattr(old, signal), getattr(new, signal)
    if signal in ("href", "action"):  # the whole site may have moved
        shorter, longer = sorted((wanted.rstrip("/"), found.rstrip("/")), key=len)
        return bool(shorter.strip("/*")) and longer.endswith(shorter)
    return wanted == found and (bool(wanted) or signal == "region")


def value_fingerprint(label: str, values: Mapping[str, str]) -> Fingerprint | None:
    """`values` are all the labelled values of a row or a page."""
    own = next((name for name in values if name.casefold() == label.casefold()), None)
    if own is None:
        return None
    peers = tuple(name for name in values if name != own)
    return Fingerprint(role="value", name=own, pattern=_pattern(values[own]), peers=peers)


def successor_label(old: Fingerprint, values: Mapping[str, str]) -> str | None:
    """Among as many labels as before, the one new label whose value has the old one's form."""
    new = [name for name in values if name not in old.peers]
    alike = [name for name in new if _pattern(values[name]) == old.pattern]
    return alike[0] if len(alike) == 1 and len(values) == len(old.peers) + 1 else None


def _pattern(value: str) -> str:
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", value))[:40]
