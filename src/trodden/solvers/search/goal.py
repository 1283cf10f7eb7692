"""What is left of a sentence to be done."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from trodden.core.stages import Stage
from trodden.solvers.search.language.sentence import Clause, Sentence, Tokens
from trodden.solvers.search.spans import Span


@dataclass(frozen=True)
class Goal:
    sentence: Sentence
    settled: Tokens = frozenset()  # done by earlier stages
    referent: Tokens = frozenset()  # the record that those were about: "it"
    confirming: bool = False  # the last stage ended on a page that asks whether one is sure

    @classmethod
    def after(cls, sentence: Sentence, stages: Sequence[Stage], outstanding: str) -> Goal:
        """What is left once these stages are done, where `outstanding` has the words that they do
        not do.
        """
        spans = (Span.parse(name) for stage in stages for name in stage.slots())
        named = [sentence.tokens_in(span.start, span.end) for span in spans]
        left = frozenset[int]()
        for words in filter(None, outstanding.split(" … ")):
            places = [
                sentence.tokens_in(*found.span())
                for found in re.finditer(re.escape(words), sentence.text)
            ]
            left |= min(
                reversed(places),
                key=lambda place: any(place & used for used in named),
                default=frozenset(),
            )
        referent = next(
            (tokens for tokens in named if tokens & frozenset(sentence.literal_at)),
            frozenset[int](),
        )
        return cls(
            sentence,
            sentence.content - left,
            referent,
            confirming=stages[-1].check.result == "asks",
        )

    @cached_property
    def open(self) -> Tokens:
        return self.sentence.content - self.settled

    @cached_property
    def clause(self) -> Clause:
        """The first that still has something to do."""
        needed = self.open & (self.sentence.hard | self.sentence.soft)
        return next(
            (clause for clause in self.sentence.clauses if clause.tokens & needed),
            self.sentence.clauses[-1],
        )

    @cached_property
    def later(self) -> Tokens:
        return frozenset(at for at in self.open if at > max(self.clause.tokens))

    @cached_property
    def continues(self) -> bool:
        """Whether an earlier stage began this clause."""
        return bool(self.settled & self.clause.tokens)

    @cached_property
    def is_repeated(self) -> bool:
        """Whether the next clause has this one's verb, for another record.

        Its words may instead be part of this name.
        """
        return bool(self.later) and self.sentence.clauses[-1].verb == self.clause.verb

    @cached_property
    def refers_back(self) -> Tokens:
        """The referent, if this clause is about it."""
        return (
            self.referent
            if self.continues or self.sentence.having("grammar.pronoun") & self.clause.tokens
            else frozenset()
        )

    @cached_property
    def nameable(self) -> Tokens:
        """The tokens that a page's names may account for."""
        taken = (self.settled & self.sentence.content) | (
            frozenset() if self.is_repeated else self.later
        )
        return frozenset(range(len(self.sentence.tokens))) - taken | self.refers_back

    @cached_property
    def wanted(self) -> Tokens:
        """What the search for this clause is steered by."""
        earlier = self.settled & self.sentence.soft & self.clause.tokens
        return (self.open - self.later) | self.refers_back | earlier

    @cached_property
    def field_words(self) -> Tokens:
        """Words such as "titled" and "dated", which label a value on any site, and so tell nothing
        about where it goes.
        """
        return self.sentence.having(
            *(
                f"synonyms.{kind}"
                for kind in ("name", "text", "date", "due", "issued", "money", "number")
            )
        )

    @cached_property
    def made(self) -> Tokens:
        """The noun for what a verb of making makes: "add a draft invoice for ...", "add Ada as a
        member".
        """
        sentence, run = self.sentence, list[int]()
        for at in (
            range(max(self.clause.verb) + 1, max(self.clause.tokens) + 1)
            if self.is_verb("intents.create")
            else ()
        ):
            if run and (
                at not in sentence.soft or at in self.field_words or sentence.breaks_before(at)
            ):
                break
            if at in sentence.having("grammar.towards") or at in sentence.literal_at:
                break
            run += [at] * (at in sentence.soft)
        marks = sentence.having("grammar.role") if self.is_verb("intents.append") else frozenset()
        marks |= sentence.having("grammar.fresh") if self.is_verb("intents.create") else frozenset()
        roles = (at + 1 for at in sorted(marks))
        return frozenset(
            run[-1:] or [at for at in roles if at in sentence.soft & self.clause.tokens][:1]
        )

    @cached_property
    def for_making(self) -> Tokens:
        """In a task that only goes somewhere: "the form for adding a client", "the page to create
        one".
        """
        found = self.sentence.having("interface.new", "interface.making") - self.sentence.hard
        return frozenset(
            at
            for at in found
            if self.sentence.intent == "go" and at - 1 in self.sentence.having("grammar.towards")
        )

    @cached_property
    def references(self) -> Tokens:
        """The names of records that the sentence takes to be there: `on the issue "Slow
        search"`.
        """
        sentence, found = self.sentence, set[int]()
        names = {at for at, each in sentence.literal_at.items() if each.kind == "name"}
        nouns = (sentence.content - sentence.hard - sentence.having("grammar.naming")) | names
        for literal in (each for each in sentence.literals if each.kind in ("name", "quote")):
            at = min(tokens := sentence.tokens_of(literal), default=0) - 1
            while (
                at in nouns
                and not sentence.breaks_before(at + 1)
                and ":" not in sentence.gap(at + 1)
            ):
                at -= 1
            at -= at in sentence.having("grammar.definite")
            if at in sentence.having("grammar.target") and not self.is_verb("intents.edit"):
                found |= tokens
        return frozenset(found)

    @cached_property
    def numbered(self) -> Tokens:
        """Numbers by which a record is known: "#6", "issue 67"."""
        sentence = self.sentence
        numbers = (
            at
            for at, each in sentence.literal_at.items()
            if each.kind == "number" and each.value.isdecimal()
        )
        nouns = sentence.content - sentence.hard
        return frozenset(
            at
            for at in numbers
            if "#" in sentence.gap(at) or (at - 1 in nouns and not sentence.breaks_before(at))
        )

    def share(self, tokens: Tokens) -> float:
        """How much of what is wanted these tokens are.

        However long a value is, it says one thing.
        """

        def pull(among: Tokens) -> float:
            values = {
                self.sentence.literal_at[at] for at in among if at in self.sentence.literal_at
            }
            words = self.sentence.weight(among - frozenset(self.sentence.literal_at))
            return words + sum(
                1.5 if value.kind in ("name", "quote", "number") else 0.5 for value in values
            )

        return pull(tokens & self.wanted) / (pull(self.wanted) or 1)

    def is_date(self, at: int) -> bool:
        return at in self.sentence.literal_at and self.sentence.literal_at[at].kind in (
            "date",
            "period",
        )

    def is_verb(self, *names: str) -> bool:
        return bool(self.clause.senses.intersection(names))

    def phrases(self, among: Tokens) -> list[Tokens]:
        """Runs of plain words.

        In Chinese, where names have no capitals, words of the vocabulary end a run.
        """
        sentence = self.sentence
        known = frozenset(
            at
            for at in sentence.having("synonyms.", "grammar.generic")
            if sentence.tokens[at].is_han
        )
        runs: list[set[int]] = []
        for at in sorted(
            among & sentence.content - known - frozenset(sentence.literal_at) - sentence.hard
        ):
            if runs and at - 1 in runs[-1] and not sentence.breaks_before(at):
                runs[-1].add(at)
            else:
                runs.append({at})
        return [frozenset(run) for run in runs if run & sentence.soft]
