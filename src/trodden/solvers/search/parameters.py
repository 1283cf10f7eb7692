"""Turns stages whose slots point into a sentence into a tasklet with named, typed parameters, and
back.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from trodden.core.errors import StepError
from trodden.core.page import Element, Snapshot
from trodden.core.secrets import Secrets
from trodden.core.stages import Check, Stage
from trodden.core.tasklet import Parameter, Tasklet, ValueType
from trodden.core.template import escaped, placed, rewrite, slot, slots
from trodden.core.urls import route
from trodden.runtime.runner import Step
from trodden.runtime.session import Session
from trodden.solvers.arguments import read_value
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.language.choices import is_blank
from trodden.solvers.search.language.matching import says
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.spans import Span
from trodden.text.templates import tasklet_id
from trodden.text.values import unit_of

_MAX_OPTIONS = 80
_TYPES: dict[str, ValueType] = {
    "number": "number",
    "money": "number",
    "date": "date",
    "period": "period",
}


def tasklet_for(
    sentence: Sentence,
    session: Session,
    stages: Sequence[Stage],
    idle: Tokens,
    outstanding: str,
    pages: Sequence[Snapshot],
) -> tuple[Tasklet, dict[str, str]]:
    """The tasklet, without its program, and its values.

    `idle` are the words that no step needed: a second wording leaves them out.
    """
    url, secrets = session.url, session.secrets
    typed = {
        name
        for stage in stages
        for step in stage.steps
        if step.kind in ("type", "upload") and step.sets
        for name in slots(step.value)
    }
    stepped = {name for stage in stages for name in stage.but(check=Check()).slots()}
    owners = _owners(sentence, stages, stepped)
    names: dict[Span, str] = {}
    for span in sorted({span for span in owners.values() if span}):
        base = span.hint.lower().strip("_") or "value"
        if base in names.values() or base.count("_") > 2:  # a label may be a whole sentence
            base = _noun_beside(sentence, span) or base
        names[span] = next(
            name
            for name in (base, *(f"{base}_{n}" for n in range(2, 1000)))
            if name not in names.values()
        )

    def renamed(name: str, style: str) -> str:
        owner, span = owners[name], Span.parse(name)
        if owner is None:
            return escaped(sentence.value(span.start, span.end))
        around = (
            ("", "")
            if name in stepped
            else (sentence.text[span.start : owner.start], sentence.text[owner.end : span.end])
        )
        return slot(names[owner], style).join(map(escaped, around))

    parameters = tuple(
        _parameter(sentence, span, name, secrets, span.name in typed)
        for span, name in names.items()
    )
    compiled = tuple(stage.with_texts(lambda text: rewrite(text, renamed)) for stage in stages)
    parameters = tuple(
        each.but(options=_options(each, compiled, pages) or _menu_around(each, session.steps))
        for each in parameters
    )
    template = wording_of(sentence, names, secrets)
    shorter = wording_of(sentence, names, secrets, idle)
    tasklet = Tasklet(
        id=tasklet_id(template, url),
        sentence=template,
        wordings=(shorter,) if shorter != template and not outstanding else (),
        url=url,
        parameters=parameters,
        stages=compiled,
        outstanding=secrets.mask(outstanding),
    )
    values = {name: sentence.value(span.start, span.end) for span, name in names.items()}
    chosen = {each.name: read_value(each, values[each.name]) for each in parameters if each.options}
    return tasklet, values | chosen


def _noun_beside(sentence: Sentence, span: Span) -> str:
    """The "invoice" of "invoice INV-7", or the "group" of "the Sales group"."""
    tokens = sentence.tokens_in(span.start, span.end)
    nouns = sentence.soft - sentence.verbs - sentence.literal_at.keys()
    for place in (min(tokens) - 1, max(tokens) + 1) if tokens else ():
        if place in nouns and re.fullmatch("[a-z]+", sentence.tokens[place].word):
            return sentence.tokens[place].word
    return ""


def _options(
    parameter: Parameter, stages: Sequence[Stage], pages: Sequence[Snapshot]
) -> tuple[str, ...]:
    """Those of the field that takes the value, on the pages where the solver found it."""
    steps = [step for stage in stages for step in stage.steps if step.value == slot(parameter.name)]
    for target in [step.target for step in steps if step.kind == "select" and step.target]:
        for page in pages:
            with suppress(StepError):
                labels = [item.label for item in locate(page, target).options if not is_blank(item)]
                if 1 < len(labels) <= _MAX_OPTIONS:
                    return tuple(dict.fromkeys(labels))
    return ()


def _menu_around(parameter: Parameter, trace: Sequence[Step]) -> tuple[str, ...]:
    """The other links of the menu in which the value was clicked."""
    for step in trace if parameter.default else ():
        link = step.element
        if link and link.role == "link" and says(parameter.default or "", link.name):
            alike = [other for other in step.page.elements if other.region == link.region]
            labels = [
                other.name
                for other in alike
                if other.role == "link" and other.name and _place(other) == _place(link)
            ]
            if 1 < len(labels) <= _MAX_OPTIONS and not link.record:
                return tuple(dict.fromkeys(labels))
    return ()


def _place(link: Element) -> object:
    return re.sub(r"\d+|/(ul|li)", "", link.path), sorted(route(link.href)[1])


def _owners(
    sentence: Sentence, stages: Sequence[Stage], stepped: set[str]
) -> dict[str, Span | None]:
    """The parameter of each slot.

    A search takes that of the record it found; None keeps a slot's words as they are.
    """
    queries = [
        name
        for stage in stages
        for step in stage.steps
        if step.kind == "type" and not step.sets
        for name in slots(step.value)
    ]
    others = [name for stage in stages for name in stage.slots()]
    for name in queries:
        others.remove(name)
    kept: list[Span] = []
    owners: dict[str, Span | None] = {}
    others.sort(
        key=lambda name: (name not in stepped, Span.parse(name).start - Span.parse(name).end)
    )
    for name in [*others, *queries]:
        span = Span.parse(name)
        owner = next(
            (other for other in kept if other.start < span.end and span.start < other.end), None
        )
        if owner is None:
            kept.append(owner := span)
        wraps = (
            name not in stepped and span.start <= owner.start and owner.end <= span.end
        )  # a title: "Order {number}"
        owners[name] = owner if name in queries or wraps or owner[:2] == span[:2] else None
    verbs = sentence.verbs if sentence.intent == "change" else frozenset()
    for span in kept:  # with another verb it is another task
        if sentence.tokens_in(span.start, span.end) & verbs:
            owners |= {name: None for name, owner in owners.items() if owner is span}
    for span in kept:  # a section beside a value could not be told from it in a new sentence
        if span.hint == "page" and any(
            other is not span and _adjoin(sentence, span, other) for other in kept
        ):
            owners |= {name: None for name, owner in owners.items() if owner is span}
    return owners


def _adjoin(sentence: Sentence, one: Span, other: Span) -> bool:
    return not sentence.tokens_in(min(one.end, other.end), max(one.start, other.start))


def _parameter(
    sentence: Sentence, span: Span, name: str, secrets: Secrets, typed: bool
) -> Parameter:
    value = sentence.value(span.start, span.end)
    literal = next(
        (each for each in sentence.literals if (each.start, each.end) == (span.start, span.end)),
        None,
    )
    if value in secrets:
        return Parameter(name=name, type="secret")
    kind = _TYPES.get(literal.kind, "text") if literal else "text"
    if (
        kind == "number" and not typed
    ):  # it names a record or an option, and the next may be "3.0 Beta"
        kind = "text"
    shape = "words" if not (typed and literal) else "quote" if literal.kind == "quote" else "name"
    unit = unit_of(sentence.text[span.start : span.end]) if kind == "number" else ""
    return Parameter(name=name, type=kind, default=value, unit=unit).but(shape=shape)


def wording_of(
    sentence: Sentence, names: Mapping[Span, str], secrets: Secrets, idle: Tokens = frozenset()
) -> str:
    """The sentence as a template."""
    cuts = {(span.start, span.end): slot(name) for span, name in names.items()}
    for at in idle:  # with the particle that follows, as in "setting up"
        last = (
            at + 1
            if at + 1 < len(sentence.tokens)
            and sentence.tokens[at + 1].word in ("up", "out", "off", "down")
            else at
        )
        cuts.setdefault((sentence.tokens[at].start, sentence.tokens[last].end), "")
    template, done = "", 0
    for (start, end), replacement in sorted(cuts.items()):
        if start >= done:
            template += escaped(secrets.mask(sentence.text[done:start])) + replacement
            done = end
    return re.sub(" +", " ", template + escaped(secrets.mask(sentence.text[done:])))


def as_spans(tasklet: Tasklet, values: Mapping[str, str]) -> tuple[Sentence, list[Stage]]:
    """The tasklet's sentence with these values, and its stages with slots that point into that."""
    text, places = placed(tasklet.sentence, values)
    spans = {name: Span(*place, name).name for name, place in places.items()}
    if unsaid := values.keys() - spans.keys():
        raise StepError(
            f"The tasklet's sentence does not have its parameter {min(unsaid)}, so it cannot"
            " be searched for."
        )
    return Sentence(text), [
        stage.with_texts(lambda each: rewrite(each, lambda name, style: slot(spans[name], style)))
        for stage in tasklet.stages
    ]
