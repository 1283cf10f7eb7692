"""Choices and pages as numbers from 0 to 1.

None is of a particular site, so what is learned on one field carries to the next.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Snapshot
from trodden.core.trace import Trace
from trodden.core.urls import address
from trodden.solvers.search.checks.policy import has_effect, searches
from trodden.solvers.search.language.matching import overlap, says
from trodden.solvers.search.language.parameters import Value
from trodden.solvers.search.language.records import named_records, titles
from trodden.solvers.search.language.sentence import Sentence
from trodden.solvers.search.language.vocabulary import begins, effects
from trodden.solvers.search.learning.choices import KINDS, WAYS_ON, Choice
from trodden.solvers.search.reward.placing import holds, label_fit, type_fit

PAGE_FEATURES = (
    "values_placed",
    "boxes_ticked",
    "title_fit",
    "title_names_value",
    "steps",
    "changes",
    "asks",
    "negates",
)
FEATURES = (  # a trained network's file depends on this order
    "offered", *KINDS, "link", "submits", "searches", "chrome", "way_on", "caption_fit",
    "caption_weight", "names_value", "in_named_record", "effect_asked", "effect_unasked",
    "label_fit", "type_fit", "holds_it", "holds_another", "filled", "placed_elsewhere", "guessed",
    "tried", "just_used", "height", *PAGE_FEATURES,
)  # fmt: skip


class Features:
    def __init__(
        self, page: Snapshot, sentence: Sentence, values: Sequence[Value], trace: Trace
    ) -> None:
        self._page, self._sentence, self._trace = page, sentence, trace
        self._values = [value for value in values if not value.guessed]
        filled = [
            each
            for each in page.elements
            if each.is_field and each.value and each.role not in TOGGLE_ROLES
        ]
        self._homes = {
            value: {each.ref for each in filled if holds(each, value.text)} for value in values
        }
        self._named = {each.record.ref for each in named_records(sentence, page, sentence.content)}
        here = [
            step.action
            for step in trace
            if step.action.target and address(step.before.url) == address(page.url)
        ]
        self._tried = Counter[tuple[str, str]](
            (action.kind, action.target.path) for action in here if action.target
        )

    def of_page(self) -> list[float]:
        sentence, headings = self._sentence, titles(self._page)
        boxes = [
            each.checked
            for each in self._page.elements
            if each.role in TOGGLE_ROLES and overlap(sentence, each.caption)
        ]
        return [
            _mean([bool(self._homes[value]) for value in self._values]),
            _mean(boxes),
            min(max((overlap(sentence, title).fit for title in headings), default=0), 1),
            any(says(value.text, title) for value in self._values for title in headings),
            min(len(self._trace) / 20, 1),
            sentence.intent == "change",
            sentence.intent == "ask",
            bool(sentence.having("grammar.negation")),
        ]

    def of(self, choices: Sequence[Choice]) -> NDArray[np.float32]:
        """A row for each."""
        shared = dict(zip(PAGE_FEATURES, self.of_page(), strict=True))
        rows = [shared | self._of_choice(choice) for choice in choices]
        return np.array(
            [[row.get(name, 0) for name in FEATURES] for row in rows], dtype=np.float32
        ).clip(0, 1)

    def _of_choice(self, choice: Choice) -> dict[str, float]:
        element, value = choice.element, choice.source
        match = overlap(self._sentence, element.caption if element else choice.label)
        found = {
            "offered": 1,
            choice.kind: 1,
            "caption_fit": match.fit,
            "caption_weight": self._sentence.weight(match.tokens) / 3,
        }
        if element:
            found |= self._of_element(element) | {
                "tried": self._tried[choice.kind, element.path] / 2
            }
            found["holds_it"] = choice.kind in ("type", "select") and holds(element, choice.value)
        if element and value:
            found |= {
                "label_fit": label_fit(value, element),
                "type_fit": type_fit(value, element),
                "guessed": value.guessed,
            }
            found["placed_elsewhere"] = bool(self._homes[value] - {element.ref})
            found["holds_another"] = any(
                element.ref in homes for other, homes in self._homes.items() if other != value
            )
        return found

    def _of_element(self, element: Element) -> dict[str, float]:
        page, last = self._page, self._trace[-1].action.target if self._trace else None
        verbs = effects(element.caption) if not element.is_field and has_effect(element) else set()
        return {
            "link": bool(page.destination(element)),
            "submits": element.submits,
            "searches": searches(page, element),
            "chrome": element.region in CHROME,
            "way_on": not element.is_field and begins(element.caption, *WAYS_ON),
            "names_value": any(says(value.text, element.name) for value in self._values),
            "in_named_record": element.record in self._named,
            "effect_asked": bool(verbs & effects(self._sentence.text)),
            "effect_unasked": bool(verbs - effects(self._sentence.text)),
            "filled": element.checked
            if element.role in TOGGLE_ROLES
            else element.is_field and bool(element.value),
            "just_used": last is not None and last.path == element.path,
            "height": element.box[1] / 2000,
        }


def _mean(flags: Sequence[bool]) -> float:
    """With nothing to do, all is done."""
    return sum(flags) / len(flags) if flags else 1.0
