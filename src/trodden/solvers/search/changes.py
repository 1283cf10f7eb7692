"""Reads a page as a change: a form to fill and send, or a control to press for a record."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import replace

from trodden.core.actions import Action
from trodden.solvers.search.claims import claimed, mentions, record_claim
from trodden.solvers.search.forms import form_readings
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.records import parts_named
from trodden.solvers.search.presses import confirmations, order_given, presses, ticks_off
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.scope import Scope
from trodden.solvers.search.visit import Visit


def change_readings(goal: Goal, visit: Visit, refused: Container[Action]) -> Iterator[Reading]:
    """`refused` are choices that a dropdown was found not to offer."""
    doubts = tuple(_asks_of_another(goal, visit))
    return (
        replace(
            each,
            doubts=(
                *doubts,
                *_drops_the_verb(goal, each),
                *_takes_a_part(goal, each),
                *_takes_from_a_later_clause(goal, each),
                *each.doubts,
            ),
        )
        for each in _readings(goal, visit, refused)
    )


def _readings(goal: Goal, visit: Visit, refused: Container[Action]) -> Iterator[Reading]:
    if goal.confirming or visit.begun:
        yield from confirmations(goal, visit)
    elif ordered := order_given(goal, visit):
        yield from confirmations(goal, replace(visit, begun=(ordered,)))
    if goal.confirming:
        return
    # A filter helps to find a record, and puts no value in a new one. A date must be the record's
    # own.
    held = [
        each
        for each in (*visit.claims, *visit.begun)
        if each.kind != "filter" or not any(map(goal.is_date, each.tokens))
    ]
    narrowed = bool(claimed(visit.claims, "record"))
    scopes = [
        Scope(
            goal, visit, None, tuple(each for each in held if narrowed or each.kind != "filter"), ()
        )
    ]
    for named in sorted(visit.named, key=lambda each: -len(each.tokens))[:6]:
        record = record_claim(goal, named, visit.named)
        others = (
            claim for claim in held if claim.kind != "record" or not claim.tokens & record.tokens
        )
        scopes.append(Scope(goal, visit, named, (*others, record), record.keys))
    for scope in scopes:
        yield from presses(scope)
        yield from ticks_off(scope)
        yield from form_readings(scope, refused)


def _asks_of_another(goal: Goal, visit: Visit) -> Iterator[str]:
    """A question that names the list's owner, and not the row, is about the owner."""
    rows, owners = (
        [each for each in claims if each.kind == "record"] for claims in (visit.begun, visit.claims)
    )
    if visit.page.modal and not all(mentions(goal, visit.page, row) for row in rows):
        yield from (
            f'the dialog asks about "{each.by}"'
            for each in owners
            if mentions(goal, visit.page, each)
        )


def _drops_the_verb(goal: Goal, reading: Reading) -> Iterator[str]:
    """The verb of "Delete A and B" is settled once A is gone, and must still be done to B."""
    verb = goal.clause.verb
    if (
        goal.clause.effects
        and verb <= goal.settled
        and not goal.continues
        and not verb & claimed(reading.claims)
    ):
        yield f'nothing here accounts for "{goal.sentence.said(verb)}"'


def _takes_from_a_later_clause(goal: Goal, reading: Reading) -> Iterator[str]:
    """Its value is for the record that it names, and so goes with that or not at all."""
    sentence = goal.sentence
    for clause in (clause for clause in sentence.clauses if clause is not goal.clause):
        taken = claimed(reading.claims, "value") & clause.tokens & goal.later
        if taken and (left := reading.outstanding & clause.tokens & sentence.hard):
            yield f'"{sentence.said(taken)}" goes with "{sentence.said(left)}"'


def _takes_a_part(goal: Goal, reading: Reading) -> Iterator[str]:
    """In "Remove Red from Poppy", where one record shows both names, it is not that record which is
    to go.
    """
    sentence = goal.sentence
    names = {at for at, each in sentence.literal_at.items() if each.kind in ("name", "quote")}
    for claim in (
        each
        for each in reading.claims
        if each.kind == "record" and reading.check.result == "removes"
    ):
        part = parts_named(sentence, claim.tokens) - claimed(reading.claims, "control", "record")
        by_row = any(
            each.kind in ("record", "value") and each not in reading.visit.claims
            for each in reading.claims
        )
        if part and reading.check.shows and not by_row:  # the page is the record's own
            yield (
                f'the task is about its "{sentence.said(part)}", and this removes all '
                f'of "{claim.by}"'
            )
        own = claim.tokens & names
        for at in sentence.having("grammar.source") | goal.clause.verb:
            if own and min(own) < at < max(own):
                yield f'the task takes a part off "{claim.by}", and this removes all of it'
