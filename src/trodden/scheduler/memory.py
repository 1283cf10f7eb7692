"""What is known of a site that bears on a task: tasklets, shared functions, notes and the map."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from trodden.compiler.program import with_program
from trodden.core.graph import Edge, SiteMap, State, page_key
from trodden.core.prompts import quoted
from trodden.core.protocols import Progress
from trodden.core.tasklet import Tasklet
from trodden.runtime.program import HEADER
from trodden.scheduler.library import open_library
from trodden.solvers.agent.shared import Shared, definitions_in
from trodden.store.database import Store
from trodden.store.graph import Graph
from trodden.store.notes import Notes
from trodden.store.terms import terms_of
from trodden.store.vectors import Vectors
from trodden.text.embeddings import DOWNLOAD_S, meaning_within

_CONSULTED, _SHOWN = 20, 4  # tasklets: for their functions, and whole
_STATES, _OTHER_STATES = 5, 30
_SECTION = 6000  # characters
_BY_WORDS = 0.5  # what having all of the query's words adds to a cosine


class Briefing(NamedTuple):
    text: str
    shared: Shared


@dataclass
class Memory:
    store: Store
    notify: Progress

    async def nearest(self, query: str, url: str | None, count: int) -> list[Tasklet]:
        """Proved tasklets, by their words and by the meaning of their sentence and summary."""
        library = open_library(self.store)
        summaries = library.summaries(url)
        by_words = [found.id for found in library.nearest(query, url, count)] if url else []
        is_choice = len(summaries) > min(count, _SHOWN)
        by_meaning = await self._ranked(query, summaries) if is_choice else list(summaries)
        ids = dict.fromkeys(chain.from_iterable(zip_longest(by_meaning, by_words)))
        return [
            with_program(library.get(id)) for id in [id for id in ids if id in summaries][:count]
        ]

    async def briefing(self, task: str, url: str) -> Briefing:
        tasklets = await self.nearest(task, url, _CONSULTED)
        shared = Shared.of(tasklets)
        notes = [f"- {quoted(note)}" for note in Notes(self.store, url).all()]
        sections = {
            "Notes on this site": notes,
            "Shared functions, which your code can call as they are": [
                definition.source for definition in shared.definitions.values()
            ],
            "The nearest stored tasklets": [_shown(found, shared) for found in tasklets[:_SHOWN]],
            "The site's map": await self._places(task, url),
        }
        texts = [f"{head}:\n{_within(parts)}" for head, parts in sections.items() if parts]
        return Briefing("\n\n".join(texts), shared)

    async def _places(self, task: str, url: str) -> list[str]:
        graph = Graph(self.store, url)
        if not graph.is_worth_asking():
            return []
        from trodden.solvers.search.sitemap.abstraction import map_of
        from trodden.solvers.search.sitemap.routing import paths_from

        site, paths = map_of(graph), paths_from(page_key(url), graph.edges())
        states = {state.id: state for state in site.states}
        texts = {
            id: " ".join([state.description, *_writes(site, state)]) for id, state in states.items()
        }
        ranked = [states[id] for id in await self._ranked(task, texts)]
        lines = [_place(site, state, paths) for state in ranked[:_STATES]]
        others = (f"{state.pattern} {quoted(state.title)}" for state in ranked[_STATES:])
        return [*lines, *list(dict.fromkeys(others))[:_OTHER_STATES]]

    async def _ranked(self, query: str, texts: Mapping[str, str]) -> list[str]:
        """The keys, that of the nearest text first. Each text is embedded once, and stored."""
        meaning, stored = await meaning_within(DOWNLOAD_S, self.notify), Vectors(self.store)
        meaning.remember(known := stored.get(texts.values()))
        stored.put(await asyncio.to_thread(meaning.vectors, set(texts.values()) - known.keys()))
        terms = terms_of(query)
        cosines = meaning.likeness(query, list(texts.values()))
        scores = {
            key: cosine + _BY_WORDS * len(terms & terms_of(text)) / max(len(terms), 1)
            for (key, text), cosine in zip(texts.items(), cosines, strict=True)
        }
        return sorted(scores, key=lambda key: -scores[key])


def _shown(tasklet: Tasklet, shared: Shared) -> str:
    own = definitions_in(tasklet.code)
    left_out = set(HEADER) - {"READS", "IGNORED"}
    left_out |= {name for name in own if shared.definitions.get(name) == own[name]}
    sources = [own[name].source for name in own if name not in left_out]
    return "\n".join([f"# {tasklet.id}: {quoted(tasklet.sentence)}", *sources])


def _writes(site: SiteMap, state: State) -> list[str]:
    actions = (action for action in site.actions if action.source == state.id and action.writes)
    return [action.description for action in actions]


def _place(site: SiteMap, state: State, paths: Mapping[str, list[Edge]]) -> str:
    from trodden.solvers.search.sitemap.abstraction import describe_edge

    path = min((paths[key] for key in state.pages if key in paths), key=len, default=[])
    parts = {
        "way": list(map(describe_edge, path)),
        "there one can": [*state.can, *_writes(site, state)],
    }
    details = (f"\n  {name}: {'; '.join(texts)[:700]}" for name, texts in parts.items() if texts)
    return f"{state.pattern} {quoted(state.description)}{''.join(details)}"


def _within(parts: list[str]) -> str:
    """As many whole parts as a section has room for."""
    kept, size = [], 0
    for part in parts:
        if size + len(part) <= _SECTION:
            kept.append(part)
            size += len(part)
    return "\n".join(kept)
