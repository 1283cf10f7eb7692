"""Sub-goals: the user's own, and those of a sentence that has no reference run."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from trodden.core.page import CHROME, TOGGLE_ROLES, Element, Snapshot
from trodden.core.trace import Trace
from trodden.solvers.search.checks.policy import is_search_box
from trodden.solvers.search.language.choices import mentioned
from trodden.solvers.search.language.matching import overlap, says
from trodden.solvers.search.language.parameters import Value, values_of
from trodden.solvers.search.language.records import is_about, records_known_by, titles
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.reward.placing import holds, placed, spelled_for

GoalTest = Callable[[Snapshot, Mapping[str, str]], bool]
_NAMING = ("name", "text", "place", "number", "email")


class Goal(NamedTuple):
    name: str  # the same on every page
    holds: bool
    minor: bool = False
    target: Element | None = None  # where it is reached
    wanted: str | None = None  # what that field must hold


class Goals(Protocol):
    @property
    def reference(self) -> int | None:
        """The number of steps in which the task is known to be done."""

    def on(self, page: Snapshot, trace: Trace = ()) -> Sequence[Goal]:
        """`trace` has led to the page."""


class SentenceGoals:
    """Each value stands in its field, or names the record that is sought, listed and opened; each
    box is as it is asked for.
    """

    def __init__(self, sentence: Sentence, reference: int | None = None) -> None:
        self._sentence, self._values, self.reference = sentence, values_of(sentence), reference

    def on(self, page: Snapshot, trace: Trace = ()) -> list[Goal]:
        sentence = self._sentence
        usable = [
            each for each in page.elements if each.is_field and not (each.hidden or each.disabled)
        ]
        boxes = [each for each in usable if is_search_box(page, each)]
        fields = [each for each in usable if each not in boxes and each.region not in CHROME] * (
            sentence.intent == "change"
        )
        opened = [
            each for each in self._values if each.type in _NAMING and is_about(page, [each.text])
        ]
        homes = placed([each for each in self._values if each not in opened], fields)
        section = bool(opened or homes) or any(
            overlap(sentence, title, sentence.soft) for title in titles(page)
        )
        goals = [Goal("section", section, minor=True)]
        for number, value in enumerate(self._values):
            if field := homes.get(value):
                wanted = spelled_for(page, field, value)
                goals.append(Goal(f"value {number}", holds(field, wanted), False, field, wanted))
            elif value.type in _NAMING and not value.guessed:
                goals += _record(page, f"record {number}", value, value in opened, boxes)
        free = (sentence.content | sentence.verbs).difference(
            *(each.tokens for each in (*opened, *homes))
        )
        free = free.difference(
            *(overlap(sentence, each.label, synonyms=False).tokens for each in homes.values())
        )
        return [
            *goals,
            *self._settings([each for each in fields if each not in homes.values()], free),
        ]

    def _settings(self, fields: Sequence[Element], free: Tokens) -> Iterator[Goal]:
        """The boxes and options that plain words name.

        Each word serves the one that it fits best.
        """
        sentence, negations = self._sentence, self._sentence.having("grammar.negation")
        found = [
            (match, field, option.label)
            for field in fields
            for option, match in mentioned(sentence, field.options, free)[:1]
        ]
        for field in (each for each in fields if each.role in TOGGLE_ROLES and each.label):
            match = overlap(sentence, field.label, free)
            if match.fit >= 0.3 and match.tokens & (sentence.soft | sentence.literal_at.keys()):
                clause = next(
                    each.tokens for each in sentence.clauses if min(match.tokens) in each.tokens
                )
                found.append((match, field, "off" if negations & clause - match.tokens else "on"))
        for match, field, wanted in sorted(
            found, key=lambda each: (-len(each[0].tokens), -each[0].fit)
        ):
            if match.tokens <= free:
                free -= match.tokens
                yield Goal(
                    f"setting {min(match.tokens)}", holds(field, wanted), False, field, wanted
                )


def _record(
    page: Snapshot, name: str, value: Value, opened: bool, boxes: Sequence[Element]
) -> Iterator[Goal]:
    """A later one of the three implies the earlier ones."""
    link = next(
        (
            each
            for each in page.elements
            if not each.is_field and not each.hidden and says(value.text, each.name)
        ),
        None,
    )
    listed = opened or bool(link) or bool(records_known_by(page, [value.text]))
    sought = listed or any(holds(box, value.text) for box in boxes)
    yield Goal(f"{name} sought", sought, True, None if listed else next(iter(boxes), None))
    yield Goal(f"{name} listed", listed, True)
    yield Goal(f"{name} opened", opened, False, link)


class OwnGoals:
    """The user's: each is a test of the page and the task's values."""

    def __init__(
        self, tests: Mapping[str, GoalTest], values: Mapping[str, str], reference: int | None = None
    ) -> None:
        self._tests, self._values, self.reference = tests, values, reference

    def on(self, page: Snapshot, trace: Trace = ()) -> list[Goal]:
        return [Goal(name, bool(test(page, self._values))) for name, test in self._tests.items()]
