"""Finds a run's new records among the reference's, which the app may have given other ids."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from trodden.suites.pages import PageState, links_on
from trodden.suites.volatile import looks_one_off

_PART = re.compile(r"[^/?&=#]+")  # of an address
Id = tuple[str, str]  # all of an address that stands before it, and the id


@dataclass(frozen=True)
class NewIds:
    of_reference: Mapping[Id, str]  # by the run's

    @classmethod
    def between(
        cls,
        found: Mapping[str, PageState],
        wanted: Mapping[str, PageState],
        landed: Sequence[str],
        logs: Collection[str],
    ) -> NewIds:
        """Pairs the ids that only one of the two states has an address for.

        `landed` are the pages that the reference's saves led to. Links say more than a page that
        opens, as that of a record which is gone may open too.
        """
        own, other = links_on(found, logs), links_on(wanted, logs)
        opened = [path for path, page in found.items() if page.is_there]
        alike = [path for path in opened if wanted.get(path) == found[path]]
        return cls(_pairs([*opened, *own], [*landed, *alike, *other]) | _pairs(own, other))

    def renamed(self, found: Mapping[str, PageState]) -> dict[str, PageState]:
        """Each page under the reference's address, in place of whatever was there."""
        taken = {(stem, twin) for (stem, _), twin in self.of_reference.items()}
        return {
            self._renamed(path): page
            for path, page in found.items()
            if taken.isdisjoint(_ids(path))
        }

    def _renamed(self, path: str) -> str:
        for stem, id in reversed([*_ids(path)]):
            path = stem + self.of_reference.get((stem, id), id) + path[len(stem + id) :]
        return path

    def masked(self, text: str) -> str:
        for (_, id), twin in self.of_reference.items():
            text = re.sub(rf"(?<!\d)({re.escape(id)}|{re.escape(twin)})(?!\d)", "(id)", text)
        return text


def _pairs(paths: Iterable[str], other_paths: Iterable[str]) -> dict[Id, str]:
    own, other = _by_stem(paths), _by_stem(other_paths)
    pairs: dict[Id, str] = {}
    for stem in own.keys() & other.keys():
        ours = [id for id in own[stem] if id not in other[stem]]
        theirs = [id for id in other[stem] if id not in own[stem]]
        if len(ours) == len(theirs):
            pairs |= {(stem, id): twin for id, twin in zip(ours, theirs, strict=True)}
    return pairs


def _ids(path: str) -> Iterator[Id]:
    for part in _PART.finditer(path):
        if looks_one_off(part[0]):
            yield path[: part.start()], part[0]
        else:
            for number in re.finditer(r"(?<![%\d])\d+", part[0]):
                yield path[: part.start() + number.start()], number[0]


def _by_stem(paths: Iterable[str]) -> dict[str, dict[str, None]]:
    """Each stem's ids are in the order in which they come up."""
    ids: dict[str, dict[str, None]] = defaultdict(dict)
    for path in paths:
        for stem, id in _ids(path):
            ids[stem][id] = None
    return ids
