"""Finds other values for a tasklet, with no model, on the pages that its runs have seen.

A value that names a record or an option is replaced by one from the same list. One that is typed
is made up like the field's other values.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from trodden.core.errors import InputError
from trodden.core.page import Element, Record, Snapshot
from trodden.core.tasklet import Parameter
from trodden.runtime.comparison.rows import lists_of
from trodden.solvers.search.language.choices import is_blank
from trodden.suites.app import App, Recording
from trodden.suites.format import Call, Values
from trodden.synthesis.lists import SeenLists, searches_left_empty
from trodden.synthesis.values import Examples, value_for
from trodden.tasklet.names import one_line, spelling
from trodden.text.values import convert, plain

_LONGEST = 90
Place = tuple[str, int]  # in a row: the cell's header or kind, and the line in it


@dataclass(frozen=True)
class Source:
    """Values that belong together, as a row's cells do, and the others to be had for them."""

    names: tuple[str, ...]
    choices: tuple[tuple[str, ...], ...]


@dataclass
class Origin:
    """One run that worked, from which other values are drawn."""

    values: Values
    sources: list[Source]
    typed: dict[str, Element | None]  # the parameters that are saved, with their text fields


@dataclass
class Drawer:
    parameters: Sequence[Parameter]
    examples: Sequence[Values]  # their typed texts are used before any is made up
    random: Random
    lists: SeenLists = field(default_factory=SeenLists)
    origins: list[Origin] = field(default_factory=list)
    _seen: Examples = field(default_factory=Examples)
    _failures: Counter[tuple[str, ...]] = field(default_factory=Counter)
    _varied: tuple[str, ...] = ()

    def learn(self, recording: Recording) -> None:
        pages = [*recording.checked, *recording.pages]
        for page in {page.url: page for page in pages}.values():
            self._seen.learn(page)
        typed = _typed_in(recording)
        looked_up = [
            parameter
            for parameter in self.parameters
            if parameter.name in recording.values.keys() - typed.keys() and not parameter.choices
        ]
        texts = {item.name: recording.values[item.name] for item in looked_up}
        names = [item.name for item in looked_up if item.type == "text"]
        self.lists.add(pages)
        pages += self.lists.naming(texts[name] for name in names)
        sources = _sources_of(texts, names, recording, pages)
        self.origins.append(Origin(recording.values, sources, typed))

    async def look_around(self, app: App, recording: Recording, setup: Sequence[Call]) -> None:
        """Learns from a run, and from the lists that it has searched, as they are unsearched."""
        if paths := searches_left_empty(recording):
            await app.restore(setup)
            self.lists.add((await app.look_at(paths)).values())
        self.learn(recording)

    def failed(self) -> None:
        """The last draw has led to no task. One value may depend on another."""
        self._failures[self._varied] += 1

    def draw(self) -> Values:
        """One source's values are replaced, and all that need none."""
        origin = self.random.choice(self.origins)
        values, self._varied = dict(origin.values), ()
        if origin.sources:
            weights = [
                len(source.choices) / (1 + self._failures[source.names]) ** 3
                for source in origin.sources
            ]
            (source,) = self.random.choices(origin.sources, weights)
            values |= zip(source.names, self.random.choice(source.choices), strict=True)
            self._varied = source.names
        for parameter in self.parameters:
            if parameter.name in values and parameter.name not in self._varied:
                values[parameter.name] = self._other(parameter, values[parameter.name], origin)
        return values

    def _other(self, parameter: Parameter, text: str, origin: Origin) -> str:
        name, random = parameter.name, self.random
        if parameter.choices:
            return random.choice(parameter.choices)
        is_saved = name in origin.typed
        if parameter.type != "text":
            is_of_a_row = any(name in source.names for source in origin.sources)
            varies = is_saved or not origin.sources or (not is_of_a_row and random.random() < 0.5)
            return _shifted(parameter, text, random) if varies else text
        if not is_saved:
            return text
        given = sorted({example[name] for example in self.examples if name in example})
        if len(given) > 2 or (typed_in := origin.typed[name]) is None:
            return random.choice(given or [text])
        like = typed_in.but(value=text)
        return value_for(like, self._seen.of(typed_in), random, 0, ()) or text

    def missing(self) -> Values | None:
        """With the name of a record that is not there, made of two that are."""
        origin = self.random.choice(self.origins)
        for source in sorted(origin.sources, key=lambda source: -len(source.choices)):
            names = [choice[0].split() for choice in source.choices if " " in choice[0]]
            known = {spelling(choice[0]) for choice in source.choices}
            known.add(spelling(origin.values[source.names[0]]))
            for _ in range(len(names) if len(names) > 2 else 0):
                head, tail = self.random.sample(names, 2)
                name = " ".join([*head[:-1], tail[-1]])
                if not any(spelling(name) in other or other in spelling(name) for other in known):
                    return origin.values | {source.names[0]: name}
        return None


