"""How a person would say where a page is, and the steps that lead there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from trodden.browser.locate import describe, locate
from trodden.checks.policy import view_of
from trodden.checks.requests import IDENTIFIER
from trodden.core.actions import Action
from trodden.core.errors import StepError
from trodden.core.page import CHROME, Element, Record, Snapshot
from trodden.core.urls import route
from trodden.language.matching import pieces
from trodden.language.records import is_about, is_name, records_known_by, titles
from trodden.language.tokens import squash, tokenize
from trodden.language.vocabulary import begins, is_just
from trodden.solvers.exploring import Place

_LONGEST_NAME = 90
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
        return " > ".join(self.trail[-2:])


def whereabouts(place: Place) -> Whereabouts:
    page = place.page
    if place.way is None:
        return Whereabouts(trail=(heading(page),))
    source, control = place.way.origin, place.way.control
    before, old, label = source.page, whereabouts(source), label_of(place.way.control)
    row = before.record_by_ref.get(control.record) if control.region not in CHROME else None
    marks, is_verb = frozenset(_parts(page.url)) - frozenset(_parts(before.url)), _is_verb(label)
    stays = is_about(page, [old.record or old.trail[-1]]) if old.record or old.trail else False
    kept = old._replace(narrowed="", opener=label * is_verb)
    if row and not _is_menu(before, row):
        key = key_of(before, row)
        if is_verb or not tokenize(label) or squash(label) in squash(key) or _is_for(page, key):
            return kept._replace(record=key, marks=marks) if key else Whereabouts()
        return Whereabouts(record=label, marks=marks) if _is_for(page, label) else Whereabouts()
    if is_verb:
        return kept._replace(trail=(_flat(row.cells[0].text),), record="") if row and len(row.cells) > 1 else kept
    if route(page.url)[0] == route(before.url)[0] and view_of(page.url) == view_of(before.url) and not place.since:
        if titles(page)[:1] == titles(before)[:1] or stays:
            return old._replace(narrowed=label)
    if place.since or (stays and source.way) or _lies_under(page.url, before.url, source.way is not None):
        return kept if old.record else kept._replace(trail=(*old.trail, label))
    return Whereabouts(trail=(label,), marks=marks, ambient=frozenset() if stays else frozenset(_passed_on(before, control)))


def heading(page: Snapshot) -> str:
    return _flat((titles(page) or [""])[0])


def label_of(control: Element) -> str:
    return _flat(control.name if tokenize(control.name) else control.hint.partition(" · ")[0]).strip("+›»→…: ")


def key_of(page: Snapshot, record: Record) -> str:
    """The text by which a row is told from all others; empty where it has none."""
    cells = [cell for cell in record.cells if not cell.hidden and not cell.acts and tokenize(cell.text)]
    named = sorted(cells, key=lambda cell: not is_name(cell))[:2]
    texts = (_flat(cell.text.strip().split("\n")[0]) for cell in named)
    usable = (text for text in texts if 1 < len(text) <= _LONGEST_NAME and '"' not in text and not _is_verb(text))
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
    last = Action(kind="goto", value=link) if link else Action(kind="click", target=describe(control))
    return (*steps_to(way.origin), last)


def _flat(text: str) -> str:
    return " ".join(text.split())


def _is_verb(label: str) -> bool:
    return begins(label, *_VERBS) or is_just(label, "interface.viewing") if len(tokenize(label)) <= 4 else False


def _is_menu(page: Snapshot, row: Record) -> bool:
    links = {each.name for each in page.controls_of(row) if each.href}
    return all(_flat(cell.text) in links for cell in row.cells if cell.text) and not any(_shown_header(row, links))


def _shown_header(row: Record, links: set[str]) -> Iterator[bool]:
    """A row of verbs beside a name is a menu, also in a table."""
    return (bool(cell.header) and not any(map(_is_verb, links)) for cell in row.cells)


def _is_for(page: Snapshot, name: str) -> bool:
    held = (each.value for each in page.elements if each.role == "textbox")
    return bool(name) and (is_about(page, [name]) or any(squash(value) in map(squash, pieces(name)) for value in held if value))


def _parts(url: str) -> list[str]:
    path, query = route(url)
    return [part for part in (*path.split("/"), *query.values()) if part and part not in view_of(url) and not _is_verb(part)]


def _lies_under(url: str, upper: str, by_path: bool) -> bool:
    path, above = route(url)[0], route(upper)[0].rstrip("/") + "/"
    views = view_of(upper)
    return (by_path and path.startswith(above) and path != above) or (bool(views) and view_of(url)[: len(views)] == views)


def _passed_on(page: Snapshot, link: Element) -> Iterator[str]:
    """Some sites put the present page's name into the address of every tool."""
    for name, value in route(link.href)[1].items():
        alike = [each for each in page.elements if each.href and route(each.href)[1].get(name) == value and view_of(each.href)]
        if IDENTIFIER.search(name) and view_of(link.href) and len({view_of(each.href) for each in alike}) > 2:
            yield name
