"""What can be done on a page.

Each choice names an element, and takes its text from the sentence.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from trodden.core.actions import Action, Kind
from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Snapshot
from trodden.core.secrets import MASK
from trodden.core.trace import Trace
from trodden.core.urls import address
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.checks.answers import labelled_values, main_list, stated_total
from trodden.solvers.search.checks.policy import is_search_box
from trodden.solvers.search.language.choices import mentioned
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.parameters import Value
from trodden.solvers.search.language.records import named_records
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.vocabulary import begins
from trodden.solvers.search.learning.orders import action_for
from trodden.solvers.search.reward.placing import (
    is_typed_in,
    label_fit,
    spelled_for,
    takes,
    type_fit,
)

MAX_CHOICES = 64
KINDS = ("click", "type", "select", "check", "press", "back", "finish", "answer")  # it offers
_ANSWERS = 8
WAYS_ON = (
    "interface.editing",
    "interface.new",
    "interface.broad",
    "interface.next_page",
    "interface.submit",
    "interface.onward",
)


class Choice(NamedTuple):
    kind: Kind | Literal["wait", "finish", "answer", "impossible"]
    element: Element | None = None
    value: str = ""  # for `answer`, a line for each value
    source: Value | None = None
    label: str = ""  # what the page calls an answer
    point: tuple[float, float] | None = None  # in the window, in place of an element

    @classmethod
    def of(cls, page: Snapshot, action: Action) -> Choice:
        """Raises `StepError` where the page lacks the target."""
        return cls(
            action.kind, locate(page, action.target) if action.target else None, action.value
        )

    @property
    def ends(self) -> bool:
        return self.kind in ("finish", "answer", "impossible")

    @property
    def key(self) -> tuple[str, ...]:
        """Its kind, value and target: the same when the page is loaded again."""
        target = self.element
        return (
            self.kind,
            self.value,
            *((target.role, target.caption, target.href, target.path) if target else (self.label,)),
        )

    def action(self, page: Snapshot, sentence: Sentence) -> Action:
        """Raises `StepError` where the element cannot take it."""
        assert self.kind not in ("wait", "finish", "answer", "impossible")
        action = action_for(page, sentence, self.kind, self.element, self.value)
        return (
            action.but(value=self.value)
            if self.kind == "scroll" and self.value.removeprefix("-").isdecimal()
            else action
        )

    def __str__(self) -> str:
        target = f'{self.element.role} "{self.element.caption}"' if self.element else ""
        secret = (
            self.kind == "type" and self.element is not None and self.element.type == "password"
        )
        value = MASK if secret else self.value and f'"{self.value}"'
        return " ".join(filter(None, [self.kind, value, "in" * bool(value and target), target]))


def choices_on(
    page: Snapshot, sentence: Sentence, values: Sequence[Value], trace: Trace, limit: int
) -> list[Choice]:
    """In the page's order; over the limit, those that have most to do with the task.

    There is always one.
    """
    offered: dict[object, Choice] = {}
    typed = next(
        (
            step.action.target.path
            for step in trace[-1:]
            if step.action.kind == "type" and step.action.target
        ),
        "",
    )
    for element in filter(is_offered, page.elements):
        for choice in _for_element(page, sentence, values, element, typed):
            offered.setdefault(
                (element.href, element.name)
                if page.destination(element)
                else (element.ref, choice.key),
                choice,
            )
    last = [Choice("back")] * can_go_back(trace)
    last += {"go": [Choice("finish")], "ask": _answers(page, sentence), "change": []}[
        sentence.intent
    ]
    last = last[: limit // 2]
    choices = list(offered.values())
    if len(choices) > limit - len(last):
        best = set(map(id, by_promise(page, sentence, choices)[: limit - len(last)]))
        choices = [each for each in choices if id(each) in best]
    return [*choices, *last] or [Choice("finish")]


def is_offered(element: Element) -> bool:
    """A hidden link with no opener is in a hover menu."""
    return not element.disabled and (
        not element.hidden or (element.href.startswith("http") and not element.opener)
    )


def can_go_back(trace: Trace) -> bool:
    moves = (
        -1 if step.action.kind == "back" else address(step.after.url) != address(step.before.url)
        for step in trace
    )
    return sum(moves) > 0


def _for_element(
    page: Snapshot, sentence: Sentence, values: Sequence[Value], element: Element, typed: str
) -> Iterator[Choice]:
    """`typed` is the path of the field that was just typed in."""
    if element.role in TOGGLE_ROLES:
        yield Choice("check", element, "off" if element.checked else "on")
    elif not element.is_field:
        yield from [Choice("click", element)] * (element.role != "option")
    elif element.role != "radio" or element.options:
        fitting = [value for value in values if takes(element, value)]
        kind: Kind = "type" if is_typed_in(element) else "select"
        yield from (
            Choice(kind, element, spelled_for(page, element, value), value) for value in fitting
        )
        yield from (
            Choice("select", element, option.label)
            for option, _ in mentioned(sentence, element.options)[:3]
        )
        if element.tag == "input" and element.path == typed:
            yield Choice("press", element, "Enter")


def _answers(page: Snapshot, sentence: Sentence) -> list[Choice]:
    if sentence.intent != "ask":
        return []
    if sentence.having("intents.count"):
        counts = stated_total(page, sentence.said(sentence.soft)), str(len(main_list(page)))
        return [
            Choice("answer", value=count, label="count")
            for count in dict.fromkeys(counts)
            if count and count != "0"
        ]
    records = [each.record for each in named_records(sentence, page, sentence.content)[:2]]
    found = {
        (each.label, each.value): None
        for record in (*records, None)
        for each in labelled_values(page, record)
    }
    best = sorted(found, key=lambda pair: -overlap(sentence, pair[0]).fit)[:_ANSWERS]
    return [Choice("answer", value=value, label=label) for label, value in best]


def by_promise(page: Snapshot, sentence: Sentence, choices: Sequence[Choice]) -> list[Choice]:
    """Those first that have most to do with the task."""
    named = {each.record.ref for each in named_records(sentence, page, sentence.content)}
    return sorted(choices, key=lambda choice: -_promise(page, sentence, named, choice))


def _promise(page: Snapshot, sentence: Sentence, named: set[str], choice: Choice) -> float:
    element = choice.element
    if element is None or address(page.destination(element)) == address(page.url):
        return -1
    match = overlap(sentence, element.caption)
    worth = (
        match.fit * (1 + sentence.weight(match.tokens))
        + (element.record in named)
        - 0.5 * bool(element.record)
    )
    if choice.source:
        worth += (
            label_fit(choice.source, element)
            + 0.5 * type_fit(choice.source, element)
            + is_search_box(page, element)
        )
    sends = 2 if choice.kind == "press" else 0.7 * element.submits
    return (
        worth
        + sends
        + 0.5 * begins(element.caption, *WAYS_ON)
        + (choice.kind == "select")
        - 0.1 * (element.region in CHROME)
    )
