"""The moves not yet taken, best first.

Each template is visited once or twice, not once for each of its records.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from trodden.core.urls import address
from trodden.solvers.search.claims import claimed, still_holds
from trodden.solvers.search.visit import Move

_REPEAT = 0.3  # off the promise, for each like move that was taken
_BARREN = 0.06  # and for each move that named nothing and was taken from a like page
_FLOOR = -1.2


class Frontier:
    def __init__(self) -> None:
        self._waiting: dict[object, tuple[float, Move]] = {}
        self._taken: set[object] = set()
        self._templates: Counter[str] = Counter()
        self._barren: Counter[str] = Counter()

    def add(self, moves: Iterable[Move]) -> None:
        for move in moves:
            key, promise = _identity(move), sum(move.promise.values())
            if key not in self._taken and (
                key not in self._waiting or promise > self._waiting[key][0]
            ):
                self._waiting[key] = promise, move

    def pop(self, wanted: Callable[[Move], bool] = lambda _: True) -> Move | None:
        keys = (key for key, (_, move) in self._waiting.items() if wanted(move))
        key = max(keys, key=lambda key: self._promise(*self._waiting[key]), default=None)
        if key is None or self._promise(*self._waiting[key]) < _FLOOR:
            return None
        _, move = self._waiting.pop(key)
        self._taken.add(key)
        self._templates.update([move.template, *[move.label] * (move.kind == "search")])
        self._barren[move.origin.page.title] += not move.claims and move.origin.depth > 0
        return move

    def best(self, count: int) -> list[Move]:
        return [
            move
            for _, move in sorted(self._waiting.values(), key=lambda pair: -self._promise(*pair))[
                :count
            ]
        ]

    def _promise(self, promise: float, move: Move) -> float:
        names_record = any(claim.keys for claim in move.claims) or move.kind == "page"
        barren = 0 if move.claims or names_record else self._barren[move.origin.page.title]
        repeats = self._templates[move.template] + (move.kind == "search") * max(
            self._templates[move.label] - 1, 0
        )
        return promise - _REPEAT * repeats * (0.3 if names_record else 1) - _BARREN * barren


def _identity(move: Move) -> object:
    """The same link is worth taking twice only if it then leads to a record or a filter that was
    named.
    """
    if move.href:
        owners = (
            each
            for each in move.origin.claims
            if move.claims and still_holds(each, move.href, False)
        )
        return address(move.href), claimed([*move.claims, *owners], "record", "filter")
    if move.kind == "search":
        return move.template, move.query, move.actions[0].value
    where = (
        address(move.origin.page.url)
        if move.claims or move.promise.get("held") or move.kind == "page"
        else move.template
    )
    return (
        where,
        len(move.origin.since) if move.kind == "page" else 0,
        move.actions,
        claimed(move.origin.claims, "record"),
    )
