"""Finds the stored tasklets that a sentence asks for. Only a new wording needs the parser."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trodden.compiler.program import with_program
from trodden.core.errors import InputError
from trodden.core.secrets import Secrets
from trodden.core.tasklet import Tasklet
from trodden.core.template import expand
from trodden.scheduler.library import open_library
from trodden.solvers.arguments import read_value
from trodden.store.database import Store
from trodden.store.graph import Graph
from trodden.text.templates import fillings, unquoted
from trodden.text.values import is_same_unit, unit_of

_TRIES = 3


class Fit(NamedTuple):
    tasklet: Tasklet
    values: Mapping[str, str]
    wording: str = ""  # the sentence as a template, if that is a new one


def fitting(text: str, url: str, store: Store, secrets: Secrets | None = None) -> list[Fit]:
    """The tasklets that account for the whole sentence.

    A known wording is trusted over a new one.
    """
    nearest = _usable(open_library(store).nearest(text, url))
    fits = [Fit(found, values) for found in nearest if (values := _values(text, found)) is not None]
    fits.sort(key=lambda fit: -len(expand(fit.tasklet.sentence, lambda *_: "")))
    if not fits and nearest:
        fits = _reworded(text, url, store, secrets or Secrets())
    fits = [fit for fit in fits if not _has_another_verb(text, fit)]
    return [fit._replace(tasklet=with_program(fit.tasklet)) for fit in fits[:_TRIES]]


def fitting_drafts(text: str, url: str, store: Store) -> list[Fit]:
    """Those that have not been proved. They may be learned from, and are not to be run."""
    drafts = [tasklet for tasklet in open_library(store).nearest(text, url) if tasklet.draft]
    return [Fit(draft, values) for draft in drafts if (values := _values(text, draft)) is not None]


def _has_another_verb(text: str, fit: Fit) -> bool:
    """Whether a value has taken the verb's place, as in a template that begins with a slot."""
    for parameter in fit.tasklet.parameters if fit.tasklet.writes else ():
        value = fit.values.get(parameter.name, "").casefold()
        is_learned = value == (parameter.default or "").casefold()
        if value and not is_learned and not parameter.choices and text.casefold().startswith(value):
            from trodden.solvers.search.library import begins_with_a_verb

            return begins_with_a_verb(text) or fit.tasklet.sentence.count(" ") < len(fit.values)
    return False


def _usable(tasklets: Sequence[Tasklet]) -> list[Tasklet]:
    return [tasklet for tasklet in tasklets if not (tasklet.draft or tasklet.outstanding)]


def _values(text: str, tasklet: Tasklet) -> dict[str, str] | None:
    """None unless the sentence is one of the tasklet's wordings, in just one way."""
    for template in (tasklet.sentence, *tasklet.wordings):
        if (values := values_in(text, tasklet, template)) is not None:
            return values
    return None


def values_in(text: str, tasklet: Tasklet, template: str) -> dict[str, str] | None:
    readings = (_read(text, template, tasklet, way) for way in fillings(template, text))
    found = [values for values in readings if values is not None]
    return found[0] if len(found) == 1 else None


def _read(
    text: str, template: str, tasklet: Tasklet, written: Mapping[str, str]
) -> dict[str, str] | None:
    values = {}
    for parameter in tasklet.parameters:
        if parameter.name not in written:
            if parameter.default is not None and not tasklet.writes:
                values[parameter.name] = parameter.default
            elif not parameter.optional:
                return None
            continue
        value = written[parameter.name]
        is_number = parameter.type in ("number", "integer")
        if is_number and not is_same_unit(parameter.unit, unit_of(value)):
            return None
        is_quoted = unquoted(value) != value or re.search(f'["“]{{{parameter.name}}}', template)
        is_free = parameter.type in ("text", "list", "secret", "file") and not parameter.choices
        if is_free and not is_quoted and _may_hold_more(text, value, tasklet):
            return None
        try:
            values[parameter.name] = read_value(
                parameter, value if parameter.type == "list" else unquoted(value), text
            )
        except InputError:
            return None
    return values


def _may_hold_more(text: str, value: str, tasklet: Tasklet) -> bool:
    """Whether an unquoted value has taken in a further clause, as in "Leeds if they have paid"."""
    words = value.split()
    if len(words) == 1 and not re.search("[，。；]", value):
        return False
    if not re.search("[,;，；]", value) and not any(word[0].islower() for word in words):
        return False
    from trodden.solvers.search.library import holds_a_clause

    return holds_a_clause(text, value, strictly=bool(tasklet.stages))


def _reworded(text: str, url: str, store: Store, secrets: Secrets) -> list[Fit]:
    from trodden.solvers.search.library import rewordings, with_synonyms

    nearest = _usable(open_library(store).nearest(with_synonyms(text), url))
    return [Fit(*found) for found in rewordings(text, nearest, Graph(store, url), secrets)]
