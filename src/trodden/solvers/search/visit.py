"""A state that the search has reached, and a way on from it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from trodden.core.actions import Action
from trodden.core.page import Element, Snapshot
from trodden.solvers.search.claims import Claim
from trodden.solvers.search.language.records import Named
from trodden.solvers.search.language.sentence import Tokens


class Stray(NamedTuple):
    """A record that was opened on the way, and that the sentence does not name."""

    label: str
    marks: frozenset[str]  # in its address


@dataclass(frozen=True, eq=False)
class Visit:
    page: Snapshot
    anchor: str  # loading this address and doing `since` comes back here
    steps: tuple[Action, ...] = ()  # from the start, as a tasklet would keep them
    since: tuple[Action, ...] = ()
    claims: tuple[Claim, ...] = ()
    named: tuple[Named, ...] = ()  # the records on the page that the sentence names
    echoed: Tokens = frozenset()  # searched for
    sole: Tokens = frozenset()  # given names or surnames that just one person in a whole list had
    gained: Tokens = frozenset()  # by the last step
    # values entered and buttons pressed on the way, with no write yet
    begun: tuple[Claim, ...] = ()
    menu: frozenset[str] = frozenset()  # the items of a menu that the last step opened
    depth: int = 0
    idle: int = 0  # steps in a row that accounted for nothing new
    paged: Visit | None = None  # where it is a later page of its list: the first
    # its list lacks records, by a search or a filter that the sentence did not ask for
    narrowed: bool = False
    downloaded: bool = False
    stray: Stray | None = None
    detour_of: Visit | None = None  # if a link led here that accounted for nothing: its page


@dataclass(frozen=True, eq=False)
class Move:
    origin: Visit
    kind: Literal["open", "search", "filter", "page"]
    actions: tuple[Action, ...]
    label: str
    href: str = ""  # where a plain link goes; it can be taken from anywhere
    template: str = ""  # moves that are likely to lead to like pages share it
    claims: tuple[Claim, ...] = ()
    query: Tokens = frozenset()
    element: Element | None = None
    promise: dict[str, float] = field(default_factory=dict)
