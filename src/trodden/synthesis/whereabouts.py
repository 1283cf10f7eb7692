"""How a person would say where a page is, and the steps that lead there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import CHROME, Element, Record, Snapshot
from trodden.core.urls import route
from trodden.runtime.kinds import IDENTIFIER
from trodden.solvers.search.acting.locate import describe, locate
from trodden.solvers.search.checks.answers import columns, main_list
from trodden.solvers.search.checks.policy import view_of
from trodden.solvers.search.language.matching import overlap, phrase, pieces, says
from trodden.solvers.search.language.records import is_about, is_name, records_known_by, titles
from trodden.solvers.search.language.vocabulary import begins, is_just, senses
from trodden.solvers.search.sitemap.explorer import Place
from trodden.text.tokens import squash, tokenize

_LONGEST_NAME = 90
_SHORTCUT = re.compile(r" ?\[\w\]$")
_SITE_NAME = re.compile(r" [-|–—·] .*")  # at the end of a title
_VERBS = ("interface.editing", "interface.new", "interface.menu")


class Whereabouts(NamedTuple):
    trail: tuple[str, ...] = ()  # the sections that hold it
    record: str = ""
    marks: frozenset[str] = frozenset()  # the parts of an address that stand for the record
    ambient: frozenset[str] = frozenset()  # parameters that only tell which page one came from
    narrowed: str = ""  # the filter or pager that was followed last
    opener: str = ""  # the label of the last control, if it was a verb

    @property
    def section(self) -> str:
        return " > ".join(map(_without_going, self.trail[-2:]))


@lru_cache(maxsize=4096)
def whereabouts(place: Place) -> Whereabouts:
    """Empty where nothing tells what the page is for."""
    page = place.page
    if place.way is None:
        return Whereabouts(trail=(heading(page),))
    source, control = place.way.origin, place.way.control
    before, old, label = source.page, whereabouts(source), label_of(control)
    marks = frozenset(_parts(page.url)) - frozenset(_parts(before.url))
    if _narrows(place, before):
        return old._replace(narrowed=label)
    kept = old._replace(narrowed="", opener=label * is_verb(label))
    row = before.record_by_ref.get(control.record) if control.region not in CHROME else None
    if row and _holds_data(before, row):
        key = key_of(before, row)
        if key and (
            is_verb(label)
            or not tokenize(label)
            or (squash(label) in squash(key) and _mentions(page, label))
            or _is_for(page, key)
        ):
            trail = (*old.trail, *filter(None, [old.record])) * bool(source.way)
            opener = label * (
                squash(label) not in squash(key)
                and squash(key) not in squash(label)
                and not label.lstrip("#").isdecimal()
            )
            return kept._replace(record=key, marks=marks, trail=trail, opener=opener)
        return Whereabouts(record=label, marks=marks) if _is_for(page, label) else Whereabouts()
    if (
        row
        and is_verb(label)
        and not is_verb(first := _flat(row.cells[0].text))
        and len(row.cells) > 1
    ):
        return Whereabouts(trail=(first,), opener=label)
    twins = {
        each.href or each.form
        for each in before.elements
        if each.role == control.role and label_of(each) == label
    }
    if (
        not tokenize(label)
        or len(label) > _LONGEST_NAME
        or (is_verb(label) and len(twins) > 1 and not _is_about_too(page, source))
    ):
        return Whereabouts()
    if place.since:
        return (
            kept._replace(trail=(*old.trail, label))
            if control.role == "tab" and not old.record
            else kept._replace(opener=label)
        )
    ambient = frozenset() if _is_about_too(page, source) else frozenset(_passed_on(before, control))
    if (
        old.record
        and _stays_with(old.marks, before.url, page.url)
        and not ambient
        and not re.search(r"\d", "".join(marks))
    ):
        return (
            kept._replace(opener=label)
            if _is_about_too(page, source) or not view_of(page.url)
            else Whereabouts()
        )
    if _names_record(page, control, marks):
        return Whereabouts(record=label, marks=marks)
    below = source.way is not None and _lies_under(page.url, before.url) and not old.record
    if is_verb(label) and not ambient and not (begins(label, "interface.new") and not below):
        return kept if not old.record and (below or _is_about_too(page, source)) else Whereabouts()
    if not (
        control.region in CHROME
        or is_verb(label)
        or any(overlap(phrase(label), title) for title in titles(page))
    ):
        return Whereabouts(trail=(label,) * (not route(page.url)[1]))
    return Whereabouts(trail=(*old.trail * below, label), ambient=ambient, opener=kept.opener)


def heading(page: Snapshot) -> str:
    shown = [
        each.text
        for each in page.headings
        if each.region == "" and not each.record and each.level == 1
    ]
    text = _flat((shown or titles(page) or [""])[0])
    return _SITE_NAME.sub("", text) if text == _flat(page.title) else text


def label_of(control: Element) -> str:
    return _SHORTCUT.sub(
        "", _flat(control.name if tokenize(control.name) else control.hint.partition(" · ")[0])
    ).strip("+›»→…: ")


def key_of(page: Snapshot, record: Record) -> str:
    """The text by which a row is told from all others; empty where it has none."""
    cells = [
        cell for cell in record.cells if not cell.hidden and not cell.acts and tokenize(cell.text)
    ]
    named = sorted(cells, key=lambda cell: not is_name(cell))[:2]
    named.sort(key=lambda cell: cell.text.strip().isdecimal())  # a bare number says least
    texts = (_flat(cell.text.strip().split("\n")[0]) for cell in named)
    usable = (
        text
        for text in texts
        if 1 < len(text) <= _LONGEST_NAME and '"' not in text and not is_verb(text)
    )
    usable = (text for text in usable if not begins(text, "effects.delete"))
    return next((text for text in usable if records_known_by(page, [text]) == [record]), "")


def steps_to(place: Place) -> tuple[Action, ...]:
    if (way := place.way) is None:
        return ()
    page, control = way.origin.page, way.control
    row = page.record_by_ref.get(control.record)
    key = key_of(page, row) if row else ""
    link = page.destination(control)
    for target in [describe(control, record=(key,))] * bool(key) + [describe(control)]:
        with suppress(StepError):  # it cannot be told from another
            if locate(page, target) is control and not (control.hidden and link):
                return (*steps_to(way.origin), Action(kind="click", target=target))
    last = (
        Action(kind="goto", value=link) if link else Action(kind="click", target=describe(control))
    )
    return (*steps_to(way.origin), last)


def _flat(text: str) -> str:
    return " ".join(text.split())


def _without_going(label: str) -> str:
    """The "basket" of "View basket"."""
    verb = next(
        (each for each in senses(label) if each.start == 0 and each.name == "intents.go"), None
    )
    return (
        label[tokenize(label)[verb.end].start :]
        if verb and verb.end < len(tokenize(label))
        else label
    )


def is_verb(label: str) -> bool:
    """Whether a label says what to do, and so names no place."""
    just_goes = is_just(label, "intents.go")
    return (
        len(tokenize(label)) <= 5
        and (just_goes or begins(label, *_VERBS))
        and not is_just(label, "synonyms.settings")
    )


def _narrows(place: Place, before: Snapshot) -> bool:
    (path, query), (old_path, old_query) = route(place.page.url), route(before.url)
    changed = [
        name for name in query.keys() | old_query.keys() if query.get(name) != old_query.get(name)
    ]
    same_view = path == old_path and view_of(place.page.url) == view_of(before.url)
    return (
        same_view and not place.since and not any(map(IDENTIFIER.search, changed)) and bool(changed)
    )


def _holds_data(page: Snapshot, row: Record) -> bool:
    """A row of a menu has only links, under one heading at most."""
    links = {each.name for each in page.controls_of(row) if each.href}
    lines = [
        line
        for cell in row.cells
        if not cell.hidden and not cell.acts
        for line in cell.text.split("\n")
        if tokenize(line)
    ]
    plain, named = (
        [line for line in lines if _flat(line) not in links],
        [name for name in links if not is_verb(name)],
    )
    if any(cell.header for cell in row.cells):
        return bool(plain) or links == {*named}
    return (
        bool(plain)
        and (len(plain) > 1 or len(named) < 2)
        and not all(_flat(cell.text) in links for cell in row.cells[1:])
    )


def _names_record(page: Snapshot, link: Element, marks: frozenset[str]) -> bool:
    """Whether a link is a record's name: its page is titled so, and its address has a number or
    spells the name.
    """
    label, listing = label_of(link), any(columns(row) for row in main_list(page))
    spelled = (
        any(squash(mark).endswith(squash(label)) for mark in marks)
        and len(_parts(page.url)) > 1
        and not label.endswith("s")
    )
    numbered = any(re.search(r"\d", mark) for mark in marks)
    identified = any(
        IDENTIFIER.search(name) and value in marks for name, value in route(page.url)[1].items()
    )
    if is_verb(label) or view_of(page.url):
        return False
    settings = any(
        each.role in ("textbox", "combobox") and each.method == "POST" for each in page.elements
    )
    return (numbered or identified or (spelled and not listing and not settings)) and (
        spelled or _is_for(page, label)
    )


def _stays_with(marks: frozenset[str], before: str, url: str) -> bool:
    """Whether an address still has the record, and all that came before it."""
    parts = _parts(before)
    end = max((at + 1 for at, part in enumerate(parts) if part in marks), default=0)
    return end > 0 and _parts(url)[:end] == parts[:end]


def _is_about_too(page: Snapshot, source: Place) -> bool:
    """Whether the page's own title, as against the site's, names what the page before was about."""
    old = whereabouts(source)
    name = old.record or heading(source.page)
    return bool(name) and any(says(name, title) for title in (heading(page), page.title))


def _is_for(page: Snapshot, name: str) -> bool:
    held = (each.value for each in page.elements if each.role == "textbox")
    return bool(name) and (
        is_about(page, [name])
        or any(squash(value) in map(squash, pieces(name)) for value in held if value)
    )


def _mentions(page: Snapshot, label: str) -> bool:
    """A link whose words its page does not have, as in a log of changes, is not its name."""
    texts = [page.title, page.text, *(element.value for element in page.elements)]
    return any(squash(label) in squash(text) for text in texts)


def _parts(url: str) -> list[str]:
    path, query = route(url)
    return [
        part
        for part in (*path.split("/"), *query.values())
        if part and part not in view_of(url) and not is_verb(part)
    ]


def _lies_under(url: str, upper: str) -> bool:
    path, views = route(url)[0].rstrip("/"), view_of(upper)
    above = route(upper)[0].rstrip("/")
    return path.startswith(above + "/") or (bool(views) and view_of(url)[: len(views)] == views)


def _passed_on(page: Snapshot, link: Element) -> Iterator[str]:
    """Some sites put the present page's name into the address of every tool."""
    for name, value in route(link.href)[1].items():
        alike = [
            each
            for each in page.elements
            if each.href and route(each.href)[1].get(name) == value and view_of(each.href)
        ]
        if (
            IDENTIFIER.search(name)
            and view_of(link.href)
            and len({view_of(each.href) for each in alike}) > 2
        ):
            yield name
