"""Changes that one control makes: a button, the box of a thing to do, the answer to a question."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from trodden.core.actions import Action
from trodden.core.page import Element, Snapshot
from trodden.core.stages import Check
from trodden.core.template import escaped
from trodden.core.urls import route
from trodden.solvers.search.acting.locate import describe
from trodden.solvers.search.checks.pages import confirmation_button
from trodden.solvers.search.checks.policy import acting_menu, changes_data
from trodden.solvers.search.claims import Claim, claimed
from trodden.solvers.search.goal import Goal
from trodden.solvers.search.language.matching import named_pieces, overlap, spelled
from trodden.solvers.search.language.sentence import Tokens
from trodden.solvers.search.language.vocabulary import begins, effects, has, is_just, positions
from trodden.solvers.search.places import shown_keys
from trodden.solvers.search.reading import Reading
from trodden.solvers.search.scope import Scope, forgets_referent, subject, twin, unnamed
from trodden.solvers.search.spans import span_slot
from trodden.solvers.search.visit import Visit
from trodden.text.tokens import squash, tokenize, words

_KIND = re.compile(r"/([a-z]+)/\d+(?:/[a-z]+)?/?$")  # of the record that an address is for
_TO_TYPE = re.compile(
    r"""\b(?:type|enter)\b[^"“'‘.]{0,30}["“'‘]([^"”'’\n]{1,80})["”'’]""", re.IGNORECASE
)


def confirmations(goal: Goal, visit: Visit) -> Iterator[Reading]:
    """The button that goes on with what was begun."""
    page = visit.page
    pressed = [
        step.target.name
        for step in visit.since[-1:]
        if step.target and step.target.region != "dialog" and visit.begun
    ]
    # the file is only listed so far
    uploads = any(step.kind == "upload" for step in visit.since[-1:])
    agreeing = (
        each
        for each in page.elements
        if each.region == "dialog" and each.role == "button" and not each.hidden
        if effects(each.name) & goal.clause.effects
        or each.name in pressed
        or (uploads and begins(each.name, "interface.uploading"))
    )
    saving = (
        each
        for each in page.elements
        if each.role == "button" and not (each.hidden or each.disabled or each.record)
    )
    saving = (
        each for each in saving if is_just(each.name, "interface.save") and _is_taken_off(visit)
    )
    button = confirmation_button(page) or next(agreeing, None) or next(saving, None)
    if button and not visit.depth * goal.confirming:
        result: Literal["removes", "edits", "adds"] = (
            "removes" if goal.is_verb("effects.delete") else "adds"
        )
        result = (
            "edits"
            if goal.is_verb("intents.edit") and any(step.sets for step in visit.since)
            else result
        )
        click = Action(kind="click", target=describe(button))
        claims = (*visit.claims, *visit.begun)
        begun = "; ".join(claim.by for claim in visit.begun)
        check = Check(shows=shown_keys(goal, visit), result=result)
        summary = f'{begun}, then "{button.name}"'.lstrip(", ")
        actions = (*_typed_consent(goal, visit), click)
        yield Reading(
            visit, summary, begun, claims, check, actions, goal.later - claimed(claims), focus=1
        )


def _is_taken_off(visit: Visit) -> bool:
    """An item has left a field, such as a tag by its cross, and the form is yet to be sent."""
    last = visit.since[-1].target if visit.since and visit.begun else None
    return last is not None and bool(last.says) and has(last.name, "effects.delete")


def order_given(goal: Goal, visit: Visit) -> Claim | None:
    """The last step, if it looked like a way to a page, and is the task's own order: "Escalate"."""
    last = visit.steps[-1].target if visit.steps and visit.steps[-1].kind == "click" else None
    if (
        last is None
        or not claimed(visit.claims, "record")
        or effects(last.name) != goal.clause.effects
    ):
        return None
    said = overlap(goal.sentence, last.name, goal.nameable - claimed(visit.claims, "record"))
    return Claim("control", said.tokens, last.name) if said.fit > 0.85 else None


