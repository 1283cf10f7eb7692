"""A site's state-action graph: the raw level, which is executed, and the abstract level, which
merges like pages.
"""

from __future__ import annotations

from collections.abc import Iterable

from trodden.core.actions import Action
from trodden.core.frozen import Frozen
from trodden.core.urls import address, without_credentials

ANY_NAME = "{name}"  # stands for a record's name


def page_key(url: str, since: Iterable[Action] = ()) -> str:
    """A page is known by the address that loads it, and by what was clicked after that."""
    return "\n".join([without_credentials(address(url)), *map(str, since)])


class Outline(Frozen):
    """What a page is compared and described by."""

    url: str
    title: str
    structure: tuple[str, ...] = ()  # the nesting of its controls
    fields: tuple[str, ...] = ()
    buttons: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # its other labels: links, options, facts
    can: tuple[str, ...] = ()


class Edge(Frozen):
    source: str  # a page's key; empty for an address that was loaded directly
    action: Action
    target: str = ""  # empty where the barrier held it
    link: str = ""
    listed: bool = False  # its control is one of a record's
    writes: bool = False


class State(Frozen):
    id: str
    pattern: str  # the address, with `{name}` where its pages differ
    title: str
    description: str
    can: tuple[str, ...]
    pages: tuple[str, ...]


class Transition(Frozen):
    source: str
    target: str | None
    description: str
    writes: bool
    count: int  # of the raw edges merged in it


class SiteMap(Frozen):
    origin: str
    states: tuple[State, ...]
    actions: tuple[Transition, ...]
    notes: tuple[str, ...] = ()  # that solvers have left


class Exploration(Frozen):
    """The object that `explore --json` prints."""

    states: int
    actions: int
    pages_loaded: int
    complete: bool  # no new kind of action is left
    message: str
    seconds: float
