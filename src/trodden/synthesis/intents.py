"""Words an idea in several ways, each with every value that its grader needs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trodden.core.actions import Action
from trodden.core.stages import split_keys
from trodden.core.template import escaped, slot
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.vocabulary import begins, has, positions
from trodden.synthesis.ideas import Idea
from trodden.synthesis.whereabouts import heading, label_of
from trodden.text.tokens import tokenize

_PLACE = re.compile(r"\{(\d+)\}")


class Intent(NamedTuple):
    wordings: list[str]  # with `{0}` for the first value
    values: list[str]

    def templates(self, parameters: Mapping[str, str]) -> list[str]:
        """`parameters` has a name for each value that may vary. The others become plain text."""

        def filled(found: re.Match[str]) -> str:
            value = self.values[int(found[1])]
            return slot(parameters[value]) if value in parameters else escaped(value)

        texts = (_PLACE.sub(filled, wording) for wording in self.wordings)
        return [text[0].upper() + text[1:] for text in texts]


class _Writer:
    def __init__(self, idea: Idea) -> None:
        self.values: list[str] = []
        self._where = idea.where

    def slot(self, value: str, quoted: bool = True) -> str:
        if value not in self.values:
            self.values.append(value)
        place = f"{{{self.values.index(value)}}}"
        return f'"{place}"' if quoted else place

    def value(self, action: Action) -> str:
        return self.slot(action.value, action.kind == "select" or not as_number(action.value))

    def record(self, before: str = "") -> str:
        return before + self.slot(self._where.record) if self._where.record else ""

    def section(self, before: str = " in ") -> str:
        return before + _plain(self._where.section) if self._where.section else ""


def intent_of(idea: Idea, given: Sequence[Action]) -> Intent:
    """`given` are the steps that set values."""
    say = _Writer(idea)
    if idea.kind == "mutate":
        text = _change(idea, given, say)
        asking = text[0].lower() + text[1:]
        return Intent([text, f"Please {asking}", f"Could you {asking}?"], say.values)
    wordings = _of_a_list(idea, say) if idea.where.narrowed else _of_a_record(idea, say)
    return Intent(wordings, say.values)


def _of_a_record(idea: Idea, say: _Writer) -> list[str]:
    subject = f"{say.record()}{say.section()}"
    if idea.verb == "read":
        value = f"the {_lowered(idea.label)} of {subject}"
        return [f"What is {value}?", f"Look up {value}", f"Tell me {value}"]
    page = f"the page of {subject}" if idea.where.record else say.section("")
    return [f"Open {page}", f"Go to {page}", f"Show me {page}"]


def _of_a_list(idea: Idea, say: _Writer) -> list[str]:
    label, value = _lowered(idea.label), say.slot(idea.where.narrowed)
    entries = f"the entries{say.section()} whose {label} is {value}"
    asked = _lowered(idea.lookup.label) if idea.lookup else ""
    match idea.verb:
        case "count":
            how_many = f"How many entries{say.section()} have the {label} {value}?"
            return [how_many, f"Count {entries}"]
        case "list":
            return [
                f"List the {asked} of all {entries}",
                f"Give me the {asked} of each of {entries}",
            ]
        case "sum":
            return [f"What is the total {asked} of {entries}?", f"Add up the {asked} of {entries}"]
        case "rank":
            assert idea.lookup
            highest = f"the highest {_lowered(split_keys(idea.lookup.record)[1][0].column)}"
            return [
                f"Of {entries}, which has {highest}? Give its {asked}",
                f"Give the {asked} of the one with {highest} among {entries}",
            ]
    return [f"Show {entries}", f"Narrow the list down to {entries}"]


def _change(idea: Idea, given: Sequence[Action], say: _Writer) -> str:
    if idea.verb == "press":
        return _pressing(idea, say)
    if idea.verb == "add":
        return f"{_making(idea, say)} with {_listed([_given(step, say) for step in given])}"
    more = [_given(step, say) for step in given[1:]]
    return _setting(given[0], say) + (f", with {_listed(more)}" if more else "")


def caption_of(action: Action) -> str:
    assert action.target
    return (
        action.anchor
        or action.target.label
        or action.target.name
        or action.target.hint
        or action.target.field
    )


def _plain(text: str) -> str:
    """A site's words, so that they cannot pass for a slot."""
    return " ".join(re.sub(r"[{}]", " ", text).split()).rstrip(":*?. ")


def _lowered(label: str) -> str:
    lowered = " ".join(word.lower() if word.istitle() else word for word in _plain(label).split())
    return f"{lowered} date" if lowered in ("due", "issued") else lowered


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _given(action: Action, say: _Writer) -> str:
    label = caption_of(action)
    return (
        f'"{_plain(label)}" turned {action.value}'
        if action.kind == "check"
        else f"the {_lowered(label)} {say.value(action)}"
    )


def _setting(action: Action, say: _Writer) -> str:
    label = caption_of(action)
    if action.kind == "check":
        return f'Turn {action.value} "{_plain(label)}"{say.record(" for ")}{say.section()}'
    if action.edit == "append":
        return (
            f"Add the line {say.slot(action.value)} at the end of the "
            f"text{say.record(' of ')}{say.section()}"
        )
    if begins(label, "interface.new"):
        return f"{_lowered(label)} {say.value(action)}{say.record(' to ')}{say.section()}"
    return f"Change the {_lowered(label)}{say.record(' of ')}{say.section()} to {say.value(action)}"


def _pressing(idea: Idea, say: _Writer) -> str:
    """The record goes after the verb and its noun: `Add "X" to basket`, `Delete address "X"`."""
    label = _plain(idea.label.replace(idea.where.record, " "))
    tokens, idle = tokenize(label), positions(label, "interface.chosen")
    idle |= positions(label, "grammar.generic") if idle else frozenset()
    cut = min(
        (at for at in positions(label, "grammar.towards", "grammar.source") if at),
        default=len(tokens),
    )
    verb = " ".join(
        label[token.start : token.end]
        for at, token in enumerate(tokens[:cut])
        if at not in idle or not at
    )
    rest = f" {label[tokens[cut].start :]}" if cut < len(tokens) else ""
    return f"{_lowered(verb)} {say.record()}{rest}{say.section(', in ' if rest else ' in ')}"


def _making(idea: Idea, say: _Writer) -> str:
    assert idea.control
    headings = [each.text for each in idea.place.page.headings if each.form == idea.control.form]
    said = [idea.where.opener, *headings[:1], heading(idea.place.page), label_of(idea.control)]
    head = next(
        (each for each in said if begins(each, "intents.create") and 1 < len(tokenize(each)) <= 5),
        "",
    )
    if tokenize(head)[:1] and tokenize(head)[0].word == "new":
        head = f"Create a {head.removesuffix('s') if not head.endswith('ss') else head}"
    if (
        not head
        and (verb := label_of(idea.control))
        and not begins(verb, "interface.submit", "interface.onward")
    ):
        head = verb
    head = head or next(
        (each for each in said[-1:] if len(tokenize(each)) > 1 and not has(each, "interface.save")),
        "",
    )
    section = "" if head.casefold().endswith(idea.where.section.casefold()) else say.section()
    return f"{_lowered(head) or 'Add an entry'}{say.record(' for ')}{section}"
