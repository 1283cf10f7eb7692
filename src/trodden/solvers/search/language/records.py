"""Which records, and which page, a sentence or a tasklet's keys name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from trodden.core.page import CHROME, Cell, Element, Record, Snapshot
from trodden.core.stages import split_keys
from trodden.core.urls import route
from trodden.solvers.search.language.criteria import meeting
from trodden.solvers.search.language.matching import Match, named_pieces, overlap, says
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.vocabulary import has, is_just
from trodden.text.tokens import squash, tokenize


class Key(NamedTuple):
    """Words of the sentence that one cell accounts for."""

    match: Match
    cell: Cell


class Named(NamedTuple):
    record: Record
    keys: tuple[Key, ...]
    criteria: tuple[str, ...] = ()  # further keys, which choose it by a column's value
    said: Tokens = frozenset()  # the words for those

    @property
    def tokens(self) -> Tokens:
        return self.said.union(*(key.match.tokens for key in self.keys))

    @property
    def fit(self) -> float:
        return min((key.match.fit for key in self.keys), default=1)

    @property
    def by_name(self) -> bool:
        """Whether the record is known by its own name, and not just by something that it refers
        to.
        """
        return bool(self.criteria) or any(is_name(key.cell) for key in self.keys)


def is_name(cell: Cell) -> bool:
    return cell.leads or has(cell.header, "synonyms.name")


def named_records(sentence: Sentence, page: Snapshot, among: Tokens) -> list[Named]:
    """The records that have a cell which the sentence names, leaving out any that only wraps such a
    record.
    """
    found = {}
    for record in page.records:
        keys = [
            Key(match, cell)
            for cell in record.cells
            if not cell.hidden
            for match in named_pieces(sentence, cell.text, among)
        ]
        keys = [key for key in keys if not _is_a_figure(sentence, key)]
        keys = [
            key
            for key in keys
            if not _is_otherwise_numbered(record, key.cell, sentence.said(key.match.tokens))
        ]
        kept: list[Key] = []
        for key in sorted(
            keys, key=lambda key: (-len(key.match.tokens), -key.match.fit, not is_name(key.cell))
        ):
            if key.match.tokens & (sentence.hard | sentence.soft) and not any(
                key.match.tokens & old.match.tokens for old in kept
            ):
                kept.append(key)
        if kept:
            found[record.ref] = Named(record, tuple(kept))
    wrappers = {
        inner.record.parent
        for inner in found.values()
        if (outer := found.get(inner.record.parent)) and outer.tokens <= inner.tokens
    }
    return [named for ref, named in found.items() if ref not in wrappers]


def _is_a_figure(sentence: Sentence, key: Key) -> bool:
    """The 5 in a column of counts is not "#5"."""
    header = key.cell.header
    is_id = (
        not tokenize(header)
        or has(header, "synonyms.number", "synonyms.name")
        or bool(overlap(sentence, header))
    )
    return "#" in sentence.gap(min(key.match.tokens)) and key.cell.text.isdecimal() and not is_id


def _is_otherwise_numbered(record: Record, cell: Cell, value: str) -> bool:
    """The card "#13" is not number 6 because it stands sixth."""
    numbers = (re.match(r"#(\d+)\b", each.text) for each in record.cells if each.leads)
    return (
        value.isdecimal()
        and not cell.header
        and next((found[1] for found in numbers if found), value) != value
    )


def parts_named(sentence: Sentence, record: Tokens) -> Tokens:
    """The words that say which part of the record is meant: "the photo of X", "X's photo"."""
    if not record:
        return frozenset()
    first, after = min(record), max(record) + 1
    before = max(
        (at for at in range(first) if at in sentence.soft and not sentence.tokens[at].is_han),
        default=-1,
    )
    owned = any(sentence.tokens[at].word in ("of", "from", "on") for at in range(before + 1, first))
    possessed = [token.word for token in sentence.tokens[after : after + 1]] in (["s"], ["的"])
    return (
        frozenset([before] * owned + [after + 1] * possessed) & sentence.soft - sentence.background
    )


def records_known_by(page: Snapshot, keys: Sequence[str], best_only: bool = True) -> list[Record]:
    """The records that have a cell for every key.

    A key in the record's own name is the better match.
    """
    keys, criteria = split_keys(keys)
    if criteria:
        return meeting(
            [
                each
                for each in records_known_by(page, keys, best_only=False)
                if each.region not in CHROME
            ],
            criteria,
        )
    scored = []
    for record in page.records:
        cells = [cell for cell in record.cells if not cell.hidden]
        among = (
            (key, [cell for cell in cells if not _is_otherwise_numbered(record, cell, key)])
            for key in keys
        )
        fits = [
            max(
                ((fit := says(key, cell.text)) and fit + 0.1 * is_name(cell) for cell in own),
                default=0,
            )
            for key, own in among
        ]
        if all(fits):
            scored.append((sum(fits) - 0.5 * (record.region in CHROME), record))
    wrappers = {record.parent for _, record in scored}
    scored = [(score, record) for score, record in scored if record.ref not in wrappers]
    best = max((score for score, _ in scored), default=0)
    return [record for score, record in scored if not best_only or score > best - 0.02]


def is_echo(page: Snapshot, link: Element) -> bool:
    """A page of results may offer to create, or search again for, what was typed.

    That link is no record.
    """
    return link.in_prose and any(
        len(query := squash(value)) > 2 and query in squash(link.href)
        for value in _typed_into(page)
    )


def _typed_into(page: Snapshot) -> list[str]:
    return [
        value for name, value in route(page.url)[1].items() if is_just(name, "interface.search")
    ]


def titles(page: Snapshot) -> list[str]:
    """What a page says that it is about."""
    main = [
        each
        for each in page.headings
        if not each.record and not each.linked and each.region in ("", "banner", "dialog")
    ]
    top = [heading.text for heading in main if heading.level <= 1 or heading.region == "dialog"]
    below = [heading for heading in main if heading.level > 1 and heading.region == ""]
    levels = [heading.level for heading in page.headings if heading.region == ""]
    alone = [
        heading.text for heading in below[:2] if levels.count(heading.level) <= (1 if top else 2)
    ]
    chosen = [
        element.name for element in page.elements if element.current and element.role == "tab"
    ]
    return [
        text
        for text in dict.fromkeys([*top, *alone, *[page.title] * (not page.modal), *chosen])
        if text
    ]


def is_about(page: Snapshot, keys: Iterable[str]) -> bool:
    return all(any(says(key, title) for title in titles(page)) for key in keys)
