"""Fits a new sentence to a tasklet's wording, and reads its parameters' values out of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from trodden.core.tasklet import Parameter, Tasklet
from trodden.core.template import expand
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.text.tokens import words

_IDLE = frozenset({"a", "an", "the", "please"})
_KINDS = {"number": ("number", "money", "period"), "date": ("date",), "period": ("period", "date")}


class Bound(NamedTuple):
    value: str
    tokens: Tokens


Binding = dict[str, Bound]  # by parameter


def bind(sentence: Sentence, tasklet: Tasklet) -> Binding | None:
    """None unless every word of the sentence has its place in one of the tasklet's wordings, and in
    just one way.
    """
    parameters = {parameter.name: parameter for parameter in tasklet.parameters}
    for wording in (tasklet.sentence, *tasklet.wordings):
        found = list(islice(_bindings(sentence, _pattern(wording, parameters), 0), 50))
        whole = [
            each
            for each in found
            if not any(cuts_a_name(sentence, bound.tokens) for bound in each.values())
        ]
        if len(found := whole or found) == 1:
            return found[0]
    return None


def cuts_a_name(sentence: Sentence, tokens: Tokens) -> bool:
    return any(
        not sentence.tokens_of(sentence.literal_at[at]) <= tokens
        for at in tokens
        if at in sentence.literal_at
    )


def _pattern(wording: str, parameters: Mapping[str, Parameter]) -> list[str | Parameter]:
    pattern: list[str | Parameter] = []
    for at, part in enumerate(
        expand(wording.replace("\0", ""), lambda name, _: f"\0{name}\0").split("\0")
    ):
        pattern += (
            [parameters[part]] if at % 2 else [word for word in words(part) if word not in _IDLE]
        )
    return pattern


def _bindings(sentence: Sentence, pattern: Sequence[str | Parameter], at: int) -> Iterator[Binding]:
    tokens = sentence.tokens
    while True:
        while at < len(tokens) and tokens[at].word in _IDLE and at not in sentence.literal_at:
            at += 1
        if not pattern or not isinstance(pattern[0], str):
            break
        if at == len(tokens) or tokens[at].word != pattern[0]:
            return
        pattern, at = pattern[1:], at + 1
    if not pattern:
        if at == len(tokens):
            yield {}
        return
    parameter = pattern[0]
    assert isinstance(parameter, Parameter)
    for end in range(at + 1, len(tokens) + 1):
        if tokens[end - 1].word in _IDLE and end - 1 not in sentence.literal_at:
            continue
        if (value := _value(sentence, parameter, range(at, end))) is not None:
            for rest in _bindings(sentence, pattern[1:], end):
                yield {parameter.name: Bound(value, frozenset(range(at, end)))} | rest


def _value(sentence: Sentence, parameter: Parameter, run: range) -> str | None:
    touched = {sentence.literal_at[at] for at in run if at in sentence.literal_at}
    if any(
        not sentence.tokens_of(literal) <= set(run) and literal.kind != "name"
        for literal in touched
    ):
        return None
    start, end = sentence.span(run)
    whole = next(
        (literal for literal in touched if (literal.start, literal.end) == (start, end)), None
    )
    if parameter.type in _KINDS:
        return (
            whole.value
            if whole and whole.kind in _KINDS[parameter.type] and not whole.other
            else None
        )
    if whole and (whole.kind == "quote" or parameter.shape != "quote"):
        return sentence.text[start:end]
    if parameter.type == "secret" and sentence.text[start:end].split() == [
        sentence.text[start:end]
    ]:
        return next(
            (secret for secret in sentence.secrets() if sentence.text[start:end] in secret), None
        )
    if parameter.shape != "words":
        return whole.value if whole else None
    if (
        len(run) > 30
        or any(sentence.breaks_before(at) for at in run[1:])
        or any(literal.kind == "quote" for literal in touched)
    ):
        return None
    further_verbs = frozenset().union(*(clause.verb for clause in sentence.clauses[1:]))
    return (
        None
        if (further_verbs | sentence.having("grammar.condition")) & set(run)
        else sentence.text[start:end]
    )
