"""Merges like pages into states, and like edges into actions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from trodden.core.graph import ANY_NAME, Edge, Outline, SiteMap, State, Transition
from trodden.core.urls import route
from trodden.solvers.search.checks.policy import view_of
from trodden.store.graph import Graph
from trodden.text.tokens import words

WEIGHTS = {"url": 0.35, "structure": 0.2, "controls": 0.35, "text": 0.1}
ALIKE = 0.7
Part = TypeVar("Part", State, Transition)


def similarity(one: Outline, other: Outline) -> float:
    def controls(outline: Outline) -> set[str]:
        return {
            re.sub(r"\d+", "", label)
            for label in (*outline.fields, *outline.buttons, *outline.columns)
        }

    parts = {
        "url": _url_likeness(one.url, other.url),
        "structure": _shared(one.structure, other.structure),
        "controls": _shared(controls(one), controls(other)),
        "text": _shared(words(one.title), words(other.title)),
    }
    return sum(WEIGHTS[name] * value for name, value in parts.items())


def _shared(one: Collection[str], other: Collection[str]) -> float:
    return len({*one} & {*other}) / len({*one, *other}) if one or other else 1.0


def _url_likeness(one: str, other: str) -> float:
    """A segment with a digit is a record's number.

    One other segment that differs may be a record's name.
    """
    if view_of(one) != view_of(other):
        return 0.0
    first, second = (re.sub(r"[^/]*\d[^/]*", "*", route(url)[0]).split("/") for url in (one, other))
    differing = sum(a != b for a, b in zip(first, second, strict=False)) + abs(
        len(first) - len(second)
    )
    return (
        1.0 if not differing else 0.6 if differing == 1 and len([*filter(None, first)]) > 1 else 0.0
    )


def abstract(origin: str, pages: Mapping[str, Outline], edges: Iterable[Edge]) -> SiteMap:
    groups: list[list[str]] = []
    for key in sorted(pages, key=lambda key: (len(key), key)):
        score, group = max(
            ((similarity(pages[key], pages[each[0]]), each) for each in groups), default=(0.0, [])
        )
        if score >= ALIKE:
            group.append(key)
        else:
            groups.append([key])
    states = [
        _state(f"s{n}", group, [pages[key] for key in group]) for n, group in enumerate(groups, 1)
    ]
    state_of = {key: state.id for state in states for key in state.pages}
    merged = Counter(
        (state_of[edge.source], state_of.get(edge.target), describe_edge(edge), edge.writes)
        for edge in edges
        if edge.source in state_of and (edge.writes or edge.target != edge.source)
    )
    actions = [
        Transition(source=source, target=target, description=said, writes=writes, count=count)
        for (source, target, said, writes), count in merged.items()
    ]
    return SiteMap(origin=origin, states=tuple(states), actions=tuple(actions))


def describe_edge(edge: Edge) -> str:
    target = edge.action.target
    if target is None:
        return str(edge.action)
    if (edge.listed or not target.name) and edge.link and not edge.writes:
        return "open a record"
    return str(edge.action.but(target=target.but(record=("a record",) * edge.listed)))


def _state(id: str, keys: Sequence[str], outlines: Sequence[Outline]) -> State:
    first = outlines[0]
    kept = [
        word if all(word in each.title.split() for each in outlines) else ANY_NAME
        for word in first.title.split()
    ]
    title = (
        first.title
        if len({each.title for each in outlines}) <= len(outlines) / 2
        else " ".join(kept)
    )
    title = re.sub(r"\{name\}( \{name\})+", "{name}", title)
    can = Counter(operation for each in outlines for operation in each.can)
    common = tuple(operation for operation, count in can.items() if count >= len(outlines) / 2)
    kind = "A list" if first.columns else "A form" if len(first.fields) > 1 else "A page"
    parts = first.columns or first.fields
    named = f'titled "{title}"' if title != ANY_NAME else "for one record"
    description = f"{kind} {named}" + (f", with {', '.join(parts[:8])}." if parts else ".")
    return State(
        id=id,
        pattern=_pattern([each.url for each in outlines]),
        title=title,
        description=description,
        can=common,
        pages=tuple(keys),
    )


def _pattern(urls: Sequence[str]) -> str:
    routes = [route(url) for url in urls]
    paths = [path.split("/") for path, _ in routes]
    path = "/".join(
        each if all(other[at : at + 1] == [each] for other in paths) else "{id}"
        for at, each in enumerate(paths[0])
    )
    always = {
        name: value
        for name, value in routes[0][1].items()
        if all(name in query for _, query in routes)
    }
    query = [
        f"{name}={value if all(query[name] == value for _, query in routes) else f'{{{name}}}'}"
        for name, value in always.items()
    ]
    return f"{path}?{'&'.join(query)}" if query else path


def facts_of(site: SiteMap) -> dict[State | Transition, str]:
    """What a model is told of each state, and of each action that writes, to describe it."""
    titles = {state.id: state.title for state in site.states}
    facts: dict[State | Transition, str] = {}
    for state in site.states:
        can = "; ".join(state.can) or "follow links"
        facts[state] = f"A page at {state.pattern}. {state.description} There one can {can}."
    for action in site.actions:
        if action.writes:
            where = f'On the page "{titles[action.source]}"'
            facts[action] = f"{where}: {action.description}. It changes data."
    return facts


def map_of(graph: Graph) -> SiteMap:
    """In a model's words, where it has described a state or an action."""
    site = abstract(graph.origin, graph.outlines(), graph.edges())
    facts = facts_of(site)
    texts = graph.descriptions(facts.values())

    def described(part: Part) -> Part:
        return part.but(description=texts.get(facts.get(part, ""), part.description))

    states, actions = map(described, site.states), map(described, site.actions)
    return site.but(states=tuple(states), actions=tuple(actions))
