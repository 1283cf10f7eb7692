"""Fits a sentence to a stored tasklet whose wording it does not have."""

from __future__ import annotations

from collections.abc import Sequence

from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.solvers.search.language.agreement import measures_alike
from trodden.solvers.search.language.binding import Binding, bind
from trodden.solvers.search.language.rewording import rebind
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.vocabulary import synonyms_of
from trodden.solvers.search.parameters import wording_of
from trodden.solvers.search.spans import Span
from trodden.store.graph import Graph

Rewording = tuple[Tasklet, dict[str, str], str]  # with its values, and the new wording


def with_synonyms(text: str) -> str:
    return " ".join([text, *synonyms_of(text)])


def begins_with_a_verb(text: str) -> bool:
    return 0 in Sentence(text).verbs


def holds_a_clause(text: str, value: str, strictly: bool) -> bool:
    """Whether a part of the sentence has a further verb or a condition; `strictly`, any break."""
    sentence, start = Sentence(text), text.index(value)
    tokens = sentence.tokens_in(start, start + len(value))
    verbs = frozenset[int]().union(*(clause.verb for clause in sentence.clauses[1:]))
    joined = {
        at
        for at in verbs
        if at - 1 in sentence.having("grammar.joiner") or sentence.breaks_before(at)
    }
    subjects = sentence.having("grammar.subject") - {min(tokens, default=0)}
    is_a_statement = len(subjects & tokens) > 1 or bool(subjects & tokens and "," in value)
    if is_a_statement or (joined | sentence.having("grammar.condition")) & tokens:
        return True
    return strictly and (
        bool(verbs & tokens) or any(map(sentence.breaks_before, sorted(tokens)[1:]))
    )


def rewordings(
    text: str, tasklets: Sequence[Tasklet], graph: Graph, secrets: Secrets
) -> list[Rewording]:
    """The parser needs a tasklet's trace to tell what its words stand for."""
    sentence = Sentence(text)
    for secret in sentence.secrets():
        secrets.add(secret)

    def fit(tasklet: Tasklet, binding: Binding, is_new: bool) -> Rewording:
        learned = {item.name: item.default for item in tasklet.parameters if item.default}
        values = {name: bound.value for name, bound in binding.items()}
        places = {Span(*sentence.span(bound.tokens), name): name for name, bound in binding.items()}
        wording = wording_of(sentence, places, secrets) if is_new else ""
        return tasklet, values if tasklet.writes else learned | values, wording

    tasklets = [item for item in tasklets if item.stages and measures_alike(sentence, item)]
    if sentence.ambiguity:
        return []
    known = [
        fit(item, found, False) for item in tasklets if (found := bind(sentence, item)) is not None
    ]
    if known or not tasklets:
        return known
    pages = graph.outlines().values()
    words = list(
        dict.fromkeys(word for page in pages for word in (*page.fields, *page.columns, *page.words))
    )
    fits = [fit(item, found, True) for item in tasklets for found in rebind(sentence, item, words)]
    rivals = len({str(found[0].stages) for found in fits}) > 1
    return [] if rivals and any(found[0].writes for found in fits) else fits