def names_on(failed: Recording, unsearched: Iterable[Snapshot]) -> list[str]:
    """What a run that missed a record or an option could have been given instead."""
    said = str(failed.error)
    for element in failed.last.elements:
        labels = _labels_of(element)
        if any(label in said for label in labels):
            return labels
    pages = [*failed.pages, *unsearched]
    rows = max((rows for page in pages for rows in lists_of(page)), key=len, default=[])
    return [row.name for row in rows if row.name]


def _shifted(parameter: Parameter, text: str, random: Random) -> str:
    try:
        value = convert(parameter, text)
    except InputError:
        return text
    if isinstance(value, bool):
        return random.choice(["yes", "no"])
    if isinstance(value, date):
        return plain(value + timedelta(days=random.randint(1, 25)))
    if isinstance(value, int | Decimal):
        step = 10 ** max(0, Decimal(value).adjusted() - 1)
        other = value + random.choice([-3, -2, -1, 1, 2, 3, 4, 5]) * step
        return plain(other if other > 0 else value + step)
    return text


def _typed_in(recording: Recording) -> dict[str, Element | None]:
    """A text that a list of the run had already, such as a person's name, is looked up instead."""
    fields = [field for commit in recording.commits for field in commit.form.changed]
    typed: dict[str, Element | None] = {}
    for name, value in recording.values.items():
        own = spelling(value)
        saved = [field for field in fields if field.kind == "text" and own in spelling(field.new)]
        is_figure = not any(char.isalpha() for char in value)
        before_any = recording.commits[0].acts if recording.commits else ()
        is_listed = any(_places_of(value, act.page) for act in before_any)
        if (saved and not is_listed) or (is_figure and recording.commits and not is_listed):
            acts = [act for act in recording.acts if act.element and own in spelling(act.value)]
            typed[name] = next((act.element for act in reversed(acts)), None)
    return typed


def _sources_of(
    texts: Values, names: Sequence[str], recording: Recording, pages: Sequence[Snapshot]
) -> list[Source]:
    """One for each of the `names`. A number or a date among the `texts` may go with its row."""
    sources, left = [], dict(texts)
    worked = [act.element for act in recording.acts if act.element]
    for name in names:
        if labels := _other_options(texts[name], worked):
            sources.append(Source((name,), tuple((label,) for label in labels)))
            del left[name]
    for name in names:
        if name not in left:
            continue
        if source := _from_rows(left, name, pages) or _from_controls(name, left[name], pages):
            sources.append(source)
            left = {key: text for key, text in left.items() if key not in source.names}
    return sources


def _is_usable(text: str, own: str) -> bool:
    is_whole = 0 < len(text) <= _LONGEST and not text.endswith(("…", "..."))
    return is_whole and '"' not in text and spelling(text) not in ("", spelling(own))