def _typed_consent(goal: Goal, visit: Visit) -> tuple[Action, ...]:
    """A dialog may ask for a word, or for the record's name, to be typed before it removes
    anything.
    """
    boxes = [
        each
        for each in visit.page.elements
        if each.role == "textbox" and each.region == "dialog" and not each.hidden
    ]
    if (
        len(boxes) != 1
        or boxes[0].value
        or boxes[0].type == "password"
        or not goal.is_verb("effects.delete")
    ):
        return ()
    box, text = boxes[0], visit.page.text[:1000]
    record = next(
        (
            each.keys[0]
            for each in reversed((*visit.claims, *visit.begun))
            if each.kind == "record" and each.keys
        ),
        "",
    )
    if asked := _TO_TYPE.search(f"{box.caption}\n{text}"):
        own = spelled(goal.sentence, asked[1], frozenset(goal.sentence.literal_at))
        value = span_slot(goal.sentence, own.tokens, "name") if own else escaped(asked[1])
    else:
        value = (
            record if has(box.caption, "synonyms.name") and has(text, "interface.repeat") else ""
        )
    return (Action(kind="type", target=describe(box), value=value),) if value else ()


def presses(scope: Scope) -> Iterator[Reading]:
    """A control whose own label is the whole operation: "Delete", "Add to basket"."""
    goal, page = scope.goal, scope.visit.page
    sentence = goal.sentence
    tick = next(
        (
            each
            for each in page.elements
            if each.role == "checkbox" and scope.holds(each) and not each.hidden
        ),
        None,
    )
    for control in page.elements if claimed(scope.claims, "record") or goal.clause.effects else ():
        menu = None if changes_data(control) else acting_menu(page, control)
        ordered = _ordered(goal, page, control)
        is_the_verb = bool(ordered)
        if (
            control.is_field
            or not scope.may_use(control)
            or not (menu or is_the_verb or _acts(page, control))
        ):
            continue
        if _only_dismisses(page, control):
            continue
        label = (
            f"{menu.name}: {control.name}"
            if menu
            else control.name
            if tokenize(control.name)
            else control.hint
        )
        by_tick = scope.named is not None and not scope.holds(control)
        if (by_tick and not (tick and effects(control.name))) or (control.disabled and not by_tick):
            continue
        # it is pressed once the dialog's question has been read
        if by_tick and control.hidden and control.region == "dialog":
            continue
        among = goal.nameable - claimed(scope.claims, "record", "filter", "value")
        named = next(
            (
                match
                for match in named_pieces(sentence, label, among)
                if match.tokens & frozenset(sentence.literal_at)
            ),
            None,
        )
        shared = overlap(sentence, label, among - frozenset(sentence.literal_at))
        said = shared.tokens & sentence.soft - sentence.background
        # "Promote model" has only the noun of "tag the Ash model"
        if not shared.tokens & goal.clause.verb:
            said -= {at + side for at in claimed(scope.claims, "record") for side in (-1, 1)}
        # "Accepted" leads to /accept
        does = effects(label) or effects(route(control.href)[0].rstrip("/").rpartition("/")[2])
        agrees = (
            does or is_the_verb or said or (menu and overlap(sentence, menu.name, goal.clause.verb))
        )
        if (
            (effects(menu.name) if menu else does) != goal.clause.effects
            or not agrees
            or (menu and not named)
        ):
            continue
        claims = [
            *scope.claims,
            Claim("control", shared.tokens | goal.clause.verb | ordered, label),
        ]
        claims += [Claim("value", named.tokens, label, named.fit)] if named else []
        focus = (
            overlap(sentence, label, shared.tokens | (named.tokens if named else frozenset())).fit
            if not named
            else 1.0
        )
        ticks = (
            (Action(kind="check", target=describe(tick, record=scope.keys), value="on"),)
            if by_tick and tick
            else ()
        )
        quantity = (
            _quantity(goal, claimed(claims)) if begins(label, "intents.append") else frozenset()
        )
        yield Reading(
            scope.visit,
            f'Press "{label}" for "{subject(scope)}"',
            f"{sorted(does)} {squash(label) if not does else ''} {twin(scope)}",
            tuple(claims),
            Check(
                shows=shown_keys(goal, scope.visit),
                result="removes" if "effects.delete" in does else "adds",
            ),
            (
                *ticks,
                scope.click(control, span_slot(sentence, named.tokens, "choice") if named else ""),
            ),
            goal.later - claimed(claims, "record") | quantity,
            focus - 0.2 * by_tick,
            doubts=(
                *_unsaid(scope, label, control, bool(named)),
                *forgets_referent(scope, claims),
                *unnamed(scope),
            ),
        )


def _only_dismisses(page: Snapshot, control: Element) -> bool:
    """The "Cancel" beside a form's "Save" cancels no record, and a dialog's "Close" closes none."""
    if control.submits or control.opener or not is_just(control.name, "interface.leave"):
        return False
    beside = (
        each
        for each in page.elements
        if abs(each.box[1] - control.box[1]) < 20 and each.role == "button" and not each.hidden
    )
    return control.region == "dialog" or any(
        begins(each.name, "interface.save", "interface.new") and not control.record
        for each in beside
    )


