"""Holds what an episode did against the sentence.

A plain word may be left over. A value, a record or a verb must be the sentence's own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from trodden.core.actions import Action
from trodden.core.page import Element, Snapshot
from trodden.core.stages import Stage
from trodden.core.template import slots
from trodden.core.trace import Step
from trodden.core.urls import route
from trodden.core.writes import Request
from trodden.solvers.search.acting.locate import locate
from trodden.solvers.search.checks.answers import labelled_values
from trodden.solvers.search.checks.policy import operation
from trodden.solvers.search.language.matching import means, overlap
from trodden.solvers.search.language.records import parts_named, records_known_by, titles
from trodden.solvers.search.language.sentence import Sentence, Tokens
from trodden.solvers.search.language.values import render, same_value
from trodden.solvers.search.language.vocabulary import begins, effects, has
from trodden.solvers.search.spans import Span, SpanValues


@dataclass
class Account:
    sentence: Sentence
    earlier: Sequence[Stage]
    settled: Tokens  # what those placed
    stage: Stage
    trace: Sequence[Step]  # shortened, as the stage is
    request: Request | None

    @cached_property
    def _page(self) -> Snapshot:
        return self.trace[-1].before if self.request else self.trace[-1].after

    def _tokens(self, templates: Iterable[str]) -> Tokens:
        spans = (Span.parse(name) for template in templates for name in slots(template))
        return frozenset().union(*(self.sentence.tokens_in(span.start, span.end) for span in spans))

    def _says(self, texts: Iterable[str]) -> Tokens:
        return frozenset().union(*(overlap(self.sentence, text).tokens for text in texts))

    @cached_property
    def _subject(self) -> Tokens:
        """The record that the stage ends on.

        One that it passed, and then left by another link, does not count.
        """
        check, keys = self.stage.check, list[str]()
        for step in self.stage.steps:
            target = step.target
            own = (*target.record, target.says) if target else ()
            stays = target and (
                effects(target.name) or begins(target.name, "interface.viewing", "intents.create")
            )
            leaves = step.kind in ("goto", "back") or (
                target and target.href and not (stays and not target.region)
            )
            names_other = bool(target and target.record) and not self._tokens(own)
            narrows = not self.request and self._tokens(own)
            keys = [*([] if (leaves and not narrows) or names_other else keys), *own]
        return self._tokens([*keys, *check.shows, *(check.answer.record if check.answer else ())])

    @cached_property
    def _pressed(self) -> list[str]:
        """The labels of what was pressed or chosen since the last page was loaded."""
        steps = (
            step for step in self.trace if step.before.url == self._page.url and step.action.target
        )
        return [
            step.action.value if step.action.kind == "select" else _control(step).caption
            for step in steps
            if step.action.kind in ("click", "select")
            and not (step.action.kind == "click" and step.after.url != step.before.url)
        ] or [_control(self.trace[-1]).caption if self.trace[-1].action.target else ""]

    @cached_property
    def placed(self) -> Tokens:
        """The words of the sentence that this stage and the earlier ones account for."""
        sentence, steps = self.sentence, self.stage.steps
        values = self._tokens(
            step.value for step in steps if step.sets or step.kind == "select" or not self.request
        )
        typed = self._tokens(step.value for step in steps if step.kind == "type" and not step.sets)
        dates = frozenset(
            at
            for at in typed
            if at in sentence.literal_at and sentence.literal_at[at].kind in ("date", "period")
        )
        labels = [
            *titles(self._page),
            *(step.target.label or step.target.name for step in steps if step.target),
        ]
        # a total's label is the sentence's own words
        if (lookup := self.stage.check.answer) and lookup.kind != "total":
            labels.append(lookup.label)
        worded = self._says(labels) - frozenset(sentence.literal_at)
        named = frozenset().union(
            *(
                means(sentence, label).tokens
                for label in (titles(self._page) if self.request else labels)
            )
        )
        verbs = (
            self._says(self._pressed) & sentence.having("effects.") if self.request else frozenset()
        )
        switched_off = any(
            step.kind == "check" and step.sets and step.value == "off" for step in steps
        )
        negations = (
            sentence.having("grammar.negation", "effects.delete") if switched_off else frozenset()
        )
        scale = {at + 1 for at in sentence.having("grammar.scale")}
        unsearched = values - typed | dates
        loose = (worded | named) - sentence.having("effects.", "grammar.guard")
        return self.settled | self._subject | unsearched | loose | verbs | negations | scale

    @cached_property
    def outstanding(self) -> Tokens:
        """What a later stage may still do: the rest of a wizard, or another clause."""
        sentence, left = self.sentence, self.sentence.hard - self.placed
        if self.stage.check.result == "advances":
            return left & frozenset(sentence.literal_at)
        own = self.placed - self.settled
        others = (
            each.tokens
            for each in sentence.clauses
            if not each.tokens & own & (sentence.hard | sentence.soft)
        )
        untouched = (
            frozenset().union(*others) - self.settled
            if self.request and len(sentence.clauses) > 1
            else frozenset()
        )
        return untouched & (sentence.hard | sentence.soft)

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        found = [*(self._about_write(self.request) if self.request else self._about_reading())]
        if left := self.sentence.hard - self.placed - self.outstanding:
            found.append(f'nothing accounts for "{self.sentence.said(left)}"')
        return tuple(dict.fromkeys(found))

    def _about_write(self, request: Request) -> Iterator[str]:
        sentence, check = self.sentence, self.stage.check
        if sentence.intent != "change":
            yield "the task asks for no change"
        asked = {sense for clause in sentence.clauses for sense in clause.effects} | {
            each.name for each in sentence.final_effects
        }
        commands = [
            *[part for part in route(request.url)[0].split("/") if part][-2:],
            *operation(request).values(),
        ]
        for words in (*self._pressed, *commands):
            if effects(words) - asked - {"effects.complete"} and not any(
                words == step.action.value for step in self.trace
            ):
                yield f'the task does not ask to "{words}"'
        if any(has(words, "grammar.everything") for words in self._pressed) and not sentence.having(
            "grammar.everything"
        ):
            yield "the control acts on every record"
        changes = [
            (done, kept)
            for done, kept in zip(self.trace, self.stage.steps, strict=False)
            if _changes(done) and kept.sets
        ]
        for done, kept in changes:
            yield from self._about_value(done, kept)
        continues = bool(self.earlier) and (
            self.earlier[-1].check.result in ("asks", "advances")
            or bool(sentence.having("grammar.pronoun"))
        )
        is_own = check.result == "edits" and sentence.having("grammar.own", "synonyms.settings")
        if (
            not self._subject
            and not continues
            and not is_own
            and (check.result in ("edits", "removes") or not changes)
        ):
            yield "the task does not name the record"
        if not changes and not continues and not self._says(self._pressed):
            yield f'the task does not speak of "{self._pressed[-1]}"'
        if check.result == "removes" and (
            part := parts_named(sentence, self._subject) - self.placed
        ):
            yield f'the task is about its "{sentence.said(part)}"'
        if (
            check.result != "edits"
            and changes
            and {"intents.edit"} == {sense for each in sentence.clauses for sense in each.senses}
        ):
            if begins(self._pressed[-1], "interface.new"):
                yield "the task changes a record, and this form makes a new one"

    def _about_value(self, done: Step, kept: Action) -> Iterator[str]:
        field = _control(done)
        if not (self._says([field.caption]) if kept.kind == "check" else slots(kept.value)):
            yield f'the task does not give the value of "{field.caption}"'
        changed = {_control(step).ref for step in self.trace if _changes(step)}
        alike = (
            each
            for each in done.before.elements
            if each.form == field.form and each.role == field.role and not each.hidden
        )
        if field.value and kept.kind == "type" and not kept.anchor:
            yield from self._named_instead(
                field.caption, [each.caption for each in alike if each.ref not in changed]
            )

    def _about_reading(self) -> Iterator[str]:
        sentence, lookup, page = self.sentence, self.stage.check.answer, self._page
        if sentence.intent == "change":
            yield "the task asks for a change, and none was made"
        if sentence.intent == "ask" and lookup is None:
            yield "the task is a question, and no answer was given"
        if not self.placed & (sentence.hard | sentence.soft):
            yield "nothing on the page, or on the way to it, is in the task"
        if lookup and lookup.kind == "value":
            rows = (
                records_known_by(page, [render(key, SpanValues(sentence)) for key in lookup.record])
                if lookup.record
                else []
            )
            yield from self._named_instead(
                lookup.label, [each.label for each in labelled_values(page, next(iter(rows), None))]
            )
        elif not self._subject or lookup:
            # a condition that the page offers, and that was not applied
            offered = [
                text
                for each in page.elements
                for text in (each.name, *(option.label for option in each.options))
            ]
            left = sentence.soft - sentence.background - self.placed
            yield from (
                f'"{text}" was not chosen'
                for text in offered
                if left and means(sentence, text, left)
            )

    def _named_instead(self, chosen: str, others: Sequence[str]) -> Iterator[str]:
        among = self.sentence.soft - self._subject
        if not overlap(self.sentence, chosen, among):
            named = (other for other in others if means(self.sentence, other, among))
            yield from (f'the task speaks of "{other}", and not of "{chosen}"' for other in named)


def _control(step: Step) -> Element:
    assert step.action.target
    return locate(step.before, step.action.target)


def _changes(step: Step) -> bool:
    return step.change is not None and not same_value(step.change.old or "", step.change.new or "")
