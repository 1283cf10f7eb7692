"""Has a model describe a map or a tasklet. Its words are stored, and searched from then on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from trodden.core.errors import ModelError
from trodden.core.frozen import Frozen
from trodden.core.prompts import DATA, numbered
from trodden.core.protocols import LanguageModel, Progress
from trodden.core.tasklet import Tasklet
from trodden.llm.model import NamedModel
from trodden.scheduler.library import open_library
from trodden.store.database import Store
from trodden.store.graph import Graph

_AT_ONCE = 40
_INSTRUCTIONS = f"For each item, say what a user does with it, in at most 20 words. {DATA}"


class Descriptions(Frozen):
    """What the items are for."""

    sentences: Annotated[tuple[str, ...], Field(description="One for each item, in their order.")]


async def describe_map(store: Store, url: str, model: str, notify: Progress) -> None:
    """Its states, and its actions that write, as far as they have no description yet."""
    from trodden.solvers.search.sitemap.abstraction import abstract, facts_of

    graph, named = Graph(store, url), NamedModel(model)
    facts = facts_of(abstract(graph.origin, graph.outlines(), graph.edges())).values()
    known = graph.descriptions(facts)
    new = [fact for fact in dict.fromkeys(facts) if fact not in known]
    for start in range(0, len(new), _AT_ONCE):
        if not (described := await _described(named, new[start : start + _AT_ONCE], notify)):
            return
        graph.describe(described)


async def summary_of(store: Store, tasklet: Tasklet, model: str, notify: Progress) -> str:
    if tasklet.summary:
        return tasklet.summary
    fact, library = f"A script for: {tasklet.sentence}\n{tasklet.code}", open_library(store)
    summary = (await _described(NamedModel(model), [fact], notify)).get(fact, "")
    stored = library.find(tasklet.id)
    if summary and stored and stored.revision == tasklet.revision:
        library.add(stored.but(summary=summary))
    return summary


async def _described(
    model: LanguageModel, facts: Sequence[str], notify: Progress
) -> dict[str, str]:
    try:
        reply = await model.ask(Descriptions, _INSTRUCTIONS, numbered(f[:3000] for f in facts))
    except ModelError as error:
        notify(f"{error} Going on without its descriptions.")
        return {}
    if len(reply.sentences) != len(facts):
        notify(f"The model gave {len(reply.sentences)} descriptions for {len(facts)} items.")
        return {}
    sentences = (" ".join(sentence.split())[:300] for sentence in reply.sentences)
    return dict(zip(facts, sentences, strict=True))