def _acts(page: Snapshot, control: Element) -> bool:
    """A form that posts with nothing to fill in is there for its button."""
    is_bare = (
        control.submits
        and control.method == "POST"
        and not begins(control.name, "interface.submit", "interface.dismiss")
    )
    return changes_data(control) or (
        is_bare and not any(each.is_field and each.form == control.form for each in page.elements)
    )


def _ordered(goal: Goal, page: Snapshot, control: Element) -> Tokens:
    """The words that order this button in full, by a verb that no vocabulary need have: "check her
    in", "mark it as late".
    """
    sentence, label = goal.sentence, words(control.name)
    if (
        control.role not in ("button", "menuitem", "clickable")
        or control.method == "GET"
        or page.destination(control)
    ):
        return frozenset()
    if not label or begins(
        control.name, "interface.new", "interface.save", "interface.editing", "interface.viewing"
    ):
        return frozenset()
    said = {
        token.word: at
        for at, token in enumerate(sentence.tokens)
        if at in goal.clause.tokens and at not in sentence.literal_at
    }
    if not said.keys() >= set(label):
        return frozenset()
    first = said[label[0]]
    lead = min(
        goal.clause.verb or (sentence.content & goal.clause.tokens) - sentence.background, default=0
    )
    before = first - 1 - (first - 1 in sentence.having("grammar.article"))
    is_state = before in sentence.having("grammar.manner") and goal.is_verb(
        "intents.edit", "intents.place"
    )
    return frozenset(said[word] for word in label) if first == lead or is_state else frozenset()


def ticks_off(scope: Scope) -> Iterator[Reading]:
    """In a list of things to do, a record is marked done by its one box."""
    goal, sentence = scope.goal, scope.goal.sentence
    if goal.clause.effects - {"effects.complete"}:
        return
    boxes = [
        each
        for each in scope.visit.page.elements
        if each.role == "checkbox" and scope.holds(each) and not each.hidden
    ]
    done = sentence.having("effects.complete") & goal.clause.tokens
    if (
        len(boxes) == 1
        and done
        and not (boxes[0].checked or has(boxes[0].caption, "interface.unchosen"))
    ):
        tick = Action(
            kind="check", target=describe(boxes[0], record=scope.keys), value="on", sets=True
        )
        claims = (*scope.claims, Claim("control", done | goal.clause.verb, boxes[0].caption))
        check = Check(shows=shown_keys(goal, scope.visit), result="edits")
        yield Reading(
            scope.visit,
            f'Tick "{subject(scope)}"',
            f"tick {twin(scope)}",
            claims,
            check,
            (tick,),
            goal.later,
        )


def _quantity(goal: Goal, accounted: Tokens) -> Tokens:
    """A bare number that "Add to ..." has no field for: it is set afterwards, on the line that was
    added.
    """
    numbers = [
        goal.sentence.tokens_of(each)
        for each in goal.sentence.literals
        if each.kind == "number" and each.value.isdecimal()
    ]
    return next(
        (tokens for tokens in numbers if not tokens & (accounted | goal.settled)), frozenset()
    )


def _unsaid(scope: Scope, label: str, control: Element, named: bool) -> Iterator[str]:
    """A control may do more than was asked, or do it to something else: "Delete all", "Delete
    comment".
    """
    goal = scope.goal
    own = route(
        control.href if scope.holds(control) else "" if scope.named else scope.visit.page.url
    )[0]
    kinds = {each.stem for kind in _KIND.findall(own) for each in tokenize(kind)}
    if (
        label == control.hint
        and control.method == "POST"
        and not (control.record or control.submits or control.href)
    ):
        yield f'the icon "{label}" stands in a form, and may be for one of its fields'
    if has(label, "grammar.everything") and not goal.sentence.having("grammar.everything"):
        yield f'"{label}" acts on every record'
    idle = positions(
        label,
        "grammar.stop",
        "grammar.generic",
        "interface.chosen",
        "interface.mutate",
        *effects(label),
        "intents.append",
    )
    telling = [
        token for at, token in enumerate(tokenize(label)) if at not in idle and not token.is_han
    ]
    unsaid = [
        token.word
        for token in telling
        if not overlap(goal.sentence, token.word) and token.stem not in kinds
    ]
    if unsaid and label == control.name and not named and overlap(goal.sentence, label).fit < 0.85:
        yield f'"{label}" speaks of "{" ".join(unsaid)}", and the task does not'
