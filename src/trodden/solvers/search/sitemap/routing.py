"""The graph tier: picks the map's likeliest states, and searches the paths to them first."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from trodden.core.graph import Edge, Outline, State, page_key
from trodden.core.outcome import Tier
from trodden.core.urls import route, shape
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.searcher import Ranked
from trodden.solvers.search.sitemap.abstraction import describe_edge, map_of
from trodden.solvers.search.solver import SearchSolver
from trodden.solvers.solver import NotSolvedError
from trodden.text.embeddings import Meaning

BEST_STATES = 3
_EMBEDDED = 12  # states, of those that share the most words with the task


@dataclass
class GraphSolver(SearchSolver):
    tier: Tier = "graph"

    async def solve(self) -> None:
        if not self.job.graph.edges():
            raise NotSolvedError(
                "this site has no map yet; `trodden explore` makes one", plausible=False
            )
        await super().solve()

    async def _find(self, goal: Goal) -> Ranked:
        job = self.job
        pages, edges = job.graph.outlines(), job.graph.edges()
        paths, job.recall.favoured = paths_from(page_key(job.staging.url), edges), set()
        found = {}
        for state in likely_states(goal, map_of(job.graph).states, pages, await job.meaning):
            if path := min(
                (paths[key] for key in state.pages if key in paths), key=len, default=None
            ):
                found[f"{', '.join(map(describe_edge, path))}, to: {state.description}"] = path
        fits = await job.advice.choice(
            goal.sentence.text, "Which path leads to where it is done?", [*found] * (len(found) > 1)
        )
        for words in found if fits is None else [[*found][fits]]:
            job.staging.progress(f"Path: {words}")
            links = (edge.link for edge in found[words] if edge.link)
            job.recall.favoured |= {link for link in links if "*" not in shape(link)}
        return await super()._find(goal)


def likely_states(
    goal: Goal, states: Sequence[State], pages: Mapping[str, Outline], meaning: Meaning
) -> list[State]:
    """By the task's words that a state has, a rare one counting more, and by the embeddings of the
    task and the description.
    """

    sentence, words = goal.sentence, goal.sentence.soft & goal.wanted

    def shared(state: State) -> Tokens:
        first = pages[state.pages[0]]
        labels = (
            state.title,
            *route(first.url)[0].split("/")[-3:],
            *first.fields,
            *first.columns,
            *first.buttons,
        )
        return frozenset().union(*(overlap(sentence, label, words).tokens for label in labels))

    found = {state.id: shared(state) for state in states}
    scores = {
        id: sum(sum(at in other for other in found.values()) ** -0.5 for at in tokens)
        for id, tokens in found.items()
    }
    few = sorted(states, key=lambda state: -scores[state.id])[:_EMBEDDED]
    for state, likeness in zip(
        few, meaning.likeness(sentence.said(words), [each.description for each in few]), strict=True
    ):
        scores[state.id] += likeness
    return sorted(
        (state for state in few if scores[state.id] > 0.3), key=lambda state: -scores[state.id]
    )[:BEST_STATES]


def paths_from(start: str, edges: Sequence[Edge]) -> dict[str, list[Edge]]:
    """The shortest way to each page, by edges that change nothing."""
    leaving = defaultdict(list)
    for edge in edges:
        if not edge.writes:
            leaving[edge.source].append(edge)
    first = next((edge.target for edge in leaving[""] if edge.link == start), start)
    paths: dict[str, list[Edge]] = {first: []}
    queue = deque([first])
    while queue:
        for edge in leaving[key := queue.popleft()]:
            if edge.target not in paths:
                paths[edge.target] = [*paths[key], edge]
                queue.append(edge.target)
    return paths
