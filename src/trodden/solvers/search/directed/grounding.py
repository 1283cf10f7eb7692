"""Which controls and records a direction's words mean.

The page's own names say where a name begins and ends.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Record, Snapshot
from trodden.solvers.search.checks.policy import changes_data
from trodden.solvers.search.language.directions import Description, Words, described, said, table
from trodden.solvers.search.language.matching import overlap, phrase
from trodden.solvers.search.language.records import records_known_by
from trodden.solvers.search.language.vocabulary import begins, effects, has
from trodden.solvers.search.reward.placing import is_typed_in
from trodden.text.tokens import squash, words

_BEGUN = 50
_KINDS: dict[str, Callable[[Element], bool]] = {
    "button": lambda each: each.role in ("button", "clickable", "menuitem"),
    "link": lambda each: each.role in ("link", "clickable"),
    "tab": lambda each: each.role == "tab",
    "section": lambda each: each.role == "tab" or each.tag == "summary",
    "area": lambda each: each.tag == "textarea",
    "field": is_typed_in,
    "checkbox": lambda each: each.role in TOGGLE_ROLES,
    "radio": lambda each: each.role == "radio",
    "list": lambda each: each.role in ("combobox", "listbox"),
}


class Found(NamedTuple):
    controls: list[Element]  # all that fit best, in the page's order
    left: str = ""  # words of the description that say something else


def is_of_kind(control: Element, kind: str) -> bool:
    return kind not in _KINDS or _KINDS[kind](control)


def meant(page: Snapshot, phrase_words: Words, pool: Sequence[Element]) -> Found:
    """By name; where the words give none, by kind."""
    wanted = described(phrase_words)
    scored = [(_fit(page, each, wanted, phrase_words), each) for each in pool]
    ranked = [
        ((fit, is_of_kind(each, wanted.kind), not each.hidden, each.role != "tab"), each)
        for fit, each in scored
        if fit
    ]
    if ranked:
        top = max(rank for rank, _ in ranked)
        best = [each for rank, each in ranked if rank == top]
        best = [
            each
            for each in best
            if not any(other.path.startswith(f"{each.path}/") for other in best)
        ]
        known = phrase(f"{best[0].name} {best[0].label} {best[0].hint} {_labelled(page, best[0])}")
        left = [
            word
            for word in wanted.plain
            if words(word.text)
            and not (overlap(known, word.text) or _has_run(known.text, word.text))
        ]
        more = [best[0].name] * (top[0] == _BEGUN)
        return Found(best, " ".join([*(word.text for word in left), *wanted.quoted[1:], *more]))
    if wanted.quoted and (
        typed := [
            each for each in pool if wanted.quoted[0] in (each.type, each.tag) and not each.hidden
        ]
    ):
        return Found(typed)  # what it is, and not what it says
    unnamed = (
        not wanted.quoted
        and wanted.kind in _KINDS
        and (not wanted.plain or wanted.kind in ("field", "area", "list", "section"))
    )
    return Found(
        [each for each in pool if unnamed and not each.hidden and is_of_kind(each, wanted.kind)],
        said(wanted.plain),
    )


def _has_run(text: str, part: str) -> bool:
    return bool(words(part)) and f" {' '.join(words(part))} " in f" {' '.join(words(text))} "


def _fit(page: Snapshot, control: Element, wanted: Description, phrase_words: Words) -> float:
    """0 for none.

    The very spelling is best, then the longest name, then an icon's or a label's meaning.
    """
    names = [control.name, *[control.label] * (control.role != "radio")]
    if wanted.quoted:
        text = wanted.quoted[0]
        closes = text.lower() in table("words")["cross"] and has(
            control.name or control.hint, "effects.close"
        )
        alike = bool(squash(text)) and squash(text) in map(squash, names)
        begun = control.name.startswith(f"{text} ")  # "Block" for "Block @ada"
        return (
            300
            if text in names
            else 200
            if alike
            else 100
            if closes
            else _BEGUN
            if begun
            else _by_icon(control, text)
        )
    everything, plain = said(phrase_words), said(wanted.plain)
    if plain in names and plain:
        return 300
    spoken = [
        name
        for name in names
        if _has_run(everything, name) and (_touches(plain, name) or _has_run(name, everything))
    ]
    if spoken:
        return 100 + len(squash(max(spoken, key=len)))
    if not plain:
        return 0
    label = (control.label or control.hint) if control.is_field else _labelled(page, control)
    match = overlap(phrase(plain), label)
    return _by_icon(control, plain) or (match.fit + len(match.tokens) if match.fit >= 0.5 else 0)


def _touches(plain: str, name: str) -> bool:
    return bool(set(words(plain)) & set(words(name)))


def _by_icon(control: Element, text: str) -> float:
    if control.is_field or words(control.name):
        return 0
    return (
        20 if _has_run(control.hint, text) else 10 if effects(text) & effects(control.hint) else 0
    )


def _labelled(page: Snapshot, control: Element) -> str:
    """The label of a link that is a value, as in "Phone: 555-0101"."""
    return next(
        (fact.label for fact in page.facts if fact.value == control.name and not fact.implied), ""
    )


def records_meant(page: Snapshot, key: str) -> list[Record]:
    return [record for record in records_known_by(page, [key]) if record.region not in CHROME]


def openers(page: Snapshot, pool: Sequence[Element]) -> list[Element]:
    """Controls that may show others, and change nothing: tabs, folded sections, a tree's toggles
    and "more" menus.
    """

    def opens(control: Element) -> bool:
        says = words(control.name) or words(control.hint)
        by_words = bool(set(says[: 1 if control.name else None]) & set(table("words")["opens"]))
        return (
            by_words or (is_of_kind(control, "section") and not control.current)
        ) and not control.submits

    usable = (
        each
        for each in pool
        if not (each.is_field or each.hidden or each.disabled or page.destination(each))
    )
    return [
        each
        for each in usable
        if opens(each) and not changes_data(each) and not begins(each.name, "interface.submit")
    ]


def results(page: Snapshot) -> list[Element]:
    """The first link of each entry, in the content's largest list of links."""
    lists = defaultdict[str, dict[str, Element]](dict)
    for each in page.elements:
        if (
            each.role == "link"
            and not each.hidden
            and each.region not in CHROME
            and any(map(str.isalpha, each.name))
        ):
            lists[re.sub(r"\d+", "", each.path)].setdefault(each.record or each.ref, each)
    return list(max(lists.values(), key=len, default={}).values())


def sender(page: Snapshot, form: str | None) -> Element | None:
    """The control that sends this form, or the page's only one."""
    shown = [
        each
        for each in page.elements
        if not (each.is_field or each.hidden or each.disabled) and form in (None, each.form)
    ]
    named = [
        each
        for each in shown
        if begins(each.name or each.hint, "interface.submit", "interface.signin")
        and each.role != "tab"
    ]
    return next(iter(named or [each for each in shown if each.submits]), None)
