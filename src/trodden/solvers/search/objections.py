"""Doubts about a filled form that would do another thing than the sentence's verb says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from trodden.core.page import Element
from trodden.solvers.search.claims import claimed
from trodden.solvers.search.fields import Fill
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import overlap, phrase, pieces
from trodden.solvers.search.language.numbers import as_number
from trodden.solvers.search.language.records import titles
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.shifts import shift_of
from trodden.solvers.search.language.vocabulary import begins, has
from trodden.solvers.search.scope import Scope


def against_verb(
    scope: Scope, fills: Sequence[Fill], button: Element | None, edits: bool
) -> Iterator[str]:
    goal, sentence = scope.goal, scope.goal.sentence
    records = claimed(scope.claims, "record")
    typed = [
        fill
        for fill in fills
        if fill.actions[-1].kind == "type" and fill.shown and fill.actions[-1].edit != "remove"
    ]
    for fill in fills:
        hints = [sentence.hints[at] for at in fill.tokens if at in sentence.hints]
        if hints and not any(overlap(phrase(hints[0]), name) for name in fill.field.names if name):
            yield f'no field is called "{hints[0]}"; put a value that has brackets in quotes'
    if goal.continues:
        yield from (
            f'"{fill.shown}" has been used already'
            for fill in typed
            if fill.tokens & goal.refers_back
        )
        return
    yield from _makes_or_changes(scope, fills, typed, button, edits)
    for fill in fills if edits and goal.is_verb("intents.append") else ():
        element, action = fill.field.element, fill.actions[-1]
        replaces = (
            element.value
            and action.kind != "check"
            and action.edit == "replace"
            and not element.multiple
        )
        replaces = replaces and not begins(element.value, "interface.unchosen")
        if replaces and not (fill.evidence.get("literal") or fill.evidence.get("kind")):
            yield (
                f'the task adds "{fill.shown}", and in "{fill.field.label}" it would replace '
                f"{element.value}"
            )
    for fill in () if goal.is_verb("intents.create") else fills:
        if min(fill.tokens) - 1 in sentence.having("grammar.topic") and not fill.cue:
            yield f'"{fill.shown}" says which record is meant, and is no value'
    for fill in typed:
        if _is_a_verb(goal, fill):
            yield f'"{fill.shown}" says what something does, and is no value'
        yield from _overwrites(goal, fill, records, edits)
        yield from _misfits(goal, fill, records, edits)
        yield from _unvouched(goal, fill, typed, edits)
    thing, quotes = _new_thing(scope), [each for each in sentence.literals if each.kind == "quote"]
    if (
        thing
        and not quotes
        and not overlap(sentence, thing)
        and all(fill.is_guess for fill in fills)
    ):
        yield f'the form makes a new "{thing}", and the task does not speak of one'
    if not records and not claimed(scope.claims, "place") and all(fill.is_guess for fill in fills):
        yield "nothing says that this is the form that is meant"


def _is_a_verb(goal: Goal, fill: Fill) -> bool:
    """The word after a subject, as in "so it points to …". "Call it mud" has no subject."""
    sentence, first = goal.sentence, min(fill.tokens)
    subjects = sentence.having("grammar.subject") & sentence.having(
        "grammar.pronoun", "grammar.doer"
    )
    is_plain = first not in sentence.literal_at
    return is_plain and first - 1 in subjects and first - 2 not in sentence.verbs


def _makes_or_changes(
    scope: Scope, fills: Sequence[Fill], typed: Sequence[Fill], button: Element | None, edits: bool
) -> Iterator[str]:
    """The form makes a record where the task changes one, or the other way round."""
    goal, sentence = scope.goal, scope.goal.sentence
    records = claimed(scope.claims, "record")
    if goal.is_verb("intents.edit") and not goal.is_verb("intents.create"):
        after_to = {
            at + 1 for at in goal.clause.tokens if sentence.tokens[at].word == "to"
        } & sentence.literal_at.keys()
        if typed and after_to & records and not any(after_to & fill.tokens for fill in fills):
            yield f'"{sentence.said(records)}" may be the new value, and not the record'
        if (
            not edits
            and not records
            and (
                (typed and any(fill.tokens & sentence.hard and fill.is_guess for fill in typed))
                or len(typed) > 1
            )
        ) or (
            not edits and (_new_thing(scope) or (button and begins(button.name, "interface.new")))
        ):
            yield "the task changes a record, and this form makes a new one"
    elif goal.is_verb("intents.create") and edits and records:
        start = min(records)
        is_target = any(
            at in sentence.having("grammar.towards", "grammar.owner", "grammar.about")
            for at in range(start - 4, start)
        )
        if not (
            is_target
            or (
                goal.is_verb("intents.append")
                and max(records) + 1 in sentence.having("grammar.towards")
            )
        ):
            yield "the task makes a new record, and this form changes one"
    elif (
        goal.is_verb("intents.create")
        and edits
        and not goal.is_verb("intents.append")
        and any(fill.field.element.value for fill in typed if fill.field.element.type != "number")
    ):
        if not any(fill.evidence.get("kind") for fill in typed):
            yield "the task makes a new record, and this form changes one"


def _overwrites(goal: Goal, fill: Fill, records: Tokens, edits: bool) -> Iterator[str]:
    """The typing would change something that the task leaves as it is."""
    sentence, field, before = goal.sentence, fill.field, frozenset([min(fill.tokens) - 1])
    only_makes = goal.is_verb("intents.create") and not goal.is_verb(
        "intents.append", "intents.edit"
    )
    if (
        only_makes
        and edits
        and records
        and field.element.value
        and not before & sentence.having("grammar.target")
        and not shift_of(sentence)
    ):
        yield (
            f'the task makes a new record, and in "{field.label}" it would replace '
            f"{field.element.value}"
        )
    if (
        only_makes
        and edits
        and not fill.cue
        and field.is_for("synonyms.start", "synonyms.end", "synonyms.due")
    ):
        yield f'nothing says that "{fill.shown}" belongs in "{field.label}"'
    old = field.element.value
    if (
        goal.is_verb("intents.rename")
        and records
        and old
        and not fill.cue - goal.clause.verb
        and not overlap(sentence, old)
    ):
        yield f'"{field.label}" holds "{old}", which is not the name that is to change'
    if goal.is_verb("intents.rename") and _is_container(
        goal, overlap(sentence, old, records).tokens
    ):
        yield f'the task renames something in "{old}", and this renames all of it'
    if edits and _renames_unasked(goal, fill, records):
        yield f'the task does not ask for a new "{field.label}"'


def _misfits(goal: Goal, fill: Fill, records: Tokens, edits: bool) -> Iterator[str]:
    """The typed value is of another kind than the field holds."""
    sentence, field, before = goal.sentence, fill.field, frozenset([min(fill.tokens) - 1])
    if (
        field.is_large
        and before & sentence.having("grammar.naming")
        and not field.is_for("synonyms.name")
    ):
        yield f'"{fill.shown}" is a name, and "{field.label}" is not for one'
    if (
        as_number(field.element.value)
        and not any(map(str.isdigit, fill.shown))
        and not as_number(fill.shown)
    ):
        yield f'"{field.label}" holds a number, and "{fill.shown}" is none'
    said_outright = before & sentence.having("grammar.towards") or not (
        sentence.having("grammar.raising", "grammar.lowering") & goal.clause.verb
        or (
            fill.tokens <= sentence.background
            and not sentence.having("grammar.present") & sentence.background
        )
    )
    is_added = goal.is_verb("intents.append") and max(fill.tokens) + 1 in sentence.having(
        "grammar.target"
    )
    is_amount = as_number(field.element.value) and (
        edits or (records and field.element.value not in ("0", "1"))
    )
    if (
        is_amount
        and (is_added or not said_outright)
        and fill.actions[-1].edit not in ("raise", "lower")
    ):
        yield f'"{fill.shown}" may be a difference, and not the new "{field.label}"'


def _unvouched(goal: Goal, fill: Fill, typed: Sequence[Fill], edits: bool) -> Iterator[str]:
    """Too little in the sentence ties the typed value to its field."""
    sentence, field, before = goal.sentence, fill.field, frozenset([min(fill.tokens) - 1])
    vouched = (
        fill.evidence.get("kind")
        or fill.evidence.get("hinted")
        or (fill.evidence.get("before") and fill.cue - goal.made)
    )
    is_definite = fill.is_guess and before & sentence.having("grammar.definite")
    if is_definite or (fill.tokens <= goal.references and not vouched):
        yield f'the task speaks of "{fill.shown}" as being there, and this form types it as new'
    first_blank = (
        fill.field.position <= 1
        or fill.field.element.required
        or fill.field.is_large
        or fill.field.is_for("synonyms.name", "synonyms.text")
    )
    names_field = goal.clause.verb & sentence.having("synonyms.assignee")
    changes = edits or (
        (goal.is_verb("intents.edit") or names_field) and not goal.is_verb("intents.create")
    )
    is_quoted = any(
        sentence.literal_at[at].kind == "quote" for at in fill.tokens if at in sentence.literal_at
    )
    is_odd = field.is_large and not is_quoted and not field.is_for("synonyms.name")
    if fill.is_guess and (changes or is_odd or not first_blank or _is_put_into(fill, typed)):
        yield f'nothing says that "{fill.shown}" belongs in "{fill.field.label}"'


def _is_container(goal: Goal, name: Tokens) -> bool:
    """The second name of "Rename Ash in the folder Trees"."""
    earlier = [
        at
        for at in goal.sentence.literal_at
        if at < min(name, default=0) and at in goal.clause.tokens
    ]
    return bool(earlier) and not goal.sentence.having("grammar.target").isdisjoint(
        range(max(earlier), min(name))
    )


def _new_thing(scope: Scope) -> str:
    """The noun of a page that is titled "Add a new course"."""
    parts = (part for title in titles(scope.visit.page)[:2] for part in reversed(pieces(title)))
    title = next((part for part in parts if begins(part, "interface.new")), "")
    return (
        phrase(title).said(phrase(title).soft - phrase(title).having("interface.new"))
        if title
        else ""
    )


def _renames_unasked(goal: Goal, fill: Fill, records: Tokens) -> bool:
    """With no word for a name, only "change Ash to Elm" renames. "Move Ash under Elm" does not."""
    sentence, field = goal.sentence, fill.field
    replaces = (
        field.element.value
        and fill.actions[-1].edit == "replace"
        and has(field.label, "synonyms.name")
    )
    if not replaces or goal.is_verb("intents.rename") or sentence.having("synonyms.name"):
        return False
    if not overlap(sentence, field.element.value, records):
        return begins(field.label, "synonyms.name")
    becomes = sentence.having("grammar.towards") - sentence.having("order.")
    return goal.is_verb("intents.relocate") or becomes.isdisjoint(
        range(min(fill.tokens) - 2, min(fill.tokens))
    )


def _is_put_into(fill: Fill, typed: Sequence[Fill]) -> bool:
    """In "Add X to a new list called Y", X is another record, and not the list's description."""
    named_later = any(
        other.field.is_for("synonyms.name") and min(other.tokens) > min(fill.tokens)
        for other in typed
    )
    return named_later and fill.field.is_large and not fill.field.element.required
