"""Words a goal as one sentence, which holds every value that its grader needs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from trodden.core.actions import Action
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.vocabulary import begins, has, positions
from trodden.synthesis.ideas import Idea
from trodden.synthesis.whereabouts import heading, label_of
from trodden.text.tokens import tokenize

SLOT = re.compile(r"\{\{(\w+)\}\}")


class Intent(NamedTuple):
    template: str
    values: dict[str, str]

    @property
    def text(self) -> str:
        return SLOT.sub(lambda found: self.values[found[1]], self.template)

    def reworded(self, template: str) -> Intent:
        """Another wording is taken only if it has every value, and no other."""
        return (
            Intent(template, self.values)
            if set(SLOT.findall(template)) == set(self.values)
            else self
        )


class _Writer:
    def __init__(self, idea: Idea) -> None:
        self.values: dict[str, str] = {}
        self._where = idea.where

    def slot(self, name: str, value: str, quoted: bool = True) -> str:
        base = (
            "_".join(token.word for token in tokenize(name)[:3] if token.word.isascii()) or "value"
        )
        name = next(
            each
            for each in (base, *(f"{base}_{n}" for n in range(2, 999)))
            if each not in self.values
        )
        self.values[name] = value
        return f'"{{{{{name}}}}}"' if quoted else f"{{{{{name}}}}}"

    def value(self, action: Action) -> str:
        return self.slot(
            caption_of(action),
            action.value,
            quoted=action.kind == "select" or not as_number(action.value),
        )

    def record(self, before: str = "") -> str:
        return before + self.slot("record", self._where.record) if self._where.record else ""

    def section(self, before: str = " in ") -> str:
        return (
            before + self.slot("section", self._where.section, quoted=False)
            if self._where.section
            else ""
        )


def intent_of(idea: Idea, given: Sequence[Action]) -> Intent:
    """`given` are the steps that set values."""
    say, label, narrowed = _Writer(idea), _lowered(idea.label), idea.where.narrowed
    match idea.verb:
        case "open":
            text = (
                f"Open the page of {say.record()}{say.section()}"
                if idea.where.record
                else f"Open {say.section('')}"
            )
        case "filter":
            text = f"Show the entries{say.section()} whose {label} is {say.slot(label, narrowed)}"
        case "count":
            text = f"How many entries{say.section()} have the {label} {say.slot(label, narrowed)}?"
        case "read":
            text = f"What is the {label} of {say.record()}{say.section()}?"
        case "press":
            text = _pressing(idea, say)
        case "add":
            text = f"{_making(idea, say)} with {_listed([_given(each, say) for each in given])}"
        case "set":
            more = [_given(each, say) for each in given[1:]]
            text = _setting(given[0], say) + (f", with {_listed(more)}" if more else "")
    return Intent(text[0].upper() + text[1:], say.values)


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
            f"Add the line {say.slot('line', action.value)} at the end of the "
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
