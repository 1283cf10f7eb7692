"""What a tasklet's own sentence and steps say about it: its topics, and how each parameter is told
in a sentence.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from trodden.core.actions import Action
from trodden.core.tasklet import Parameter, Tasklet
from trodden.core.template import placed, slots
from trodden.solvers.search.language.literals import Kind
from trodden.solvers.search.language.matching import overlap
from trodden.solvers.search.language.sentence import Sentence, Tokens

# a value of such a kind says where it goes
TELLING = ("email", "phone", "url", "file", "street", "postcode")


@dataclass(frozen=True)
class Slot:
    parameter: Parameter
    kind: Kind  # of the learned value
    tokens: Tokens
    sets: bool  # it is saved; other values find a record, and the site tells whether they do
    chooses: bool  # it is picked from a list, which also tells whether it is a value
    label: str
    beside: Tokens  # the topic words next to it: "the *ticket* about ..."
    preposition: str


class Learned:
    def __init__(self, tasklet: Tasklet) -> None:
        self.tasklet = tasklet
        values = {each.name: each.default or "x1" for each in tasklet.parameters}
        shorter = (
            each
            for each in tasklet.wordings[:1]
            if set(each.split()) <= set(tasklet.sentence.split())
        )
        text, self._places = placed(next(shorter, tasklet.sentence), values)
        self.sentence = Sentence(text)
        self.steps = [step for stage in tasklet.stages for step in stage.steps]

    @cached_property
    def topics(self) -> Tokens:
        """The words, other than values, that the site accounted for."""
        values = frozenset[int]().union(
            *(self.sentence.tokens_in(*place) for place in self._places.values())
        )
        verbs = self.sentence.having("grammar.negation") | frozenset(
            at for each in self.sentence.final_effects for at in range(each.start, each.end)
        )
        return (self.sentence.soft | frozenset(self.sentence.literal_at)) - values - verbs

    @cached_property
    def slots(self) -> list[Slot]:
        return [self._slot(each) for each in self.tasklet.parameters if each.name in self._places]

    def _slot(self, parameter: Parameter) -> Slot:
        sentence, place = self.sentence, self._places[parameter.name]
        tokens = sentence.tokens_in(*place)
        first, last = min(tokens, default=0), max(tokens, default=0)
        literal = next(
            (each for each in sentence.literals if (each.start, each.end) == place), None
        )
        step = next(
            (each for each in self.steps if each.sets and parameter.name in slots(each.value)), None
        )
        before = max(
            (
                at
                for at in range(first)
                if at in sentence.content - sentence.having("grammar.generic")
            ),
            default=-1,
        )
        beside = {before} | ({last + 1} if not sentence.breaks_before(last + 1) else set())
        return Slot(
            parameter,
            literal.kind if literal else "words",
            tokens,
            step is not None,
            step is not None and step.kind == "select",
            _label(step)
            if step
            else ""
            if parameter.name.startswith(("name", "value"))
            else parameter.name,
            frozenset(beside) & self.topics,
            preposition(sentence, first),
        )

    @cached_property
    def needed(self) -> list[Tokens]:
        """Groups of topic words, each of which a new wording must say in some way."""
        sentence, stages = self.sentence, self.tasklet.stages
        edits = all(stage.check.result == "edits" for stage in stages)
        labels = [
            stage.check.answer.label
            for stage in stages
            if stage.check.answer and stage.check.answer.kind == "value"
        ]
        labels += [_label(step) for step in self.steps if step.sets and not slots(step.value)]
        labels += [
            each.label
            for each in self.slots
            if each.sets and edits and each.kind not in TELLING and not each.parameter.options
        ]
        pivotal = [
            found for label in labels if (found := overlap(sentence, label, self.topics).tokens)
        ]
        cues = (
            each.beside | overlap(sentence, each.label, self.topics).tokens for each in self.slots
        )
        rest = self.topics.difference(*cues, *pivotal)
        return [
            *pivotal,
            *(frozenset({at}) for at in rest if not sentence.tokens[at].is_han),
            *filter(None, [frozenset(at for at in rest if sentence.tokens[at].is_han)]),
        ]

    @cached_property
    def toggles(self) -> bool:
        return any(step.kind == "check" and step.sets for step in self.steps)


def preposition(sentence: Sentence, at: int) -> str:
    """The last word such as "to" or "from" before this token, if only small words lie between."""
    marking = sentence.having("grammar.towards", "grammar.source", "grammar.owner", "grammar.about")
    for earlier in range(at - 1, -1, -1):
        if earlier in marking:
            return sentence.tokens[earlier].word
        if earlier in sentence.content:
            break
    return ""


def _label(step: Action) -> str:
    return step.anchor or (
        step.target.label or step.target.name or step.target.hint or step.target.field
        if step.target
        else ""
    )