def _labels_of(field: Element) -> list[str]:
    """An option that sends nothing, as "Anyone" in a filter does, is not a value."""
    sending = [option for option in field.options if option.value] or field.options
    return [one_line(option.label) for option in sending if not is_blank(option)]


def _other_options(value: str, fields: Sequence[Element]) -> list[str]:
    for element in fields:
        labels = _labels_of(element)
        if spelling(value) in map(spelling, labels):
            return [label for label in labels if _is_usable(label, value)]
    return []


def _lines_of(record: Record) -> Iterator[tuple[Place, str]]:
    """The lines of cells that are of one kind are counted on, so that each has its own place.

    A cell of no kind is known by how many stand before it, and how many of those have text. An
    icon, or an empty cell, in some rows must not shift another value into its place.
    """
    counts, filled = Counter[str](), 0
    for number, cell in enumerate(record.cells):
        kind = cell.header or cell.hint or f"{number} {filled}"
        filled += bool(cell.text)
        for text in () if cell.acts or cell.hidden else cell.text.split("\n"):
            yield (kind, counts[kind]), one_line(text)
            counts[kind] += 1


def _places_of(value: str, page: Snapshot) -> list[tuple[Record, Place]]:
    return [
        (record, place)
        for record in page.records
        for place, text in _lines_of(record)
        if spelling(text) == spelling(value)
    ]


def _from_rows(texts: Values, name: str, pages: Sequence[Snapshot]) -> Source | None:
    """Other values that stand in the same row are drawn with it. The longest list wins."""
    sources = []
    for page in pages:
        for record, place in _places_of(texts[name], page)[:1]:
            own = {spelling(text): spot for spot, text in _lines_of(record)}
            places = {name: place} | {
                key: own[spelling(text)]
                for key, text in texts.items()
                if key != name and spelling(text) in own
            }
            rows = [dict(_lines_of(row)) for row in _rows_like(record, page, pages)]
            choices = [tuple(row.get(spot, "") for spot in places.values()) for row in rows]
            usable = [
                row
                for row in dict.fromkeys(_one_by_one(choices))
                if all(row) and _is_usable(row[0], texts[name])
            ]
            sources.append(Source(tuple(places), tuple(usable)))
    best = max(sources, key=lambda source: len(source.choices), default=None)
    return best if best and best.choices else None


def _one_by_one(choices: Sequence[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """A cell with commas is a list where one of its items is also the whole of another cell."""
    whole = {choice[0] for choice in choices}
    are_lists = any(whole & {*text.split(", ")} for text in whole if ", " in text)
    for first, *rest in choices:
        for item in first.split(", ") if are_lists else [first]:
            yield (item, *rest)


def _rows_like(record: Record, page: Snapshot, pages: Sequence[Snapshot]) -> list[Record]:
    """The same list may have been seen before it was searched."""
    if not (headers := {cell.header for cell in record.cells} - {""}):
        return [row for row in page.records if row.group == record.group]
    return [
        row
        for seen in pages
        for row in seen.records
        if 2 * len(headers & {cell.header for cell in row.cells}) > len(headers)
    ]


def _from_controls(name: str, value: str, pages: Sequence[Snapshot]) -> Source | None:
    """The options of a field that the run has not used, or links that stand side by side."""
    for page in pages:
        labels = _other_options(value, page.elements)
        for link in page.elements if not labels else ():
            if link.href and spelling(link.name) == spelling(value):
                labels = [
                    one_line(other.name)
                    for other in page.elements
                    if other.href and _stem(other) == _stem(link) and _is_usable(other.name, value)
                ]
        if labels:
            return Source((name,), tuple((label,) for label in dict.fromkeys(labels)))
    return None


def _stem(link: Element) -> tuple[str, str]:
    """Where it stands, and where it leads but for the last value."""
    place = "".join(char for char in link.path if not char.isdigit())
    cut = max(link.href.rstrip("/").rfind(mark) for mark in "/=")
    return place, link.href[:cut]
