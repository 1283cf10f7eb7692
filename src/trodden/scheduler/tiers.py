"""The solvers that a task is offered to, the cheapest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from trodden.core.outcome import Tier
from trodden.core.tasklet import Tasklet
from trodden.solvers.advice import Advice
from trodden.solvers.agent.solver import AgentSolver
from trodden.solvers.job import Job, Solver
from trodden.solvers.replaying import LibrarySolver
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.binding import Binding, bind
from trodden.solvers.search.language.directions import directions_of, is_step_by_step
from trodden.solvers.search.language.rewording import rebind
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.values import render
from trodden.solvers.search.parameters import wording_of
from trodden.solvers.search.sitemap.routing import GraphSolver
from trodden.solvers.search.solver import SearchSolver
from trodden.solvers.search.spans import Span
from trodden.store.graph import Graph
from trodden.store.library import Library

if TYPE_CHECKING:  # it loads numpy
    from trodden.solvers.search.learning.solver import Method

_TRIES = 3
_GRAPH_SHARE = 0.55  # of the time left
_BEFORE_AGENT = 0.35  # and each tier's, where a model may need the rest


class Fit(NamedTuple):
    tasklet: Tasklet
    binding: Binding
    reworded: bool
    loose: bool = False  # it is run only if a model says that it fits

    @property
    def values(self) -> dict[str, str]:
        learned = {each.name: each.default or "" for each in self.tasklet.parameters}
        return learned | {name: bound.value for name, bound in self.binding.items()}


def fitting(
    sentence: Sentence, url: str, library: Library, graph: Graph, advised: bool = False
) -> list[Fit]:
    """The stored tasklets that account for the whole sentence. A known wording is trusted over a new one."""
    nearest = [each for each in library.nearest(sentence.text, url) if not each.outstanding]
    known = [
        Fit(each, binding, False)
        for each in nearest
        if (binding := bind(sentence, each)) is not None
    ]
    if known or not nearest:
        return known[:_TRIES]
    words = list(
        {
            word: None
            for page in graph.outlines().values()
            for word in (*page.fields, *page.columns, *page.words)
        }
    )
    fits = [
        Fit(each, binding, True) for each in nearest for binding in rebind(sentence, each, words)
    ]
    if advised and not fits:
        loose = [
            Fit(each, binding, True, True)
            for each in nearest
            for binding in rebind(sentence, each, words, True)[:1]
        ]
        return loose[:_TRIES]
    rivals = len({str(each.tasklet.stages) for each in fits}) > 1 and any(
        each.tasklet.writes for each in fits
    )
    return [] if rivals else fits[:_TRIES]


async def confirmed(sentence: Sentence, fits: Sequence[Fit], advice: Advice) -> Sequence[Fit]:
    if not any(fit.loose for fit in fits):
        return fits
    tasks = [render(fit.tasklet.sentence, fit.values) for fit in fits]
    same = await advice.choice(
        sentence.text, "Which of these asks for exactly the same, no more and no less?", tasks
    )
    return [] if same is None else [fits[same]]


def solvers_for(
    job: Job,
    sentence: Sentence,
    fits: Sequence[Fit],
    tier: Tier | None,
    pick: int | None,
    method: Method | None = None,
) -> Iterator[Solver]:
    """Each is made only when the one before has handed the task on. A `method` stands in for the graph and the search."""
    share = _BEFORE_AGENT if job.adviser and not tier and not pick else 1.0
    for fit in fits:
        tasklet, binding, reworded, values = fit.tasklet, fit.binding, fit.reworded, fit.values
        places = {Span(*sentence.span(bound.tokens), name): name for name, bound in binding.items()}
        yield LibrarySolver(
            job,
            tasklet,
            values,
            wording_of(sentence, places, job.performer.secrets) * reworded,
            searches=not reworded and not tier,
        )
    if (
        tier in (None, "search")
        and not (method or pick)
        and is_step_by_step(directions_of(sentence))
    ):
        from trodden.solvers.search.directed.solver import DirectedSolver

        yield DirectedSolver(job, sentence)
    if method:
        yield method.solver(job, sentence, share)
    elif tier == "graph" or (not tier and not pick and job.graph.is_worth_asking()):
        yield GraphSolver(job, Goal(sentence), pick, share=1.0 if tier else _GRAPH_SHARE * share)
    if tier in (None, "search") and not method:
        yield SearchSolver(job, Goal(sentence), pick, share=share)
    if tier == "agent" or share < 1:
        yield AgentSolver(job, sentence)
